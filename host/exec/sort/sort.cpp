#include "exec/sort/sort.hpp"

#include <array>

namespace saltjoin {

void append_row_id(std::string& key, std::span<const Cell> positions) {
  for (const Cell position : positions) {
    std::array<char, kPositionBytes> bytes{};
    key.append(bytes.data(), write_sortable_position(bytes.data(), position));
  }
}

void emit_sorted(ExternalSort& sort, std::uint32_t width, const std::vector<std::uint32_t>& picks,
                 std::size_t batch_bytes, const Consumer& consumer) {
  sort.close();
  sort.merge(ExternalSort::Workers::kWithLanes, [&](Task& task, const SortedRange& range) {
    for (std::size_t next = 0; next < range.size();) {
      std::vector<std::string_view> records;
      for (std::size_t bytes = 0; next < range.size() && bytes < batch_bytes; bytes += records.back().size() + 1) {
        records.push_back(range[next++].payload());
      }
      const Arena::Scope scope(task.lane().arena());
      const RowPage page = make_page(records, task.worker.input);
      consumer(task, task.lane().load({&page, 1}, width).pick(picks));
    }
  });
}

RowTraits Sort::prepare() {
  input_traits_ = input_.open();
  return {true, input_traits_.ordering_inputs};
}

void Sort::produce(const std::vector<ColumnRef>& columns, Pace pace, const Consumer& consumer) {
  ColumnSet payload;
  const std::vector<std::uint32_t> picks = payload.add_each(columns);
  if (!must_sort(node_, input_traits_)) return input_.run(payload.columns(), pace, consumer);

  std::vector<OutputColumn> wanted = sources_of(node_.keys);
  for (const std::uint32_t input : input_traits_.ordering_inputs) wanted.push_back(position_in(input));
  const std::size_t key_columns = wanted.size();
  wanted.insert(wanted.end(), payload.columns().begin(), payload.columns().end());
  ExternalSort sort(runtime_, node_.limit);
  input_.run(wanted, {runtime_.budget.batch_bytes}, [&](Task& task, const Rows& rows) {
    const auto timing = task.time(Stage::kSort);
    const Arena::Scope scope(task.lane().arena());
    std::string key;
    for_each_on_host(runtime_.budget, task.worker, converted(task, rows, node_.keys), [&](const HostRow& row) {
      key.clear();
      for (const Cell part : row.cells.first(node_.keys.size())) append_sortable(key, part);
      append_row_id(key, row.cells.first(key_columns).subspan(node_.keys.size()));
      const Cell last_key = row.cells[key_columns - 1];
      sort.add(task, key, {last_key.data + last_key.size, row.record.end()});
    });
  });
  emit_sorted(sort, payload.width(), picks, pace.batch_bytes, consumer);
}

}  // namespace saltjoin
