// Finds, with SIMD, every byte at which a field or a row may end.
#pragma once

#include <array>
#include <cstdint>

#include "row/split.hpp"

namespace saltjoin::cpu {

constexpr std::uint32_t kSpareStops = 64;

struct StopCounts {
  std::uint32_t stops = 0;
  std::uint32_t line_feeds = 0;
  bool carriage_returns = false;
  bool irregular = false;  // There is a quote, or a delimiter of an output that is not the input's.
};

// `stops` has room for one position for each byte of the text, and kSpareStops more.
StopCounts find_stops(Text text, char delimiter, std::array<char, 2> other_delimiters, std::uint32_t* stops);

}  // namespace saltjoin::cpu
