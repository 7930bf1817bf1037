#include "delta/deletion_vector.hpp"

#include <algorithm>
#include <bit>

namespace saltjoin::delta {
namespace {

constexpr std::uint32_t kPortableMagic = 1681511377;
// An older layout has a count of 4 bytes, and the size of each bitmap in place of its upper bytes.
constexpr std::uint32_t kNumberedMagic = 1681511376;
constexpr std::uint32_t kCookieWithoutRuns = 12346;
constexpr std::uint32_t kCookieWithRuns = 12347;
constexpr std::uint64_t kContainerRows = 1 << 16;
constexpr std::uint64_t kMostArrayRows = 4096;
constexpr std::uint64_t kLeastContainersWithOffsets = 4;

struct Damaged {};

class Bytes {
 public:
  explicit Bytes(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw Damaged();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::uint64_t number(std::size_t size, std::endian order = std::endian::little) {
    const std::string_view bytes = take(size);
    std::uint64_t value = 0;
    for (std::size_t at = 0; at < size; ++at)
      value = value << 8 | static_cast<unsigned char>(bytes[order == std::endian::big ? at : size - 1 - at]);
    return value;
  }

  [[nodiscard]] bool has_ended() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

class VectorDecoder {
 public:
  explicit VectorDecoder(std::string_view bytes) : bytes_(bytes) {}

  RowRanges decode() && {
    const auto magic = static_cast<std::uint32_t>(bytes_.number(4));
    if (magic == kPortableMagic) {
      for (std::uint64_t count = bytes_.number(8); count != 0; --count) read_bitmap(bytes_.number(4));
    } else {
      if (magic != kNumberedMagic && __builtin_bswap32(magic) != kNumberedMagic) throw Damaged();
      const std::uint64_t count = bytes_.number(4, magic == kNumberedMagic ? std::endian::little : std::endian::big);
      for (std::uint64_t upper = 0; upper < count; ++upper) {
        bytes_.take(4);
        read_bitmap(upper);
      }
    }
    if (!bytes_.has_ended()) throw Damaged();
    return std::move(ranges_);
  }

 private:
  void read_bitmap(std::uint64_t upper) {
    const std::uint64_t cookie = bytes_.number(4);
    const bool has_runs = cookie % kContainerRows == kCookieWithRuns;
    if (upper >> 31 != 0 || (!has_runs && cookie != kCookieWithoutRuns)) throw Damaged();
    const std::uint64_t containers = has_runs ? cookie / kContainerRows + 1 : bytes_.number(4);
    const std::string_view run_bits = bytes_.take(has_runs ? (containers + 7) / 8 : 0);
    Bytes heads(bytes_.take(4 * containers));
    if (!has_runs || containers >= kLeastContainersWithOffsets) bytes_.take(4 * containers);
    for (std::uint64_t container = 0; container < containers; ++container) {
      const std::uint64_t first = upper << 32 | heads.number(2) * kContainerRows;
      const std::uint64_t rows = heads.number(2) + 1;
      const std::uint64_t rows_before = rows_;
      if (has_runs && (static_cast<unsigned char>(run_bits[container / 8]) >> container % 8 & 1) != 0) {
        read_runs(first);
      } else if (rows <= kMostArrayRows) {
        for (std::uint64_t row = 0; row < rows; ++row) add(first + bytes_.number(2), 1);
      } else {
        read_bits(first);
      }
      if (rows_ - rows_before != rows) throw Damaged();
    }
  }

  void read_runs(std::uint64_t first) {
    for (std::uint64_t runs = bytes_.number(2); runs != 0; --runs) {
      const std::uint64_t start = bytes_.number(2);
      const std::uint64_t rows = bytes_.number(2) + 1;
      if (start + rows > kContainerRows) throw Damaged();
      add(first + start, rows);
    }
  }

  void read_bits(std::uint64_t first) {
    for (std::uint64_t row = first; row < first + kContainerRows; row += 64) {
      for (std::uint64_t bits = bytes_.number(8); bits != 0; bits &= bits - 1) add(row + std::countr_zero(bits), 1);
    }
  }

  void add(std::uint64_t first, std::uint64_t rows) {
    if (!ranges_.empty() && first < ranges_.back().end) throw Damaged();
    if (ranges_.empty() || first != ranges_.back().end) ranges_.push_back({first, first});
    ranges_.back().end += rows;
    rows_ += rows;
  }

  Bytes bytes_;
  RowRanges ranges_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::optional<RowRanges> decode_deletion_vector(std::string_view bytes) {
  try {
    return VectorDecoder(bytes).decode();
  } catch (const Damaged&) {
    return std::nullopt;
  }
}

std::optional<std::string> decode_z85(std::string_view text) {
  constexpr std::string_view kLetters =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  if (text.size() % 5 != 0 || text.find_first_not_of(kLetters) != std::string_view::npos) return std::nullopt;
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(5)) {
    std::uint64_t word = 0;
    for (const char letter : text.substr(0, 5)) word = word * kLetters.size() + kLetters.find(letter);
    if (word >> 32 != 0) return std::nullopt;
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

}  // namespace saltjoin::delta
