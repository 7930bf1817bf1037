// A table is often stored in the order of an id. While each key is the last one again or has a greater id, it needs no
// search: a greater id shows that it is new.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/ids.hpp"

namespace saltjoin::cpu {

// The least number stands for a key without an id, so that one never rises. Different keys may share an id.
inline std::int64_t rising_id(Cell key) {
  return static_cast<std::int64_t>(key.size == kShortDecimalBytes ? WholeNumbers::id_of(key) : PlainDigits::id_of(key));
}

// As std::lower_bound, in a time that grows only with the way that it goes.
template <typename Place, typename IdOf>
Place skip_to(Place first, Place end, std::int64_t id, IdOf id_of) {
  std::ptrdiff_t step = 1;
  for (; step < end - first && id_of(first[step]) < id; step *= 2) first += step;
  return std::ranges::lower_bound(first, first + std::min(step, end - first), id, {}, id_of);
}

// Calls `meet` with each two items that have the same id. The ids rise in both ranges.
template <typename Place, typename IdOf, typename Meet>
void for_each_shared_id(Place own, Place own_end, Place other, Place other_end, IdOf id_of, Meet meet) {
  while (own != own_end && other != other_end) {
    if (id_of(*own) < id_of(*other)) {
      own = skip_to(own, own_end, id_of(*other), id_of);
    } else if (id_of(*other) < id_of(*own)) {
      other = skip_to(other, other_end, id_of(*own), id_of);
    } else {
      meet(*own++, *other++);
    }
  }
}

}  // namespace saltjoin::cpu
