#include "io/fs/transfer_budget.hpp"

#include <algorithm>

#include "io/fs/object_store.hpp"
#include "job/object_url.hpp"

namespace saltjoin {

bool uses_object_store(const Job& job) { return std::ranges::any_of(job_paths(job), is_object_url); }

TransferBudget transfer_budget(const Job& job, std::uint64_t memory, unsigned threads) {
  constexpr std::uint64_t kMega = 1 << 20;
  constexpr std::uint64_t kLibraryBytes = 32 * kMega;  // What Arrow and the AWS SDK keep resident.
  const std::uint64_t inputs = std::ranges::count_if(job.inputs, is_object_url, &InputOptions::path);
  const std::uint64_t outputs = std::ranges::count_if(job_paths(job), is_object_url) - inputs;
  // Each worker may read a part of its own, and then needs room for the range that it is in and for some ahead.
  const std::uint64_t ranges = 4 * std::max<std::uint64_t>(threads, 8);
  TransferBudget budget;
  budget.cache_bytes = std::clamp(memory / 8 / std::max<std::uint64_t>(inputs, 1), kMega, ranges * 4 * kMega);
  budget.range_bytes = std::max(budget.cache_bytes / ranges, kMega / 4);
  const std::uint64_t pieces =
      is_object_url(job.output.path) ? std::clamp<std::uint64_t>(memory / 8 / kUploadPieceBytes, 1, 16) : 1;
  budget.upload_bytes = pieces * kUploadPieceBytes;
  budget.total_bytes = kLibraryBytes + inputs * budget.cache_bytes + (outputs + pieces - 1) * kUploadPieceBytes;
  return budget;
}

}  // namespace saltjoin
