// What the host build's streams ask of its device.
#pragma once

#include <cstddef>

namespace saltjoin::gpu::host_build {

// Counts a device call, and throws GpuError if a test has asked for it to fail.
void count_call();

unsigned kernel_threads();

// Whether the bytes lie within one live allocation.
bool is_on_device(const void* data, std::size_t bytes);

}  // namespace saltjoin::gpu::host_build
