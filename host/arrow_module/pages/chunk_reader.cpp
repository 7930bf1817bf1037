#include "arrow_module/pages/chunk_reader.hpp"

#include <arrow/type.h>
#include <parquet/schema.h>

#include <algorithm>

namespace saltjoin {
namespace {

// One read then does for a small chunk.
constexpr std::uint64_t kPageWindowBytes = 4 << 10;

// The types that Arrow's reader gives with the very bytes that a page has.
bool keeps_its_bytes(arrow::Type::type type, parquet::Type::type physical) {
  using arrow::Type;
  switch (physical) {
    case parquet::Type::INT32: return type == Type::INT32 || type == Type::UINT32 || type == Type::DATE32;
    case parquet::Type::INT64: return type == Type::INT64 || type == Type::UINT64 || type == Type::TIMESTAMP;
    case parquet::Type::FLOAT: return type == Type::FLOAT;
    case parquet::Type::DOUBLE: return type == Type::DOUBLE;
    case parquet::Type::BYTE_ARRAY: return arrow::is_base_binary_like(type) || arrow::is_binary_view_like(type);
    default: return false;
  }
}

}  // namespace

bool describe_pages(const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& column,
                    const arrow::DataType& type, PageFormat& format) {
  if (column.max_repetition_level() != 0 || column.max_definition_level() > 1 || chunk.crypto_metadata() != nullptr)
    return false;
  const auto* const coded = dynamic_cast<const arrow::DictionaryType*>(&type);
  const arrow::Type::type id = (coded != nullptr ? *coded->value_type() : type).id();
  const parquet::Type::type physical = column.physical_type();
  format.codec = chunk.compression();
  format.is_nullable = column.max_definition_level() == 1;
  format.is_decimal = id == arrow::Type::DECIMAL128;
  format.is_big_endian = physical == parquet::Type::FIXED_LEN_BYTE_ARRAY;
  if (format.is_big_endian) {
    format.stored_width = column.type_length();
    return format.is_decimal && format.stored_width >= 1 && format.stored_width <= sizeof(std::int64_t);
  }
  format.stored_width = physical == parquet::Type::BYTE_ARRAY ? 0 : parquet::GetTypeByteSize(physical);
  return format.is_decimal ? physical == parquet::Type::INT32 || physical == parquet::Type::INT64
                           : keeps_its_bytes(id, physical);
}

// Old writers gave chunks too small a size, so only the end of the file bounds the pages.
ChunkReader::ChunkReader(PageFormat format, Extent chunk, ReadLimits limits)
    : format_(std::make_shared<const PageFormat>(std::move(format))),
      limits_(limits),
      cursor_(*format_->file, format_->file->size().value_or(0),
              std::clamp<std::uint64_t>(chunk.second - chunk.first, kSlackBytes, kPageWindowBytes)) {
  cursor_.seek(chunk.first);
}

// A few bytes of runs may stand for millions of rows, which Arrow's reader takes a batch at a time.
bool ChunkReader::can_decode(const Page& page) const {
  constexpr std::uint64_t kMostRowBytes = 32 << 20;
  const PageHeader& header = page.header();
  return (header.has_codes() || header.encoding == parquet::Encoding::PLAIN) &&
         (!format_->is_nullable || header.level_encoding == parquet::Encoding::RLE) &&
         page.row_bytes() <= std::min(limits_.memory_bytes / 8, kMostRowBytes);
}

void ChunkReader::open_dictionary(const PageHeader& header) {
  if (dictionary_ != nullptr) throw_damaged("a column has two dictionaries");
  if (header.rows > std::max(header.plain_bytes, header.stored_bytes)) throw_damaged("a dictionary is cut short");
  has_given_up_ = header.encoding != parquet::Encoding::PLAIN && header.encoding != parquet::Encoding::PLAIN_DICTIONARY;
  if (has_given_up_) return;
  dictionary_ = std::make_shared<Page>(format_, header, nullptr);
  dictionary_->load(cursor_);
  if (!format_->has_texts()) return;
  const std::uint64_t mean = header.plain_bytes / std::max(header.rows, 1U);
  const std::span places(reinterpret_cast<const Page::TextPlace*>(dictionary_->rows().values), header.rows);
  if (std::ranges::all_of(places, [&](Page::TextPlace place) { return place.size <= 4 * mean + kSlackBytes; }))
    entry_bytes_ = mean;
}

void ChunkReader::open_page(const PageHeader& header) {
  if (header.has_codes() && dictionary_ == nullptr) throw_damaged("a page has codes, and its column no dictionary");
  page_ = std::make_shared<Page>(format_, header, header.has_codes() ? dictionary_ : nullptr);
  rest_.end += header.rows;
  has_given_up_ = !can_decode(*page_);
  if (has_given_up_ || (limits_.unwanted != nullptr && overlap(*limits_.unwanted, rest_) == RowRanges{rest_})) return;
  page_->load(cursor_);
  if (!limits_.defers_decoding) page_->rows();
}

// Goes on to a page that has rows left. False if it cannot be decoded here.
bool ChunkReader::reach_rows() {
  while (rest_.begin == rest_.end && !has_given_up_) {
    page_.reset();
    const PageHeader header = read_page_header(cursor_);
    if (header.end() > format_->file->size()) throw_damaged("a page reaches beyond its end");
    cursor_.seek(header.end());
    if (header.kind == PageHeader::Kind::kDictionary) {
      open_dictionary(header);
    } else if (header.kind != PageHeader::Kind::kOther && header.rows != 0) {
      open_page(header);
    }
  }
  return !has_given_up_;
}

// A code counts as the text that it stands for, since later stages may copy that for each row.
std::optional<std::uint64_t> ChunkReader::even_row_bytes() const {
  if (!format_->has_texts()) return format_->width();
  return page_->header().has_codes() ? entry_bytes_ : page_->header().plain_bytes / page_->header().rows;
}

std::optional<std::uint64_t> ChunkReader::usual_row_bytes() { return reach_rows() ? even_row_bytes() : std::nullopt; }

std::uint64_t ChunkReader::bytes_of(const PagedColumn::Slice& slice) const {
  if (const std::optional<std::uint64_t> each = even_row_bytes()) return *each * slice.rows;
  const Page::Rows& rows = slice.page->rows();
  std::uint64_t bytes = sizeof(std::uint32_t) * std::uint64_t{slice.rows};
  for (const std::uint32_t code : std::span(rows.codes + slice.first, slice.rows))
    bytes += reinterpret_cast<const Page::TextPlace*>(rows.values)[code].size;
  return bytes;
}

std::optional<PagedColumn> ChunkReader::next(std::uint32_t rows) {
  PagedColumn column;
  while (rows != 0) {
    if (!reach_rows()) return std::nullopt;
    const auto left = static_cast<std::uint32_t>(rest_.end - rest_.begin);
    const std::uint32_t taken = std::min(rows, left);
    column.bytes += bytes_of(column.slices.emplace_back(PagedColumn::Slice{page_, page_->header().rows - left, taken}));
    rest_.begin += taken;
    rows -= taken;
  }
  return column;
}

}  // namespace saltjoin
