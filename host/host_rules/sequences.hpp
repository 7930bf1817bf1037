// Lists of evenly spaced numbers and times. A step that never leads from the first to the last is a bad argument.
#pragma once

#include "host_rules/host_rules.hpp"

namespace saltjoin {

// Its bytes are a constant operand. Without months and nanoseconds, it is a day in the direction of the last time.
struct TimeStep {
  std::int64_t months = 0;
  std::int64_t micros = 0;
  std::int64_t gives_dates = 0;  // A truth, in a width that leaves no padding.
};

Value sequence_of_numbers(const Operands& operands, TextPool& pool);
Value sequence_of_times(const Operands& operands, TextPool& pool);

}  // namespace saltjoin
