// Kernels for the tests of the stand-in itself.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <vector>

namespace saltjoin::ptx {

// One function, as the host's compiler and as nvcc have made it.
struct Sample {
  const char* name;
  std::uint64_t (*on_host)(std::uint64_t a, std::uint64_t b);
  // Sets results[i * count + j] to the function of values[i] and values[j].
  void (*launch)(const std::uint64_t* values, std::uint32_t count, std::uint64_t* results, cudaStream_t stream);
};

std::vector<Sample> samples();

// Launches increment_word(), which adds 1 to the word.
void launch_increment(std::uint32_t* word, cudaStream_t stream);
// Launches raise_event(), whose instruction the interpreter does not know.
void launch_unknown_instruction(cudaStream_t stream);

}  // namespace saltjoin::ptx
