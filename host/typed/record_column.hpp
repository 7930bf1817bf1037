// The columns of a typed output.
#pragma once

#include "job/column_type.hpp"

namespace saltjoin {

// What one cell of each record is.
struct RecordColumn {
  NamedColumn column;
  bool is_stored = false;  // Otherwise it is a value.
  // Its decimals show only when all rows have been seen. Its type has them for a column of nulls.
  bool has_open_scale = false;
};

}  // namespace saltjoin
