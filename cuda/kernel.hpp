// Running code on the device. Both builds define:
//
//   SJ_DEVICE                              marks what kernels call
//   launch(stream, count, body)            calls body(0) to body(count - 1), in any order and at once
//   launch_sum(stream, count, body, sums)  the same, and adds the Sums that each call returns to *sums
//   Atomic<T>(value)                       relaxed load, store, exchange, add, raise, lower, set_bits, replace
//   count_bits(word), lowest_bit(word)
#pragma once

#include <cstdint>

namespace saltjoin::gpu {

template <int kCount>
struct Sums {
  std::uint64_t of[kCount];  // std::array does not run on the device.
};

// What one thread loads or stores with one instruction.
struct alignas(16) Vector {
  std::uint64_t low;
  std::uint64_t high;
};

}  // namespace saltjoin::gpu

#ifdef __CUDACC__
#include "cuda/cuda_build/launch.cuh"
#else
#include "cuda/host_build/launch.hpp"
#endif
