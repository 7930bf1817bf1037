#include "exec/output_sink.hpp"

#include <algorithm>

#include "engine/breach.hpp"
#include "exec/delimited_target.hpp"
#include "exec/text/ranges.hpp"
#include "job/file_format.hpp"
#include "job/message.hpp"
#include "json/tokens.hpp"
#include "typed/typed_target.hpp"

namespace saltjoin {

OutputSink::OutputSink(Runtime& runtime, const OutputPlan& output, Targets& targets, Warnings& warnings,
                       Counters* counters)
    : runtime_(runtime),
      output_(output),
      warnings_(warnings),
      counters_(counters),
      target_(targets.open(output, header_line())),
      columns_(output.columns),
      layout_{.delimiter = output.format.delimiter,
              .makes_records = takes_records(output.file_format) || !output.partition_names.empty()} {
  for (std::size_t column = 0; column < output.partition_names.size(); ++column) layout_.fills.add("");
  if (takes_records(output.file_format)) {
    add_record_fills();
  } else {
    add_text_fills();
  }
}

void OutputSink::add_record_fills() {
  for (const RecordColumn& record : output_.record_columns) {
    const ColumnType& type = record.column.type;
    std::string fill = type.is_text() && type.kind != ColumnType::Kind::kNull ? output_.fill : "";
    if (record.is_json && !fill.empty()) json::append_string(fill, std::exchange(fill, {}));
    layout_.fills.add(fill);
    if (output_.fill.empty() || type.is_text()) continue;
    warnings_.add("--fill is for the text columns of a typed output; where the others have no value, they are null");
  }
  for (std::size_t position = 0; position < output_.position_tables.size(); ++position) layout_.fills.add("");
}

void OutputSink::add_text_fills() {
  layout_.quotes_blank_rows = output_.format.may_quote() && !layout_.makes_records;
  std::string fill;
  append_field(fill, output_.fill, output_.format, layout_.fill_flags);
  for (const ConvertedColumn& column : std::span(columns_).subspan(output_.partition_names.size())) {
    std::string fills = fill;
    for (std::uint32_t field = 1; field < column.fields; ++field) fills += output_.format.delimiter + fill;
    layout_.fills.add(fills);
  }
}

std::string OutputSink::header_line() const {
  std::string line;
  std::uint32_t flags = 0;
  for (const std::string& name : output_.header) {
    // An empty name is no null.
    if (!name.empty() || !output_.format.marks_nulls()) append_field(line, name, output_.format, flags);
    line += &name == &output_.header.back() ? '\n' : output_.format.delimiter;
  }
  check_text_flags(flags, warnings_);
  const std::size_t size = line.size();
  if (size != 0 && output_.format.may_quote() &&
      looks_blank(cell_of({line.data(), size - 1}), output_.format.delimiter)) {
    line.resize(size + kBlankRowQuotes);
    quote_blank_row(line.data(), line.data() + size, output_.format.delimiter);
  }
  return line;
}

void OutputSink::sort_by(const SortNode& order, const ColumnIds& positions) {
  std::vector<ConvertedColumn> keys = order.keys;
  for (const ColumnId position : positions) keys.push_back({position});
  columns_.insert(columns_.begin(), keys.begin(), keys.end());
  layout_.sort_texts = static_cast<std::uint32_t>(order.keys.size());
  layout_.sort_positions = static_cast<std::uint32_t>(positions.size());
  has_limit_ = order.limit.has_value();
  sort_.emplace(runtime_, order.limit);
  if (!runtime_.engine.device_bytes()) return;
  device_sort_.emplace(runtime_, SortKey{layout_.sort_texts, layout_.sort_positions}, columns_.size(), order.limit,
                       std::bind_front(&OutputSink::write_rows, this));
}

std::span<char> OutputSink::output_space(Task& task, std::size_t least) {
  const std::size_t block_bytes = runtime_.budget.block_bytes;
  if (!range_parts_.empty()) {
    return task.output_space(*range_parts_[task.batch_index], Delivery::kDirect, least, block_bytes);
  }
  if (!output_.in_any_order) return task.output_space(target_, Delivery::kInOrder, least, block_bytes);
  if (!writes_parts()) return task.output_space(target_, Delivery::kAnyOrder, least, block_bytes);
  std::call_once(has_worker_parts_, [&] { worker_parts_ = target_.split(runtime_.pool.threads()); });
  return task.output_space(*worker_parts_[task.worker.id], Delivery::kDirect, least, block_bytes);
}

void OutputSink::end_range(Task& task) {
  task.send();
  range_parts_[task.batch_index]->close();
}

void OutputSink::count(Task& task, std::uint64_t rows, std::uint64_t bytes) const {
  if (counters_ == nullptr) return;
  task.worker.count_later(counters_->rows_written, rows);
  task.worker.count_later(counters_->bytes_written, bytes);
}

// Each batch becomes one of a stream, and wakes its reader.
std::size_t OutputSink::best_batch_bytes() const {
  const Budget& budget = runtime_.budget;
  const auto* const typed = dynamic_cast<const TypedTarget*>(&target_);
  return typed != nullptr && typed->is_stream() ? std::min(2 * budget.batch_bytes, budget.wide_batch_bytes)
                                                : budget.batch_bytes;
}

// Null unless the rows can go to the target column by column. A sort and a device make records.
const TypedTarget* OutputSink::flat_target() {
  std::call_once(has_asked_for_flat_rows_, [this] {
    auto* const typed = dynamic_cast<TypedTarget*>(&target_);
    const bool is_plain = !sort_ && !runtime_.engine.device_bytes() && output_.fill.empty();
    if (typed != nullptr && is_plain && typed->switch_to_flat_rows()) flat_target_ = typed;
  });
  return flat_target_;
}

bool OutputSink::take_views(Task& task, const ViewBatch& rows) {
  const TypedTarget* const target = flat_target();
  if (target == nullptr) return false;
  const auto timing = task.time(Stage::kFormat);
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  ViewBatch stored = rows;
  for (std::uint32_t column = 0; column < columns_.size(); ++column) {
    const std::optional<Conversion>& how = columns_[column].conversion;
    if (!how && target->comes_as_stored(column)) continue;
    Column values = rows.pick({&column, 1}).cells(lane).columns[0];
    if (how) values = lane.convert(values, rows.count, *how).cells;
    Cell* const cells = lane.arena().take<Cell>(rows.count);
    std::copy_n(values, rows.count, cells);
    target->to_stored(column, {cells, rows.count}, lane.arena());
    stored.columns[column] = view_of_cells(cells);
  }
  write_flat_rows(task, stored, *target);
  return true;
}

void OutputSink::write_flat_rows(Task& task, const ViewBatch& stored, const TypedTarget& target) {
  const std::uint64_t most = most_flat_bytes(stored.columns, target.types(), stored.count);
  if (most > runtime_.budget.block_bytes / 2 && stored.count > 1) {
    write_flat_rows(task, stored.slice(0, stored.count / 2), target);
    return write_flat_rows(task, stored.slice(stored.count / 2, stored.count), target);
  }
  check_record_size(most);
  char* const space = output_space(task, most).data();
  const std::size_t bytes = write_flat(stored.columns, target.types(), stored.count, space) - space;
  task.commit(bytes);
  count(task, stored.count, bytes);
}

void OutputSink::take(Task& task, const Batch& rows) {
  if (flat_target() != nullptr) {
    take_views(task, views_of_cells(rows));
    return;
  }
  const auto timing = task.time(Stage::kFormat);
  const Arena::Scope conversions(task.lane().arena());
  const Batch texts = converted(task, rows, columns_);
  device_sort_ ? device_sort_->add(task, texts) : write_rows(task, texts);
}

// While there is a sort on the host, the rows become its entries.
void OutputSink::write_rows(Task& task, const Batch& texts) {
  const auto timing = task.time(Stage::kFormat);
  std::size_t least = 1;
  for (std::uint32_t first = 0; first < texts.count;) {
    const std::span<char> space = sort_ ? sort_->entry_space(task, least) : output_space(task, least);
    const Arena::Scope scope(task.lane().arena());
    const Written written = task.lane().write(first == 0 ? texts : texts.slice(first, texts.count), layout_, space);
    // If rows are left, the next one did not fit the rest of this space.
    least = written.rows == 0 ? written.bytes : space.size() - written.bytes + 1;
    if (written.rows == 0) continue;
    if (runtime_.engine.device_bytes()) check_written({space.data(), written.bytes}, written.rows, layout_);
    first += written.rows;
    check_text_flags(written.flags, warnings_);
    if (sort_) {
      sort_->commit(task.worker, written.bytes);
    } else {
      task.commit(written.bytes);
      count(task, written.rows, written.bytes);
    }
  }
}

void OutputSink::write_lines(Task& task, const SortedRange lines) {
  const auto timing = task.time(Stage::kFormat);
  for (std::size_t next = 0; next < lines.size();) {
    const std::span<char> space = output_space(task, lines[next].payload().size());
    const std::size_t first = next;
    std::size_t size = 0;
    for (; next < lines.size(); ++next) {
      lines.prefetch_after(next);
      const std::string_view line = lines[next].payload();
      if (line.size() > space.size() - size) break;
      size = copy_row(space.data() + size, line) - space.data();
    }
    task.commit(size);
    count(task, next - first, size);
  }
}

std::size_t OutputSink::parts_for(std::uint64_t sorted_bytes) const {
  return writes_parts() && !has_limit_ ? range_count(sorted_bytes, output_.part_bytes, runtime_.pool.threads()) : 1;
}

void OutputSink::write_in_parts(std::size_t parts, bool uses_engine, const Executor::Work& write_part) {
  const Executor::Work work = [&](Task& task, std::size_t part) {
    write_part(task, part);
    end_range(task);
  };
  const Executor pool(runtime_.pool);
  begin_ranges(parts);
  uses_engine ? pool.for_each(parts, work) : pool.for_each_on_host(parts, work);
  end_ranges();
}

void OutputSink::write_from_device(const DeviceSort& sorted) {
  sort_.reset();
  layout_.sort_texts = layout_.sort_positions = 0;
  const Consumer write = std::bind_front(&OutputSink::write_rows, this);
  const std::size_t parts = parts_for(sorted.bytes());
  if (parts == 1) return sorted.read(write);
  write_in_parts(parts, true, [&](Task& task, std::size_t part) { sorted.read_share(task, part, parts, write); });
}

void OutputSink::write_from_host(ExternalSort& sort) {
  const auto write = [&](Task& task, const SortedRange& lines) { write_lines(task, lines); };
  sort.close();
  const std::size_t parts = parts_for(sort.bytes());
  if (parts == 1) return sort.merge(ExternalSort::Workers::kAll, write);
  write_in_parts(parts, false, [&](Task& task, std::size_t part) { sort.merge_share(task, part, parts, write); });
}

void OutputSink::finish() {
  if (!sort_) return;
  device_sort_ && device_sort_->close() ? write_from_device(*device_sort_) : write_from_host(*sort_);
  device_sort_.reset();
  sort_.reset();
}

}  // namespace saltjoin
