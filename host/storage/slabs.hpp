// Memory for rows that wait, on the host or on the device. It is taken from the run's budget in slabs of growing size,
// and is mostly freed all at once. One thread at a time may use it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "runtime/runtime.hpp"

namespace saltjoin {

class Slabs {
 public:
  // `sharers` is the number of its like that fill side by side.
  Slabs(Runtime& runtime, MemorySpace space, std::uint32_t sharers = 1);
  Slabs(const Slabs&) = delete;
  Slabs& operator=(const Slabs&) = delete;
  ~Slabs();

  // Whether so many sharers have enough host memory for slabs that can be used again.
  static bool are_reused(const Runtime& runtime, std::uint32_t sharers);

  [[nodiscard]] MemorySpace space() const { return space_; }
  // Null if the budget is spent.
  char* take(std::size_t bytes);
  // Says that what take() gave is no longer needed, after the last take(). A slab of the cache then goes back early.
  void release(const char* data);
  // Takes from the budget for memory that someone else will allocate.
  bool reserve(std::uint64_t bytes);

 private:
  bool add_slab(std::size_t bytes);

  Runtime& runtime_;
  MemorySpace space_;
  MemoryPool& pool_;
  std::uint32_t sharers_;
  std::vector<Block> own_;
  std::map<char*, std::size_t, std::greater<>> borrowed_;  // From the run's cache, each with its pieces in use.
  std::size_t* pieces_ = nullptr;                          // Of the slab at hand, if it is borrowed.
  std::uint64_t taken_ = 0;                                // From the pool.
  char* next_ = nullptr;
  std::size_t left_ = 0;
};

}  // namespace saltjoin
