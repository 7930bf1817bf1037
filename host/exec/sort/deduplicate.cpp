#include "exec/sort/deduplicate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "row/record.hpp"
#include "runtime/batches.hpp"

namespace saltjoin {
namespace {

// A record here is the key's parts, the position, and then the other columns.
Cell position_cell(Entry entry, std::size_t key_parts) {
  const char* at = entry.payload().data();
  for (std::size_t part = 0; part < key_parts; ++part) read_cell(at);
  return read_cell(at);
}

bool have_same_key(Entry a, Entry b) {
  return a.key().substr(0, a.key().size() - kPositionBytes) == b.key().substr(0, b.key().size() - kPositionBytes);
}

}  // namespace

Deduplicate::Deduplicate(Run& run, RowSource& scan, std::uint32_t input)
    : run_(run),
      scan_(scan),
      input_(input),
      rule_(run.job.inputs[input].duplicates),
      key_(input == 0 ? left_key(run.query, 0) : right_key(run.query, input - 1)) {}

void Deduplicate::gather(const ColumnSet& columns, std::size_t batch_bytes, ExternalSort& by_key,
                         ExternalSort& by_position) {
  const KeyPlan plan = run_.key_plan(key_.size());
  scan_.pull(columns.columns(), batch_bytes, [&](Task& task, const Rows& rows) {
    const auto timing = task.time(Stage::kSort);
    std::string key;
    for_each_on_host(run_.budget, task.worker, rows, [&](const HostRow& row) {
      const std::string_view position = text_of(row.cells[plan.parts]);
      if (is_null_key(CellsKey{row.cells.data()}, plan)) return by_position.add(task.worker, position, row.record);
      key.clear();
      for (const Cell part : row.cells.first(plan.parts)) append_sortable(key, part);
      for (const char byte : position) key += rule_ == Duplicates::kLast ? static_cast<char>(~byte) : byte;
      by_key.add(task.worker, key, row.record);
    });
  });
}

void Deduplicate::thin_out(ExternalSort& by_key, ExternalSort& by_position) {
  std::mutex mutex;
  std::uint64_t earliest = kMissingPosition;
  std::array<std::string, 2> earliest_pair;
  by_key.close();
  by_key.merge(Executor(run_.pool), [&](Task& task, const SortedRange& range) {
    const auto timing = task.time(Stage::kSort);
    std::uint64_t dropped = 0;
    for (std::size_t index = 0; index < range.size(); ++index) {
      const std::optional<Entry> before = index == 0 ? range.previous : range[index - 1];
      const Cell position = position_cell(range[index], key_.size());
      if (!before || !have_same_key(*before, range[index])) {
        by_position.add(task.worker, text_of(position), range[index].payload());
      } else if (rule_ != Duplicates::kError) {
        ++dropped;
      } else if (const std::lock_guard lock(mutex); position_of(position) < earliest) {
        earliest = position_of(position);
        earliest_pair = {std::string(before->bytes()), std::string(range[index].bytes())};
      }
    }
    run_.count(run_.counters.inputs[input_].duplicates_dropped, dropped);
  });
  if (earliest == kMissingPosition) return;
  for (std::string& entry : earliest_pair) entry.append(kSlackBytes, '\0');
  refuse(Entry(earliest_pair[0].data()), Entry(earliest_pair[1].data()));
}

void Deduplicate::refuse(Entry first, Entry second) const {
  std::vector<std::string> key;
  for (const char* at = first.payload().data(); key.size() < key_.size();) key.emplace_back(text_of(read_cell(at)));
  fail(fmt::format("{0}: the key {1} is also at {2}; --duplicates {3}=first or {3}=last keeps one row for each key",
                   scan_.place_of(position_of(position_cell(second, key_.size()))), shown_key(key),
                   scan_.place_of(position_of(position_cell(first, key_.size()))), input_letter(input_)));
}

void Deduplicate::produce(const std::vector<ColumnRef>& slots, std::size_t batch_bytes, const Consumer& consumer) {
  ColumnSet columns(key_);
  columns.add(position_in(input_));
  std::vector<std::uint32_t> picks;
  picks.reserve(slots.size());
  for (const ColumnRef& slot : slots) picks.push_back(columns.add(OutputColumn{slot}));

  ExternalSort by_position(run_);
  {
    ExternalSort by_key(run_);
    gather(columns, run_.budget.batch_bytes, by_key, by_position);
    thin_out(by_key, by_position);
  }
  by_position.close();
  by_position.merge(Executor(run_.pool), [&](Task& task, const SortedRange& range) {
    for (std::size_t next = 0; next < range.size();) {
      std::vector<std::string_view> records;
      for (std::size_t bytes = 0; next < range.size() && bytes < batch_bytes; bytes += records.back().size()) {
        records.push_back(range[next++].payload());
      }
      const Arena::Scope scope(task.lane().arena());
      const RowPage page = make_page(records, task.worker.input);
      consumer(task, task.lane().load({&page, 1}, columns.width()).pick(picks));
    }
  });
}

}  // namespace saltjoin
