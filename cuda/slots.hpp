// Groups on the device, which need no sort. Each has a slot of 64-bit words in one array:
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
//
// Counts and sums are added with atomics. For a group's first row and its extremes, the rows of a batch contest a
// claim, and the winner alone then changes the slot.
#pragma once

#include <cstddef>
#include <vector>

#include "cuda/memory.hpp"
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

  // An empty text takes some bytes too, to have an address.
  SJ_DEVICE static std::uint32_t first_room(std::uint32_t size) { return size + 1; }
  // The bytes that it must take for a text of this size.
  [[nodiscard]] SJ_DEVICE std::uint32_t lack(std::uint32_t size) const {
    return is_made() && size <= room() ? 0 : first_room(size) + (is_made() ? size / 4 : 0);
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

  [[nodiscard]] SJ_DEVICE bool is_beaten_by(const Values& values, std::uint32_t row, Measure extreme) const {
    if (!is_made()) return true;
    const int order = compare_extremes(values.from.at(row, extreme.column), text(), extreme, values.point);
    return order < 0 || (order == 0 && is_after(values, row, extreme.column + 1));
  }
};

struct SlotMeasure {
  Measure measure;
  std::uint32_t offset;  // Of its state in a slot.
};

constexpr std::uint32_t kNoSlot = ~std::uint32_t{0};

SJ_DEVICE inline FloatTotal& float_total(std::uint64_t* state) { return *reinterpret_cast<FloatTotal*>(state + 1); }

// The size of the row's key as a record.
SJ_DEVICE inline std::uint32_t key_size(const Values& values, std::uint32_t row) {
  std::uint32_t size = 0;
  for (std::uint32_t part = 0; part < values.parts; ++part) size += packed_size(values.from.at(row, part));
  return size;
}

// The array as kernels see it.
struct Slots {
  Span<std::uint64_t> words;
  std::uint32_t stride;
  Span<const SlotMeasure> measures;

  // Null for kNoSlot.
  [[nodiscard]] SJ_DEVICE std::uint64_t* at(std::uint32_t number) const {
    return number == kNoSlot ? nullptr : &words[std::size_t{number} * stride];
  }

  // The first step for each row of a batch. It claims only what it would change, so a hot slot is mostly just read.
  SJ_DEVICE void contest_claims(const Values& values, std::uint32_t row, std::uint32_t number) const {
    std::uint64_t* const slot = at(number);
    bool changes_first =
        slot != nullptr && (!Choice{slot}.is_made() || Choice{slot}.is_after(values, row, values.parts));
    for (std::uint32_t index = 0; index < measures.size(); ++index) {
      const SlotMeasure own = measures[index];
      if (own.measure.adds_floats() && slot != nullptr) {
        FloatTotal alone{};
        values.add_to(alone, row, own.measure);
        Atomic(slot[own.offset]).raise(alone.top_bin);
        changes_first |= alone.top_bin > float_total(slot + own.offset).top_bin;
      } else if (Number parsed{}; is_extreme(own.measure.function) && values.is_good(row, own.measure, index, parsed) &&
                                  slot != nullptr && Choice{slot + own.offset}.is_beaten_by(values, row, own.measure)) {
        Choice{slot + own.offset}.contest(
            row, [&](std::uint32_t a, std::uint32_t b) { return values.is_better(a, b, own.measure); });
      }
    }
    if (!changes_first) return;
    Choice{slot}.contest(
        row, [&](std::uint32_t a, std::uint32_t b) { return values.compare_row_ids(a, b, values.parts) < 0; });
  }
};

// Owns the array and the texts of its slots. One lane at a time may use it, and must wait before it is destroyed.
class SlotArray {
 public:
  SlotArray(DeviceMemory& memory, const GroupPlan& plan);

  [[nodiscard]] const Slots& slots() const { return slots_; }
  [[nodiscard]] std::uint64_t capacity() const { return slots_.words.size() / slots_.stride; }
  [[nodiscard]] std::uint64_t slot_bytes() const { return slots_.stride * sizeof(std::uint64_t); }
  [[nodiscard]] std::uint64_t text_bytes() const { return text_bytes_; }

  // The slots move, and the new ones are empty. Waits.
  void grow(Work work, std::uint64_t count);

  struct Weight {
    std::uint64_t text_bytes;  // That the winners need.
    std::uint64_t rows_without_slots;
  };
  // For these two, `numbers` has each row's slot, whose claims the rows have contested. The first waits.
  [[nodiscard]] Weight weigh_claims(Work work, const Values& values, Span<const std::uint32_t> numbers) const;
  // Ends the claims, and adds the values.
  void add(Work work, const Values& values, Span<const std::uint32_t> numbers, std::uint64_t text_bytes);

  // A partial for each of `count` slots, none of them empty: those from `first` on, or those that lie so many after
  // it. The cells point into the array.
  [[nodiscard]] Batch partials(Work work, std::uint32_t first, std::uint32_t count,
                               Span<const std::uint32_t> offsets = {}) const;

 private:
  DeviceMemory* memory_;
  const GroupPlan* plan_;
  std::vector<SlotMeasure> measures_;
  Arena array_arena_;
  Arena text_arena_;
  Slots slots_;
  std::uint64_t text_bytes_ = 0;
};

}  // namespace saltjoin::gpu
