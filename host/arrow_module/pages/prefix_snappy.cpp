// io/codec/snappy_block.cpp draws the elements of the format.
#include "arrow_module/pages/prefix_snappy.hpp"

#include <array>
#include <bit>

#include "arrow_module/varint.hpp"
#include "row/key/key.hpp"

namespace saltjoin {
namespace {

constexpr std::uint32_t kLeastCopyBytes = 4;
constexpr std::uint32_t kMostCopyBytes = 64;

// It writes nothing for an empty text.
char* write_literal(Cell text, char* to) {
  constexpr std::uint32_t kMostShortBytes = 60;
  constexpr auto kLongTag = static_cast<char>(63 << 2);
  if (text.size > kMostShortBytes) [[unlikely]] {
    *to = kLongTag;
    store_unaligned(to + 1, text.size - 1);
    return copy_cell(to + 1 + sizeof text.size, text);
  }
  *to = static_cast<char>((text.size - 1) << 2);
  return copy_over(to + (text.size != 0 ? 1 : 0), text);
}

// The bytes that both begin with, up to 32. It takes no branch, since they vary from value to value.
std::uint32_t shared_bytes(const char* a, const char* b) {
  std::uint32_t shared = 0;
  for (std::uint32_t at = 32; at != 0;) {
    at -= 8;
    const std::uint64_t differing = load_unaligned<std::uint64_t>(a + at) ^ load_unaligned<std::uint64_t>(b + at);
    shared = (shared & (0U - static_cast<std::uint32_t>(differing == 0))) + std::countr_zero(differing) / 8;
  }
  return shared;
}

}  // namespace

char* compress_by_prefixes(std::string_view page, std::size_t first_value, char* to) {
  constexpr std::uint32_t kHashedBytes = 16;
  constexpr int kHashBits = 13;
  constexpr std::uint32_t kMostOffset = 0xFFFF;
  std::string size;
  append_varint(size, page.size());
  to = write_literal({page.data(), static_cast<std::uint32_t>(first_value), 0}, to + size.copy(to, size.size()));
  std::array<std::uint32_t, 1 << kHashBits> latest{};
  for (auto at = static_cast<std::uint32_t>(first_value); at != page.size();) {
    const char* const value = page.data() + at;
    const std::uint32_t bytes = sizeof(std::uint32_t) + load_unaligned<std::uint32_t>(value);
    const WordPair start = load_pair(value, lesser(bytes - bytes / 4, kHashedBytes));
    const std::uint32_t offset =
        at - std::exchange(latest[scramble(scramble(start.low) ^ start.high) >> (64 - kHashBits)], at);
    std::uint32_t copied = shared_bytes(value, value - offset);
    if (copied == 32 && bytes > 32) copied += shared_bytes(value + 32, value + 32 - offset);
    copied = lesser(lesser(copied, bytes), kMostCopyBytes);
    copied &= 0U - static_cast<std::uint32_t>(copied >= kLeastCopyBytes && offset <= kMostOffset);
    store_unaligned(to, offset << 8 | ((copied - 1) << 2 & 0xFF) | 2);
    to = write_literal({value + copied, bytes - copied, 0}, to + (copied != 0 ? 3 : 0));
    at += bytes;
  }
  return to;
}

}  // namespace saltjoin
