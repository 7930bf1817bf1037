// Open addressing, a cache line at a time. A bucket has seven words, each with seven bits of its hash, so that one
// comparison finds the candidate and a lookup rarely takes a branch that depends on the data.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "engine/memory.hpp"
#include "row/key/key.hpp"

namespace saltjoin::cpu {

struct alignas(64) Bucket {
  static constexpr std::uint32_t kWords = 7;
  std::array<std::uint8_t, kWords> tags;  // 0: unused.
  std::uint8_t used;
  std::array<std::uint64_t, kWords> words;
};

// A view of zeroed buckets. The owner adds no more than buckets_for() allows.
class Buckets {
 public:
  static constexpr std::uint64_t kWordsPerBucket = 3;
  static std::uint64_t buckets_for(std::uint64_t words) { return words / kWordsPerBucket + 1; }

  Buckets() = default;
  Buckets(Bucket* first, std::uint64_t count) : first_(first), count_(count) {}

  void prefetch_home(std::uint64_t hash) const { prefetch(home(hash)); }

  [[nodiscard]] Bucket* home(std::uint64_t hash) const { return first_ + scale_hash(hash, count_); }

  // The likeliest word in the hash's home, or null. Calls fetch(word) for the others that find() would try there.
  template <typename Fetch>
  static std::uint64_t* guess(Bucket* home, std::uint64_t hash, Fetch fetch) {
    const std::uint64_t candidates = tagged(*home, hash);
    if (candidates == 0) {
      if (home->used == Bucket::kWords) prefetch(home + 1);
      return nullptr;
    }
    for (std::uint64_t more = candidates & (candidates - 1); more != 0; more &= more - 1) {
      fetch(&home->words[std::countr_zero(more) / 8]);
    }
    return &home->words[std::countr_zero(candidates) / 8];
  }

  template <typename IsWanted>
  std::uint64_t* find(std::uint64_t hash, IsWanted is_wanted) const {
    for (Bucket* bucket = home(hash);; bucket = after(bucket)) {
      for (std::uint64_t candidates = tagged(*bucket, hash); candidates != 0; candidates &= candidates - 1) {
        std::uint64_t* word = &bucket->words[std::countr_zero(candidates) / 8];
        if (is_wanted(word)) return word;
      }
      if (bucket->used < Bucket::kWords) return nullptr;
    }
  }

  // Returns its place.
  std::uint64_t* add(std::uint64_t hash, std::uint64_t word) const {
    Bucket* bucket = home(hash);
    while (bucket->used == Bucket::kWords) bucket = after(bucket);
    bucket->tags[bucket->used] = tag(hash);
    return &(bucket->words[bucket->used++] = word);
  }

 private:
  static std::uint8_t tag(std::uint64_t hash) { return static_cast<std::uint8_t>(hash | 0x80); }

  // The top bit of each byte whose tag is the hash's.
  static std::uint64_t tagged(const Bucket& bucket, std::uint64_t hash) {
    constexpr std::uint64_t kLowBits = 0x7F7F7F7F7F7F7F7F;
    const std::uint64_t differs =
        load_unaligned<std::uint64_t>(reinterpret_cast<const char*>(&bucket)) ^ tag(hash) * 0x0101010101010101U;
    return ~(((differs & kLowBits) + kLowBits) | differs) & 0x0080808080808080;
  }

  Bucket* after(Bucket* bucket) const { return bucket + 1 == first_ + count_ ? first_ : bucket + 1; }

  Bucket* first_ = nullptr;
  std::uint64_t count_ = 0;
};

}  // namespace saltjoin::cpu
