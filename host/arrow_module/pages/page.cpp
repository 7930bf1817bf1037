#include "arrow_module/pages/page.hpp"

#include <arrow/util/compression.h>
#include <isa-l/crc.h>

#include <algorithm>

#include "arrow_module/pages/hybrid_runs.hpp"
#include "io/codec/snappy_block.hpp"

namespace saltjoin {
namespace {

[[noreturn]] void throw_short_page() { throw_damaged("a page has fewer values than it says"); }

}  // namespace

bool Page::is_compressed() const {
  return format_->codec != arrow::Compression::UNCOMPRESSED && (header_.is_compressed || format_->is_always_compressed);
}

// Plain numbers are used where they lie, unless there are nulls between them.
std::uint64_t Page::decoded_value_bytes() const {
  const bool stays = !header_.has_codes() && !format_->has_texts() && !format_->is_big_endian && !has_levels();
  const std::uint64_t width = header_.has_codes() ? sizeof(std::uint32_t) : format_->width();
  return stays ? 0 : (header_.rows + std::uint64_t{1}) * width + kSlackBytes;
}

std::uint64_t Page::row_bytes() const { return decoded_value_bytes() + (has_levels() ? header_.rows : 0); }

std::unique_ptr<arrow::Buffer> Page::allocate(std::uint64_t bytes) const {
  return take(arrow::AllocateBuffer(static_cast<std::int64_t>(bytes + kSnappySlackBytes), format_->pool->get()));
}

void Page::load(const ThriftCursor& cursor) {
  const std::lock_guard lock(mutex_);
  if (stored_ == nullptr && !is_decoded_) read_bytes(cursor);
}

void Page::read_bytes(const ThriftCursor& cursor) {
  if (is_compressed()) inflated_ = allocate(header_.plain_bytes);
  if (row_bytes() != 0) decoded_ = allocate(row_bytes());
  std::unique_ptr<arrow::Buffer> stored = allocate(header_.stored_bytes);
  cursor.copy_to(header_.begin, {stored->mutable_data_as<char>(), header_.stored_bytes});
  stored_ = std::move(stored);
}

void Page::decode_once() {
  const std::lock_guard lock(mutex_);
  if (is_decoded_) return;
  format_->label.guard([this] {
    if (stored_ == nullptr) read_bytes(ThriftCursor(*format_->file, 0, 0));
    if (header_.checksum && crc32_gzip_refl(0, stored_->data(), header_.stored_bytes) != *header_.checksum)
      throw_damaged("the CRC checksum of a page does not match its bytes");
    std::string_view bytes = inflate();
    const std::uint32_t count = read_levels(bytes);
    if (header_.has_codes()) {
      read_codes(bytes, count);
    } else {
      format_->has_texts() ? read_texts(bytes, count) : read_numbers(bytes, count);
    }
  });
  if (is_compressed() || header_.has_codes()) stored_.reset();
  if (header_.has_codes()) inflated_.reset();
  is_decoded_.store(true, std::memory_order_release);
}

std::string_view Page::inflate() {
  const std::string_view stored(stored_->data_as<char>(), header_.stored_bytes);
  const std::uint64_t levels = std::uint64_t{header_.repetition_bytes} + header_.definition_bytes;
  if (levels > stored.size() || levels > header_.plain_bytes) throw_damaged("a page is shorter than its levels");
  if (!is_compressed()) return stored;
  char* const plain = inflated_->mutable_data_as<char>();
  stored.copy(plain, levels);
  const std::string_view from = stored.substr(levels);
  const std::span to(plain + levels, header_.plain_bytes - levels);
  // A page without values may have no compressed bytes at all.
  const bool is_whole =
      to.empty() ||
      (format_->codec == arrow::Compression::SNAPPY
           ? inflate_snappy_block(from, to)
           : take(parquet::GetCodec(format_->codec)
                      ->Decompress(std::ssize(from), reinterpret_cast<const std::uint8_t*>(from.data()), std::ssize(to),
                                   reinterpret_cast<std::uint8_t*>(to.data()))) == std::ssize(to));
  if (!is_whole) throw_damaged("a page cannot be decompressed");
  return {plain, header_.plain_bytes};
}

// Moves `bytes` past the levels, and gives the number of values.
std::uint32_t Page::read_levels(std::string_view& bytes) {
  std::size_t start = header_.repetition_bytes;
  std::size_t size = header_.definition_bytes;
  if (header_.kind == PageHeader::Kind::kData && has_levels()) {
    start = sizeof(std::uint32_t);
    size = load_unaligned<std::uint32_t>(bytes.data());
  }
  if (start + size > bytes.size()) throw_damaged("a page is shorter than its levels");
  const std::string_view levels = bytes.substr(start, size);
  bytes.remove_prefix(start + size);
  if (!has_levels()) return header_.rows;
  std::uint8_t* const are_valid = decoded_->mutable_data() + decoded_value_bytes();
  const std::uint32_t count = decode_levels(levels, {are_valid, header_.rows});
  if (count != header_.rows) rows_.are_valid = are_valid;
  return count;
}

// Pages hold no value for a null. This gives each row one in `decoded_`, where the values may lie already.
template <typename T>
void Page::spread(const char* values, std::uint32_t count, T for_null) {
  T* const to = decoded_->mutable_data_as<T>();
  const std::uint8_t* const are_valid = rows_.are_valid;
  for (std::size_t row = header_.rows; are_valid != nullptr && row-- > 0;) {
    count -= are_valid[row];
    const T is_valid = T{0} - are_valid[row];
    to[row] = (load_unaligned<T>(values + std::size_t{count} * sizeof(T)) & is_valid) | (for_null & ~is_valid);
  }
}

void Page::read_codes(std::string_view bytes, std::uint32_t count) {
  const std::span codes(decoded_->mutable_data_as<std::uint32_t>(), count);
  const std::uint32_t entries = dictionary_->header().rows;
  if (count != 0) {
    if (bytes.empty()) throw_short_page();
    decode_codes(bytes.substr(1), static_cast<std::uint8_t>(bytes[0]), entries, codes);
  }
  spread(decoded_->data_as<char>(), count, entries);
  rows_.codes = codes.data();
  rows_.values = dictionary_->rows().values;
  rows_.texts = dictionary_->rows().texts;
}

void Page::read_texts(std::string_view bytes, std::uint32_t count) {
  constexpr std::uint32_t kMostValueBytes = 1 << 30;
  auto* const places = decoded_->mutable_data_as<TextPlace>();
  std::uint64_t at = 0;
  for (TextPlace& place : std::span(places, count)) {
    const auto size = load_unaligned<std::uint32_t>(bytes.data() + at);
    place = {static_cast<std::uint32_t>(at + sizeof size), size};
    at += sizeof size + std::uint64_t{size};
    if (at > bytes.size()) throw_short_page();
    if (size > kMostValueBytes) check(arrow::Status::NotImplemented("a value is over the limit of 1G"));
  }
  places[header_.rows] = {};
  spread(decoded_->data_as<char>(), count, std::uint64_t{0});
  rows_.values = decoded_->data_as<char>();
  rows_.texts = bytes.data();
}

void Page::read_numbers(std::string_view bytes, std::uint32_t count) {
  const std::size_t width = format_->stored_width;
  if (count * width > bytes.size()) throw_short_page();
  char* values = const_cast<char*>(bytes.data());
  if (format_->is_big_endian) {
    values = decoded_->mutable_data_as<char>();
    for (std::size_t at = 0; at < count; ++at) {
      const std::uint64_t bits = __builtin_bswap64(load_unaligned<std::uint64_t>(bytes.data() + at * width));
      store_unaligned(values + at * sizeof bits, static_cast<std::int64_t>(bits) >> (64 - 8 * width));
    }
  }
  store_unaligned(values + std::size_t{count} * format_->width(), std::uint64_t{0});
  rows_.values = values;
  if (rows_.are_valid == nullptr) return;
  format_->width() == sizeof(std::uint32_t) ? spread(values, count, 0U) : spread(values, count, std::uint64_t{0});
  rows_.values = decoded_->data_as<char>();
}

}  // namespace saltjoin
