// The page of `saltjoin skew --html`: one file with inline SVG, which loads nothing and runs no script.
#pragma once

#include <string>

#include "job/skew.hpp"

namespace saltjoin {

// Keys and paths may hold any bytes; they appear as text.
std::string skew_page(const Skew& skew);

}  // namespace saltjoin
