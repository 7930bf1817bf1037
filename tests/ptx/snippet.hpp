// Runs a few lines of PTX as the body of a kernel.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "ptx/interpreter/warp.hpp"

namespace saltjoin::ptx {

// Returns each thread's %r. The code may use %w, %p and %t0 to %t9. %i holds the thread's number, %own the address of
// eight bytes of its own, and %all that of thread 0's, which start as 0. `before` stands before the kernel.
inline std::vector<std::uint64_t> run_snippet(const std::string& code, std::uint32_t threads,
                                              const std::string& before = "") {
  DeviceMemory memory;
  Module module(before + R"(
    .visible .entry snippet(.param .u64 .ptr .global .align 1 results) .maxntid 64, 1, 1 {
      .reg .b64 %r, %i, %own, %all, %t<10>; .reg .b32 %w; .reg .pred %p;
      ld.param.u64 %all, [results]; cvt.u64.u32 %i, %tid.x; mad.lo.u64 %own, %i, 8, %all;
      )" + code + " st.u64 [%own], %r; }",
                memory);
  std::vector<std::uint64_t> results(threads);
  const std::size_t bytes = threads * sizeof(std::uint64_t);
  Address address = memory.allocate(bytes);
  std::memset(memory.locate(address, bytes), 0, bytes);
  void* const arguments[] = {&address};
  run_kernel(module, "snippet", {.block = {threads, 1, 1}, .arguments = arguments});
  std::memcpy(results.data(), memory.locate(address, bytes), bytes);
  return results;
}

}  // namespace saltjoin::ptx
