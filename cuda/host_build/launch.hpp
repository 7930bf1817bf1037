// Implements the launches, sums and atomics of kernel.hpp on the host.
#pragma once

#include <atomic>
#include <bit>
#include <functional>
#include <type_traits>

#include "cuda/primitives.hpp"

#define SJ_DEVICE

namespace saltjoin::gpu {

template <typename T>
class Atomic {
  static_assert(std::is_same_v<T, std::uint32_t> || std::is_same_v<T, std::uint64_t>);
  static constexpr std::memory_order kOrder = std::memory_order_relaxed;

 public:
  explicit Atomic(T& value) : word_(value) {}

  [[nodiscard]] T load() const { return word_.load(kOrder); }
  void store(T value) const { word_.store(value, kOrder); }
  T exchange(T value) const { return word_.exchange(value, kOrder); }
  T add(T value) const { return word_.fetch_add(value, kOrder); }
  void raise(T value) const {
    for (T seen = load(); seen < value && !replace(seen, value);) seen = load();
  }
  void lower(T value) const {
    for (T seen = load(); seen > value && !replace(seen, value);) seen = load();
  }
  void set_bits(T bits) const { word_.fetch_or(bits, kOrder); }
  [[nodiscard]] bool replace(T expected, T value) const {
    return word_.compare_exchange_strong(expected, value, kOrder);
  }

 private:
  std::atomic_ref<T> word_;
};

inline std::uint32_t count_bits(std::uint64_t word) { return static_cast<std::uint32_t>(std::popcount(word)); }
inline std::uint32_t lowest_bit(std::uint64_t word) { return static_cast<std::uint32_t>(std::countr_zero(word)); }

namespace host_build {
void queue_kernel(Stream& stream, std::uint32_t count, std::function<void(std::uint32_t)> body);
}

template <typename Body>
void launch(Stream& stream, std::uint32_t count, const Body& body) {
  if (count != 0) host_build::queue_kernel(stream, count, body);
}

template <typename Body, int kCount>
void launch_sum(Stream& stream, std::uint32_t count, const Body& body, Sums<kCount>* sums) {
  launch(stream, count, [=](std::uint32_t index) {
    const Sums<kCount> terms = body(index);
    for (int sum = 0; sum < kCount; ++sum) {
      if (terms.of[sum] != 0) Atomic(sums->of[sum]).add(terms.of[sum]);
    }
  });
}

}  // namespace saltjoin::gpu
