#include "cluster/shuffle_reader.hpp"

#include <filesystem>

#include "cluster/salting.hpp"
#include "io/fs/file.hpp"
#include "job/invariant.hpp"

namespace saltjoin::cluster {
namespace {

// A channel that has brought no rows has no file.
std::optional<InputFile> file_of(const std::string& directory, std::int32_t channel) {
  const std::string path = directory + "/" + std::to_string(channel);
  if (!std::filesystem::exists(path)) return std::nullopt;
  return InputFile{path, std::filesystem::file_size(path)};
}

PageHead head_at(const File& file, std::uint64_t offset) {
  PageHead head;
  file.read_at(offset, {reinterpret_cast<char*>(&head), sizeof head});
  return head;
}

// Hands a channel's rows to the consumer, batch by batch, from all workers.
void read_channel(Runtime& runtime, const std::string& directory, std::int32_t channel, std::uint32_t width,
                  std::size_t batch_bytes, const Consumer& consumer) {
  const std::optional<InputFile> listed = file_of(directory, channel);
  if (!listed) return;
  const File file(*listed);
  std::uint64_t offset = 0;
  std::vector<std::vector<RowPage>> batches(runtime.pool.lanes());
  const auto claim = [&](Worker& worker) {
    if (offset == listed->size) return false;
    const Worker::Timing timing(worker, Stage::kRead);
    const std::size_t least = sizeof(PageHead) + head_at(file, offset).bytes;
    const std::size_t size = std::max<std::size_t>(least, std::min<std::uint64_t>(batch_bytes, *listed->size - offset));
    char* bytes = worker.input.reserve(size);
    file.read_at(offset, {bytes, size});
    batches[worker.id].clear();
    for (std::size_t at = 0; at + sizeof(PageHead) <= size;) {
      const auto head = load_unaligned<PageHead>(bytes + at);
      at += sizeof head + head.bytes;
      if (at > size) break;
      batches[worker.id].push_back({{bytes + at - head.bytes, head.bytes, MemorySpace::kPinned}, head.rows});
      offset += sizeof head + head.bytes;
    }
    return true;
  };
  runtime.pool.run({runtime.pool.lanes(), claim, [&](Task& task) {
                      const auto timing = task.time(Stage::kPartition);
                      consumer(task, task.lane().load(batches[task.worker.id], width));
                    }});
}

}  // namespace

class ShuffleReader::ShuffleScan final : public Scan {
 public:
  ShuffleScan(ShuffleReader& reader, Runtime& runtime) : reader_(reader), schema_(reader.schema_), runtime_(runtime) {}

 private:
  RowTraits prepare() override { return {false, schema_.row_id}; }

  void produce(const ColumnIds& wanted, ScanHints hints, const Consumer& consumer) override {
    // A join asks for its build side's positions in case the order will matter. They are sent only if they are used.
    const std::uint32_t width = schema_.columns.width();
    ColumnSet columns = schema_.columns;
    const std::vector<std::uint32_t> picks = columns.add(wanted);
    for (std::size_t at = 0; at < picks.size(); ++at) {
      SJ_ASSERT(picks[at] < width || std::ranges::count(schema_.row_id, wanted[at]) != 0, "a column is not sent");
    }
    const Consumer pass_on = [&](Task& task, Batch rows) {
      if (columns.width() > width) rows.columns.resize(columns.width(), task.lane().missing(rows.count));
      consumer(task, rows.pick(picks));
    };
    for (const Routing routing : {Routing::kPlain, Routing::kSalted}) read(schema_, routing, hints, pass_on);
    if (file_of(reader_.directory_, schema_.channel(Routing::kCopied))) read_copies(hints, pass_on);
  }

  void read(const ShuffleSchema& schema, Routing routing, ScanHints hints, const Consumer& consumer) const {
    read_channel(runtime_, reader_.directory_, schema.channel(routing), schema.columns.width(), hints.batch_bytes,
                 consumer);
  }

  // A copy whose key has no salted row here would seem unmatched, so it is left out.
  void read_copies(ScanHints hints, const Consumer& consumer) const {
    const KeyPlan key = runtime_.key_plan(schema_.key_parts(), schema_.nulls_match);
    const std::optional<KeyTable> hot = hot_key_table(runtime_, key, reader_.stage_.hot_keys.value);
    read(*reader_.other_side_, Routing::kSalted, hints,
         [&](Task& task, const Batch& rows) { task.lane().probe(rows, key, hot->index.get(), Mark::kYes); });
    read(schema_, Routing::kCopied, hints, [&](Task& task, const Batch& rows) {
      const Matches matches = task.lane().probe(rows, key, hot->index.get(), Mark::kNo);
      keep_rows(runtime_.budget, task, rows, matches, {.marked = true}, [&](Task& /*task*/, const Batch& kept) {
        task.worker.count_later(reader_.copies_, kept.count);
        consumer(task, kept);
      });
    });
  }

  ShuffleReader& reader_;
  const ShuffleSchema& schema_;
  Runtime& runtime_;
};

std::unique_ptr<Scan> ShuffleReader::scan(Runtime& runtime, const ScanNode& /*node*/, InputCounters& /*counters*/,
                                          Target* /*rejects*/) {
  return std::make_unique<ShuffleScan>(*this, runtime);
}

}  // namespace saltjoin::cluster
