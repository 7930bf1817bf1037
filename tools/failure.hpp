// Whatever was thrown, as a status and a message.
#pragma once

#include <ostream>

#include "saltjoin/error.hpp"

namespace saltjoin {

// Only inside a catch block.
Error current_failure();

void say_failure(const Error& failure, std::ostream& messages);

}  // namespace saltjoin
