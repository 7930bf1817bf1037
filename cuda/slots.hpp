// The array of a dense aggregation, as kernels see it. It has a slot of 64-bit words for each position of a lookup row:
//
//   slot           | the choice of its first row, whose text is the key | a state for each measure |
//
//   choice         | claim | address of the text, or 0 | size, and above it the room | a word for each of the row id |
//   count          | count |
//   sum            | count | scale | a Wide |
//   sum of floats  | the top bin that it must reach | a FloatTotal |
//
// An extreme's state is a choice too. A claim is the number, from 1, of the batch's best row so far, and is 0 between
// batches.
#pragma once

#include <cstddef>

#include "cuda/values.hpp"

namespace saltjoin::gpu {

struct Choice {
  static constexpr std::uint32_t kHeadWords = 3;

  std::uint64_t* words;

  [[nodiscard]] SJ_DEVICE Atomic<std::uint64_t> claim() const { return Atomic(words[0]); }
  [[nodiscard]] SJ_DEVICE char* address() const {
    return reinterpret_cast<char*>(words[1]);  // NOLINT(performance-no-int-to-ptr)
  }
  [[nodiscard]] SJ_DEVICE bool is_made() const { return words[1] != 0; }
  [[nodiscard]] SJ_DEVICE Cell text() const { return {address(), static_cast<std::uint32_t>(words[2]), 0}; }
  [[nodiscard]] SJ_DEVICE std::uint32_t room() const { return static_cast<std::uint32_t>(words[2] >> 32); }
  [[nodiscard]] SJ_DEVICE Cell position(std::uint32_t input) const {
    return {reinterpret_cast<const char*>(words + kHeadWords + input), kPositionBytes, 0};
  }

  // Claims it for the row, unless is_better(row, other) denies that the row beats the one that has the claim.
  template <typename IsBetter>
  SJ_DEVICE void contest(std::uint32_t row, IsBetter is_better) const {
    for (;;) {
      const std::uint64_t seen = claim().load();
      if (seen != 0 && !is_better(row, static_cast<std::uint32_t>(seen - 1))) return;
      if (claim().replace(seen, row + 1)) return;
    }
  }

  // The bytes that it must take for a text of this size. An empty one takes some too, to have an address.
  [[nodiscard]] SJ_DEVICE std::uint32_t lack(std::uint32_t size) const {
    return is_made() && size <= room() ? 0 : size + 1 + (is_made() ? size / 4 : 0);
  }
  // Returns where the text goes.
  [[nodiscard]] SJ_DEVICE char* resize(std::uint32_t size, RewriteBuffer texts) const {
    const std::uint32_t more = lack(size);
    if (more != 0) words[1] = reinterpret_cast<std::uintptr_t>(texts(more));
    words[2] = std::uint64_t{more != 0 ? more : room()} << 32 | size;
    return address();
  }

  // These two take the row id that starts at `column`.
  [[nodiscard]] SJ_DEVICE bool is_after(const Values& values, std::uint32_t row, std::uint32_t column) const {
    int order = 0;
    for (std::uint32_t input = 0; input < values.row_id_columns && order == 0; ++input) {
      order = compare_words(position_of(position(input)), position_of(values.from.at(row, column + input)));
    }
    return order > 0;
  }
  SJ_DEVICE void set_row_id(const Values& values, std::uint32_t row, std::uint32_t column) const {
    for (std::uint32_t input = 0; input < values.row_id_columns; ++input) {
      words[kHeadWords + input] = position_word(position_of(values.from.at(row, column + input)));
    }
  }
};

struct SlotMeasure {
  Measure measure;
  std::uint32_t offset;  // Of its state in a slot.
};

inline std::uint32_t state_words(Measure measure, std::uint32_t row_id_columns) {
  if (is_extreme(measure.function)) return Choice::kHeadWords + row_id_columns;
  if (measure.adds_floats()) return 1 + sizeof(FloatTotal) / sizeof(std::uint64_t);
  return adds_numbers(measure.function) ? 2 + Wide::kLimbs : 1;
}

struct Slots {
  Span<std::uint64_t> words;
  std::uint32_t stride;
  std::uint32_t position_column;
  Span<const SlotMeasure> measures;

  [[nodiscard]] SJ_DEVICE std::uint64_t* at(std::uint64_t position) const { return &words[position * stride]; }
  // Null if the row has no position.
  [[nodiscard]] SJ_DEVICE std::uint64_t* of(const Values& values, std::uint32_t row) const {
    const std::uint64_t position = position_of(values.from.at(row, position_column));
    return position == kMissingPosition ? nullptr : at(position);
  }
};

// Adds an integer of several words to one that other threads add to as well. Each carry is passed on by the thread that
// caused it, so the sum is exact once all are done.
SJ_DEVICE inline void add_limbs(std::uint64_t* sum, const std::uint64_t* limbs, int count) {
  std::uint64_t carry = 0;
  for (int limb = 0; limb < count; ++limb) {
    const std::uint64_t term = limbs[limb] + carry;
    carry = term < carry || (term != 0 && Atomic(sum[limb]).add(term) + term < term) ? 1 : 0;
  }
}

}  // namespace saltjoin::gpu
