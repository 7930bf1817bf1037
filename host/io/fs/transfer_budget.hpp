// The memory that a job gives to its transfers from and to an object store.
#pragma once

#include <cstddef>
#include <cstdint>

#include "saltjoin/job.hpp"

namespace saltjoin {

// The defaults suit a look at the start of one input.
struct TransferBudget {
  std::size_t cache_bytes = std::size_t{8} << 20;    // For the ranges of each input.
  std::size_t range_bytes = std::size_t{256} << 10;  // What one request fetches.
  std::size_t upload_bytes = 0;                      // For the result. Any other output gets one piece.
  std::uint64_t total_bytes = 0;                     // All of it, and the libraries. 0 for a job on local files.
};

bool uses_object_store(const Job& job);

// `memory` and `threads` are the job's limits.
TransferBudget transfer_budget(const Job& job, std::uint64_t memory, unsigned threads);

}  // namespace saltjoin
