// Inflates a stretch of a Snappy block in two passes, on processors that can permute the bytes of a 64-byte vector. The
// first pass lists the elements of each vector at once, and the second only copies.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace saltjoin {

struct SnappyAdvance {
  std::size_t read = 0;
  std::size_t written = 0;
};

[[nodiscard]] bool can_inflate_stretches();

// `rest` begins with an element. `done` is the output so far, and `room` more bytes follow it, and then slack. It stops
// before an element of the rarest kinds, before a damaged one, and some way before the end, so it may read nothing.
SnappyAdvance inflate_snappy_stretch(std::string_view rest, std::span<char> done, std::size_t room);

// A copy that overlaps its source repeats a pattern. It may write up to 15 bytes too many.
void copy_pattern(char* to, std::size_t offset, std::size_t size);

}  // namespace saltjoin
