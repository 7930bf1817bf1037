#include "cluster/shuffle_writer.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <numeric>
#include <string>
#include <utility>

#include "cluster/salting.hpp"

namespace saltjoin::cluster {
namespace {

constexpr std::size_t kFrameBytes = 512 << 10;
constexpr std::uint64_t kMostHeldBytes = 64 << 20;

// Small pages wait here until they fill a frame.
class ShuffleWriter {
 public:
  ShuffleWriter(const Budget& budget, Wire& wire, std::uint32_t partitions)
      : budget_(budget), wire_(wire), partitions_(partitions) {}

  // Any worker may call these two. A row's partition is the home of `key_rows`' key, whether or not that is null.
  void route(Task& task, const Batch& rows, const Batch& key_rows, std::int32_t channel);
  void copy_to_all(Task& task, const Batch& rows, std::int32_t channel);

  void flush();

 private:
  using Address = std::pair<std::int32_t, std::uint32_t>;  // Channel and partition.

  void post(Address address, std::string_view page, std::uint32_t rows);

  const Budget& budget_;
  Wire& wire_;
  std::uint32_t partitions_;
  std::mutex mutex_;
  std::map<Address, std::string> frames_;
  std::uint64_t held_bytes_ = 0;
};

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

void ShuffleWriter::route(Task& task, const Batch& rows, const Batch& key_rows, std::int32_t channel) {
  if (partitions_ == 1) return copy_to_all(task, rows, channel);
  const auto timing = task.time(Stage::kPartition);
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  const std::uint32_t* routes =
      lane.route(key_rows, {key_rows.width(), true}, nullptr, cluster_spread(partitions_), {});
  pack_rows(budget_, lane, rows, routes, partitions_, [&](const Packed& packed) {
    const char* bytes = pages_on_host(task.worker, packed, rows.width());
    std::uint32_t start = 0;
    for (std::uint32_t partition = 0; partition < partitions_; ++partition) {
      const auto [end, count] = packed.parts[partition];
      if (count != 0) post({channel, partition}, {bytes + start, bytes + end}, count);
      start = end;
    }
  });
}

void ShuffleWriter::copy_to_all(Task& task, const Batch& rows, std::int32_t channel) {
  const auto timing = task.time(Stage::kPartition);
  pack_rows(budget_, task.lane(), rows, nullptr, 1, [&](const Packed& packed) {
    const std::string_view page(pages_on_host(task.worker, packed, rows.width()), packed.bytes.size);
    for (std::uint32_t partition = 0; partition < partitions_; ++partition) {
      post({channel, partition}, page, packed.rows);
    }
  });
}

}  // namespace

void send_rows(Runtime& runtime, Wire& wire, const PlannedStage& stage, const ShuffleSchema& schema, Operator& rows,
               RowCount& sent, RowCount& copied) {
  const Budget& budget = runtime.budget;
  ShuffleWriter writer(budget, wire, std::max(stage.partitions, 1U));
  const KeyPlan key = runtime.key_plan(schema.key_parts(), schema.nulls_match);
  const std::optional<KeyTable> hot = hot_key_table(runtime, key, stage.hot_keys.value, schema.side);
  const bool spreads_rows = stage.partitions > 1 && (hot || !schema.nulls_match);
  // A batch has the sent columns, perhaps the row id, and before them the key if that must be converted.
  const bool converts = std::ranges::any_of(schema.key, [](const auto& part) { return part.conversion.has_value(); });
  ColumnSet wanted(converts ? sources_of(schema.key) : ColumnIds{});
  const std::uint32_t first = wanted.width();
  ColumnIds layout = wanted.columns();
  layout.insert(layout.end(), schema.columns.columns().begin(), schema.columns.columns().end());
  wanted = ColumnSet(layout);
  std::vector<std::uint32_t> record(schema.columns.width());
  std::iota(record.begin(), record.end(), first);
  const std::vector<std::uint32_t> row_id = wanted.add(spreads_rows ? schema.row_id : ColumnIds{});

  const auto to_home = [&](Task& task, const Batch& batch) {
    writer.route(task, batch.pick(record), batch.first_columns(key.parts), schema.channel(Routing::kPlain));
  };
  const auto anywhere = [&](Routing routing) {
    return [&, routing](Task& task, const Batch& batch) {
      writer.route(task, batch.pick(record), batch.pick(row_id), schema.channel(routing));
    };
  };
  const auto everywhere = [&](Task& task, const Batch& batch) {
    writer.copy_to_all(task, batch.pick(record), schema.channel(Routing::kCopied));
    task.worker.count_later(copied, batch.count);
  };
  std::atomic<RowCount> count = 0;  // It must be right after a fault too.
  const Consumer send = [&](Task& task, const Batch& unconverted) {
    const auto timing = task.time(Stage::kPartition);
    const Arena::Scope scope(task.lane().arena());
    const Batch batch = converted(task, unconverted, schema.key);
    count += batch.count;
    if (!spreads_rows) return to_home(task, batch);
    const Matches matches = task.lane().probe(batch, key, hot ? hot->index.get() : nullptr, Mark::kNo);
    if (matches.matched + matches.null_keys == 0) return to_home(task, batch);
    keep_rows(budget, task, batch, matches, {.unmatched = true}, to_home);
    if (matches.null_keys != 0) keep_rows(budget, task, batch, matches, {.null_keys = true}, anywhere(Routing::kPlain));
    if (matches.matched == 0) return;
    keep_rows(budget, task, batch, matches, {.marked = true}, anywhere(Routing::kSalted));
    keep_rows(budget, task, batch, matches, {.unmarked = true}, everywhere);
  };
  try {
    rows.run(wanted.columns(), {budget.wide_batch_bytes}, send);
  } catch (const Error&) {
    if (stage.enough_rows == 0) throw;
    // The rows before the fault may be all that the limit still needs.
    writer.flush();
    sent = count;
    throw;
  }
  writer.flush();
  sent = count;
}

}  // namespace saltjoin::cluster
