// What a job takes from its surroundings. The command uses the defaults; tests replace them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace saltjoin {

struct Rig {
  int standard_output = 1;
  std::function<void(const std::string&)> warn;  // Called once for each distinct warning.
  // Called from any worker, one call at a time, with the input bytes read and their total (0: unknown).
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;

  unsigned hash_bits = 64;  // Fewer bits make keys collide.
  // If not zero, the room for rows in indexes, stores, sorts and groups: small data then spills as large data does.
  std::uint64_t row_memory = 0;
  bool takes_slots_at_once = false;             // Groups go to slots however few they are.
  bool auto_prefers_gpu = false;                // `--device auto` takes a GPU even for a small job.
  std::function<void(std::span<char>)> tamper;  // May change each block of text of the first run under --verify.
};

}  // namespace saltjoin
