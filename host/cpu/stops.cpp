#include "cpu/stops.hpp"

#include <bit>

// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/stops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace saltjoin::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Lanes = hn::CappedTag<std::uint8_t, 64>;

HWY_INLINE std::uint64_t mask_bits(hn::Mask<Lanes> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(Lanes{}, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// Writing eight positions whether or not they exist is cheaper than a branch that depends on the text.
HWY_INLINE void write_eight(std::uint64_t& bits, std::uint32_t block, std::uint32_t* to) {
#pragma GCC unroll 8
  for (int stop = 0; stop < 8; ++stop) {
    to[stop] = block + static_cast<std::uint32_t>(std::countr_zero(bits));
    bits &= bits - 1;
  }
}

StopCounts find_stops_here(Text text, char delimiter, std::array<char, 2> others, std::uint32_t* stops) {
  constexpr Lanes kLanes;
  const auto splat = [](char byte) HWY_ATTR { return hn::Set(Lanes{}, static_cast<std::uint8_t>(byte)); };
  const auto first_other = splat(others[0] == delimiter ? '"' : others[0]);
  const auto second_other = splat(others[1] == delimiter ? '"' : others[1]);
  StopCounts counts;
  std::uint64_t any_return = 0;
  std::uint64_t any_odd = 0;
  for (std::uint32_t block = 0; block < text.size; block += 64) {
    std::uint64_t delimiters = 0;
    std::uint64_t feeds = 0;
    std::uint64_t returns = 0;
    std::uint64_t odd = 0;
    for (std::size_t at = 0; at < 64; at += hn::Lanes(kLanes)) {
      const auto bytes = hn::LoadU(kLanes, reinterpret_cast<const std::uint8_t*>(text.data) + block + at);
      delimiters |= mask_bits(hn::Eq(bytes, splat(delimiter))) << at;
      feeds |= mask_bits(hn::Eq(bytes, splat('\n'))) << at;
      returns |= mask_bits(hn::Eq(bytes, splat('\r'))) << at;
      odd |=
          mask_bits(hn::Or(hn::Eq(bytes, splat('"')), hn::Or(hn::Eq(bytes, first_other), hn::Eq(bytes, second_other))))
          << at;
    }
    const std::uint64_t inside = ~std::uint64_t{0} >> (64 - lesser(text.size - block, 64U));
    std::uint64_t bits = (delimiters | feeds | returns | odd) & inside;
    any_return |= returns & inside;
    any_odd |= odd & inside;
    counts.line_feeds += static_cast<std::uint32_t>(std::popcount(feeds & inside));
    std::uint32_t* to = stops + counts.stops;
    counts.stops += static_cast<std::uint32_t>(std::popcount(bits));
    write_eight(bits, block, to);
    while (bits != 0) write_eight(bits, block, to += 8);
  }
  counts.carriage_returns = any_return != 0;
  counts.irregular = any_odd != 0;
  return counts;
}

}  // namespace saltjoin::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace saltjoin::cpu {

HWY_EXPORT(find_stops_here);

StopCounts find_stops(Text text, char delimiter, std::array<char, 2> other_delimiters, std::uint32_t* stops) {
  return HWY_DYNAMIC_DISPATCH(find_stops_here)(text, delimiter, other_delimiters, stops);
}

}  // namespace saltjoin::cpu
#endif
