#include "cuda/slots.hpp"

#include <algorithm>
#include <utility>

#include "cuda/algorithms.hpp"

namespace saltjoin::gpu {
namespace {

using SlotNumbers = Span<const std::uint32_t>;

// A thread adds so many rows of one measure. It sums up those of each group first, or a hot group's atomics would
// queue.
constexpr std::uint32_t kThreadRows = 16;

std::uint32_t state_words(Measure measure, std::uint32_t row_id_columns) {
  if (is_extreme(measure.function)) return Choice::kHeadWords + row_id_columns;
  if (measure.adds_floats()) return 1 + sizeof(FloatTotal) / sizeof(std::uint64_t);
  return adds_numbers(measure.function) ? 2 + Wide::kLimbs : 1;
}

// Adds an integer of several words to one that other threads add to as well. Each carry is passed on by the thread that
// caused it, so the sum is exact once all are done.
SJ_DEVICE void add_limbs(std::uint64_t* sum, const std::uint64_t* limbs, int count) {
  std::uint64_t carry = 0;
  for (int limb = 0; limb < count; ++limb) {
    const std::uint64_t term = limbs[limb] + carry;
    carry = term < carry || (term != 0 && Atomic(sum[limb]).add(term) + term < term) ? 1 : 0;
  }
}

// Some of a thread's rows, which are `stride` apart: a bit for each.
struct ThreadRows {
  std::uint32_t first;
  std::uint32_t stride;
  std::uint32_t bits;

  [[nodiscard]] SJ_DEVICE std::uint32_t front() const { return first + lowest_bit(bits) * stride; }
  SJ_DEVICE void pop_front() { bits &= bits - 1; }

  // Takes out the first row, and all others of its slot.
  SJ_DEVICE ThreadRows take_group(SlotNumbers numbers) {
    ThreadRows group{first, stride, 0};
    const std::uint32_t number = numbers[front()];
    for (ThreadRows rest = *this; rest.bits != 0; rest.pop_front()) {
      if (numbers[rest.front()] == number) group.bits |= rest.bits & ~(rest.bits - 1);
    }
    bits &= ~group.bits;
    return group;
  }
};

// The rows of no slot are read too, so that their values are checked.
SJ_DEVICE void add_totals(const Values& values, ThreadRows rows, std::uint64_t* slot, SlotMeasure own,
                          std::uint32_t index) {
  Total total{};
  Wide wide{};
  for (; rows.bits != 0; rows.pop_front()) values.add_to(total, wide, rows.front(), own.measure, index);
  if (total.scale != 0) values.findings.scale(index).raise(total.scale);
  if (slot == nullptr || total.count == 0) return;
  std::uint64_t* const state = slot + own.offset;
  Atomic(state[0]).add(total.count);
  if (!adds_numbers(own.measure.function)) return;
  Atomic(state[1]).raise(total.scale);
  move_to_wide(total, total.small, total.scale, OwnWide{&wide});
  add_limbs(state + 2, wide.limbs, Wide::kLimbs);
}

// The slot's total has reached the top bin of these values, so their bins are its own.
SJ_OUT_OF_LINE SJ_DEVICE void add_floats(const Values& values, ThreadRows rows, std::uint64_t* state, Measure measure) {
  FloatTotal sum{0, static_cast<std::int32_t>(state[0]), 0, {}};
  for (; rows.bits != 0; rows.pop_front()) values.add_to(sum, rows.front(), measure);
  if (sum.count == 0) return;
  FloatTotal& total = float_total(state);
  Atomic(total.count).add(sum.count);
  Atomic(total.specials).set_bits(sum.specials);
  for (int bin = 0; bin < FloatTotal::kBins; ++bin) {
    const auto limbs = load_unaligned<WordPair>(sum.sums[bin]);
    const std::uint64_t terms[] = {limbs.low, limbs.high};  // NOLINT(modernize-avoid-c-arrays)
    add_limbs(reinterpret_cast<std::uint64_t*>(total.sums[bin]), terms, 2);
  }
}

void add_measures(Work work, Slots slots, const Values& values, SlotNumbers numbers) {
  const auto threads = static_cast<std::uint32_t>(divide_up(numbers.size(), kThreadRows));
  for_each(work, threads * slots.measures.size(), [=] SJ_DEVICE(std::uint32_t thread) {
    const std::uint32_t index = thread / threads;
    const SlotMeasure own = slots.measures[index];
    if (is_extreme(own.measure.function)) return;
    const std::uint32_t first = thread % threads;
    const std::uint32_t count = (static_cast<std::uint32_t>(numbers.size()) - first - 1) / threads + 1;
    for (ThreadRows rest{first, threads, (1U << count) - 1}; rest.bits != 0;) {
      std::uint64_t* const slot = slots.at(numbers[rest.front()]);
      const ThreadRows group = rest.take_group(numbers);
      if (!own.measure.adds_floats()) {
        add_totals(values, group, slot, own, index);
      } else if (slot != nullptr) {
        add_floats(values, group, slot + own.offset, own.measure);
      }
    }
  });
}

SJ_DEVICE void settle_first_row(const Values& values, std::uint32_t row, Choice first, RewriteBuffer texts) {
  if (!first.is_made() || first.is_after(values, row, values.parts)) first.set_row_id(values, row, values.parts);
  if (first.is_made()) return;
  char* to = first.resize(key_size(values, row), texts);
  for (std::uint32_t part = 0; part < values.parts; ++part) {
    to = copy_cell(write_cell_head(to, values.from.at(row, part)), values.from.at(row, part));
  }
}

void settle_claims(Work work, Slots slots, const Values& values, SlotNumbers numbers, RewriteBuffer texts) {
  for_each(work, numbers.size(), [=] SJ_DEVICE(std::uint32_t row) {
    std::uint64_t* const slot = slots.at(numbers[row]);
    if (slot == nullptr) return;
    const auto ends_claim = [&](Choice choice) {
      if (choice.claim().load() != row + 1) return false;
      choice.claim().store(0);
      return true;
    };
    const bool is_first = ends_claim({slot});
    if (is_first) settle_first_row(values, row, {slot}, texts);
    for (std::uint32_t index = 0; index < slots.measures.size(); ++index) {
      const SlotMeasure own = slots.measures[index];
      const Choice best{slot + own.offset};
      if (own.measure.adds_floats() && is_first) {
        float_total(slot + own.offset).raise_top(static_cast<int>(slot[own.offset]));
      } else if (is_extreme(own.measure.function) && ends_claim(best)) {
        const Cell value = values.from.at(row, own.measure.column);
        copy_cell(best.resize(value.size, texts), value);
        best.set_row_id(values, row, own.measure.column + 1);
      }
    }
  });
}

// A partial that has to wait takes a quarter of the bytes if its sum is in the total's small part.
SJ_DEVICE void move_to_small(Total& total, Wide wide) {
  constexpr std::uint32_t kMostDigits = 19;
  const bool is_negative = wide.is_negative();
  if (is_negative) wide.negate();
  for (std::uint32_t digits = kWideScale - total.scale; digits != 0; digits -= lesser(digits, kMostDigits)) {
    if (wide.divide(static_cast<std::uint64_t>(power_of_ten(lesser(digits, kMostDigits)))) != 0) return;
  }
  if (!wide.fits_128_bits() || wide.low_128_bits() >= Uint128{kSmallLimit}) return;
  const auto units = static_cast<std::int64_t>(wide.limbs[0]);
  total.small = is_negative ? -units : units;
  total.wide = 0;
}

// `to` has room for kWideTotalBytes.
SJ_DEVICE Cell total_cell(std::uint64_t* state, Measure measure, char* to) {
  if (measure.adds_floats()) return {reinterpret_cast<const char*>(&float_total(state)), sizeof(FloatTotal), 0};
  if (!adds_numbers(measure.function)) return {reinterpret_cast<const char*>(state), kCountBytes, 0};
  Wide* const wide = reinterpret_cast<Wide*>(state + 2);
  Total total{state[0], 0, static_cast<std::uint32_t>(state[1]), 1};
  move_to_small(total, *wide);
  return write_total(total, to, OwnWide{wide});
}

}  // namespace

SlotArray::SlotArray(DeviceMemory& memory, const GroupPlan& plan)
    : memory_(&memory),
      plan_(&plan),
      array_arena_(memory.arena()),
      text_arena_(memory.arena(memory.cap() / 256)),
      slots_{{}, Choice::kHeadWords + plan.row_id_columns, {}} {
  for (const Measure& measure : plan.measures) {
    measures_.push_back({measure, slots_.stride});
    slots_.stride += state_words(measure, plan.row_id_columns);
  }
}

void SlotArray::grow(Work work, std::uint64_t count) {
  if (slots_.words.empty()) slots_.measures = work.in(text_arena_).upload(measures_);
  Arena arena = memory_->arena();
  const Arena::Scope waits(work.arena());
  const Span<std::uint64_t> words = work.in(arena).take_zeros<std::uint64_t>(count * slots_.stride);
  work.stream().copy(words.data(), slots_.words.data(), slots_.words.size() * sizeof(std::uint64_t));
  work.wait();
  std::swap(arena, array_arena_);
  slots_.words = words;
}

SlotArray::Weight SlotArray::weigh_claims(Work work, const Values& values, SlotNumbers numbers) const {
  const Slots slots = slots_;
  const Sums<2> sums = sum_each<2>(work, numbers.size(), [=] SJ_DEVICE(std::uint32_t row) {
    std::uint64_t* const slot = slots.at(numbers[row]);
    if (slot == nullptr) return Sums<2>{{0, 1}};
    const Choice first{slot};
    std::uint64_t bytes = first.claim().load() == row + 1 && !first.is_made() ? first.lack(key_size(values, row)) : 0;
    for (std::uint32_t index = 0; index < slots.measures.size(); ++index) {
      const SlotMeasure own = slots.measures[index];
      const Choice best{slot + own.offset};
      if (is_extreme(own.measure.function) && best.claim().load() == row + 1)
        bytes += best.lack(values.from.at(row, own.measure.column).size);
    }
    return Sums<2>{{bytes, 0}};
  });
  require(sums.of[0] < kImpossibleBytes && sums.of[1] <= numbers.size(), "an aggregation's claims are miscounted");
  return {sums.of[0], sums.of[1]};
}

void SlotArray::add(Work work, const Values& values, SlotNumbers numbers, std::uint64_t text_bytes) {
  const Span<char> texts = text_bytes == 0 ? Span<char>() : work.in(text_arena_).take<char>(text_bytes);
  text_bytes_ += text_bytes == 0 ? 0 : text_bytes + 2 * kSlackBytes;
  settle_claims(work, slots_, values, numbers, {texts, values.findings.taken_text_bytes()});
  add_measures(work, slots_, values, numbers);
}

Batch SlotArray::partials(Work work, std::uint32_t first, std::uint32_t count,
                          Span<const std::uint32_t> offsets) const {
  const Slots slots = slots_;
  const NewRows partials(work, count, plan_->width());
  const Span<char> totals = work.take<char>(count * measures_.size() * kWideTotalBytes);
  const std::uint32_t parts = plan_->key.parts;
  const std::uint32_t row_id_columns = plan_->row_id_columns;
  for_each(work, count, [=] SJ_DEVICE(std::uint32_t row) {
    std::uint64_t* const slot = slots.at(first + (offsets.empty() ? row : offsets[row]));
    const auto give_row_id = [&](Choice choice, std::uint32_t column) {
      for (std::uint32_t input = 0; input < row_id_columns; ++input)
        partials.at(row, column + input) = choice.position(input);
    };
    const char* key = Choice{slot}.address();
    for (std::uint32_t part = 0; part < parts; ++part) partials.at(row, part) = read_cell(key);
    give_row_id({slot}, parts);
    for (std::uint32_t index = 0; index < slots.measures.size(); ++index) {
      const SlotMeasure own = slots.measures[index];
      Cell& cell = partials.at(row, own.measure.column);
      if (const Choice best{slot + own.offset}; is_extreme(own.measure.function)) {
        cell = best.is_made() ? best.text() : missing_cell();
        give_row_id(best, own.measure.column + 1);
      } else {
        cell = total_cell(slot + own.offset, own.measure,
                          &totals[(row * slots.measures.size() + index) * kWideTotalBytes]);
      }
    }
  });
  return partials.rows();
}

}  // namespace saltjoin::gpu
