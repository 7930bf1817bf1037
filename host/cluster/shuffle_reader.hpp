// Rows that other tasks have sent. They wait in the task's directory, in a file for each channel.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cluster/shuffle_schema.hpp"
#include "exec/row_source.hpp"

namespace saltjoin::cluster {

// Batch by batch, from all workers.
void read_channel(Run& run, const std::string& directory, std::int32_t channel, std::uint32_t width,
                  std::size_t batch_bytes, const Consumer& consumer);

// One side of a step.
class ShuffleReader final : public RowSource {
 public:
  ShuffleReader(Run& run, const Assignment& assignment, ShuffleSchema schema)
      : run_(run), assignment_(assignment), schema_(std::move(schema)) {}

  [[nodiscard]] bool is_in_order() const override { return false; }
  [[nodiscard]] std::string place_of(std::uint64_t position) const override;
  [[nodiscard]] std::optional<double> expected_rows() const override;

  // After the step: takes out of its counters the copies, which their sender has counted.
  void uncount_copies() const;

 private:
  void produce(const std::vector<ColumnRef>& slots, std::size_t batch_bytes, const Consumer& consumer) override;
  void read_copies(std::size_t batch_bytes, const Consumer& consumer);

  Run& run_;
  const Assignment& assignment_;
  ShuffleSchema schema_;
  RowCount copies_ = 0;
};

}  // namespace saltjoin::cluster
