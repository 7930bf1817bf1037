#include "cpu/groups.hpp"

#include <cmath>
#include <limits>

#include "cpu/cells.hpp"
#include "cpu/plain_time.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/short_number.hpp"
#include "cpu/vector_loops.hpp"

namespace saltjoin::cpu {
namespace {

// The state of a minimum or maximum. The id of the row that holds the value follows it.
struct Extreme {
  char* text;  // Null until there is a value.
  std::uint32_t size;
  std::uint32_t capacity;
  double rank;
};

// Takes a decimal whose units a Total can add in 64 bits.
bool read_short_decimal(Cell value, ShortNumber& number) {
  if (value.size != kShortDecimalBytes) return false;
  number = {load_unaligned<std::int64_t>(value.data), static_cast<unsigned char>(value.data[kShortDecimalBytes - 1])};
  return number.units < kSmallLimit && number.units > -kSmallLimit;
}

bool read_short(Cell value, Type type, char point, ShortNumber& number) {
  return is_held_as_decimal(type) ? read_short_decimal(value, number) : read_short_number(value, point, number);
}

// Numbers of up to 15 digits have distinct doubles, in the same order, so most comparisons need no more than those.
// So do whole seconds. All other values get NaN.
double rank_of(Cell value, Measure measure, char point) {
  if (measure.reads_times) {
    std::int64_t seconds = 0;
    return read_plain_time(value, seconds) ? static_cast<double>(seconds) : std::numeric_limits<double>::quiet_NaN();
  }
  ShortNumber number{};
  if (!reads_numbers(measure.function) || !read_short(value, measure.type, point, number) ||
      std::abs(number.units) >= 1'000'000'000'000'000 || number.scale >= kPowersOfTen.size()) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  return static_cast<double>(number.units) / static_cast<double>(kPowersOfTen[number.scale]);
}

// Negative if the value is better than the best so far.
double order_against(Cell value, double rank, const Extreme& best, Measure measure, char point) {
  if (best.text == nullptr) return -1;
  if (std::isunordered(rank, best.rank)) return compare_extremes(value, {best.text, best.size, 0}, measure, point);
  return (rank - best.rank) * (measure.function == Function::kMin ? 1 : -1);
}

// add_small(), with its usual case in line.
template <typename WideOf>
void add_short(Total& total, ShortNumber number, WideOf wide_of) {
  // Whether a group's total is still empty is hard for the processor to predict, so this code has no branch on it.
  const std::uint32_t scale = total.count == 0 ? number.scale : total.scale;
  if (const std::int64_t sum = total.small + number.units; number.scale == scale && std::abs(sum) < kSmallLimit) {
    total.small = sum;
    total.scale = scale;
  } else {
    add_small(total, number.units, number.scale, wide_of);
  }
}

}  // namespace

Groups::Groups(const GroupPlan& plan, WideTotals& wides) : plan_(plan), wides_(wides) {
  const std::size_t row_id_bytes = plan.row_id_columns * sizeof(std::uint64_t);
  group_bytes_ = kRowIdOffset + row_id_bytes;
  for (const Measure& measure : plan.measures) {
    offsets_.push_back(group_bytes_);
    group_bytes_ += is_extreme(measure.function) ? sizeof(Extreme) + row_id_bytes
                    : measure.adds_floats()      ? sizeof(FloatTotal)
                                                 : sizeof(Total);
  }
}

char* Groups::take(std::size_t bytes) {
  bytes = (bytes + 7) / 8 * 8;
  taken_bytes_ += bytes;
  return pool_.take(bytes);
}

char* Groups::copy_key(const Batch& rows, std::uint32_t row, std::size_t before) {
  const std::span key(rows.columns.data(), plan_.key.parts);
  std::size_t size = before;
  for (const Column part : key) size += packed_size(part[row]);
  char* start = take(size);
  char* to = start + before;
  for (const Column part : key) to = copy_over(write_cell_head(to, part[row]), part[row]);
  return start;
}

void Groups::add_rows(const Batch& rows, std::uint32_t first, std::span<char* const> groups, Combined& combined) {
  for (std::uint32_t measure = 0; measure < plan_.measures.size(); ++measure) {
    const Slice slice{rows, first, groups, measure, combined};
    const Function function = plan_.measures[measure].function;
    if (adds_numbers(function)) {
      plan_.measures[measure].adds_floats() ? add_floats(slice) : add_numbers(slice);
    } else {
      is_extreme(function) ? add_extremes(slice) : add_counts(slice);
    }
  }
}

void Groups::add_partials(const Batch& partials, std::uint32_t first, std::span<char* const> groups) {
  for (std::uint32_t measure = 0; measure < plan_.measures.size(); ++measure) {
    if (Combined unused; is_extreme(plan_.measures[measure].function)) {
      add_extremes({partials, first, groups, measure, unused});
      continue;
    }
    const Column totals = partials.columns[plan_.measures[measure].column] + first;
    for (std::size_t row = 0; row < groups.size(); ++row) {
      if (plan_.measures[measure].adds_floats()) {
        member<FloatTotal>(groups[row], offsets_[measure]).add_partial(totals[row]);
      } else {
        add_total(member<Total>(groups[row], offsets_[measure]), totals[row], WideOf{&wides_});
      }
    }
  }
}

// Notes a value that is neither good nor null.
bool Groups::is_good(const Slice& slice, std::uint32_t row, Number& number) const {
  const Measure& measure = plan_.measures[slice.measure];
  const ValueKind kind =
      read_value(slice.rows.columns[measure.column][row], measure, plan_.point, plan_.bad_numbers_are_null, number);
  slice.combined.bad_numbers += kind == ValueKind::kIgnored ? 1 : 0;
  if (!is_fault(kind)) return kind == ValueKind::kGood;
  std::optional<BadValue>& bad = slice.combined.bad_value;
  std::vector<std::uint64_t> earliest(plan_.row_id_columns);
  if (bad) row_id_of(slice.rows, plan_.key.parts, bad->row).store(earliest.data());
  if (!bad || row_id_of(slice.rows, plan_.key.parts, row).is_before(earliest.data())) bad = {row, slice.measure, kind};
  return false;
}

void Groups::add_counts(const Slice& slice) const {
  const bool all = plan_.measures[slice.measure].function == Function::kCountRows;
  const Column values = slice.rows.columns[plan_.measures[slice.measure].column] + slice.first;
  const Type type = plan_.measures[slice.measure].type;
  const std::size_t offset = offsets_[slice.measure];
  for (std::size_t at = 0; at < slice.groups.size(); ++at) {
    member<Total>(slice.groups[at], offset).count += all || has_value(values[at], type) ? 1 : 0;
  }
}

[[gnu::noinline]] void Groups::add_long(const Slice& slice, std::uint32_t at, Total& total) {
  const Measure& measure = plan_.measures[slice.measure];
  if (Number number{}; is_good(slice, slice.first + at, number)) {
    add_value(total, slice.rows.columns[measure.column][slice.first + at], measure.type, number, WideOf{&wides_});
  }
}

void Groups::add_numbers(const Slice& slice) {
  const Column values = slice.rows.columns[plan_.measures[slice.measure].column] + slice.first;
  const std::size_t offset = offsets_[slice.measure];
  const WideOf wide_of{&wides_};
  const char point = plan_.point;
  const Type type = plan_.measures[slice.measure].type;
  std::uint32_t scale = slice.combined.scales[slice.measure];
  const std::span groups = slice.groups;
  const bool are_texts = !is_held_as_decimal(type);
  PrefetchGroup<std::int64_t> units;
  PrefetchGroup<std::uint8_t> scales;
  if (are_texts) read_short_numbers({values, groups.size()}, point, units.data(), scales.data());
  for (std::uint32_t at = 0; at < groups.size(); ++at) {
    auto& total = member<Total>(groups[at], offset);
    ShortNumber quick = are_texts ? ShortNumber{units[at], scales[at]} : ShortNumber{};
    if (are_texts ? quick.scale != kNotShort : read_short_decimal(values[at], quick)) [[likely]] {
      add_short(total, quick, wide_of);
      ++total.count;
    } else if (!is_null(values[at])) {
      add_long(slice, at, total);
    }
    scale = greater(scale, total.scale);
  }
  slice.combined.scales[slice.measure] = scale;
}

void Groups::add_floats(const Slice& slice) const {
  const Column values = slice.rows.columns[plan_.measures[slice.measure].column] + slice.first;
  const std::size_t offset = offsets_[slice.measure];
  for (std::size_t at = 0; at < slice.groups.size(); ++at) {
    if (!is_null(values[at])) member<FloatTotal>(slice.groups[at], offset).add(values[at]);
  }
}

void Groups::add_extremes(const Slice& slice) {
  const Measure measure = plan_.measures[slice.measure];
  const std::size_t offset = offsets_[slice.measure];
  for (std::uint32_t at = 0; at < slice.groups.size(); ++at) {
    const std::uint32_t row = slice.first + at;
    const Cell value = slice.rows.columns[measure.column][row];
    const double rank = rank_of(value, measure, plan_.point);
    if (Number number{}; std::isnan(rank) && !is_good(slice, row, number)) continue;
    auto& best = member<Extreme>(slice.groups[at], offset);
    auto* best_row_id = &member<std::uint64_t>(slice.groups[at], offset + sizeof(Extreme));
    const RowId row_id = row_id_of(slice.rows, measure.column + 1, row);
    const double order = order_against(value, rank, best, measure, plan_.point);
    if (order > 0 || (order == 0 && !row_id.is_before(best_row_id))) continue;
    if (best.text == nullptr || value.size > best.capacity) {
      best.capacity = value.size + value.size / 2;
      best.text = take(best.capacity);
    }
    copy_cell(best.text, value);
    best.size = value.size;
    best.rank = rank;
    row_id.store(best_row_id);
  }
}

void Groups::merge(char* group, char* other, WideTotals& others_wides) {
  const auto is_earlier = [&](std::size_t offset) {
    return std::ranges::lexicographical_compare(row_id_at(other, offset), row_id_at(group, offset));
  };
  if (is_earlier(kRowIdOffset))
    std::ranges::copy(row_id_at(other, kRowIdOffset), row_id_at(group, kRowIdOffset).begin());
  for (std::size_t measure = 0; measure < offsets_.size(); ++measure) {
    const std::size_t offset = offsets_[measure];
    const Function function = plan_.measures[measure].function;
    if (plan_.measures[measure].adds_floats()) {
      member<FloatTotal>(group, offset).add_partial({other + offset, sizeof(FloatTotal), 0});
    } else if (!is_extreme(function)) {
      auto& total = member<Total>(group, offset);
      auto& more = member<Total>(other, offset);
      add_short(total, {more.small, more.scale}, WideOf{&wides_});
      total.count += more.count;
      if (more.wide != 0) wides_.of(total).add(others_wides.of(more));
    } else if (const auto& rival = member<Extreme>(other, offset); rival.text != nullptr) {
      auto& best = member<Extreme>(group, offset);
      const double order =
          order_against({rival.text, rival.size, 0}, rival.rank, best, plan_.measures[measure], plan_.point);
      if (order > 0 || (order == 0 && !is_earlier(offset + sizeof(Extreme)))) continue;
      best = rival;
      std::ranges::copy(row_id_at(other, offset + sizeof(Extreme)), row_id_at(group, offset + sizeof(Extreme)).begin());
    }
  }
}

Batch Groups::partials(Arena& arena, std::span<const Keyed> groups) {
  const auto count = static_cast<std::uint32_t>(groups.size());
  std::vector<Cell*> columns(plan_.width());
  for (Cell*& column : columns) column = arena.take<Cell>(count);
  TextPool pool(arena);
  for (std::uint32_t row = 0; row < count; ++row) {
    char* group = groups[row].group;
    auto column = columns.begin();
    const auto add_row_id = [&](std::size_t offset) {
      for (std::uint64_t& position : row_id_at(group, offset)) {
        position = position_word(position);
        (*column++)[row] = {reinterpret_cast<const char*>(&position), kPositionBytes, 0};
      }
    };
    const char* key = groups[row].key;
    for (std::uint32_t part = 0; part < plan_.key.parts; ++part) (*column++)[row] = read_cell(key);
    add_row_id(kRowIdOffset);
    for (std::size_t measure = 0; measure < plan_.measures.size(); ++measure) {
      if (is_extreme(plan_.measures[measure].function)) {
        const auto& best = member<Extreme>(group, offsets_[measure]);
        (*column++)[row] = best.text == nullptr ? kMissingCell : Cell{best.text, best.size, 0};
        add_row_id(offsets_[measure] + sizeof(Extreme));
      } else if (plan_.measures[measure].adds_floats()) {
        (*column++)[row] = {group + offsets_[measure], sizeof(FloatTotal), 0};
      } else {
        auto& total = member<Total>(group, offsets_[measure]);
        (*column++)[row] = write_total(total, pool.take(total_cell_size(total)), WideOf{&wides_});
      }
    }
  }
  return {count, {columns.begin(), columns.end()}};
}

}  // namespace saltjoin::cpu
