// A block is its inflated size as a varint, and then elements. The lowest two bits of an element's tag give its kind:
//
//   a literal | size - 1: 6 bits            | 00 |  the bytes; from 60 on, 1 to 4 bytes of the size come first
//   a copy    | offset: 3 | size - 4: 3 bits | 01 |  1 more byte of the offset
//             | size - 1: 6 bits            | 10 |  2 bytes of the offset
//             | size - 1: 6 bits            | 11 |  4 bytes of the offset
#include "io/codec/snappy_block.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "io/codec/snappy_stretch.hpp"
#include "row/cell.hpp"

namespace saltjoin {
namespace {

constexpr std::uint32_t kVectorBytes = 16;
constexpr std::uint32_t kLongLiteral = 60;
constexpr std::uint8_t kWindowBytes = 192;  // An element that one vector holds ends within the range of a byte.

struct Element {
  std::uint32_t size;
  std::uint32_t offset_in_tag;
  std::uint32_t offset_mask;   // Of the four bytes after the tag. A literal's offset is 0.
  std::uint32_t least_offset;  // From this offset on, one vector copies it.
};

constexpr Element element_of(std::uint32_t tag) {
  const std::uint32_t kind = tag & 3;
  const std::uint32_t size = kind == 1 ? (tag >> 2 & 7) + 4 : (tag >> 2) + 1;
  constexpr std::array<std::uint32_t, 4> kMasks{0, 0xFF, 0xFFFF, 0};  // The last kind never takes the quick way.
  const std::uint32_t least_offset = size > kVectorBytes || kind == 3 ? ~0U : kind == 0 ? 0 : size;
  return {size, kind == 1 ? tag >> 5 << 8 : 0, kMasks[kind], least_offset};
}

constexpr std::array<Element, 256> kElements = [] {
  std::array<Element, 256> elements{};
  for (std::uint32_t tag = 0; tag < elements.size(); ++tag) elements[tag] = element_of(tag);
  return elements;
}();

using Vector [[gnu::vector_size(kVectorBytes)]] = char;

void copy_vector(char* to, const char* from) { store_unaligned(to, load_unaligned<Vector>(from)); }

// Takes any element, and reads nothing if it is damaged. `done` is the output so far, and `room` more bytes follow it.
[[gnu::noinline]] SnappyAdvance inflate_element(std::string_view rest, std::span<char> done, std::size_t room) {
  const auto tag = static_cast<std::uint8_t>(rest[0]);
  const auto after_tag = load_unaligned<std::uint32_t>(rest.data() + 1);
  char* const to = done.data() + done.size();
  std::size_t size = kElements[tag].size;
  const std::uint32_t kind = tag & 3;
  if (kind == 0) {
    const std::size_t size_bytes = size > kLongLiteral ? size - kLongLiteral : 0;
    if (size_bytes != 0) size = std::size_t{after_tag & ~0U >> (32 - 8 * size_bytes)} + 1;
    if (1 + size_bytes + size > rest.size() || size > room) return {};
    std::copy_n(rest.data() + 1 + size_bytes, size, to);
    return {1 + size_bytes + size, size};
  }
  const std::size_t offset =
      kind == 3 ? after_tag : (after_tag & kElements[tag].offset_mask) + kElements[tag].offset_in_tag;
  if (offset == 0 || offset > done.size() || size > room) return {};
  copy_pattern(to, offset, size);
  return {kind == 3 ? 5 : kind + 1, size};
}

// Gives the bytes that it has read, or 0 unless they say `size`.
std::size_t read_size(std::string_view block, std::size_t size) {
  constexpr std::size_t kMostBytes = 5;
  std::uint64_t said = 0;
  for (std::size_t at = 0; at < std::min(block.size(), kMostBytes); ++at) {
    said |= (static_cast<std::uint64_t>(block[at]) & 0x7F) << 7 * at;
    if ((block[at] & 0x80) == 0) return said == size ? at + 1 : 0;
  }
  return 0;
}

}  // namespace

bool inflate_snappy_block(std::string_view block, std::span<char> to, bool uses_stretches) {
  std::size_t read = read_size(block, to.size());
  if (read == 0) return false;
  char* const output = to.data();
  const std::size_t size = to.size();
  std::size_t written = 0;
  // The block's last few elements are left to the loop below.
  while (uses_stretches && block.size() - read > kWindowBytes) {
    SnappyAdvance step = inflate_snappy_stretch(block.substr(read), {output, written}, size - written);
    if (step.read == 0) step = inflate_element(block.substr(read), {output, written}, size - written);
    if (step.read == 0) return false;
    read += step.read;
    written += step.written;
  }
  std::array<std::uint8_t, kWindowBytes> next;  // Where the next element begins, if a short one begins at each byte.
  while (read < block.size()) {
    const char* const window = block.data() + read;
    for (std::uint8_t at = 0; at < kWindowBytes; ++at) {
      const auto tag = static_cast<std::uint8_t>(window[at]);
      const auto literal_bytes = static_cast<std::uint8_t>((tag >> 2 & 15) + 2);
      next[at] = at + ((tag & 3) != 0 ? static_cast<std::uint8_t>((tag & 3) + 1) : literal_bytes);
    }
    std::size_t at = 0;
    for (const std::size_t end = std::min<std::size_t>(kWindowBytes, block.size() - read); at < end;) {
      if (written >= size) return false;
      const Element& element = kElements[static_cast<std::uint8_t>(window[at])];
      const std::size_t offset =
          (load_unaligned<std::uint32_t>(window + at + 1) & element.offset_mask) + element.offset_in_tag;
      if (offset < element.least_offset || offset > written) [[unlikely]] {
        const SnappyAdvance step = inflate_element(block.substr(read + at), {output, written}, size - written);
        if (step.read == 0) return false;
        at += step.read;
        written += step.written;
        continue;
      }
      // Literals and copies alternate at random, so the source is chosen without a branch.
      const std::array<const char*, 2> sources{output + written - offset, window + at + 1};
      copy_vector(output + written, sources[offset == 0 ? 1 : 0]);
      written += element.size;
      at = next[at];
    }
    read += at;
  }
  return read == block.size() && written == size;
}

}  // namespace saltjoin
