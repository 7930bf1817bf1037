#include "cluster/wire_targets.hpp"

#include "exec/delimited_target.hpp"
#include "io/codec/compress.hpp"
#include "job/file_format.hpp"
#include "tables/partitions.hpp"

namespace saltjoin::cluster {
namespace {

constexpr std::size_t kMostFrameBytes = 1 << 20;

void note_types(const Target& encoder, Report& report) {
  const auto* const typed = dynamic_cast<const TypedTarget*>(&encoder);
  if (typed == nullptr) return;
  report.digits = typed->digits();
  report.decimals.clear();
  for (const RecordColumn& written : typed->columns())
    for_each_leaf(written.column.type, [&](const ColumnType& leaf) { report.decimals.push_back(leaf.scale); });
}

}  // namespace

Target& WireTargets::open(const OutputPlan& output, const std::string& header) {
  const Job& job = prepared_.job;
  output_ = &output;
  if (is_first_task() || assignment_.plan.publishing != Publishing::kPrint) header_ = header;
  const TypedBudget budget = typed_budget(job.execution, prepared_.workload());
  typed_ = {.name = job.output.path,
            .format = output.file_format,
            .compression = job.output.compress,
            .columns = output.record_columns,
            .threads = budget.encoders,
            .memory_bytes = budget.write_bytes,
            .temp_dir = prepared_.temp_dir,
            .digits = assignment_.digits,
            .positions = static_cast<std::uint32_t>(output.position_tables.size()),
            .locate = prepared_.locator_for(output)};
  if (!output.partition_names.empty()) {
    PartitionedRecords::Options options{.name = job.output.path,
                                        .other_cells = output.columns.size() - output.partition_names.size(),
                                        .most_partitions = job.output.max_partitions,
                                        .memory_bytes = job.execution.memory / kPartitionedRowsShare,
                                        .temp_dir = prepared_.temp_dir};
    for (const std::string& name : output.partition_names) options.prefixes.push_back(partition_prefix(name));
    return *(partitions_ = std::make_unique<PartitionedRecords>(std::move(options)));
  }
  if (output.file_format == FileFormat::kText) return *this;
  return *(encoder_ = make_encoder(typed_, *this, prepared_.warnings));
}

// A typed file is compressed inside.
std::string_view WireTargets::encode(std::string_view text, std::string& buffer) const {
  if (text.empty() || is_typed(output_->file_format)) return text;
  return out::compress(prepared_.job.output.compress.value_or(Compression::kNone), text, buffer);
}

void WireTargets::begin_part() {
  wire_.send(kPartChannel, 0, folders_);
  has_begun_ = true;
  std::string buffer;
  append(encode(header_, buffer));
}

// No bytes at all are not valid gzip.
void WireTargets::ensure_part() {
  if (has_begun_) return;
  begin_part();
  std::string buffer;
  if (header_.empty()) append(out::compress(prepared_.job.output.compress.value_or(Compression::kNone), "", buffer));
}

void WireTargets::append(std::string_view bytes) {
  if (!has_begun_ && !bytes.empty()) begin_part();
  for (std::size_t at = 0; at < bytes.size(); at += kMostFrameBytes)
    wire_.send(kBytesChannel, 0, bytes.substr(at, kMostFrameBytes));
}

// All files of a table must agree in the decimals of a total, and in the unit of a timestamp.
void WireTargets::write_partitions(Report& report) {
  if (const auto& table = prepared_.job.output.table; table != nullptr && is_first_task()) {
    for (const std::string& folders : table->named_partitions) partitions_->add_partition(folders);
  }
  const std::vector<std::string> all = partitions_->folders();
  if (is_typed(output_->file_format) && typed_.digits.empty() && all.size() > 1) {
    struct Nowhere final : Target {
      void append(std::string_view /*encoded*/) override {}
    } nowhere;
    TypedTarget whole(typed_, nowhere, prepared_.warnings);
    for (std::size_t at = 0; whole.has_open_types() && at < all.size(); ++at)
      partitions_->read(all[at], kMostFrameBytes, [&](std::string_view records) { whole.note_digits(records); });
    if (whole.has_open_types()) typed_.digits = whole.digits();
  }
  for (const std::string& folders : all) {
    folders_ = folders;
    has_begun_ = false;
    encoder_ = output_->file_format != FileFormat::kText
                   ? make_encoder(typed_, *this, prepared_.warnings)
                   : std::make_unique<DelimitedTarget>(output_->format,
                                                       output_->columns.size() - output_->partition_names.size(),
                                                       static_cast<Target&>(*this), prepared_.warnings);
    std::string buffer;
    partitions_->read(folders, kMostFrameBytes,
                      [&](std::string_view records) { encoder_->append(encoder_->encode(records, buffer)); });
    encoder_->finish();
    ensure_part();
    note_types(*encoder_, report);
  }
}

void WireTargets::complete(Report& report) {
  if (partitions_) return write_partitions(report);
  if (encoder_) {
    encoder_->finish();
    note_types(*encoder_, report);
  }
  // A result without rows still has one part.
  if (is_first_task()) ensure_part();
}

}  // namespace saltjoin::cluster
