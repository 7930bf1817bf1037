#include "exec/sort/deduplicate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "row/record.hpp"

namespace saltjoin {
namespace {

// A record here is the key's parts, the position, and then the other columns.
Cell position_in_record(Entry entry, std::size_t key_parts) {
  const char* at = entry.payload().data();
  for (std::size_t part = 0; part < key_parts; ++part) read_cell(at);
  return read_cell(at);
}

// All of its bytes, so that a key which ends in them can be cut off there.
std::string position_key(Cell position) {
  const std::uint64_t word = position_word(position_of(position));
  return {reinterpret_cast<const char*>(&word), kPositionBytes};
}

std::string row_id_key(Cell position) {
  std::string key;
  append_row_id(key, {&position, 1});
  return key;
}

bool have_same_key(Entry a, Entry b) {
  return a.key().substr(0, a.key().size() - kPositionBytes) == b.key().substr(0, b.key().size() - kPositionBytes);
}

}  // namespace

RowTraits Deduplicate::prepare() { return {true, {node_.position}, input_.open().memory_claims}; }

void Deduplicate::add_on_host(Task& task, const Batch& rows, ExternalSort& by_key, RowSort& by_position) const {
  const auto timing = task.time(Stage::kSort);
  const KeyPlan plan = runtime_.key_plan(node_.key.size(), node_.nulls_match);
  std::string key;
  for_each_on_host(runtime_.budget, task.worker, rows, [&](const HostRow& row) {
    const Cell position = row.cells[plan.parts];
    if (is_null_key(CellsKey{row.cells.data()}, plan))
      return by_position.on_host().add(task, row_id_key(position), row.record);
    key.clear();
    for (const Cell part : row.cells.first(plan.parts)) append_sortable(key, part);
    for (const char byte : position_key(position))
      key += node_.rule == Duplicates::kLast ? static_cast<char>(~byte) : byte;
    by_key.add(task, key, row.record);
  });
}

// False if a repeated key is an error, which the host then finds and describes.
bool Deduplicate::choose_on_device(DeviceSort& by_key, RowSort& by_position) {
  const auto parts = static_cast<std::uint32_t>(node_.key.size());
  const RowCount dropped = by_key.keep_distinct({parts, node_.rule == Duplicates::kLast, node_.nulls_match});
  if (dropped != 0 && node_.rule == Duplicates::kError) return false;
  add_shared(dropped_rows_, dropped);
  by_key.read_with_key([&](Task& task, Batch rows) {
    const Column positions = rows.columns[parts];
    rows.columns.insert(rows.columns.begin(), positions);
    by_position.add(task, rows);
  });
  return true;
}

void Deduplicate::keep_one_of_each_key(const ColumnSet& columns, RowSort& by_position) {
  ExternalSort by_key(runtime_);
  const Consumer to_host = [&](Task& task, const Batch& rows) { add_on_host(task, rows, by_key, by_position); };
  const ScanHints hints{runtime_.budget.batch_bytes};
  if (!runtime_.engine.device_bytes()) {
    input_.run(columns.columns(), hints, to_host);
  } else {
    DeviceSort on_device(runtime_, {static_cast<std::uint32_t>(node_.key.size()), 1}, columns.width(), {}, to_host);
    input_.run(columns.columns(), hints, std::bind_front(&DeviceSort::add, &on_device));
    if (on_device.close()) {
      if (choose_on_device(on_device, by_position)) return;
      on_device.keep_all();
      on_device.read_with_key(to_host);
    }
  }
  choose_on_host(by_key, by_position.on_host());
}

void Deduplicate::choose_on_host(ExternalSort& by_key, ExternalSort& by_position) {
  std::mutex mutex;
  std::uint64_t earliest = kMissingPosition;
  std::array<std::string, 2> earliest_pair;
  by_key.close();
  by_key.merge(ExternalSort::Workers::kAll, [&](Task& task, const SortedRange& range) {
    const auto timing = task.time(Stage::kSort);
    std::uint64_t dropped = 0;
    for (std::size_t index = 0; index < range.size(); ++index) {
      const std::optional<Entry> before = index == 0 ? range.previous : range[index - 1];
      const Cell position = position_in_record(range[index], node_.key.size());
      if (!before || !have_same_key(*before, range[index])) {
        by_position.add(task, row_id_key(position), range[index].payload());
      } else if (node_.rule != Duplicates::kError) {
        ++dropped;
      } else if (const std::lock_guard lock(mutex); position_of(position) < earliest) {
        earliest = position_of(position);
        earliest_pair = {std::string(before->bytes()), std::string(range[index].bytes())};
      }
    }
    task.worker.count_later(dropped_rows_, dropped);
  });
  if (earliest == kMissingPosition) return;
  for (std::string& entry : earliest_pair) entry.append(kSlackBytes, '\0');
  refuse(Entry(earliest_pair[0].data()), Entry(earliest_pair[1].data()));
}

void Deduplicate::refuse(Entry first, Entry second) const {
  const std::vector<std::string> key = texts_of_record(first.payload(), node_.key_types);
  fail(fmt::format("{0}: the key {1} is also at {2}; --duplicates {3}=first or {3}=last keeps one row for each key",
                   source_.locate(position_of(position_in_record(second, node_.key.size()))), shown_key(key),
                   source_.locate(position_of(position_in_record(first, node_.key.size()))), node_.alias));
}

void Deduplicate::produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  ColumnSet stored(node_.key);
  stored.add(node_.position);
  const std::vector<std::uint32_t> picks = stored.add(columns);
  RowSort by_position(runtime_, {0, 1}, stored.width());
  keep_one_of_each_key(stored, by_position);
  by_position.emit(picks, hints.batch_bytes, consumer);
}

}  // namespace saltjoin
