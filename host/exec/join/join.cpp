#include "exec/join/join.hpp"

#include <fmt/format.h>

#include "io/fs/job_outputs.hpp"
#include "job/message.hpp"
#include "runtime/batches.hpp"

namespace saltjoin {

void check_unmatched(const InputOptions& input, const SideCounters& rows) {
  if (!input.max_unmatched || !exceeds(*input.max_unmatched, rows.unmatched, rows.rows)) return;
  fail(fmt::format("{}: {} of {} have no match, which is more than --max-unmatched allows", printable(input.path),
                   count_text(rows.unmatched), counted(rows.rows, "row")));
}

JoinStep::JoinStep(Run& run, std::size_t number, Operator& left, Operator& right, const RowSource& right_scan,
                   const std::vector<OutputColumn>& wanted)
    : run_(run),
      number_(number),
      right_input_(static_cast<std::uint32_t>(number + 1)),
      left_(left),
      counters_(run.counters.steps[number]),
      hints_(run, number),
      matcher_{run, run.query.steps[number], counters_, hints_, run.key_plan(run.query.steps[number].left.size())},
      right_columns_(right_key(run.query, number)) {
  for (const OutputColumn& column : wanted) {
    for (const ColumnRef& slot : column) {
      if (slot.input == right_input_) right_columns_.add(OutputColumn{slot});
    }
  }
  if (number == 0) open_unmatched(kLeft);
  open_unmatched(kRight);
  if (unmatched_[kRight]) right_columns_.add(unmatched_[kRight]->columns());
  // Only after the right has been read is it known whether positions will be needed to restore the order.
  if (matcher_.step.adds_columns() || unmatched_[kRight]) right_columns_.add(position_in(right_input_));
  read_right(right, right_scan);
}

void JoinStep::open_unmatched(Side side) {
  const std::uint32_t input = side == kLeft ? 0 : right_input_;
  const std::string& path = run_.job.inputs[input].unmatched;
  if (path.empty() || run_.sinks == nullptr) return;
  const SniffedFormat& shape = run_.setup.inputs[input].shape();
  const char own_delimiter = shape.dialect.delimiter == kNoDelimiter ? ',' : shape.dialect.delimiter;
  const Format format = format_for(run_.job, delimiter_of_extension(path).value_or(own_delimiter), shape.schema.width);
  std::vector<Choices> columns;
  for (std::uint32_t index = 0; index < shape.schema.width; ++index) columns.push_back({{input, index}});
  Target& target = run_.sinks->side_file(path, header_line(run_, shape.schema.names, format));
  unmatched_[side].emplace(run_, target, false, columns, format);
}

void JoinStep::place_unmatched(Side side, ColumnSet& columns) {
  std::optional<RowWriter>& writer = unmatched_[side];
  if (!writer) return;
  if (repartition_ != nullptr) writer->sort_by({}, {position_in(side == kLeft ? 0 : right_input_)});
  SideColumns& placed = side == kLeft ? matcher_.left : matcher_.right;
  placed.unmatched = columns.add(writer->columns());
  placed.unmatched_writer = &*writer;
}

void JoinStep::admit(Task& task, const Rows& rows, SideCounters& side, const Consumer& consumer) {
  // The right's rows so far tell how large it will be.
  &side == &counters_.right ? run_.count(side.rows, rows.count) : task.worker.count_later(side.rows, rows.count);
  if (run_.job.null_keys != NullKeys::kDrop) return consumer(task, rows);
  const Arena::Scope scope(task.lane().arena());
  const Matches matches = task.lane().probe(rows, matcher_.key, nullptr, Mark::kNo);
  task.worker.count_later(side.null_keys, matches.null_keys);
  if (&side == &counters_.right) run_.count(dropped_right_rows_, matches.null_keys);
  keep_rows(run_.budget, task, rows, matches, Emit::keyed(), consumer);
}

std::unique_ptr<JoinStep::KeyFilter> JoinStep::left_keys() {
  if (!filters_right(run_, number_)) return nullptr;
  std::unique_ptr<KeyFilter> filter(new KeyFilter{PartitionedRows(run_, matcher_.key.parts, 1)});
  InputCounters uncounted;
  TextScan(run_, 0, uncounted, nullptr)
      .pull(left_key(run_.query, 0), run_.budget.batch_bytes,
            [&](Task& task, const Rows& rows) { filter->keys.add(task, rows); });
  run_.setup.inputs[0].state().bytes = 0;
  const PageList& keys = filter->keys.page_list();
  if (index_need(run_.engine, keys.rows, keys.bytes, keys.width) > run_.index_room) return nullptr;
  filter->lookup.emplace(run_, Executor(run_.pool), keys, matcher_.key);
  return filter;
}

void JoinStep::adopt(const StepPlan& plan) {
  counters_.strategy = plan.strategy();
  counters_.reason = plan.reason;
  counters_.partitions = plan.partitions;
  if (plan.partitions == 0) return;
  run_.counters.strategy = plan.strategy();
  repartition_ = std::make_unique<Repartition>(run_, matcher_.step, plan.partitions);
  repartition_->begin(kRight, right_columns_.width());
}

void JoinStep::stage(Task& task, const Rows& rows, const RowSource& scan) {
  std::unique_lock lock(mutex_);
  Repartition* repartition = repartition_.get();
  lock.unlock();
  if (repartition != nullptr) return repartition->add(task, rows, kRight);

  staged_->add(task, rows);
  const PageList size = staged_->size_so_far();
  std::optional<double> growth = scan.expected_rows();
  lock.lock();
  if (const std::lock_guard counting(run_.counters_mutex); growth) *growth /= static_cast<double>(counters_.right.rows);
  if (repartition_ != nullptr) return;
  adopt(plan_step(run_, number_, index_need(run_.engine, size.rows, size.bytes, size.width), growth));
}

void JoinStep::read_right(Operator& right, const RowSource& scan) {
  std::unique_ptr<KeyFilter> filter = left_keys();
  const Consumer keep = [&](Task& task, const Rows& rows) { stage(task, rows, scan); };
  const Consumer keep_if_wanted = [&](Task& task, const Rows& rows) {
    const auto timing = task.time(Stage::kJoin);
    const Matches matches = task.lane().probe(rows, matcher_.key, &filter->lookup->index(), Mark::kNo);
    run_.count(counters_.filtered_rows, matches.count - matches.matched);
    run_.count(counters_.right.null_keys, matches.null_keys);
    keep_rows(run_.budget, task, rows, matches, Emit::matched(), keep);
  };
  const std::uint64_t bytes = run_.setup.inputs[right_input_].expected_bytes().value_or(run_.index_room);
  const bool may_partition = filter == nullptr && plan_step(run_, number_, bytes, 8).partitions != 0;
  staged_.emplace(run_, right_columns_.width(), 1);
  right.pull(right_columns_.columns(), may_partition ? run_.budget.wide_batch_bytes : run_.budget.batch_bytes,
             [&](Task& task, const Rows& rows) {
               hints_.see_right(task, rows);
               admit(task, rows, counters_.right, filter == nullptr ? keep : keep_if_wanted);
             });
  filter.reset();

  const PageList& staged = staged_->page_list();
  const std::uint64_t need = staged.rows == 0 ? 0 : index_need(run_.engine, staged.rows, staged.bytes, staged.width);
  if (repartition_ == nullptr) adopt(plan_step(run_, number_, need, 1));
  if (repartition_ != nullptr) {
    staged.read(Executor(run_.pool), run_.budget.wide_batch_bytes, keep);
    return staged_.reset();
  }
  run_.index_room -= need;
  staged_->restore_order();
  counters_.duplicate_keys = lookup_.emplace(run_, Executor(run_.pool), staged, matcher_.key).index().duplicate_keys;
}

void JoinStep::produce(const std::vector<ColumnRef>& slots, std::size_t batch_bytes, const Consumer& consumer) {
  ColumnSet left_columns(left_key(run_.query, number_));
  const auto left_slots =
      std::ranges::count_if(slots, [&](const ColumnRef& slot) { return slot.input != right_input_; });
  for (const ColumnRef& slot : slots) {
    const bool is_right = slot.input == right_input_;
    std::vector<std::uint32_t>& joined = (is_right ? matcher_.right : matcher_.left).joined;
    matcher_.output.push_back(static_cast<std::uint32_t>((is_right ? left_slots : 0) + joined.size()));
    joined.push_back((is_right ? right_columns_ : left_columns).add(OutputColumn{slot}));
  }
  place_unmatched(kLeft, left_columns);
  place_unmatched(kRight, right_columns_);
  if (!only_counts_) matcher_.consumer = consumer;

  const Consumer take = [&](Task& task, const Rows& rows) {
    repartition_ != nullptr ? repartition_->add(task, rows, kLeft) : matcher_.join(task, rows, lookup_->index(), {});
  };
  if (repartition_ != nullptr) repartition_->begin(kLeft, left_columns.width());
  left_.pull(left_columns.columns(), repartition_ != nullptr ? run_.budget.wide_batch_bytes : batch_bytes,
             [&](Task& task, const Rows& rows) { admit(task, rows, counters_.left, take); });
  if (repartition_ != nullptr) {
    repartition_->join(matcher_);
  } else {
    matcher_.finish_right(Executor(run_.pool), staged_->page_list(), lookup_->index());
  }
  finish();
}

void JoinStep::finish() {
  repartition_.reset();
  lookup_.reset();
  staged_.reset();
  counters_.right.unmatched = counters_.right.rows - counters_.right.matched - dropped_right_rows_;
  hints_.warn();
  for (const Side side : {kLeft, kRight}) {
    if (side == kLeft && number_ != 0) continue;
    check_unmatched(run_.job.inputs[side == kLeft ? 0 : right_input_],
                    side == kLeft ? counters_.left : counters_.right);
    if (unmatched_[side]) unmatched_[side]->finish();
  }
}

}  // namespace saltjoin
