// The stand-in as a CUDA program sees it: compiled kernels, planted faults, cards, errors and counts.
#include <gtest/gtest.h>

#include <bit>
#include <limits>
#include <random>

#include "ptx/runtime/controls.hpp"
#include "ptx/sample_kernels.hpp"

namespace saltjoin::ptx {
namespace {

class Runtime : public testing::Test {
 protected:
  void SetUp() override {
    restart({});
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  }

  void TearDown() override {
    for (void* block : blocks_) cudaFree(block);
    cudaStreamDestroy(stream);
  }

  template <typename T>
  T* allocate(std::size_t count) {
    EXPECT_EQ(cudaMalloc(&blocks_.emplace_back(), count * sizeof(T)), cudaSuccess);
    return static_cast<T*>(blocks_.back());
  }

  template <typename T>
  void copy(T* to, const T* from, std::size_t count) {
    EXPECT_EQ(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream), cudaSuccess);
  }

  cudaStream_t stream = nullptr;

 private:
  std::vector<void*> blocks_;
};

// Integers and doubles at their edges, and random words of every length.
std::vector<std::uint64_t> operands() {
  using Limits = std::numeric_limits<double>;
  std::vector<std::uint64_t> values{0, 1, 2, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, ~0ULL >> 1, ~0ULL};
  for (const double value : {-0.0, 0.5, -2.5, 1e300, Limits::min(), Limits::infinity(), Limits::quiet_NaN()}) {
    values.push_back(std::bit_cast<std::uint64_t>(value));
  }
  std::mt19937_64 random(1);
  for (int shift = 0; shift < 90; ++shift) values.push_back(random() >> (shift < 64 ? shift : 0));
  return values;
}

TEST_F(Runtime, ComputesWhatTheHostsCompilerDoes) {
  const std::vector<std::uint64_t> values = operands();
  const std::uint32_t count = values.size();
  std::vector<std::uint64_t> results(count * count);
  auto* device_values = allocate<std::uint64_t>(count);
  auto* device_results = allocate<std::uint64_t>(results.size());
  copy(device_values, values.data(), count);
  for (const Sample& sample : samples()) {
    sample.launch(device_values, count, device_results, stream);
    copy(results.data(), device_results, results.size());
    for (std::size_t pair = 0; pair < results.size(); ++pair) {
      const std::uint64_t a = values[pair / count];
      const std::uint64_t b = values[pair % count];
      ASSERT_EQ(results[pair], sample.on_host(a, b)) << sample.name << " of " << a << " and " << b;
    }
  }
}

TEST_F(Runtime, StopsAtAHostPointerInAKernel) {
  std::uint32_t word = 0;
  EXPECT_DEATH(launch_increment(&word, stream), "a host pointer.*in kernel .*increment_word");
}

TEST_F(Runtime, StopsAtADevicePointerOnTheHost) {
  auto* word = allocate<std::uint32_t>(1);
  launch_increment(word, stream);
  EXPECT_DEATH(*static_cast<volatile std::uint32_t*>(word) = 1,
               "a device pointer is used on the host.*after kernel .*increment_word");
}

TEST_F(Runtime, StopsAtAMisalignedAccess) {
  auto* word = reinterpret_cast<std::uint32_t*>(allocate<char>(8) + 2);
  EXPECT_DEATH(launch_increment(word, stream), "a misaligned access.*in kernel .*increment_word");
}

TEST_F(Runtime, StopsAtAnAccessPastAnAllocation) {
  auto* words = allocate<std::uint32_t>(3);
  launch_increment(words + 2, stream);
  EXPECT_DEATH(launch_increment(words + 3, stream), "outside live memory.*in kernel .*increment_word");
  EXPECT_DEATH(cudaMemsetAsync(words, 0, 13, stream), "outside live memory.*in cudaMemsetAsync");
}

TEST_F(Runtime, StopsAtAnAccessOfFreedMemory) {
  void* freed = nullptr;
  ASSERT_EQ(cudaMalloc(&freed, 4), cudaSuccess);
  ASSERT_EQ(cudaFree(freed), cudaSuccess);
  allocate<std::uint32_t>(1);
  EXPECT_DEATH(launch_increment(static_cast<std::uint32_t*>(freed), stream),
               "outside live memory.*a freed allocation.*in kernel .*increment_word");
  EXPECT_DEATH(cudaFree(freed), "no live allocation starts there");
}

TEST_F(Runtime, StopsAtAnUnknownInstruction) {
  EXPECT_DEATH(launch_unknown_instruction(stream), "unknown instruction `pmevent`.*in kernel .*raise_event");
}

TEST_F(Runtime, StopsAtTheDefaultStream) {
  EXPECT_DEATH(launch_increment(allocate<std::uint32_t>(1), nullptr), "the default stream");
}

TEST_F(Runtime, ShowsCardsThatDoNotStart) {
  restart({.cards = {Card::kBusy, Card::kFull, Card::kOld, Card::kReady}});
  int cards = 0;
  ASSERT_EQ(cudaGetDeviceCount(&cards), cudaSuccess);
  EXPECT_EQ(cards, 4);
  EXPECT_EQ(cudaSetDevice(0), cudaErrorDevicesUnavailable);
  EXPECT_EQ(cudaSetDevice(1), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaSetDevice(4), cudaErrorInvalidDevice);
  EXPECT_EQ(counts().contexts, 0U);
  EXPECT_EQ(cudaSetDevice(2), cudaSuccess);
  launch_increment(nullptr, stream);
  EXPECT_EQ(cudaGetLastError(), cudaErrorNoKernelImageForDevice);
  EXPECT_EQ(cudaSetDevice(3), cudaSuccess);
  EXPECT_EQ(counts().contexts, 2U);
}

TEST_F(Runtime, FailsACallAndAllAfterIt) {
  restart({.failing_call = 3});
  auto* word = allocate<std::uint32_t>(1);
  launch_increment(word, stream);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  launch_increment(word, stream);
  EXPECT_EQ(cudaGetLastError(), cudaErrorLaunchFailure);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorLaunchFailure);
  EXPECT_EQ(counts().launches, 1U);
}

TEST_F(Runtime, CountsWhatAProgramDoes) {
  void* pinned = nullptr;
  ASSERT_EQ(cudaHostAlloc(&pinned, 8000, cudaHostAllocDefault), cudaSuccess);
  auto* words = allocate<std::uint32_t>(1500);
  copy(words, static_cast<std::uint32_t*>(pinned), 1500);
  launch_increment(words, stream);
  std::uint32_t word = 0;
  copy(&word, words, 1);
  cudaStreamSynchronize(stream);
  cudaStreamSynchronize(stream);
  cudaFreeHost(pinned);
  EXPECT_EQ(
      counts_as_json(counts()),
      R"({"calls": 9, "contexts": 1, "launches": 1, "waits": 2, "sleeping_waits": 0, "idle_waits": 1, "copies": 2, )"
      R"("small_copies": 1, "bytes_to_device": 6000, "bytes_to_host": 4, "pageable_bytes": 4, )"
      R"("pinned_bytes": 0, "most_pinned_bytes": 8000, "device_bytes": 6000, "most_device_bytes": 6000, )"
      R"("host_nanoseconds": 0})");
}

}  // namespace
}  // namespace saltjoin::ptx
