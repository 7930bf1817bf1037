#include "cluster/row_group_shares.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/delta_tables.hpp"
#include "job/message.hpp"
#include "typed/logged_file.hpp"

namespace saltjoin::cluster {
namespace {

std::vector<Extent> coalesced(std::vector<Extent> extents) {
  std::ranges::sort(extents);
  std::vector<Extent> merged;
  for (const Extent& extent : extents) {
    if (merged.empty() || extent.first > merged.back().second) merged.push_back(extent);
    merged.back().second = std::max(merged.back().second, extent.second);
  }
  return merged;
}

// Finds the bytes that a task needs of a file that it cannot open itself: the used columns of its row groups, and
// whatever is read when the file is opened. That is more than the footer, since the first values of an INT96 column
// decide its type, so it is learnt by opening the file.
void add_extents(const TypedInput& input, const TypedInput::Part& part, const std::set<std::uint32_t>& columns,
                 const std::vector<FilePortion*>& portions) {
  std::vector<Extent> opening;
  const ReadAt noting_read = [&](std::uint64_t offset, std::span<char> to) {
    opening.emplace_back(offset, offset + to.size());
    part.file.read_at(offset, to);
  };
  InputFile noted = part.file;
  noted.read_at = noting_read;
  const std::unique_ptr<TypedFile> file =
      noted.logged != nullptr ? noted.logged->open(noted)
                              : arrow_module(noted.path, part.format).open(part.format, open_file(noted), noted.path);
  const std::vector<std::optional<std::size_t>> in_file = input.columns_in(*file);
  for (FilePortion* portion : portions) {
    std::vector<Extent> extents = opening;
    for (std::uint32_t group = portion->portion.first_row_group; group < portion->portion.end_row_group; ++group) {
      for (const std::uint32_t column : columns) {
        if (const std::optional<std::size_t> own = in_file[column]) {
          std::ranges::copy(file->extents(group, *own), std::back_inserter(extents));
        }
      }
    }
    portion->extents = coalesced(std::move(extents));
  }
}

FilePortion portion_of(const InputFile& file, const Portion& portion) {
  return {file.path, file.size.value_or(0), portion, "", file.folders, {}, {log_entry_of(file)}};
}

}  // namespace

std::vector<Share> share_row_groups(const TypedInput& input, const std::set<std::uint32_t>& columns,
                                    std::uint64_t share_bytes) {
  constexpr std::size_t kMostFiles = 256;
  std::vector<Share> shares(1);
  std::uint64_t bytes = 0;  // Of the last share.
  std::uint64_t position = 0;
  for (const TypedInput::Part& part : input.parts()) {
    if (part.format == FileFormat::kArrow || (is_typed(part.format) && part.format != input.schema().format)) {
      fail_usage(fmt::format("{}: {}{} cannot work on a cluster; `saltjoin select` can make Parquet of it",
                             printable(part.file.path), format_name(part.format),
                             part.format == FileFormat::kArrow ? "" : " among files of another format"));
    }
    const std::uint64_t file_position = position;
    std::vector<std::size_t> own_shares;  // Each of them ends in a portion of this file.
    for (std::uint32_t group = 0; group < part.row_groups.size(); ++group) {
      if (bytes >= share_bytes || (group == 0 && shares.back().size() == kMostFiles)) {
        shares.emplace_back();
        bytes = 0;
      }
      if (group == 0 || shares.back().empty()) {
        own_shares.push_back(shares.size() - 1);
        shares.back().push_back(portion_of(
            part.file, {.first_position = position, .first_row_group = group, .first_row = position - file_position}));
      }
      shares.back().back().portion.end_row_group = group + 1;
      bytes += part.row_groups[group].bytes;
      position += part.row_groups[group].rows.value_or(0);
    }
    // Tasks open a local file themselves, and copy all of an ORC file.
    if (own_shares.empty() || part.file.path.starts_with('/') || part.format != FileFormat::kParquet) continue;
    std::vector<FilePortion*> portions;
    portions.reserve(own_shares.size());
    for (const std::size_t share : own_shares) portions.push_back(&shares[share].back());
    add_extents(input, part, columns, portions);
  }
  if (shares[0].empty()) shares[0].push_back(portion_of(input.parts()[0].file, {}));
  return shares;
}

}  // namespace saltjoin::cluster
