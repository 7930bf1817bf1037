#include "exec/text_sink.hpp"

#include <algorithm>
#include <limits>

#include "job/message.hpp"

namespace saltjoin {
namespace {

void count_written(Run& run, Task& task, std::uint64_t rows, std::uint64_t bytes) {
  task.worker.count_later(run.counters.rows_written, rows);
  task.worker.count_later(run.counters.bytes_written, bytes);
}

// Sends the range's first `count` payloads, and gives their size.
std::uint64_t send_range(const Budget& budget, Task& task, const SortedRange& range, std::size_t count,
                         Target& target) {
  const auto timing = task.time(Stage::kFormat);
  std::uint64_t bytes = 0;
  for (std::size_t next = 0; next < count;) {
    const std::span<char> room = task.room(target, range[next].payload().size(), budget.block_bytes);
    std::size_t size = 0;
    for (; next < count && range[next].payload().size() <= room.size() - size; ++next) {
      range.prefetch_after(next);
      size = copy_over(room.data() + size, cell_of(range[next].payload())) - room.data();
    }
    task.commit(size);
    bytes += size;
  }
  return bytes;
}

// Neighbours in one input travel as one cell.
bool continues(const OutputColumn& before, const Choices& column) {
  return before.size() == 1 && column.size() == 1 && before[0].input == column[0].input &&
         before[0].projection.last + 1 == column[0].index;
}

}  // namespace

Format format_for(const Job& job, char delimiter, std::size_t columns) {
  const bool none_quotes =
      std::ranges::all_of(job.inputs, [](const auto& input) { return input.quote == Quoting::kNone; });
  const bool quotes = job.output.quote == Quoting::kAuto ? !none_quotes : job.output.quote != Quoting::kNone;
  return {delimiter, quotes, columns == 1};
}

std::string header_line(Run& run, const std::vector<std::string>& names, Format format) {
  std::string line;
  std::uint32_t flags = 0;
  for (const std::string& name : names) {
    append_field(line, name, format, flags);
    line += &name == &names.back() ? '\n' : format.delimiter;
  }
  check_written(run, flags);
  return line;
}

void check_written(Run& run, std::uint32_t flags) {
  if ((flags & kUnwritable) != 0) {
    fail(
        "a field holds the output's delimiter or a line end, which cannot be written without quotes; give "
        "--out-quote '\"' or another --out-delimiter");
  }
  if ((flags & kHoldsLineEnd) != 0) {
    run.setup.warn(
        "a field of the output holds a line end, and is quoted; Hadoop will misread it, and saltjoin needs "
        "--quote '\"' to read it back");
  }
}

void write_sorted(Run& run, ExternalSort& sorter, Target& target, bool is_result, std::optional<std::uint64_t> limit) {
  const auto take = [&](Task& task, const SortedRange& range) {
    const std::uint64_t rows = std::min(range.size(), limit.value_or(range.size()));
    if (limit) *limit -= rows;
    const std::uint64_t bytes = send_range(run.budget, task, range, rows, target);
    if (is_result) count_written(run, task, rows, bytes);
  };
  sorter.close();
  const Executor pool(run.pool);
  if (!limit) return sorter.merge(pool, take);
  pool.for_each(
      1, [&](Task& task, std::size_t /*item*/) { sorter.merge(Executor(task), take, [&] { return *limit != 0; }); });
}

std::vector<OutputColumn> written_columns(const std::vector<Choices>& columns, Format format) {
  std::vector<OutputColumn> written;
  for (const Choices& column : columns) {
    if (!written.empty() && continues(written.back(), column)) {
      ++written.back()[0].projection.last;
    } else {
      written.push_back(wanted_as(Role::kText, column, format));
    }
  }
  return written;
}

RowWriter::RowWriter(Run& run, Target& target, bool is_result, const std::vector<Choices>& columns, Format format)
    : run_(run),
      target_(target),
      is_result_(is_result),
      columns_(written_columns(columns, format)),
      layout_{format.delimiter} {
  std::string fill;
  append_field(fill, run.job.fill, format, layout_.fill_flags);
  for (const OutputColumn& column : columns_) {
    std::string fills = fill;
    for (auto index = column[0].projection.first; index < column[0].projection.last; ++index) {
      fills += format.delimiter + fill;
    }
    layout_.fills.add(fills);
  }
}

void RowWriter::sort_by(const std::vector<OutputColumn>& texts, const std::vector<OutputColumn>& positions) {
  columns_.insert(columns_.begin(), positions.begin(), positions.end());
  columns_.insert(columns_.begin(), texts.begin(), texts.end());
  layout_.sort_texts = static_cast<std::uint32_t>(texts.size());
  layout_.sort_positions = static_cast<std::uint32_t>(positions.size());
  sorter_.emplace(run_);
}

void RowWriter::take(Task& task, const Rows& rows) {
  const auto timing = task.time(Stage::kFormat);
  std::size_t least = 1;
  for (std::uint32_t first = 0; first < rows.count;) {
    const auto room = sorter_ ? sorter_->room(task.worker, least) : task.room(target_, least, run_.budget.block_bytes);
    const Arena::Scope scope(task.lane().arena());
    const Written written = task.lane().write(rows.slice(first, rows.count), layout_, room);
    least = written.rows == 0 ? written.bytes : 1;
    if (written.rows == 0) continue;
    first += written.rows;
    check_written(run_, written.flags);
    if (sorter_) {
      sorter_->commit(task.worker, written.bytes);
    } else {
      task.commit(written.bytes);
      if (is_result_) count_written(run_, task, written.rows, written.bytes);
    }
  }
}

void RowWriter::finish() {
  if (sorter_) write_sorted(run_, *sorter_, target_, is_result_);
  sorter_.reset();
}

}  // namespace saltjoin
