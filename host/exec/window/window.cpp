#include "exec/window/window.hpp"

#include <algorithm>
#include <numeric>

#include "exec/window/window_calls.hpp"

namespace saltjoin {

RowTraits Window::prepare() {
  input_traits_ = input_.open();
  return {false, input_traits_.order, input_traits_.memory_claims};
}

std::unique_ptr<RowSort> Window::sort_rows(const ColumnIds& carried) {
  const SortKey key{static_cast<std::uint32_t>(node_.keys.size()),
                    static_cast<std::uint32_t>(input_traits_.order.size())};
  auto sort = std::make_unique<RowSort>(runtime_, key, node_.operands.size() + carried.size());
  std::vector<ConvertedColumn> wanted = node_.keys;
  for (const ColumnId position : input_traits_.order) wanted.push_back({position});
  wanted.insert(wanted.end(), node_.operands.begin(), node_.operands.end());
  for (const ColumnId column : carried) wanted.push_back({column});
  input_.run(sources_of(wanted), {runtime_.budget.batch_bytes}, [&](Task& task, const Batch& rows) {
    const auto timing = task.time(Stage::kSort);
    const Arena::Scope scope(task.lane().arena());
    sort->add(task, converted(task, rows, wanted));
  });
  return sort;
}

// The first row of each partition is known as the sort is merged, so no row has to wait in a block.
void Window::pass_first_rows(const ColumnIds& carried, const std::vector<std::uint32_t>& picks, ScanHints hints,
                             const Consumer& consumer) {
  std::array<char, kLongDecimalBytes + kSlackBytes> bytes{};
  const Cell one = write_decimal({1, 0}, bytes.data());
  std::vector<std::uint32_t> all(carried.size());
  std::iota(all.begin(), all.end(), 0);
  const Consumer number = [&](Task& task, Batch rows) {
    rows.columns.insert(rows.columns.begin(), task.lane().repeat(one, rows.count));
    consumer(task, rows.pick(picks));
  };
  sort_rows(carried)->emit(all, hints.batch_bytes, number, node_.partition_keys);
}

void Window::produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  std::vector<std::unique_ptr<WindowCall>> calls;
  ColumnSet made;
  for (const WindowNode::Call& call : node_.calls) {
    if (std::ranges::count(columns, call.asked.result) == 0) continue;
    made.add(call.asked.result);
    calls.push_back(make_window_call(node_, call));
  }
  if (calls.empty()) return input_.run(columns, hints, consumer);
  const std::vector<std::uint32_t> picks = made.add(columns);
  const ColumnIds carried(made.columns().begin() + std::ssize(calls), made.columns().end());
  if (node_.gives_only_first_rows) return pass_first_rows(carried, picks, hints, consumer);

  SortedBlocks blocks(runtime_, node_);
  blocks.fill(*sort_rows(carried));
  for (const auto& call : calls) call->summarize(runtime_, blocks);
  Executor(runtime_.pool).for_each(blocks.count(), [&](Task& task, std::size_t number) {
    const auto timing = task.time(Stage::kAggregate);
    BlockReader reader(blocks, task.worker);
    const std::shared_ptr<const LoadedBlock> block = reader.load(number);
    const std::vector<RowPlace> places = blocks.places_in(number, *block);
    std::vector<CellList> results(calls.size());
    for (std::size_t call = 0; call < calls.size(); ++call) calls[call]->evaluate(reader, places, results[call]);

    std::string bytes;
    std::vector<std::size_t> ends;
    for (std::uint32_t row = 0; row < block->rows(); ++row) {
      for (const CellList& result : results) bytes += result[row];
      ends.push_back((bytes += block->carried(row)).size());
    }
    std::vector<std::string_view> records;
    for (std::size_t start = 0; const std::size_t end : ends)
      records.emplace_back(bytes.data() + std::exchange(start, end), bytes.data() + end);
    const RowPage page = make_page(records, task.worker.input);
    consumer(task, task.lane().load({&page, 1}, made.width()).pick(picks));
  });
}

}  // namespace saltjoin
