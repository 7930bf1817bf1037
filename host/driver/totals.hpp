// --group-by and --agg: from joined rows to the result's text.
#pragma once

#include "driver/run.hpp"

namespace saltjoin {

void write_totals(Run& run, Target& target, Format format);

}  // namespace saltjoin
