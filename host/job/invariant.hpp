// Assertions on saltjoin's own logic, never on data. They stay in a release build, and a broken one fails the job, so
// that a bug publishes nothing.
#pragma once

#include <stdexcept>
#include <string>

#define SJ_ASSERT(condition, what) \
  ((condition) ? void() : throw std::logic_error(std::string("internal error: ") + (what)))
