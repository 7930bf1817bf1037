// The CPU engine: SIMD field search, and open-addressing tables of distinct keys.
#pragma once

#include <memory>

#include "engine/engine.hpp"

namespace saltjoin {

std::unique_ptr<Engine> make_cpu_engine();

}  // namespace saltjoin
