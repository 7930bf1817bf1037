// Texts that may hold JSON: Spark's `get_json_object`, and the check of an untyped value that is used as a list.
#pragma once

#include "host_rules/host_rules.hpp"

namespace saltjoin {

// A path is $ and then steps: .name, ['name'], [3] or [*]. It gives null for one that cannot be read.
Value json_at_path(const Operands& operands, TextPool& pool);

// The JSON without its spaces, if it begins with one of the bytes of the second operand.
Value checked_json(const Operands& operands, TextPool& pool);

}  // namespace saltjoin
