#include "io/fs/loaded_module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "job/message.hpp"

namespace saltjoin {

void* load_module(const std::string& name, std::string_view need) {
  void* const library = dlopen(("lib" + name + ".so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const entry = library == nullptr ? nullptr : dlsym(library, (name + "_entry").c_str());
  if (entry == nullptr) {
    fail(fmt::format("{} needs Apache Arrow, which this saltjoin was built without; `make build` adds it ({})", need,
                     printable(dlerror())));  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread.
  }
  return reinterpret_cast<void* (*)()>(entry)();
}

}  // namespace saltjoin
