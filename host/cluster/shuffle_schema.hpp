// What the senders and receivers of a shuffle agree on: a row's columns, its channel and its partition.
//
// A channel is a series of pages, each after its PageHead. The frames that carry them may arrive in any order.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "exec/column_set.hpp"
#include "plan/plan.hpp"

namespace saltjoin::cluster {

struct PageHead {
  std::uint32_t rows = 0;
  std::uint32_t bytes = 0;
};

// A hot key's rows are salted on one side, and copied to every partition on the other.
enum class Routing : std::uint8_t { kPlain, kSalted, kCopied };

// The rows that one fragment sends.
struct ShuffleSchema {
  [[nodiscard]] std::int32_t channel(Routing routing) const {
    return static_cast<std::int32_t>(3 * fragment) + static_cast<std::int32_t>(routing);
  }
  [[nodiscard]] std::uint32_t key_parts() const { return static_cast<std::uint32_t>(key.size()); }

  std::uint32_t fragment = 0;
  std::optional<std::uint32_t> join;  // The number of the one that they enter, if they do.
  Side side = kProbe;
  std::vector<ConvertedColumn> key;  // It decides a row's partition.
  bool nulls_match = true;
  ColumnIds row_id;
  ColumnSet columns;  // Those of the key come first.
};

// No task partitions with this hash seed, so a task can split its own partition again.
inline Spread cluster_spread(std::uint32_t partitions) { return {partitions, 1, 0x5A17'0000'0000}; }

// Stands in a message for the file and line of a row, which only the driver can work out.
inline std::string unknown_place(std::uint32_t input, std::uint64_t position) {
  return "<" + std::to_string(input) + "@" + std::to_string(position) + ">";
}

}  // namespace saltjoin::cluster
