// Settings by which tests make small data take the paths of large data. No option of the command reaches them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "saltjoin/run_options.hpp"

namespace saltjoin {

namespace logical {
struct Plan;
}

struct TestHooks {
  unsigned hash_bits = 64;  // Fewer bits make keys collide.
  // If not zero, the budget for each of indexes, partitions, sorts and groups. Small data then spills.
  std::uint64_t row_memory = 0;
  bool copies_records_at_once = false;          // However few rows an index has.
  bool uses_dense_groups_at_once = false;       // Groups are kept in a dense array however few they are.
  bool auto_prefers_gpu = false;                // `--device auto` takes a GPU even for a small job.
  bool trusts_card = false;                     // No self-test is run, and no verdict is read or withdrawn.
  std::function<void(std::span<char>)> tamper;  // May change each block of text of the first run under --verify.
  // Turns the plan that the flags have given into one that no flags can give, over the same inputs.
  std::function<void(logical::Plan&)> rewrite_plan;
  // Any worker tells this of the rows that a join looks up, and of the condition by which their index is sorted.
  std::function<void(std::uint32_t rows, std::uint32_t lead)> on_probe;
};

inline const TestHooks& hooks_of(const RunOptions& options) {
  static const TestHooks none;
  return options.test_hooks != nullptr ? *options.test_hooks : none;
}

}  // namespace saltjoin
