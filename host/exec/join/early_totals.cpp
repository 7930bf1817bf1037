#include "exec/join/early_totals.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/vector_loops.hpp"

namespace saltjoin {
namespace {

using cpu::IdTotals;
using cpu::PrefetchGroup;

constexpr auto kOnes = [] {
  PrefetchGroup<std::int64_t> ones{};
  ones.fill(1);
  return ones;
}();

Column cells_of(Lane& lane, const ColumnView& view, std::uint32_t count) {
  return view.layout == ColumnView::Layout::kCells ? view.cells : lane.cells_of({&view, 1}, count).columns[0];
}

void drop_nulls(const ColumnView& view, std::span<std::uint8_t> are_plain) {
  if (view.are_valid != nullptr) cpu::combine(Op::kAnd, view.are_valid, are_plain);
}

// As cpu::read_short_numbers(), for the cells of decimals.
void read_short_decimals(std::span<const Cell> cells, std::int64_t* units, std::uint8_t* scales) {
  for (const Cell cell : cells) {
    const auto scale =
        cell.size == kShortDecimalBytes ? static_cast<std::uint8_t>(cell.data[kShortDecimalBytes - 1]) : cpu::kNotShort;
    *units++ = scale <= kMostDecimals ? load_unaligned<std::int64_t>(cell.data) : 0;
    *scales++ = scale <= kMostDecimals ? scale : cpu::kNotShort;
  }
}

void read_positions(const ColumnView& view, std::span<std::uint64_t> positions) {
  if (view.layout == ColumnView::Layout::kCells) {
    std::transform(view.cells, view.cells + positions.size(), positions.begin(), position_of);
  } else if (view.words == nullptr) {
    std::iota(positions.begin(), positions.end(), view.first_position);
  } else {
    std::transform(view.words, view.words + positions.size(), positions.begin(),
                   [first = view.first_position](std::uint32_t word) { return first + word; });
  }
}

}  // namespace

// The values of a prefetch group of rows.
struct EarlyTotals::Slice {
  std::span<std::uint8_t> are_plain;
  IdTotals::Rows rows{};
  std::array<PrefetchGroup<std::int64_t>, IdTotals::kMostSums> units;
  std::array<PrefetchGroup<std::uint8_t>, IdTotals::kMostSums> scales;  // As they were written.
};

EarlyTotals::EarlyTotals(Runtime& runtime, const JoinNode& join, const PartialsOffer& offer)
    : runtime_(runtime), join_(join), offer_(offer), workers_(runtime.pool.threads()) {
  for (WorkerState& state : workers_) {
    state.scales.fill(kNoScale);
    state.room = (kSmallLimit - 1) / workers_.size();
  }
}

std::unique_ptr<EarlyTotals> EarlyTotals::plan(Runtime& runtime, const JoinNode& join, const ColumnSet& build_columns,
                                               const PartialsOffer& offer) {
  const JoinSide& probed = join.sides[kProbe];
  if (!join.makes_pairs || join.max_rows || probed.key.size() != 1 || probed.row_id.size() != 1) return nullptr;
  if (!is_textual(join.key_types[0]) && join.key_types[0] != Type::kDecimal) return nullptr;
  auto totals = std::make_unique<EarlyTotals>(runtime, join, offer);
  for (std::uint32_t at = 0; at < offer.plan.key.parts + offer.plan.row_id_columns; ++at) {
    const ColumnId column = offer.columns[at];
    if (build_columns.contains(column)) {
      totals->sources_.emplace_back(build_columns.number_of(column));
    } else if (column == (at < offer.plan.key.parts ? probed.key : probed.row_id)[0]) {
      totals->sources_.push_back(column == probed.key[0] ? std::optional(0U) : std::nullopt);
    } else {
      return nullptr;
    }
  }
  return totals->note_operands(build_columns) ? std::move(totals) : nullptr;
}

bool EarlyTotals::note_operands(const ColumnSet& build_columns) {
  for (const Measure& measure : offer_.plan.measures) {
    if (measure.function != Function::kSum && !count_sum_) count_sum_ = sums_++;
    if (measure.function == Function::kCountRows) continue;
    const ColumnId id = offer_.columns[measure.column];
    const bool is_exact = measure.type == Type::kUntyped || measure.type == Type::kDecimal;
    const bool adds = adds_numbers(measure.function);
    if (is_extreme(measure.function) || build_columns.contains(id) || (adds && !is_exact)) return false;
    auto operand = std::ranges::find(operands_, id, &Operand::id);
    if (operand == operands_.end()) operand = operands_.insert(operand, {id, measure.type});
    if (adds && !std::exchange(operand->is_summed, true)) operand->sum = sums_++;
  }
  return sums_ <= IdTotals::kMostSums;
}

std::uint64_t EarlyTotals::bytes_for(RowCount build_rows) const { return IdTotals::bytes_for(build_rows, sums_); }

bool EarlyTotals::make_slots(const PageList& build_rows) {
  const Executor pool(runtime_.pool);
  std::vector<std::vector<std::uint64_t>> lists;
  build_rows.read(pool, runtime_.budget.batch_bytes, [&](Task& task, const Batch& rows) {
    const auto timing = task.time(Stage::kIndex);
    std::vector<std::uint64_t> ids(rows.count);
    cpu::ids_of_keys({rows.columns[0], rows.count}, join_.key_types[0], ids.data());
    const std::lock_guard lock(mutex_);
    lists.push_back(std::move(ids));
  });
  const Parallel parallel{runtime_.pool.threads(), [&](std::size_t count, const auto& work) {
                            pool.for_each_on_host(count, [&](Task& task, std::size_t item) {
                              const auto timing = task.time(Stage::kIndex);
                              work(item);
                            });
                          }};
  totals_ = IdTotals::make(lists, sums_, parallel);
  return totals_ != nullptr;
}

void EarlyTotals::connect(const ColumnSet& probe_columns) {
  position_column_ = probe_columns.number_of(join_.sides[kProbe].row_id[0]);
  for (Operand& operand : operands_) operand.column = probe_columns.number_of(operand.id);
}

// Gives the slice the operand's units at the scale of its sums, and rules out the rows that have none.
void EarlyTotals::read_operand(Lane& lane, Operand& operand, const ColumnView& view, WorkerState& state, Slice& slice) {
  const std::span<std::uint8_t> are_plain = slice.are_plain;
  const auto count = static_cast<std::uint32_t>(are_plain.size());
  const bool has_units = view.layout == ColumnView::Layout::kUnits;
  const Column cells = has_units ? nullptr : cells_of(lane, view, count);
  drop_nulls(view, are_plain);
  if (!operand.is_summed) {
    for (std::uint32_t row = 0; row < count && !has_units; ++row)
      are_plain[row] &= has_value(cells[row], operand.type) ? 1 : 0;
    return;
  }
  const std::size_t sum = operand.sum;
  const std::span units(slice.units[sum].data(), count);
  const std::span scales(slice.scales[sum].data(), count);
  slice.rows.terms[sum] = units.data();
  if (has_units) {
    std::copy_n(view.units, count, units.begin());
    std::ranges::fill(scales, view.scale);
  } else {
    operand.type == Type::kUntyped
        ? cpu::read_short_numbers({cells, count}, offer_.plan.point, units.data(), scales.data())
        : read_short_decimals({cells, count}, units.data(), scales.data());
    for (std::uint32_t row = 0; row < count; ++row) {
      are_plain[row] &= scales[row] != cpu::kNotShort ? 1 : 0;
      scales[row] = scales[row] != cpu::kNotShort ? scales[row] : 0;
    }
  }
  if (state.scales[sum] == kNoScale) {
    if (std::ranges::count(are_plain, 1) == 0) return;
    const std::lock_guard lock(mutex_);
    if (operand.scale == kNoScale) operand.scale = std::ranges::max(scales);
    state.scales[sum] = operand.scale;
  }
  const std::uint32_t scale = state.scales[sum];
  if (std::ranges::count(scales, static_cast<std::uint8_t>(scale)) == count) return;
  for (std::uint32_t row = 0; row < count; ++row) {
    const std::uint32_t zeros = scale - scales[row];
    if (zeros >= cpu::kPowersOfTen.size() || __builtin_mul_overflow(units[row], cpu::kPowersOfTen[zeros], &units[row]))
      units[row] = are_plain[row] = 0;
  }
}

void EarlyTotals::take_slice(Task& task, const ViewBatch& rows, std::uint8_t* are_taken) {
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  WorkerState& state = workers_[task.worker.id];
  Slice slice;
  slice.are_plain = {are_taken, rows.count};
  std::ranges::fill(slice.are_plain, 1);
  unsigned bits = 0;
  for (Operand& operand : operands_) {
    read_operand(lane, operand, rows.numbers_of(operand.column), state, slice);
    if (operand.is_summed)
      bits = std::max<unsigned>(bits, cpu::magnitude_bits({slice.rows.terms[operand.sum], rows.count}));
  }
  const Uint128 most_added = Uint128{rows.count} << bits;
  if (most_added > state.room) {
    std::ranges::fill(slice.are_plain, 0);
    return;
  }
  state.room -= static_cast<std::uint64_t>(most_added);

  PrefetchGroup<std::uint64_t> ids;
  const ColumnView& key = rows.columns[0];
  if (key.layout == ColumnView::Layout::kUnits && key.scale == 0) {
    slice.rows.ids = {reinterpret_cast<const std::uint64_t*>(key.units), rows.count};
    drop_nulls(key, slice.are_plain);
  } else {
    cpu::ids_of_keys({cells_of(lane, key, rows.count), rows.count}, join_.key_types[0], ids.data());
    slice.rows.ids = {ids.data(), rows.count};
  }
  PrefetchGroup<std::uint64_t> positions;
  read_positions(rows.columns[position_column_], {positions.data(), rows.count});
  slice.rows.positions = positions.data();
  slice.rows.are_added = are_taken;
  if (count_sum_) slice.rows.terms[*count_sum_] = kOnes.data();
  totals_->add(task.worker.id, slice.rows);

  for (std::size_t sum = 0; sum < sums_; ++sum) {
    std::uint32_t& most = state.most_scales[sum];
    for (std::uint32_t row = 0; row < rows.count && sum != count_sum_ && most != state.scales[sum]; ++row)
      most = std::max<std::uint32_t>(most, are_taken[row] * slice.scales[sum][row]);
  }
}

void EarlyTotals::take(Task& task, ViewBatch& rows) {
  const auto timing = task.time(Stage::kAggregate);
  Arena& arena = task.lane().arena();
  auto* const are_taken = arena.take<std::uint8_t>(rows.count);
  for (std::uint32_t first = 0; first < rows.count; first += cpu::kPrefetchGroupRows)
    take_slice(task, rows.slice(first, cpu::kPrefetchGroupRows), are_taken + first);
  const std::span are_left(are_taken, rows.count);
  for (std::uint8_t& is_left : are_left) is_left ^= 1;
  const std::uint32_t count = cpu::count_set(are_left);
  auto* const left = arena.take<std::int32_t>(count);
  cpu::list_set(are_left, left);
  if (count != rows.count) rows.keep({left, count}, arena);
}

// Null if the measure only counts.
const EarlyTotals::Operand* EarlyTotals::summed_by(const Measure& measure) const {
  if (!adds_numbers(measure.function)) return nullptr;
  return &*std::ranges::find(operands_, offer_.columns[measure.column], &Operand::id);
}

// No value that was added has more decimals than `scale`, so the sums can be brought down to that. A sum without a mean
// only needs to know that it has values.
Column EarlyTotals::totals_of(Arena& arena, const Measure& measure, std::span<const IdTotals::Found> found,
                              std::uint32_t scale) const {
  const Operand* const summed = summed_by(measure);
  const auto divisor = static_cast<std::int64_t>(summed != nullptr ? power_of_ten(summed->scale - scale) : 1);
  Cell* const cells = arena.take<Cell>(found.size());
  char* const space = arena.take_bytes(found.size() * kSmallTotalBytes);
  Wide unused{};
  for (std::size_t row = 0; row < found.size(); ++row) {
    const std::int64_t* const sums = found[row].sums;
    Total total{count_sum_ ? static_cast<std::uint64_t>(sums[*count_sum_]) : 1, 0, scale, 0};
    if (summed != nullptr) total.small = divisor == 1 ? sums[summed->sum] : sums[summed->sum] / divisor;
    cells[row] = write_total(total, space + row * kSmallTotalBytes, OwnWide{&unused});
  }
  return cells;
}

void EarlyTotals::give(const PageList& build_rows, bool are_alone, const Consumer& see_keys) {
  totals_->close();
  std::vector<std::uint32_t> scales;
  for (const Measure& measure : offer_.plan.measures) {
    std::uint32_t& scale = scales.emplace_back(0);
    const Operand* const summed = summed_by(measure);
    if (summed == nullptr) continue;
    for (const WorkerState& state : workers_) scale = std::max(scale, state.most_scales[summed->sum]);
  }
  const Consumer take_partials = offer_.begin(scales, are_alone);
  const auto give_slice = [&](Task& task, const Batch& rows) {
    Arena& arena = task.lane().arena();
    const Arena::Scope scope(arena);
    PrefetchGroup<std::uint64_t> ids;
    PrefetchGroup<IdTotals::Found> found;
    cpu::ids_of_keys({rows.columns[0], rows.count}, join_.key_types[0], ids.data());
    totals_->find({ids.data(), rows.count}, found.data());
    PrefetchGroup<std::uint32_t> kept;
    std::uint32_t count = 0;
    for (std::uint32_t row = 0; row < rows.count; ++row) {
      if (found[row].sums == nullptr) continue;
      found[count] = found[row];
      kept[count++] = row;
    }
    if (count == 0) return;
    auto* const words = arena.take<std::uint64_t>(count);
    const auto column_of = [&](std::optional<std::uint32_t> source) -> Column {
      if (source && count == rows.count) return rows.columns[*source];
      Cell* const cells = arena.take<Cell>(count);
      for (std::uint32_t at = 0; at < count; ++at)
        cells[at] = source ? rows.columns[*source][kept[at]] : position_cell(found[at].first_position, words[at]);
      return cells;
    };
    see_keys(task, {count, {column_of(0)}});
    Batch partials{count, {}};
    std::ranges::transform(sources_, std::back_inserter(partials.columns), column_of);
    for (auto scale = scales.begin(); const Measure& measure : offer_.plan.measures)
      partials.columns.push_back(totals_of(arena, measure, {found.data(), count}, *scale++));
    take_partials(task, partials);
  };
  build_rows.read(Executor(runtime_.pool), runtime_.budget.batch_bytes, [&](Task& task, const Batch& rows) {
    const auto timing = task.time(Stage::kAggregate);
    for (std::uint32_t first = 0; first < rows.count; first += cpu::kPrefetchGroupRows)
      give_slice(task, rows.slice(first, cpu::kPrefetchGroupRows));
  });
}

}  // namespace saltjoin
