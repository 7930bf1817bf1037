// Partition folders, as Hive and Spark write them: a folder `zone=north` gives the files below it a column `zone`.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/fs/input_file.hpp"
#include "job/column_type.hpp"

namespace saltjoin {

constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

// Hive writes some bytes as %XX, as a URI does. Any other percent sign, and a plus, stand for themselves.
std::string percent_decoded(std::string_view text);

bool is_partition_folder(std::string_view name);

// The two halves of a folder's name, as Hive escapes them: the column with its `=`, and the value. An empty value is a
// null. Neither has a slash, so no value can lead out of its folder.
std::string partition_prefix(std::string_view column);
void append_partition_value(std::string& folder, std::string_view value);

// Writers escape different bytes. This is the same for all spellings of a path of partition folders. Where
// `columns` declares an integer, 07 is a spelling of 7.
std::string partition_identity(std::string_view folders, std::span<const NamedColumn> columns = {});

// The names of the partition columns of all these files, outermost first. Names that differ only in case are one,
// unless the folders of one file have both.
std::vector<std::string> partition_names(const std::vector<InputFile>& files);

// Whether one of the file's folders has that name, in any case.
bool lies_in_partition(const InputFile& file, const std::string& name);

// None: null.
std::optional<std::string> partition_value(const InputFile& file, const std::string& name);

// A folder such as `_c=1` may be a partition, or hidden like others that begin with an underscore. Its files are kept
// only if the input has no others.
void drop_hidden_partitions(std::vector<InputFile>& files);

}  // namespace saltjoin
