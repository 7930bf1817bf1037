// What this process may use, within its container.
#pragma once

#include <cstdint>

namespace saltjoin {

unsigned usable_cores();
std::uint64_t free_memory();

}  // namespace saltjoin
