// A cluster's tasks, run one after another in this process, so that the sanitizers see their code. This stands in for
// the stages of saltjoin-spark; tests/spark runs the real ones. It reads text files in the working directory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster/work.hpp"

namespace saltjoin::test {

std::vector<std::string> sorted_lines(const std::string& text);

class LocalCluster {
 public:
  struct Settings {
    std::uint64_t broadcast_bytes = 0;
    std::uint64_t split_bytes = 16 << 10;
  };

  LocalCluster(Job job, Settings settings);

  // The bytes of all parts, one after another. It throws the first error of a task.
  std::string run();

  [[nodiscard]] const std::vector<cluster::PlannedStage>& stages() const { return planned_.plan.stages; }
  // These are for after run(). The first has the partition folders of each part.
  [[nodiscard]] const std::vector<std::string>& parts() const { return parts_; }
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] std::uint64_t rows_sent(std::uint32_t stage) const;

 private:
  struct Frame {
    std::int32_t channel;
    std::uint32_t partition;
    std::string bytes;
  };

  std::vector<cluster::Report> run_stage(cluster::Goal goal, std::uint32_t stage);
  void deliver(const cluster::Feed& feed, std::uint32_t task) const;
  cluster::Report run_task(cluster::Goal goal, const cluster::Assignment& assignment);

  const Job job_;
  cluster::Planned planned_;
  std::vector<std::vector<Frame>> sent_;  // By stage.
  std::vector<cluster::Report> reports_;
  std::vector<std::string> parts_;
};

}  // namespace saltjoin::test
