// Host code that does the work of CUB's kernels, which need shared memory and are slow to interpret. CUB's own host
// code still chooses the kernels, their passes and their buffers.
#pragma once

#include <string_view>

#include "ptx/interpreter/device_memory.hpp"

namespace saltjoin::ptx {

inline bool is_cub_kernel(std::string_view name) { return name.starts_with("_ZN3cub"); }

// Throws a Fault if there is no stand-in for the kernel with just these parameters.
void stand_in_for_cub(const char* name, void* const* arguments, DeviceMemory& memory);

}  // namespace saltjoin::ptx
