#include "driver/partitioned_result.hpp"

#include "exec/delimited_target.hpp"
#include "io/fs/object_store.hpp"
#include "io/fs/side_by_side.hpp"
#include "job/object_url.hpp"
#include "output/destination.hpp"
#include "runtime/machine.hpp"
#include "tables/partitions.hpp"
#include "typed/encoder.hpp"

namespace saltjoin {
namespace {

constexpr std::uint64_t kPartitionBlockBytes = 1 << 20;

std::uint64_t memory_of(const Job& job) { return job.execution.memory != 0 ? job.execution.memory : default_memory(); }

std::vector<std::string> prefixes_of(const OutputPlan& output) {
  std::vector<std::string> prefixes;
  for (const std::string& name : output.partition_names) prefixes.push_back(partition_prefix(name));
  return prefixes;
}

// The operators have ended by then, so the writers can share half of the memory.
std::size_t writers_for(const Job& job) {
  constexpr std::uint64_t kBytesPerWriter = 32 << 20;
  constexpr unsigned kLeastUploads = 8;  // Each mostly waits.
  unsigned threads = job.execution.threads != 0 ? job.execution.threads : usable_cores();
  if (is_object_url(job.output.path)) threads = std::max(threads, kLeastUploads);
  return std::clamp<std::uint64_t>(memory_of(job) / 2 / kBytesPerWriter, 1, threads);
}

struct Discard final : Target {
  void append(std::string_view /*encoded*/) override {}
};

}  // namespace

PartitionedResult::PartitionedResult(PreparedJob& prepared, JobOutputs& outputs, const OutputPlan& output,
                                     TypedTarget::Options typed)
    : prepared_(prepared),
      outputs_(outputs),
      output_(output),
      typed_(std::move(typed)),
      rows_({.name = typed_.name,
             .prefixes = prefixes_of(output),
             .other_cells = output.columns.size() - output.partition_names.size(),
             .most_partitions = prepared.job.output.max_partitions,
             .memory_bytes = memory_of(prepared.job) / kPartitionedRowsShare,
             .temp_dir = prepared.temp_dir}) {
  outputs.expect_folders(prefixes_of(output));
  if (prepared.job.output.table == nullptr) return;
  for (const std::string& folders : prepared.job.output.table->named_partitions) rows_.add_partition(folders);
}

// All files of a table must agree in the decimals of a total, and in the unit of a timestamp.
void PartitionedResult::settle_digits(const std::vector<std::string>& partitions) {
  Discard nowhere;
  TypedTarget whole(typed_, nowhere, prepared_.warnings);
  if (!whole.has_open_types()) return;
  for (const std::string& folders : partitions)
    rows_.read(folders, kPartitionBlockBytes, [&](std::string_view records) { whole.note_digits(records); });
  typed_.digits = whole.digits();
}

void PartitionedResult::write(const std::string& folders) const {
  const std::unique_ptr<Target> file = outputs_.open_partition(folders);
  const std::unique_ptr<Target> encoder =
      output_.file_format != FileFormat::kText
          ? make_encoder(typed_, *file, prepared_.warnings)
          : std::make_unique<DelimitedTarget>(output_.format, output_.columns.size() - output_.partition_names.size(),
                                              *file, prepared_.warnings);
  std::string buffer;
  rows_.read(folders, std::min(kPartitionBlockBytes, out::part_bytes(prepared_.job.output)),
             [&](std::string_view records) {
               if (prepared_.options.stop.stop_requested()) throw Cancelled();
               encoder->append(encoder->encode(records, buffer));
             });
  encoder->finish();
  file->close();
}

void PartitionedResult::finish() {
  const std::vector<std::string> partitions = rows_.folders();
  if (is_typed(output_.file_format)) settle_digits(partitions);
  const std::size_t writers = std::clamp<std::size_t>(partitions.size(), 1, writers_for(prepared_.job));
  typed_.threads = std::max<unsigned>(typed_.threads / writers, 1);
  typed_.memory_bytes = std::min(typed_.memory_bytes, memory_of(prepared_.job) / 2 / writers);
  side_by_side(
      partitions.size(), [&](std::size_t number) { write(partitions[number]); }, writers);
}

}  // namespace saltjoin
