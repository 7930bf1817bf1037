// The ranges of a typed input's columns, for the optimiser's estimates. A few parts and row groups stand for all, and
// the first and the last are among them, since many tables are sorted.
#include <algorithm>

#include "exec/typed/typed_source.hpp"
#include "logical/rough_value.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

std::set<std::size_t> spread_over(std::size_t count, std::size_t most) {
  std::set<std::size_t> picked;
  for (std::size_t at = 0; at < most && count != 0; ++at) picked.insert(at * (count - 1) / (most - 1));
  return picked;
}

std::optional<double> rough_bound(const ColumnType& type, const std::optional<std::string>& stored, Arena& arena) {
  if (!stored) return std::nullopt;
  Cell cell = cell_in(arena, stored);
  try {
    stored_to_values(type, {&cell, 1}, arena);
  } catch (const CastError&) {
    return std::nullopt;
  }
  return rough_value(std::string(text_of(cell)), value_type(type));
}

// A text with few values has the range of its dictionary's codes. Only a small chunk is read for that.
std::optional<NumberRange> range_of_codes(const TypedFile& file, std::size_t column, Arena& arena) {
  constexpr std::uint64_t kMostChunkBytes = 256 << 10;
  constexpr std::uint64_t kLeastRowsPerEntry = 16;
  constexpr ReadLimits kLimits{4 << 10, 16 << 20};
  const std::vector<Extent> extents = file.extents(0, column);
  if (extents.size() != 1 || extents[0].second - extents[0].first > kMostChunkBytes) return std::nullopt;
  try {
    const std::unique_ptr<TypedBatch> batch = file.read(0, {column}, kLimits)->next();
    const std::optional<FixedValues> codes = batch != nullptr ? batch->fixed_values(0, {}, arena) : std::nullopt;
    const std::uint32_t entries = codes ? codes->entries.value_or(0) : 0;
    if (entries == 0 || entries * kLeastRowsPerEntry > file.row_groups[0].rows) return std::nullopt;
    return NumberRange{1, static_cast<double>(entries)};
  } catch (const Error&) {
    return std::nullopt;  // The scan will tell, if it needs that chunk.
  }
}

}  // namespace

std::map<std::uint32_t, NumberRange> TypedSource::ranges_of(const std::set<std::uint32_t>& columns) const {
  constexpr std::size_t kMostParts = 3;
  constexpr std::size_t kMostRowGroups = 8;
  constexpr std::size_t kArenaBytes = 4 << 10;
  std::map<std::uint32_t, NumberRange> ranges;
  Arena arena(allocate_host, kArenaBytes);
  for (const std::size_t part : spread_over(input_.stream() == nullptr ? input_.parts().size() : 0, kMostParts)) {
    if (input_.parts()[part].row_groups.empty()) continue;
    const std::shared_ptr<const TypedFile> file = input_.open(part);
    const std::vector<std::optional<std::size_t>> in_file = input_.columns_in(*file);
    for (const std::uint32_t column : columns) {
      if (column >= in_file.size() || !in_file[column]) continue;
      const ColumnType& type = file->columns[*in_file[column]].type;
      if (type.kind == ColumnType::Kind::kText && input_.parts()[part].format == FileFormat::kParquet) {
        const std::optional<NumberRange> codes = range_of_codes(*file, *in_file[column], arena);
        if (codes && codes->greatest > ranges[column].greatest) ranges[column] = *codes;
      }
      if (value_type(type) != Type::kDecimal && value_type(type) != Type::kDate) continue;
      for (const std::size_t group : spread_over(file->row_groups.size(), kMostRowGroups)) {
        const ColumnStatistics known = file->statistics(group, *in_file[column]);
        const std::optional<double> least = rough_bound(type, known.least, arena);
        const std::optional<double> greatest = rough_bound(type, known.greatest, arena);
        if (!least || !greatest || *least > *greatest) continue;
        NumberRange& range = ranges.try_emplace(column, NumberRange{*least, *greatest}).first->second;
        range = {std::min(range.least, *least), std::max(range.greatest, *greatest)};
      }
    }
  }
  return ranges;
}

}  // namespace saltjoin
