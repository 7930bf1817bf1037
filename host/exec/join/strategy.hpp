// Chooses a step's strategy and its number of partitions. `skew` asks it too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "driver/run.hpp"

namespace saltjoin {

struct StepPlan {
  std::uint32_t partitions = 0;  // 0: broadcast.
  std::string reason;

  [[nodiscard]] const char* strategy() const { return partitions == 0 ? "broadcast" : "repartition"; }
};

// What an index over these records takes; too much for any memory if they are too many for one.
std::uint64_t index_need(const Engine& engine, RowCount rows, std::uint64_t record_bytes, std::uint32_t width);

// `need` is that of the right rows so far, and `growth` how many times as many there will be, if that is known.
StepPlan plan_step(const Run& run, std::size_t step, std::uint64_t need, std::optional<double> growth);

// Whether the left's keys should first be read, to drop the right rows that cannot match.
bool filters_right(const Run& run, std::size_t step);

}  // namespace saltjoin
