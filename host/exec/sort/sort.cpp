#include "exec/sort/sort.hpp"

#include <algorithm>
#include <atomic>
#include <unordered_set>

#include "exec/horizon.hpp"
#include "exec/sort/row_sort.hpp"

namespace saltjoin {

RowTraits Sort::prepare() {
  input_traits_ = input_.open();
  const bool restores_order = node_.keys.empty() && (!node_.in_any_order || input_traits_.is_in_order);
  return {restores_order || streams_distinct_rows(), input_traits_.order, input_traits_.memory_claims};
}

bool Sort::streams_distinct_rows() const {
  return node_.distinct_keys != 0 && node_.stops_early && input_traits_.is_in_order;
}

bool Sort::has_horizon() const {
  constexpr std::uint64_t kLeastBytes = 1 << 20;
  return node_.stops_early && node_.keys.empty() && node_.limit &&
         *node_.limit <= std::max(runtime_.budget.sort_index_bytes, kLeastBytes) / Horizon::kBytesPerRow;
}

// The limit above ends the reading, which keeps the set of values small. Tasks take turns at it, in input order.
void Sort::pass_distinct_rows(const ColumnSet& payload, const std::vector<std::uint32_t>& picks, ScanHints hints,
                              const Consumer& consumer) {
  ColumnIds wanted = sources_of(node_.keys);
  wanted.insert(wanted.end(), payload.columns().begin(), payload.columns().end());
  std::unordered_set<std::string> seen;
  Buffer buffer(runtime_.engine);  // The worker's own still holds the batch.
  input_.run(wanted, {hints.batch_bytes}, [&](Task& task, const Batch& rows) {
    task.wait_for_earlier_tasks();
    const Arena::Scope scope(task.lane().arena());
    std::vector<std::string> firsts;
    for_each_on_host(runtime_.budget, task.worker, converted(task, rows, node_.keys), [&](const HostRow& row) {
      std::string key;
      for (const Cell part : row.cells.first(node_.keys.size())) append_sortable(key, part);
      const Cell last_key = row.cells[node_.keys.size() - 1];
      if (seen.insert(std::move(key)).second) firsts.emplace_back(last_key.data + last_key.size, row.record.end());
    });
    if (firsts.empty()) return;
    const RowPage page = make_page(std::vector<std::string_view>(firsts.begin(), firsts.end()), buffer);
    consumer(task, task.lane().load({&page, 1}, payload.width()).pick(picks));
  });
}

// Only the earliest task that is still running knows how many rows are left, so the others wait for it.
void Sort::pass_first_rows(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  std::atomic<std::uint64_t> left = node_.limit.value_or(0);
  // Under --order any this one is never known. It only makes a range join begin with a few rows, and not a whole batch.
  const Horizon horizon(input_traits_.order[0], left);
  const bool has_ranges = node_.stops_early && input_traits_.is_nearly_in_order;
  try {
    input_.run(columns, {hints.batch_bytes, nullptr, has_ranges ? &horizon : nullptr},
               [&](Task& task, const Batch& rows) {
                 if (left != 0) task.wait_for_earlier_tasks();
                 const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(rows.count, left));
                 if (count != 0) consumer(task, rows.slice(0, count));
                 if ((left -= count) == 0 && node_.stops_early) throw EnoughRows();
               });
  } catch (const EnoughRows&) {
    // The rest of the input stays unread.
  }
}

void Sort::produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  if (node_.limit == 0U && node_.stops_early) return;
  ColumnSet payload;
  const std::vector<std::uint32_t> picks = payload.add(columns);
  if (streams_distinct_rows()) return pass_distinct_rows(payload, picks, hints, consumer);
  if (!must_sort(node_, input_traits_)) {
    return node_.limit ? pass_first_rows(payload.columns(), hints, consumer)
                       : input_.run(payload.columns(), hints, consumer);
  }

  ColumnIds wanted = sources_of(node_.keys);
  wanted.insert(wanted.end(), input_traits_.order.begin(), input_traits_.order.end());
  wanted.insert(wanted.end(), payload.columns().begin(), payload.columns().end());
  const SortKey key{static_cast<std::uint32_t>(node_.keys.size()),
                    static_cast<std::uint32_t>(input_traits_.order.size())};
  RowSort sort(runtime_, key, payload.width(), node_.limit);
  const std::unique_ptr<Horizon> horizon =
      has_horizon() ? std::make_unique<Horizon>(input_traits_.order[0], *node_.limit) : nullptr;
  input_.run(wanted, {runtime_.budget.batch_bytes, nullptr, horizon.get()}, [&](Task& task, const Batch& rows) {
    const auto timing = task.time(Stage::kSort);
    const Arena::Scope scope(task.lane().arena());
    if (horizon != nullptr) {
      const std::vector<std::uint64_t> positions =
          positions_on_host(runtime_.budget, task, rows.columns[0], rows.count);
      if (horizon->is_beyond(std::ranges::min(positions))) return;
      horizon->note(positions);
    }
    sort.add(task, converted(task, rows, node_.keys));
  });
  sort.emit(picks, hints.batch_bytes, consumer, node_.distinct_keys);
}

}  // namespace saltjoin
