#include "engine/memory.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <new>

#include "row/cell.hpp"

namespace saltjoin {

namespace {

constexpr std::size_t kLeastMapped = std::size_t{64} << 10;
constexpr std::size_t kHugePage = std::size_t{2} << 20;

}  // namespace

// A table is mostly read before it is written. Each of its small pages would then fault twice, and the second fault
// interrupts all other cores. So those are asked for at once, which is only advice too.
Block allocate_zeroed(std::size_t bytes) {
  Block block = allocate_host(bytes);
  if (bytes < kLeastMapped) {
    memset(block.get(), 0, bytes);
  } else {
    madvise(block.get() + bytes / kHugePage * kHugePage, bytes % kHugePage, MADV_POPULATE_WRITE);
  }
  return block;
}

Block allocate_host(std::size_t bytes) {
  bytes += kSlackBytes;
  if (bytes < kLeastMapped) {
    constexpr std::align_val_t kLine{64};
    return {static_cast<char*>(operator new(bytes, kLine)), [](char* data) { operator delete(data, kLine); }};
  }
  const std::size_t mapped = bytes < kHugePage ? bytes : bytes + kHugePage;
  void* mapping = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  void* data = mapping;
  if (std::size_t space = mapped; bytes >= kHugePage) {
    std::align(kHugePage, bytes, data, space);
    madvise(data, bytes, MADV_HUGEPAGE);  // Only advice: without it the job is slower, not wrong.
  }
  return {static_cast<char*>(data), [mapping, mapped](char* /*data*/) {
            ASAN_UNPOISON_MEMORY_REGION(mapping, mapped);
            munmap(mapping, mapped);
          }};
}

}  // namespace saltjoin
