// One input of Parquet, ORC or Arrow files: what their footers say, and the columns that they have together.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/schema.hpp"
#include "typed/streams.hpp"

namespace saltjoin {

class TypedInput {
 public:
  struct Part {
    InputFile file;
    FileFormat format = FileFormat::kText;
    std::vector<RowGroup> row_groups;
    bool is_outline = false;  // Its one row group is only what a table's log says of the whole file.
  };

  TypedInput(std::string path, std::vector<InputFile> files);
  // The stream is its one part.
  TypedInput(const std::string& name, std::shared_ptr<InputStream> stream);

  // Reads all footers. Their columns are merged as typed/merged_columns.hpp says. Partition columns come last.
  void read_footers(const ValueRules& rules);
  // The files of a table format need no footer for that. This reads those of the parts that `is_wanted`.
  void replace_outlines(const std::function<bool(std::size_t part)>& is_wanted);
  // Instead of both, if another machine has done it. Each part then has only the row groups of its file's portion.
  void adopt(Schema schema);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  // Null if it is files.
  [[nodiscard]] InputStream* stream() const { return stream_.get(); }
  // None if some row group does not tell.
  [[nodiscard]] std::optional<std::uint64_t> rows() const;
  [[nodiscard]] std::uint64_t decoded_bytes() const;
  [[nodiscard]] std::uint64_t stored_bytes() const;

  // Any thread may call the rest. Footers may be large, so they are read again, but for that of a lone small file.
  [[nodiscard]] std::shared_ptr<const TypedFile> open(std::size_t part) const;
  // For each column of the input, its number in this file, if the file has it.
  [[nodiscard]] std::vector<std::optional<std::size_t>> columns_in(const TypedFile& file) const;
  // The stored form of a column that the part's file lacks: that of its partition folder, or null.
  [[nodiscard]] std::optional<std::string> constant_in(std::size_t part, std::uint32_t column) const;

 private:
  void take_log(const ValueRules& rules);
  void add_partition_columns(const ValueRules& rules);

  std::vector<Part> parts_;
  Schema schema_;
  std::shared_ptr<InputStream> stream_;
  std::shared_ptr<const TypedFile> only_file_;
};

// Empty unless some file has 0 bytes, as no Parquet, ORC or Arrow file does. `format` is that of their input.
std::string empty_parts_warning(const std::vector<InputFile>& files, FileFormat format);

// The format of the first file that is not empty.
FileFormat format_of_input(const std::vector<InputFile>& files);

}  // namespace saltjoin
