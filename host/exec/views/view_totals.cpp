#include "exec/views/view_totals.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "exec/views/text_views.hpp"
#include "exec/views/view_values.hpp"

namespace saltjoin {
namespace {

class BatchTotals {
 public:
  BatchTotals(Lane& lane, ViewBatch rows, const GroupPlan& plan)
      : lane_(lane), arena_(lane.arena()), rows_(std::move(rows)), plan_(plan) {}

  std::optional<ViewTotals> make() {
    const auto has_own_loop = [this](const Measure& measure) { return has_loop(measure); };
    const auto may_have_loop = [this](const Measure& measure) {
      return measure.function == Function::kCountRows || sums_texts(measure) ||
             rows_.columns[measure.column].layout != Layout::kCells;
    };
    if (!std::ranges::all_of(plan_.measures, may_have_loop)) return std::nullopt;
    if (!make_keys_plain() || !has_rising_positions() || !(index_by_values() || index_by_runs())) return std::nullopt;
    parse_sums();
    if (!std::ranges::all_of(plan_.measures, has_own_loop)) return std::nullopt;
    find_groups();
    ViewTotals totals{{static_cast<std::uint32_t>(groups_.size()), {}}, {}};
    add_columns(totals.partials, 0, plan_.key.parts + plan_.row_id_columns, first_rows_);
    for (const Measure& measure : plan_.measures) {
      totals.scales.push_back(0);
      if (is_extreme(measure.function)) {
        add_columns(totals.partials, measure.column, 1 + plan_.row_id_columns, extreme_rows(measure));
      } else {
        totals.partials.columns.push_back(totals_of(measure, totals.scales.back()));
      }
    }
    return totals;
  }

 private:
  using Layout = ColumnView::Layout;

  [[nodiscard]] std::span<const ColumnView> key() const { return std::span(rows_.columns).first(plan_.key.parts); }

  bool make_keys_plain() {
    for (ColumnView& part : std::span(rows_.columns).first(plan_.key.parts)) {
      if (part.layout == Layout::kCells) part = codes_of_texts({part.cells, rows_.count}, arena_).value_or(part);
      if (part.units == nullptr && part.words == nullptr) return false;
    }
    return true;
  }

  [[nodiscard]] bool sums_texts(const Measure& measure) const {
    return adds_numbers(measure.function) && measure.type == Type::kUntyped &&
           rows_.columns[measure.column].layout == Layout::kCells;
  }

  // A sum and a mean of one column of texts share its numbers.
  void parse_sums() {
    const std::vector<ColumnView>& texts = rows_.columns;
    std::vector<std::pair<std::uint32_t, ColumnView>> numbers_by_column;
    for (const Measure& measure : plan_.measures) {
      if (!sums_texts(measure)) continue;
      const auto first = static_cast<std::uint32_t>(
          std::ranges::find(texts, texts[measure.column].cells, &ColumnView::cells) - texts.begin());
      std::optional<ColumnView> numbers = parse_once(rows_, first, Op::kToNumber, plan_.point, arena_);
      if (!numbers) numbers = numbers_at_finest_scale({texts[first].cells, rows_.count}, plan_.point, arena_);
      numbers_by_column.emplace_back(measure.column, numbers.value_or(ColumnView{}));
    }
    for (const auto& [column, numbers] : numbers_by_column) rows_.columns[column] = numbers;
  }

  // A group's first row must also have its least row id. It has, if the first positions rise.
  [[nodiscard]] bool has_rising_positions() const {
    if (plan_.row_id_columns == 0) return true;
    const ColumnView& position = rows_.columns[plan_.key.parts];
    if (position.layout == Layout::kCells) {
      const std::span cells(position.cells, rows_.count);
      return std::ranges::adjacent_find(cells, std::greater_equal(), [](Cell cell) { return position_of(cell); }) ==
             cells.end();
    }
    if (position.layout != Layout::kPositions) return false;
    const std::span words(position.words, position.words == nullptr || plan_.row_id_columns == 1 ? 0 : rows_.count);
    return std::ranges::adjacent_find(words, std::greater_equal()) == words.end();
  }

  // Calls `work` with the values of a part of the key.
  template <typename Work>
  auto with_values(const ColumnView& part, Work work) const {
    return part.units != nullptr ? work(std::span(part.units, rows_.count)) : work(std::span(part.words, rows_.count));
  }

  // The least value, and how many there can be from it on, or 0 if that is over `most`.
  [[nodiscard]] std::pair<std::int64_t, std::uint64_t> range_of(const ColumnView& part, std::uint64_t most) const {
    if (part.layout == Layout::kCodes) return {0, part.entries <= most ? part.entries : 0};
    return with_values(part, [most](auto values) -> std::pair<std::int64_t, std::uint64_t> {
      const auto spread = [](std::int64_t a, std::int64_t b) {
        return static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
      };
      if (spread(values.front(), values.back()) >= most) return {};
      const auto [least, greatest] = std::ranges::minmax(values);
      return {least, spread(least, greatest) < most ? spread(least, greatest) + 1 : 0};
    });
  }

  // Each group has several slots, which the rows take in turn. An addition then need not wait for the one before it.
  bool index_by_values() {
    constexpr std::uint32_t kSlotsPerGroup = 4;
    const std::uint32_t count = rows_.count;
    const std::uint64_t most = std::min(count / kSlotsPerGroup + 1, 1U << 12);
    std::vector<std::pair<std::int64_t, std::uint64_t>> ranges;
    std::uint64_t groups = 1;
    for (const ColumnView& part : key()) {
      groups *= ranges.emplace_back(range_of(part, most)).second * (part.are_valid != nullptr ? 2 : 1);
      if (groups == 0 || groups > most) return false;
    }
    possible_groups_ = groups;
    slots_per_group_ = kSlotsPerGroup;
    std::uint32_t* const slots = slots_ = arena_.take<std::uint32_t>(count);
    for (std::uint32_t row = 0; row < count; ++row) slots[row] = row % kSlotsPerGroup;
    std::uint32_t stride = kSlotsPerGroup;
    const auto add_digit = [&](const auto* values, std::int64_t least, std::uint64_t base) {
      for (std::uint32_t row = 0, step = stride; row < count; ++row)
        slots[row] += step * static_cast<std::uint32_t>(values[row] - least);
      stride *= base;
    };
    for (auto range = ranges.begin(); const ColumnView& part : key()) {
      with_values(part, [&](auto values) { add_digit(values.data(), range->first, range->second); });
      if (part.are_valid != nullptr) add_digit(part.are_valid, 0, 2);
      ++range;
    }
    return true;
  }

  // Marks each of the first rows whose key is not that of the row before, and counts the runs.
  std::uint32_t mark_runs(std::uint32_t count) {
    std::uint32_t* const begins = slots_;
    std::fill_n(begins, count, 0);
    const auto mark = [=](const auto* values) {
      for (std::uint32_t row = 1; row < count; ++row) begins[row] |= values[row] != values[row - 1] ? 1 : 0;
    };
    for (const ColumnView& part : key()) {
      with_values(part, [&](auto values) { mark(values.data()); });
      if (part.are_valid != nullptr) mark(part.are_valid);
    }
    return std::reduce(begins, begins + count, 1U);
  }

  bool index_by_runs() {
    constexpr std::uint32_t kSampleRows = 64;
    slots_ = arena_.take<std::uint32_t>(rows_.count);
    for (const std::uint32_t count : {std::min(rows_.count, kSampleRows), rows_.count}) {
      possible_groups_ = mark_runs(count);
      if (2 * possible_groups_ > count) return false;
    }
    std::partial_sum(slots_, slots_ + rows_.count, slots_);
    return true;
  }

  [[nodiscard]] bool has_loop(const Measure& measure) const {
    if (measure.function == Function::kCountRows) return true;
    const ColumnView& view = rows_.columns[measure.column];
    if (view.layout != Layout::kUnits && view.layout != Layout::kDays) return false;
    if (adds_numbers(measure.function)) {
      return (measure.type == Type::kDecimal || measure.type == Type::kUntyped) &&
             cpu::magnitude_bits({view.units, rows_.count}) + std::bit_width(rows_.count) <= kMostUnitBits;
    }
    const bool is_ordered = measure.function == Function::kMin || measure.function == Function::kMax;
    return is_extreme(measure.function) ? is_ordered && !is_float(measure.type) : true;
  }

  void find_groups() {
    row_counts_ = sums_of([](std::uint32_t /*row*/) { return 1; });
    groups_.resize(possible_groups_ - std::count(row_counts_, row_counts_ + possible_groups_, 0));
    first_rows_.resize(groups_.size());
    if (slots_per_group_ == 1) {
      std::iota(groups_.begin(), groups_.end(), 0);
      std::exclusive_scan(row_counts_, row_counts_ + possible_groups_, first_rows_.begin(), 0);
      return;
    }
    std::vector<bool> is_seen(possible_groups_);
    for (std::uint32_t row = 0, seen = 0; seen < groups_.size(); ++row) {
      const std::uint32_t group = slots_[row] / slots_per_group_;
      if (is_seen[group]) continue;
      is_seen[group] = true;
      groups_[seen] = group;
      first_rows_[seen++] = static_cast<std::int32_t>(row);
    }
  }

  // For each possible group.
  template <typename ValueOf>
  const std::int64_t* sums_of(ValueOf value_of) {
    auto* const sums = arena_.take<std::int64_t>(possible_groups_ * slots_per_group_);
    std::fill_n(sums, possible_groups_ * slots_per_group_, 0);
    const std::uint32_t* const slots = slots_;
#pragma GCC unroll 4
    for (std::uint32_t row = 0, count = rows_.count; row < count; ++row) sums[slots[row]] += value_of(row);
    for (std::size_t group = 0; slots_per_group_ != 1 && group < possible_groups_; ++group)
      sums[group] = std::reduce(sums + group * slots_per_group_, sums + (group + 1) * slots_per_group_);
    return sums;
  }

  // A sum and a mean of one column share their loop.
  const std::int64_t* sums_of_units(const std::int64_t* units) {
    const auto known = std::ranges::find(known_sums_, units, &KnownSums::first);
    if (known != known_sums_.end()) return known->second;
    return known_sums_.emplace_back(units, sums_of([=](std::uint32_t row) { return units[row]; })).second;
  }

  Column totals_of(const Measure& measure, std::uint32_t& most_scale) {
    const bool counts_rows = measure.function == Function::kCountRows;
    const ColumnView view = counts_rows ? ColumnView{} : rows_.columns[measure.column];
    const std::int64_t* const counts =
        view.are_valid == nullptr ? row_counts_ : sums_of([&](std::uint32_t row) { return view.are_valid[row]; });
    const std::int64_t* const sums = adds_numbers(measure.function) ? sums_of_units(view.units) : nullptr;
    Cell* const cells = arena_.take<Cell>(groups_.size());
    char* const space = arena_.take_bytes(groups_.size() * kSmallTotalBytes);
    Wide unused{};
    for (std::size_t at = 0; at < groups_.size(); ++at) {
      const std::uint32_t group = groups_[at];
      const bool has_sum = sums != nullptr && counts[group] != 0;
      Total total{static_cast<std::uint64_t>(counts[group]), has_sum ? sums[group] : 0, has_sum ? view.scale : 0, 0};
      most_scale = std::max(most_scale, total.scale);
      cells[at] = write_total(total, space + at * kSmallTotalBytes, [&](Total& /*total*/) -> Wide& { return unused; });
    }
    return cells;
  }

  // The first row of each group that has its extreme, or else one that has a null.
  [[nodiscard]] std::vector<std::int32_t> extreme_rows(const Measure& measure) const {
    const ColumnView& view = rows_.columns[measure.column];
    const std::int64_t flip = measure.function == Function::kMin ? 0 : -1;
    struct Best {
      std::int64_t rank = 0;
      std::int32_t row = -1;
    };
    std::vector<Best> bests(possible_groups_);
    for (std::uint32_t row = 0; row < rows_.count; ++row) {
      if (view.are_valid != nullptr && view.are_valid[row] == 0) continue;
      const std::int64_t rank = (view.units != nullptr ? view.units[row] : view.words[row]) ^ flip;
      Best& best = bests[slots_[row] / slots_per_group_];
      if (best.row < 0 || rank < best.rank) best = {rank, static_cast<std::int32_t>(row)};
    }
    std::vector<std::int32_t> rows = first_rows_;
    for (std::size_t at = 0; at < rows.size(); ++at) rows[at] = std::max(rows[at], bests[groups_[at]].row);
    return rows;
  }

  void add_columns(Batch& partials, std::uint32_t first, std::uint32_t count, std::span<const std::int32_t> rows) {
    ViewBatch picked{rows_.count, {rows_.columns.begin() + first, rows_.columns.begin() + first + count}};
    picked.keep(rows, arena_);
    for (const Column cells : picked.cells(lane_).columns) partials.columns.push_back(cells);
  }

  using KnownSums = std::pair<const std::int64_t*, const std::int64_t*>;

  Lane& lane_;
  Arena& arena_;
  ViewBatch rows_;
  const GroupPlan& plan_;
  std::size_t possible_groups_ = 1;
  std::uint32_t slots_per_group_ = 1;
  std::uint32_t* slots_ = nullptr;  // For each row.
  const std::int64_t* row_counts_ = nullptr;
  std::vector<std::uint32_t> groups_;  // Those that have rows.
  std::vector<std::int32_t> first_rows_;
  std::vector<KnownSums> known_sums_;
};

}  // namespace

std::optional<ViewTotals> totals_of_views(Lane& lane, const ViewBatch& rows, const GroupPlan& plan) {
  return BatchTotals(lane, rows, plan).make();
}

}  // namespace saltjoin
