// What senders and receivers agree on: a row's columns, its channel and its partition.
//
// A channel is a series of pages, each after its PageHead. Its frames may arrive in any order.
#pragma once

#include <cstdint>

#include "cluster/messages.hpp"
#include "driver/run.hpp"
#include "exec/join/hot_keys.hpp"
#include "exec/operator.hpp"

namespace saltjoin::cluster {

struct PageHead {
  std::uint32_t rows = 0;
  std::uint32_t bytes = 0;
};

// A hot key's rows are salted on one side, and copied to every partition on the other.
enum class Carriage : std::uint8_t { kPlain, kSalted, kCopied };

constexpr std::int32_t kPartialsChannel = 0;

// The rows that enter a step on one side.
struct ShuffleSchema {
  ShuffleSchema(Run& run, const Plan& plan, std::uint32_t step_number, Side of_side);

  [[nodiscard]] std::uint32_t input() const { return side == kLeft ? 0 : step + 1; }
  [[nodiscard]] std::int32_t channel(Carriage carriage) const {
    return static_cast<std::int32_t>(3 * input()) + static_cast<std::int32_t>(carriage);
  }

  std::uint32_t step;
  Side side;
  std::vector<OutputColumn> key;
  std::vector<OutputColumn> positions;  // They tell each row from all others.
  ColumnSet columns;                    // The key comes first.
};

// Its seed is none that a task uses, so that a task can split its partition again.
inline Spread cluster_spread(std::uint32_t partitions) { return {partitions, 1, 0x5A17'0000'0000}; }

// For messages about a row whose line only the driver can work out.
std::string unknown_place(std::uint32_t input, std::uint64_t position);

}  // namespace saltjoin::cluster
