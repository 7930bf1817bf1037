// What the sizes of a job's files lead one to expect: each join's strategy, and the faster device.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "driver/prepared_job.hpp"
#include "exec/join/strategy.hpp"

namespace saltjoin {

// `build_rows` may be left out, and is then guessed.
JoinStrategy expected_strategy(const PreparedJob& prepared, const PlanNode& join,
                               std::optional<RowCount> build_rows = {});

struct DeviceChoice {
  bool tries_gpu = false;
  std::string reason;
};

// It does not look whether there is a GPU.
DeviceChoice choose_device(const PreparedJob& prepared, const Plan& plan);

}  // namespace saltjoin
