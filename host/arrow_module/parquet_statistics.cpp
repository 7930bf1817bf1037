#include "arrow_module/parquet_statistics.hpp"

#include <arrow/array.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/page_index.h>
#include <parquet/properties.h>
#include <parquet/statistics.h>

#include "arrow_module/arrays.hpp"
#include "arrow_module/errors.hpp"
#include "arrow_module/types.hpp"
#include "engine/plans.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

// Up to Arrow 3, its Parquet library had a name and versions of its own.
bool is_by_arrow_before(const parquet::FileMetaData& file, int version) {
  const parquet::ApplicationVersion& writer = file.writer_version();
  return writer.application_ == "parquet-cpp" ||
         (writer.application_ == "parquet-cpp-arrow" && writer.version.major < version);
}

// Statistics have the file's own type, which a stored Arrow schema may have changed. Some writers put NaN in them.
std::optional<std::string> range_key_of(const arrow::Scalar& scalar, const ColumnType& wanted) {
  ColumnType type = column_type_of(*scalar.type);
  if (type.kind == ColumnType::Kind::kBinary && wanted.kind == ColumnType::Kind::kText) type.kind = wanted.kind;
  if (type.kind != wanted.kind || type.bits != wanted.bits || type.scale != wanted.scale ||
      type.is_signed != wanted.is_signed)
    return std::nullopt;
  Arena arena(allocate_host, kSlackBytes);
  Cell cell{};
  cells_of(*take(arrow::MakeArrayFromScalar(scalar, 1, arrow::system_memory_pool())), &cell, arena);
  if (is_null(cell) || (type.kind == ColumnType::Kind::kFloat && stored_float_rank(type, cell) == kNanRank))
    return std::nullopt;
  return std::string(text_of(cell));
}

void add_bounds(const parquet::Statistics& given, const ColumnType& type, ColumnStatistics& known) {
  std::shared_ptr<arrow::Scalar> least;
  std::shared_ptr<arrow::Scalar> greatest;
  if (!given.HasMinMax() || !parquet::arrow::StatisticsAsScalars(given, &least, &greatest).ok()) return;
  known.least = range_key_of(*least, type);
  known.greatest = range_key_of(*greatest, type);
}

std::optional<std::string> read_index(const File& file, std::optional<parquet::IndexLocation> place) {
  constexpr std::int32_t kMostBytes = 1 << 20;
  if (!place || place->offset <= 0 || place->length <= 0 || place->length > kMostBytes ||
      static_cast<std::uint64_t>(place->offset) + place->length > file.size())
    return std::nullopt;
  std::string bytes(place->length, '\0');
  file.read_at(place->offset, bytes);
  return bytes;
}

}  // namespace

StatisticsTrust trust_in(const parquet::FileMetaData& file, const parquet::arrow::SchemaField& field) {
  const parquet::ColumnDescriptor& column = *file.schema()->Column(field.column_index);
  // Arrow up to 10 looked at only the first chunk of a dictionary array, and up to 5 counted no nulls in it. Without
  // its stored schema, any column of texts may have been one.
  const bool has_schema = file.key_value_metadata() != nullptr && file.key_value_metadata()->Contains("ARROW:schema");
  const bool may_be_dictionary = has_schema ? field.field->type()->id() == arrow::Type::DICTIONARY
                                            : column.physical_type() == parquet::Type::BYTE_ARRAY;
  if (may_be_dictionary && is_by_arrow_before(file, 11)) return {};
  const bool is_bytes = column.physical_type() == parquet::Type::BYTE_ARRAY ||
                        column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY;
  // Arrow up to 3 compared the bytes of decimals with their signs.
  if (is_bytes && column.logical_type()->is_decimal() && is_by_arrow_before(file, 4)) return {.nulls = true};
  // A column without an order has only the deprecated bounds, which compare all numbers and bytes with their signs.
  const bool has_order = column.column_order().get_order() == parquet::ColumnOrder::TYPE_DEFINED_ORDER;
  return {.nulls = true, .bounds = has_order || (!is_bytes && column.sort_order() == parquet::SortOrder::SIGNED)};
}

ColumnStatistics statistics_of(const parquet::ColumnChunkMetaData& chunk, const ColumnType& type,
                               StatisticsTrust trust) {
  const std::shared_ptr<parquet::Statistics> given = trust.nulls ? chunk.statistics() : nullptr;
  ColumnStatistics known;
  if (given == nullptr) return known;
  if (given->HasNullCount()) known.nulls = given->null_count();
  if (trust.bounds) add_bounds(*given, type, known);
  return known;
}

std::vector<PageStatistics> page_statistics_of(const File& file, const parquet::RowGroupMetaData& group, int leaf,
                                               const ColumnType& type) {
  const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = group.ColumnChunk(leaf);
  if (chunk->crypto_metadata() != nullptr) return {};
  const std::optional<std::string> bounds = read_index(file, chunk->GetColumnIndexLocation());
  const std::optional<std::string> offsets = bounds ? read_index(file, chunk->GetOffsetIndexLocation()) : std::nullopt;
  if (!bounds || !offsets) return {};
  const parquet::ColumnDescriptor& column = *group.schema()->Column(leaf);
  const parquet::ReaderProperties properties(arrow::system_memory_pool());
  const auto index = parquet::ColumnIndex::Make(column, bounds->data(), std::ssize(*bounds), properties);
  const auto offset_index = parquet::OffsetIndex::Make(offsets->data(), std::ssize(*offsets), properties);
  const std::vector<parquet::PageLocation>& places = offset_index->page_locations();
  if (places.size() != index->null_pages().size() || places.empty() || places[0].first_row_index != 0) return {};
  std::vector<PageStatistics> pages;
  for (std::size_t page = 0; page < places.size(); ++page) {
    const std::int64_t begin = places[page].first_row_index;
    const std::int64_t end = page + 1 < places.size() ? places[page + 1].first_row_index : group.num_rows();
    if (end <= begin) return {};
    pages.push_back({{static_cast<std::uint64_t>(begin), static_cast<std::uint64_t>(end)}});
    ColumnStatistics& known = pages.back().known;
    if (index->has_null_counts() && index->null_counts()[page] >= 0) known.nulls = index->null_counts()[page];
    // A writer that keeps no statistics may call every page one of nulls, so only their count is believed.
    if (index->null_pages()[page]) {
      if (known.nulls != static_cast<std::uint64_t>(end - begin)) known.nulls.reset();
      continue;
    }
    add_bounds(*parquet::Statistics::Make(&column, index->encoded_min_values()[page], index->encoded_max_values()[page],
                                          end - begin, 0, 0, true, false, false, std::nullopt, std::nullopt,
                                          arrow::system_memory_pool()),
               type, known);
  }
  return pages;
}

}  // namespace saltjoin
