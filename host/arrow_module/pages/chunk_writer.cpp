#include "arrow_module/pages/chunk_writer.hpp"

#include <arrow/util/compression.h>
#include <isa-l/crc.h>
#include <parquet/encoding.h>
#include <parquet/properties.h>
#include <snappy.h>

#include <algorithm>
#include <limits>

#include "arrow_module/pages/dictionary_choice.hpp"
#include "arrow_module/pages/page_header.hpp"
#include "arrow_module/pages/prefix_snappy.hpp"
#include "arrow_module/varint.hpp"

namespace saltjoin {
namespace {

// A page's values and bytes stay in a core's cache while it is made.
constexpr std::size_t kBestPageRows = 20'000;
constexpr std::size_t kBestPageBytes = 512 << 10;

[[noreturn]] void throw_beyond_precision() { throw_damaged("a decimal has more digits than its type allows"); }

// The first eight bytes, as a number that sorts as they do.
std::uint64_t prefix_of(parquet::ByteArray text) {
  return text.len == 0 ? 0 : __builtin_bswap64(load_word(reinterpret_cast<const char*>(text.ptr), text.len));
}

template <typename DType>
class ChunkEncoder {
 public:
  ChunkEncoder(const parquet::ColumnDescriptor& column, arrow::Compression::type codec, arrow::MemoryPool* pool)
      : column_(column), codec_(codec), pool_(pool), statistics_(parquet::MakeStatistics<DType>(&column, pool)) {}

  EncodedChunk encode(std::span<const FlatColumn> pieces) {
    for (const FlatColumn& piece : pieces) {
      add(piece);
      if (rows_ >= kBestPageRows || value_bytes_ >= kBestPageBytes) end_page();
    }
    if (rows_ != 0) end_page();
    end_dictionary();
    chunk_.statistics = statistics_->Encode();
    chunk_.statistics.ApplyStatSizeLimits(parquet::DEFAULT_MAX_STATISTICS_SIZE);
    chunk_.statistics.set_is_signed(column_.sort_order() == parquet::SortOrder::SIGNED);
    return std::move(chunk_);
  }

 private:
  using T = typename DType::c_type;
  static constexpr bool kHasTexts = std::is_same_v<T, parquet::ByteArray>;
  static constexpr bool kHasWideDecimals = std::is_same_v<T, parquet::FixedLenByteArray>;

  // Gives each row of the piece a value, a null too.
  void load(const FlatColumn& piece, T* to) {
    if constexpr (kHasTexts) {
      const auto* const texts = reinterpret_cast<const std::uint8_t*>(piece.values);
      for (std::uint32_t start = 0; const std::uint32_t end : std::span(piece.ends, piece.rows)) {
        *to++ = {end - start, texts + start};
        start = end;
      }
      value_bytes_ += piece.ends[piece.rows - 1];
    } else if constexpr (kHasWideDecimals) {
      const int unused_bytes = static_cast<int>(sizeof(Int128)) - column_.type_length();
      auto* const numbers = wide_decimals_.take<std::uint64_t>(2 * std::size_t{piece.rows});
      for (std::size_t row = 0; row < piece.rows; ++row) {
        const Int128 units = number_in(piece, row);
        if (units << 8 * unused_bytes >> 8 * unused_bytes != units) throw_beyond_precision();
        numbers[2 * row] = __builtin_bswap64(static_cast<std::uint64_t>(units >> 64));
        numbers[2 * row + 1] = __builtin_bswap64(static_cast<std::uint64_t>(units));
        to[row].ptr = reinterpret_cast<const std::uint8_t*>(numbers + 2 * row) + unused_bytes;
      }
    } else if (piece.width == sizeof(T)) {
      memcpy(to, piece.values, piece.rows * sizeof(T));
    } else if constexpr (std::is_integral_v<T>) {
      for (std::size_t row = 0; row < piece.rows; ++row) {
        to[row] = static_cast<T>(number_in(piece, row));
        if (to[row] != number_in(piece, row)) throw_beyond_precision();
      }
    }
  }

  void add(const FlatColumn& piece) {
    if (values_.size() < count_ + piece.rows) values_.resize(count_ + piece.rows);
    T* const values = values_.data() + count_;
    load(piece, values);
    std::size_t count = piece.rows;
    if (piece.are_valid != nullptr) {
      count = 0;
      for (std::size_t row = 0; row < piece.rows; count += piece.are_valid[row++]) values[count] = values[row];
      are_valid_.resize(rows_, 1);
      are_valid_.insert(are_valid_.end(), piece.are_valid, piece.are_valid + piece.rows);
    }
    count_ += count;
    rows_ += piece.rows;
  }

  [[nodiscard]] Cell cell_of_value(const T& value) const {
    if constexpr (kHasTexts) {
      return {reinterpret_cast<const char*>(value.ptr), value.len, 0};
    } else if constexpr (kHasWideDecimals) {
      return {reinterpret_cast<const char*>(value.ptr), static_cast<std::uint32_t>(column_.type_length()), 0};
    } else {
      return {reinterpret_cast<const char*>(&value), sizeof value, 0};
    }
  }

  void choose_encoding() {
    constexpr std::size_t kSampleRows = 4096;
    values_.resize(std::max(values_.size(), count_ + kSlackBytes));
    std::vector<Cell> sample;
    for (const T& value : values().first(std::min(count_, kSampleRows))) sample.push_back(cell_of_value(value));
    if (sample.empty() || !dictionary_pays(sample, kHasTexts)) return;
    encoder_ = parquet::MakeTypedEncoder<DType>(parquet::Encoding::PLAIN, true, &column_, pool_);
    dictionary_ = dynamic_cast<parquet::DictEncoder<DType>*>(encoder_.get());
  }

  [[nodiscard]] std::span<const T> values() const { return {values_.data(), count_}; }

  // The library is shown only the texts and integers that could be the least or the greatest.
  void note_statistics() {
    std::span<const T> shown = values();
    std::vector<T> extremes;
    if constexpr (kHasTexts) {
      for (const T value : shown) {
        const std::uint64_t prefix = prefix_of(value);
        if (prefix > least_prefix_ && prefix < greatest_prefix_) continue;
        least_prefix_ = std::min(least_prefix_, prefix);
        greatest_prefix_ = std::max(greatest_prefix_, prefix);
        extremes.push_back(value);
      }
      shown = extremes;
    } else if constexpr (std::is_integral_v<T>) {
      if (!shown.empty()) shown = extremes = {std::ranges::min(shown), std::ranges::max(shown)};
    }
    statistics_->Update(shown.data(), std::ssize(shown), static_cast<std::int64_t>(rows_ - count_));
  }

  // One run says that all rows have a value, or else has a bit for each.
  [[nodiscard]] std::string levels() {
    std::string runs(sizeof(std::uint32_t), '\0');
    if (count_ == rows_) {
      append_varint(runs, rows_ << 1);
      runs += '\1';
    } else {
      append_varint(runs, divide_up(rows_, 8) << 1 | 1);
      are_valid_.resize(rows_, 1);
      are_valid_.resize(rows_ + 7, 0);
      for (std::size_t row = 0; row < rows_; row += 8) {
        const auto bytes = load_unaligned<std::uint64_t>(reinterpret_cast<const char*>(&are_valid_[row]));
        runs += static_cast<char>(bytes * 0x0102040810204080 >> 56);
      }
    }
    store_unaligned(runs.data(), static_cast<std::uint32_t>(runs.size() - sizeof(std::uint32_t)));
    return runs;
  }

  char* reserve(std::unique_ptr<arrow::Buffer>& buffer, std::size_t bytes) const {
    if (bytes > std::numeric_limits<std::int32_t>::max()) throw_damaged("a page would be over 2G");
    const auto size = static_cast<std::int64_t>(bytes + kSlackBytes);
    if (buffer == nullptr || buffer->size() < size) buffer = take(arrow::AllocateBuffer(size, pool_));
    return buffer->mutable_data_as<char>();
  }

  char* write_plain(char* to) const {
    if constexpr (!kHasTexts && !kHasWideDecimals)
      return std::copy_n(reinterpret_cast<const char*>(values_.data()), count_ * sizeof(T), to);
    for (const T& value : values()) {
      const Cell cell = cell_of_value(value);
      if constexpr (kHasTexts) store_unaligned(std::exchange(to, to + sizeof cell.size), cell.size);
      to = copy_over(to, cell);
    }
    return to;
  }

  void end_page() {
    if (chunk_.rows == 0) choose_encoding();
    note_statistics();
    const std::string runs = levels();
    if (dictionary_ != nullptr) dictionary_->Put(values_.data(), static_cast<int>(count_));
    const std::size_t most =
        dictionary_ != nullptr ? dictionary_->EstimatedDataEncodedSize() : value_bytes_ + count_ * sizeof(Int128);
    char* const page = reserve(plain_, runs.size() + most);
    char* end = page + runs.copy(page, runs.size());
    if (dictionary_ != nullptr) {
      end += dictionary_->WriteIndices(reinterpret_cast<std::uint8_t*>(end), static_cast<int>(most));
    } else {
      end = write_plain(end);
    }
    chunk_.pages.push_back(
        finish_page({page, end}, PageHeader::Kind::kData, rows_,
                    dictionary_ != nullptr ? parquet::Encoding::RLE_DICTIONARY : parquet::Encoding::PLAIN));
    ++(dictionary_ != nullptr ? chunk_.coded_pages : chunk_.plain_pages);
    chunk_.rows += static_cast<std::int64_t>(rows_);
    rows_ = count_ = value_bytes_ = 0;
    are_valid_.clear();
    page_scope_.emplace(wide_decimals_);
    if (dictionary_ != nullptr && dictionary_->dict_encoded_size() >= parquet::DEFAULT_DICTIONARY_PAGE_SIZE_LIMIT)
      end_dictionary();
  }

  void end_dictionary() {
    if (dictionary_ == nullptr) return;
    const std::size_t bytes = dictionary_->dict_encoded_size();
    char* const page = reserve(plain_, bytes);
    dictionary_->WriteDict(reinterpret_cast<std::uint8_t*>(page));
    chunk_.pages.insert(chunk_.pages.begin(), finish_page({page, bytes}, PageHeader::Kind::kDictionary,
                                                          dictionary_->num_entries(), parquet::Encoding::PLAIN));
    dictionary_ = nullptr;
    encoder_.reset();
  }

  std::string_view compress_texts(std::string_view plain) {
    char* const to = reserve(compressed_, most_prefix_snappy_bytes(plain.size()));
    return {to, compress_by_prefixes(plain, sizeof(std::uint32_t) + load_unaligned<std::uint32_t>(plain.data()), to)};
  }

  // The first page of plain texts is compressed in both ways, to choose the way for the others.
  std::string_view compress_page(std::string_view plain, bool has_plain_values) {
    if (!kHasTexts || !has_plain_values || codec_ != arrow::Compression::SNAPPY) return compress(plain);
    if (chunk_.plain_pages != 0) return prefixes_pay_ ? compress_texts(plain) : compress(plain);
    const std::size_t by_prefixes = compress_texts(plain).size();
    const std::string_view searched = compress(plain);
    prefixes_pay_ = by_prefixes <= searched.size() + searched.size() / 8;
    return searched;
  }

  std::string_view compress(std::string_view plain) {
    if (codec_ == arrow::Compression::UNCOMPRESSED) return plain;
    if (codec_ == arrow::Compression::SNAPPY) {
      char* const to = reserve(compressed_, snappy::MaxCompressedLength(plain.size()));
      std::size_t size = 0;
      snappy::RawCompress(plain.data(), plain.size(), to, &size);
      return {to, size};
    }
    const std::unique_ptr<arrow::util::Codec> codec = parquet::GetCodec(codec_);
    const auto* const from = reinterpret_cast<const std::uint8_t*>(plain.data());
    const std::int64_t most = codec->MaxCompressedLen(std::ssize(plain), from);
    char* const to = reserve(compressed_, most);
    return {to, to + take(codec->Compress(std::ssize(plain), from, most, reinterpret_cast<std::uint8_t*>(to)))};
  }

  EncodedChunk::Page finish_page(std::string_view plain, PageHeader::Kind kind, std::size_t rows,
                                 parquet::Encoding::type encoding) {
    const std::string_view stored =
        compress_page(plain, kind == PageHeader::Kind::kData && encoding == parquet::Encoding::PLAIN);
    std::shared_ptr<arrow::Buffer> body = take(arrow::AllocateBuffer(std::ssize(stored), pool_));
    stored.copy(body->mutable_data_as<char>(), stored.size());
    std::string header = page_header_bytes({.kind = kind,
                                            .stored_bytes = static_cast<std::uint32_t>(stored.size()),
                                            .plain_bytes = static_cast<std::uint32_t>(plain.size()),
                                            .checksum = crc32_gzip_refl(0, body->data(), stored.size()),
                                            .rows = static_cast<std::uint32_t>(rows),
                                            .encoding = encoding});
    chunk_.plain_bytes += std::ssize(header) + std::ssize(plain);
    return {std::move(header), std::move(body)};
  }

  const parquet::ColumnDescriptor& column_;
  arrow::Compression::type codec_;
  arrow::MemoryPool* pool_;
  EncodedChunk chunk_;
  std::shared_ptr<parquet::TypedStatistics<DType>> statistics_;
  std::uint64_t least_prefix_ = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t greatest_prefix_ = 0;
  std::unique_ptr<parquet::Encoder> encoder_;
  parquet::DictEncoder<DType>* dictionary_ = nullptr;  // That encoder, while the pages have codes.
  std::unique_ptr<arrow::Buffer> plain_;
  std::unique_ptr<arrow::Buffer> compressed_;
  bool prefixes_pay_ = false;

  // The page that is being filled.
  std::size_t rows_ = 0;
  std::size_t count_ = 0;  // Of its values.
  std::size_t value_bytes_ = 0;
  std::vector<T> values_;
  std::vector<std::uint8_t> are_valid_;  // Up to its last piece with a null.
  Arena wide_decimals_{allocate_host, kBestPageBytes};
  std::optional<Arena::Scope> page_scope_{wide_decimals_};
};

}  // namespace

EncodedChunk encode_chunk(std::span<const FlatColumn> pieces, const parquet::ColumnDescriptor& column,
                          arrow::Compression::type codec, arrow::MemoryPool* pool) {
  switch (column.physical_type()) {
    case parquet::Type::INT32: return ChunkEncoder<parquet::Int32Type>(column, codec, pool).encode(pieces);
    case parquet::Type::INT64: return ChunkEncoder<parquet::Int64Type>(column, codec, pool).encode(pieces);
    case parquet::Type::FLOAT: return ChunkEncoder<parquet::FloatType>(column, codec, pool).encode(pieces);
    case parquet::Type::DOUBLE: return ChunkEncoder<parquet::DoubleType>(column, codec, pool).encode(pieces);
    case parquet::Type::BYTE_ARRAY: return ChunkEncoder<parquet::ByteArrayType>(column, codec, pool).encode(pieces);
    default: return ChunkEncoder<parquet::FLBAType>(column, codec, pool).encode(pieces);
  }
}

void EncodedChunk::write(const std::function<void(std::string_view)>& to, std::int64_t& position,
                         parquet::ColumnChunkMetaDataBuilder& metadata) const {
  const std::int64_t start = position;
  for (const auto& [header, body] : pages) {
    to(header);
    to(std::string_view(*body));
    position += std::ssize(header) + body->size();
  }
  const bool has_dictionary = coded_pages != 0;
  std::map<parquet::Encoding::type, std::int32_t> dictionary_pages;
  std::map<parquet::Encoding::type, std::int32_t> data_pages;
  if (has_dictionary) {
    dictionary_pages[parquet::Encoding::PLAIN] = 1;
    data_pages[parquet::Encoding::RLE_DICTIONARY] = coded_pages;
  }
  if (plain_pages != 0) data_pages[parquet::Encoding::PLAIN] = plain_pages;
  const std::int64_t first_data = start + (has_dictionary ? std::ssize(pages[0].header) + pages[0].body->size() : 0);
  metadata.SetStatistics(statistics);
  metadata.Finish(rows, has_dictionary ? start : 0, -1, first_data, position - start, plain_bytes, has_dictionary,
                  has_dictionary && plain_pages != 0, dictionary_pages, data_pages);
}

}  // namespace saltjoin
