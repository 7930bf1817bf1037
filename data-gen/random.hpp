// Random choices that come out the same on every machine. Nothing here uses a std:: distribution, or a function of
// libm that is not correctly rounded.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace saltjoin::gen {

// SplitMix64's finaliser. No two values give the same result.
constexpr std::uint64_t mix(std::uint64_t value) {
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
  value = (value ^ value >> 27) * 0x94D049BB133111EB;
  return value ^ value >> 31;
}

// Each row has a sequence of its own, so that rows can be made in any order and on any thread.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t row) : state_(mix(mix(seed) + row)) {}

  std::uint64_t next() { return mix(state_ += 0x9E3779B97F4A7C15); }
  std::uint64_t below(std::uint64_t count) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(next()) * count >> 64);
  }
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }  // In [0, 1).
  template <typename Choices>
  auto pick(const Choices& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::uint64_t state_;
};

// A permutation of [0, count) that takes no memory.
class Shuffle {
 public:
  Shuffle(std::uint64_t count, std::uint64_t seed) : count_(count), mask_(std::bit_ceil(count) - 1) {
    Random random(seed, count);
    for (std::uint64_t& key : keys_) key = random.next();
  }

  // Each round permutes [0, mask_]; repeating them until the value is in range again permutes [0, count).
  std::uint64_t operator()(std::uint64_t value) const {
    do {
      for (const std::uint64_t key : keys_) {
        value = (value * (key | 1) + (key >> 23)) & mask_;
        value ^= value >> shift_;
      }
    } while (value >= count_);
    return value;
  }

 private:
  std::uint64_t count_;
  std::uint64_t mask_;
  int shift_ = std::popcount(mask_) / 2 + 1;
  std::array<std::uint64_t, 3> keys_{};
};

// Draws a rank in [0, count), rank r with a weight of 1 / (r + 1)^exponent. Beyond the first 512, neighbouring ranks
// share a band and its middle's weight; a band spans at most 1/256 of its rank.
class Zipf {
 public:
  Zipf(std::uint64_t count, double exponent);

  std::uint64_t operator()(Random& random) const {
    const auto band = std::ranges::upper_bound(running_weights_, random.below(running_weights_.back()));
    const std::uint64_t* first = &first_ranks_[band - running_weights_.begin()];
    return first[0] + random.below(first[1] - first[0]);
  }

 private:
  std::vector<std::uint64_t> first_ranks_;  // Of each band, then `count`.
  std::vector<std::uint64_t> running_weights_;
};

}  // namespace saltjoin::gen
