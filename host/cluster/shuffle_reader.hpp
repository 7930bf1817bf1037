// Rows that other tasks have sent, as a source. They wait in the task's directory, in a file for each channel.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cluster/shuffle_schema.hpp"
#include "exec/source.hpp"

namespace saltjoin::cluster {

class ShuffleReader final : public Source {
 public:
  // `info` describes the input that the rows were read from. For a side of a join, `other_side` is the other's schema.
  ShuffleReader(const Assignment& assignment, SourceInfo info, ShuffleSchema schema,
                std::optional<ShuffleSchema> other_side);

  [[nodiscard]] SourceInfo info() const override { return info_; }
  std::unique_ptr<Scan> scan(Runtime& runtime, const ScanNode& node, InputCounters& counters, Target* rejects) override;
  [[nodiscard]] std::string locate(std::uint64_t position) const override;

  // After the join: takes out of its counters the copies, which their sender has counted.
  void uncount_copies(Counters& counters) const;

 private:
  class ShuffleScan;

  const Assignment& assignment_;
  SourceInfo info_;
  ShuffleSchema schema_;
  std::optional<ShuffleSchema> other_side_;
  RowCount copies_ = 0;
};

}  // namespace saltjoin::cluster
