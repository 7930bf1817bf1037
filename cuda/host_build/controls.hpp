// Switches of the GPU engine's host build, for tests. Set them between jobs.
#pragma once

#include <cstdint>

namespace saltjoin::gpu::host_build {

// Makes the nth device call from now (from 1) fail as a CUDA error would, and all later ones too. 0: none.
// The environment's SALTJOIN_HOSTGPU_FAIL_AT sets it when the program starts.
void fail_at_call(std::uint64_t call);

// Device calls since fail_at_call(): allocations, copies, launches and waits.
std::uint64_t calls_made();

// Runs each kernel on this many threads, so that TSan sees its races. The default is 1.
void set_kernel_threads(unsigned threads);

}  // namespace saltjoin::gpu::host_build
