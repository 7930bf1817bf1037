// `saltjoin skew` without its printing, which the Python module does not want.
#pragma once

#include <ostream>

#include "command.hpp"
#include "job/skew.hpp"

namespace saltjoin {

// It also publishes the page of --html.
Skew measure_and_draw_skew(const Arguments& arguments, RunOptions options, std::ostream& messages);

}  // namespace saltjoin
