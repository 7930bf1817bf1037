// The stream that a run has for one of its inputs: a scan, or rows that another machine has parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "exec/operator.hpp"

namespace saltjoin {

class RowSource : public Operator {
 public:
  // "FILE:LINE" of a row that was passed on.
  [[nodiscard]] virtual std::string place_of(std::uint64_t position) const = 0;
  // How many rows there will be, going by those so far. None for a pipe.
  [[nodiscard]] virtual std::optional<double> expected_rows() const = 0;
  // After the pull: a number above all positions, if they are close enough together to index an array.
  [[nodiscard]] virtual std::optional<std::uint64_t> positions() const { return std::nullopt; }
};

}  // namespace saltjoin
