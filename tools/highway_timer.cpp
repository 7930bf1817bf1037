// When it is loaded, the shared library of Highway 1.0.3 measures the clock for a benchmark of its own. That takes 4
// ms, a quarter of a small job. The loader prefers a program's definition of a function to a library's, so this one
// ends the measuring. Nothing in the program uses the result.
#include <cstdint>

namespace hwy::platform {

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): the name is the library's.
[[gnu::visibility("default")]] std::uint64_t TimerResolution() { return 1; }

}  // namespace hwy::platform
