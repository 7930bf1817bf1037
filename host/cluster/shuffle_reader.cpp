#include "cluster/shuffle_reader.hpp"

#include <filesystem>
#include <stdexcept>

#include "cluster/salting.hpp"
#include "io/fs/file.hpp"
#include "runtime/batches.hpp"

namespace saltjoin::cluster {
namespace {

// One that has brought nothing has no file.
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

}  // namespace

void read_channel(Run& run, const std::string& directory, std::int32_t channel, std::uint32_t width,
                  std::size_t batch_bytes, const Consumer& consumer) {
  const std::optional<InputFile> listed = file_of(directory, channel);
  if (!listed) return;
  const File file(*listed);
  std::uint64_t offset = 0;
  std::vector<std::vector<RowPage>> batches(run.pool.size());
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
  run.pool.run({run.pool.size(), claim, [&](Task& task) {
                  const auto timing = task.time(Stage::kPartition);
                  consumer(task, task.lane().load(batches[task.worker.id], width));
                }});
}

std::string ShuffleReader::place_of(std::uint64_t position) const {
  return unknown_place(schema_.input(), position) + ":1";
}

std::optional<double> ShuffleReader::expected_rows() const { return std::nullopt; }

void ShuffleReader::uncount_copies() const {
  SideCounters& counters = side_of(run_.counters.steps[schema_.step], schema_.side);
  counters.rows -= copies_;
  counters.matched -= copies_;
}

// A copy whose key has no salted row here would seem unmatched, so it is left out.
void ShuffleReader::read_copies(std::size_t batch_bytes, const Consumer& consumer) {
  if (!file_of(assignment_.directory, schema_.channel(Carriage::kCopied))) return;
  const KeyPlan key = run_.key_plan(schema_.key.size());
  const SaltedKeys salted(run_, key, assignment_.plan.steps[schema_.step].hot_keys.value);
  const ShuffleSchema other(run_, assignment_.plan, schema_.step, schema_.side == kLeft ? kRight : kLeft);
  read_channel(run_, assignment_.directory, other.channel(Carriage::kSalted), other.columns.width(), batch_bytes,
               [&](Task& task, const Rows& rows) { task.lane().probe(rows, key, salted.index(), Mark::kYes); });
  read_channel(run_, assignment_.directory, schema_.channel(Carriage::kCopied), schema_.columns.width(), batch_bytes,
               [&](Task& task, const Rows& rows) {
                 const Matches matches = task.lane().probe(rows, key, salted.index(), Mark::kNo);
                 keep_rows(run_.budget, task, rows, matches, {.marked = true}, [&](Task& /*task*/, const Rows& kept) {
                   run_.count(copies_, kept.count);
                   consumer(task, kept);
                 });
               });
}

void ShuffleReader::produce(const std::vector<ColumnRef>& slots, std::size_t batch_bytes, const Consumer& consumer) {
  // A step asks for its right side's positions in case the order will matter. They are sent only if they are used.
  const std::uint32_t width = schema_.columns.width();
  ColumnSet columns = schema_.columns;
  std::vector<std::uint32_t> picks;
  for (const ColumnRef& slot : slots) {
    picks.push_back(columns.add(OutputColumn{slot}));
    if (picks.back() >= width && slot.projection.role != Role::kPosition)
      throw std::logic_error("a column is not sent");
  }
  const Consumer pass_on = [&](Task& task, Rows rows) {
    if (columns.width() > width) rows.columns.resize(columns.width(), task.lane().missing(rows.count));
    consumer(task, rows.pick(picks));
  };
  for (const Carriage carriage : {Carriage::kPlain, Carriage::kSalted}) {
    read_channel(run_, assignment_.directory, schema_.channel(carriage), width, batch_bytes, pass_on);
  }
  read_copies(batch_bytes, pass_on);
}

}  // namespace saltjoin::cluster
