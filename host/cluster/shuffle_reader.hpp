// Rows that other tasks have sent, as a source. They wait in the task's directory, in a file for each channel.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cluster/messages.hpp"
#include "cluster/shuffle_schema.hpp"
#include "exec/source.hpp"

namespace saltjoin::cluster {

class ShuffleReader final : public Source {
 public:
  // `stage` has sent the rows. `other_side` is that of the other side of their join, if they were shuffled for one.
  ShuffleReader(const std::string& directory, const PlannedStage& stage, const ShuffleSchema& schema,
                const ShuffleSchema* other_side)
      : directory_(directory), stage_(stage), schema_(schema), other_side_(other_side) {}

  // No position belongs to this source, so no message asks for these two.
  [[nodiscard]] SourceInfo info() const override { return {}; }
  [[nodiscard]] std::string locate(std::uint64_t /*position*/) const override { return ""; }
  std::unique_ptr<Scan> scan(Runtime& runtime, const ScanNode& node, InputCounters& counters, Target* rejects) override;

  // The copies of a hot key's rows that it has given to its join. Their sender has counted them.
  [[nodiscard]] RowCount copies() const { return copies_; }

 private:
  class ShuffleScan;

  const std::string& directory_;
  const PlannedStage& stage_;
  const ShuffleSchema& schema_;
  const ShuffleSchema* other_side_;
  RowCount copies_ = 0;
};

}  // namespace saltjoin::cluster
