// Keys as kernels read and order them. row/key/key.hpp has the rules for hashing them.
#pragma once

#include "cuda/cells.hpp"
#include "row/key/key.hpp"

namespace saltjoin::gpu {

struct RowKey {
  const RowsView& rows;
  std::uint32_t row;
  std::uint32_t column = 0;

  SJ_HOST_DEVICE Cell next() { return rows.at(row, column++); }
};

SJ_HOST_DEVICE inline int compare_words(std::uint64_t a, std::uint64_t b) { return a == b ? 0 : a < b ? -1 : 1; }

// Negative, zero or positive. Any fixed order serves to bring equal keys together, and this one goes by words.
template <typename First, typename Second>
SJ_HOST_DEVICE int compare_keys(First first, Second second, std::uint32_t parts) {
  int order = 0;
  for (std::uint32_t part = 0; part < parts && order == 0; ++part) {
    const Cell a = first.next();
    const Cell b = second.next();
    order = compare_words(is_null(a) ? 0 : a.size + 1, is_null(b) ? 0 : b.size + 1);
    for (std::uint32_t at = 0; at < a.size && order == 0; at += 8) {
      order = compare_words(load_word(a.data + at, a.size - at), load_word(b.data + at, a.size - at));
    }
  }
  return order;
}

}  // namespace saltjoin::gpu
