#include "cluster/shuffle_writer.hpp"

#include "cluster/salting.hpp"
#include "exec/aggregate/aggregate.hpp"
#include "runtime/batches.hpp"

namespace saltjoin::cluster {
namespace {

constexpr std::size_t kFrameBytes = 512 << 10;
constexpr std::uint64_t kMostHeldBytes = 64 << 20;

const char* on_host(Worker& worker, Bytes bytes) {
  if (bytes.space != MemorySpace::kDevice) return bytes.data;
  worker.lane().copy(bytes, worker.scratch.reserve(bytes.size), MemorySpace::kPinned);
  return worker.scratch.data();
}

}  // namespace

void ShuffleWriter::post(Address address, std::string_view page, std::uint32_t rows) {
  const PageHead head{rows, static_cast<std::uint32_t>(page.size())};
  const std::lock_guard lock(mutex_);
  std::string& frame = frames_[address];
  frame.append(reinterpret_cast<const char*>(&head), sizeof head).append(page);
  held_bytes_ += sizeof head + page.size();
  if (frame.size() >= kFrameBytes) {
    wire_.send(address.first, address.second, frame);
    held_bytes_ -= frame.size();
    frame.clear();
  }
  if (held_bytes_ >= kMostHeldBytes) flush();
}

void ShuffleWriter::flush() {
  for (const auto& [address, frame] : frames_) {
    if (!frame.empty()) wire_.send(address.first, address.second, frame);
  }
  frames_.clear();
  held_bytes_ = 0;
}

void ShuffleWriter::route(Task& task, const Rows& rows, const Rows& key_rows, std::int32_t channel) {
  if (partitions_ == 1) return copy_to_all(task, rows, channel);
  const auto timing = task.time(Stage::kPartition);
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  const Matches keys = lane.probe(key_rows, {key_rows.width(), true}, nullptr, Mark::kNo);
  const std::uint32_t* routes = lane.route(keys, cluster_spread(partitions_), {});
  pack_rows(run_.budget, lane, rows, routes, partitions_, [&](const Packed& packed) {
    const char* bytes = on_host(task.worker, packed.bytes);
    std::uint32_t start = 0;
    for (std::uint32_t partition = 0; partition < partitions_; ++partition) {
      const auto [end, count] = packed.parts[partition];
      if (count != 0) post({channel, partition}, {bytes + start, bytes + end}, count);
      start = end;
    }
  });
}

void ShuffleWriter::copy_to_all(Task& task, const Rows& rows, std::int32_t channel) {
  const auto timing = task.time(Stage::kPartition);
  pack_rows(run_.budget, task.lane(), rows, nullptr, 1, [&](const Packed& packed) {
    const std::string_view page(on_host(task.worker, packed.bytes), packed.bytes.size);
    for (std::uint32_t partition = 0; partition < partitions_; ++partition) {
      post({channel, partition}, page, packed.rows);
    }
  });
}

void send_rows(Run& run, Wire& wire, const PlannedStep& step, const ShuffleSchema& schema, Operator& stream) {
  ShuffleWriter outbox(run, wire, std::max(step.partitions, 1U));
  const KeyPlan key = run.key_plan(schema.key.size());
  SaltedKeys salted(run, key, step.hot_keys.value);
  salted.mark_those_salted_on(schema.side);
  ColumnSet pulled = schema.columns;
  const std::vector<std::uint32_t> positions = pulled.add(schema.positions);

  const auto to_home = [&](Task& task, const Rows& rows) {
    outbox.route(task, rows.first_columns(schema.columns.width()), rows.first_columns(key.parts),
                 schema.channel(Carriage::kPlain));
  };
  const auto anywhere = [&](Carriage carriage) {
    return [&, carriage](Task& task, const Rows& rows) {
      outbox.route(task, rows.first_columns(schema.columns.width()), rows.pick(positions), schema.channel(carriage));
    };
  };
  // The sample met the key on the other side, so these rows have a match. No receiver counts them.
  const auto everywhere = [&](Task& task, const Rows& rows) {
    outbox.copy_to_all(task, rows.first_columns(schema.columns.width()), schema.channel(Carriage::kCopied));
    SideCounters& counters = side_of(run.counters.steps[schema.step], schema.side);
    run.count(counters.rows, rows.count);
    run.count(counters.matched, rows.count);
  };
  stream.pull(pulled.columns(), run.budget.wide_batch_bytes, [&](Task& task, const Rows& rows) {
    if (step.partitions == 0) return to_home(task, rows);
    const auto timing = task.time(Stage::kPartition);
    const Matches matches = task.lane().probe(rows, key, salted.index(), Mark::kNo);
    if (matches.matched + matches.null_keys == 0) return to_home(task, rows);
    keep_rows(run.budget, task, rows, matches, {.unmatched = true}, to_home);
    if (matches.null_keys != 0) {
      keep_rows(run.budget, task, rows, matches, {.null_keys = true}, anywhere(Carriage::kPlain));
    }
    if (matches.matched == 0) return;
    keep_rows(run.budget, task, rows, matches, {.marked = true}, anywhere(Carriage::kSalted));
    keep_rows(run.budget, task, rows, matches, {.unmarked = true}, everywhere);
  });
  outbox.flush();
}

std::vector<std::uint32_t> send_partials(Run& run, Wire& wire, std::uint32_t partitions) {
  ShuffleWriter outbox(run, wire, partitions);
  const GroupPlan plan = group_plan(run);
  std::vector<std::unique_ptr<Combiner>> combiners(run.pool.size());
  const auto drain = [&](Task& task) {
    if (combiners[task.worker.id] == nullptr) return;
    combiners[task.worker.id]->drain(run.budget.slice_rows(plan.width()), [&](const Rows& partials) {
      outbox.route(task, partials, partials.first_columns(plan.key.parts), kPartialsChannel);
    });
  };
  Scales scales = combine_rows(run, [&](Task& task, const Rows& rows) {
    const auto timing = task.time(Stage::kAggregate);
    std::unique_ptr<Combiner>& combiner = combiners[task.worker.id];
    if (combiner == nullptr) combiner = task.lane().combiner(plan);
    Combined combined = combiner->add_rows(rows);
    if (combiner->bytes() > run.budget.group_bytes / run.pool.size()) drain(task);
    return combined;
  });
  run.pool.on_each_worker(drain);
  outbox.flush();
  return scales;
}

}  // namespace saltjoin::cluster
