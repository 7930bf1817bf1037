// Implements the launches, sums and atomics of kernel.hpp on CUDA.
#pragma once

#include <type_traits>

#include "cuda/cuda_build/check.hpp"

#define SJ_DEVICE __device__

namespace saltjoin::gpu {

constexpr std::uint32_t kWarpThreads = 32;
constexpr std::uint32_t kBlockThreads = 256;

template <typename T>
class Atomic {
  static_assert(std::is_same_v<T, std::uint32_t> || std::is_same_v<T, std::uint64_t>);
  using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;

 public:
  __device__ explicit Atomic(T& value) : word_(reinterpret_cast<Word*>(&value)) {}

  __device__ T load() const { return *static_cast<volatile Word*>(word_); }
  __device__ void store(T value) const { *static_cast<volatile Word*>(word_) = value; }
  __device__ T exchange(T value) const { return atomicExch(word_, Word{value}); }
  __device__ T add(T value) const { return atomicAdd(word_, Word{value}); }
  __device__ void raise(T value) const {
    if (load() < value) atomicMax(word_, Word{value});
  }
  __device__ void lower(T value) const {
    if (load() > value) atomicMin(word_, Word{value});
  }
  __device__ void set_bits(T bits) const {
    if ((load() & bits) != bits) atomicOr(word_, Word{bits});
  }
  __device__ bool replace(T expected, T value) const {
    return atomicCAS(word_, Word{expected}, Word{value}) == expected;
  }

 private:
  Word* word_;
};

__device__ inline std::uint32_t count_bits(std::uint64_t word) { return __popcll(word); }
__device__ inline std::uint32_t lowest_bit(std::uint64_t word) { return __ffsll(static_cast<long long>(word)) - 1; }

// As a grid constant, a body is read where it lies. Otherwise each thread might copy it to index an array in it.
template <typename Body>
__global__ void __launch_bounds__(kBlockThreads) each_kernel(std::uint32_t count, const __grid_constant__ Body body) {
  const std::uint32_t index = blockIdx.x * kBlockThreads + threadIdx.x;
  if (index < count) body(index);
}

// Every thread reaches the shuffles, so each warp is whole there.
template <typename Body, int kCount>
__global__ void __launch_bounds__(kBlockThreads)
    sum_kernel(std::uint32_t count, const __grid_constant__ Body body, Sums<kCount>* sums) {
  Sums<kCount> own{};
  const std::uint32_t threads = gridDim.x * kBlockThreads;
  for (std::uint64_t index = blockIdx.x * kBlockThreads + threadIdx.x; index < count; index += threads) {
    const Sums<kCount> terms = body(static_cast<std::uint32_t>(index));
#pragma unroll
    for (int sum = 0; sum < kCount; ++sum) own.of[sum] += terms.of[sum];
  }
#pragma unroll
  for (int sum = 0; sum < kCount; ++sum) {
    std::uint64_t value = own.of[sum];
    for (std::uint32_t step = kWarpThreads / 2; step != 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
    if (threadIdx.x % kWarpThreads == 0 && value != 0) Atomic(sums->of[sum]).add(value);
  }
}

inline std::uint32_t blocks_for(std::uint32_t count) { return (count - 1) / kBlockThreads + 1; }

template <typename Body>
void launch(Stream& stream, std::uint32_t count, const Body& body) {
  if (count == 0) return;
  each_kernel<<<blocks_for(count), kBlockThreads, 0, stream.state().handle>>>(count, body);
  check(cudaGetLastError(), "start a kernel");
}

template <typename Body, int kCount>
void launch_sum(Stream& stream, std::uint32_t count, const Body& body, Sums<kCount>* sums) {
  // So many blocks fill a large card twice. More would only add atomic additions.
  constexpr std::uint32_t kMostBlocks = 2048;
  if (count == 0) return;
  sum_kernel<<<lesser(blocks_for(count), kMostBlocks), kBlockThreads, 0, stream.state().handle>>>(count, body, sums);
  check(cudaGetLastError(), "start a kernel");
}

}  // namespace saltjoin::gpu
