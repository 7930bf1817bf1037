// What a test can set in the stand-in for the CUDA runtime, and what it can read back.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace saltjoin::ptx {

enum class Card : std::uint8_t {
  kReady,
  kWithoutPools,  // It works, but has no memory pools, like some virtual cards.
  kCrowded,       // It works, but others have taken nearly all of its memory.
  kBusy,          // Another process has it alone, so no context starts.
  kFull,          // It has no memory left for a context.
  kOld,           // The program holds no code for it.
};

struct Settings {
  std::vector<Card> cards{Card::kReady};
  // This call (from 1) and all later ones fail, as they do after a kernel has failed. 0 is none.
  std::uint64_t failing_call = 0;
  // These three plant faults. After one of the first two, a bad access fails the kernel, as it would on a card.
  std::uint64_t flipping_launch = 0;  // One bit of what this launch (from 1) writes is flipped. 0 is none.
  std::string wrong_kernel;           // The same at each launch of a kernel whose name holds this.
  std::uint64_t hanging_wait = 0;     // This wait (from 1) never ends. 0 is none.
  // The counts are added to this file as a line of JSON when the process ends.
  std::string counts_path;
  // Prints each call, with its kernel or its size, on standard error.
  bool traces = false;
};

// Reads CUDA_VISIBLE_DEVICES, and the SALTJOIN_PTX_ variables that docs/gpu.md lists.
Settings settings_from_environment();

// Below this size, a copy costs mostly its latency.
constexpr std::size_t kSmallCopyBytes = 4096;

struct Counts {
  std::uint64_t calls = 0;
  std::uint64_t contexts = 0;
  std::uint64_t launches = 0;  // CUB's are included.
  std::uint64_t waits = 0;
  std::uint64_t sleeping_waits = 0;
  std::uint64_t idle_waits = 0;  // Waits for a stream that was given no work since the last.
  std::uint64_t copies = 0;
  std::uint64_t small_copies = 0;
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_to_host = 0;
  std::uint64_t pageable_bytes = 0;  // Copied to or from host memory that is not pinned.
  std::uint64_t pinned_bytes = 0;
  std::uint64_t most_pinned_bytes = 0;
  std::uint64_t device_bytes = 0;
  std::uint64_t most_device_bytes = 0;
  // CPU time inside the stand-in, on work that a card or its driver would do; and the rest of the process's.
  std::uint64_t device_nanoseconds = 0;
  std::uint64_t host_nanoseconds = 0;
};

std::string counts_as_json(const Counts& counts);

// Starts afresh with these settings. All memory and streams must have been given back.
void restart(const Settings& settings);
Counts counts();

// Decodes every function that the program holds, other than CUB's, and returns their number.
std::size_t decode_all_kernels();

}  // namespace saltjoin::ptx
