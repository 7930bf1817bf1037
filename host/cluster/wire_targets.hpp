// Sends a task's parts of the result to Spark, which writes them. A task has one part, or one in each partition that it
// has rows for.
#pragma once

#include <memory>
#include <string>

#include "cluster/messages.hpp"
#include "cluster/wire.hpp"
#include "driver/prepared_job.hpp"
#include "exec/sink.hpp"
#include "output/partitioned_records.hpp"
#include "typed/encoder.hpp"

namespace saltjoin::cluster {

class WireTargets final : public Targets, Target {
 public:
  WireTargets(PreparedJob& prepared, const Assignment& assignment, Wire& wire)
      : prepared_(prepared), assignment_(assignment), wire_(wire) {}

  Target& open(const OutputPlan& output, const std::string& header) override;
  // Sends what is left, and notes the decimals that the parts' columns got.
  void complete(Report& report);

 private:
  std::string_view encode(std::string_view text, std::string& buffer) const override;
  void append(std::string_view bytes) override;
  void begin_part();
  void ensure_part();
  [[nodiscard]] bool is_first_task() const { return assignment_.feed == 0 && assignment_.is_first; }
  void write_partitions(Report& report);

  PreparedJob& prepared_;
  const Assignment& assignment_;
  Wire& wire_;
  const OutputPlan* output_ = nullptr;
  std::string header_;
  TypedTarget::Options typed_;
  // A part begins with its first rows, so that a task can start again on the CPU until then.
  bool has_begun_ = false;
  std::string folders_;
  std::unique_ptr<PartitionedRecords> partitions_;
  std::unique_ptr<Target> encoder_;
};

}  // namespace saltjoin::cluster
