// The few lines that a finished job leaves on standard error.
#pragma once

#include <string>

#include "saltjoin/counters.hpp"

namespace saltjoin {

std::string summary(const Counters& counters);

}  // namespace saltjoin
