#include "ptx/runtime/kernel_registry.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <set>

#include "ptx/interpreter/fault.hpp"
#include "ptx/runtime/cub_kernels.hpp"
#include "ptx/runtime/fat_binary.hpp"

namespace saltjoin::ptx {

const Kernel& KernelRegistry::find(const void* host_function) const {
  const auto found = kernels_.find(host_function);
  if (found == kernels_.end()) throw Fault("no kernel is registered at {}", host_function);
  return found->second;
}

int KernelRegistry::architecture() const { return embedded_architecture(kernels_.begin()->second.fat_binary); }

void KernelRegistry::run(const Kernel& kernel, const Launch& launch, DeviceMemory& memory) {
  try {
    if (is_cub_kernel(kernel.name)) {
      stand_in_for_cub(kernel.name, launch.arguments, memory);
    } else {
      run_kernel(module_of(kernel, memory), kernel.name, launch);
    }
  } catch (const Fault& fault) {
    throw Fault("{}\n  in kernel {}", fault.what(), kernel_title(kernel.name));
  }
}

std::size_t KernelRegistry::decode_all(DeviceMemory& memory) {
  // An object that holds CUB's kernels holds no others.
  std::set<Module*> modules;
  for (const auto& [host_function, kernel] : kernels_) {
    if (!is_cub_kernel(kernel.name)) modules.insert(&module_of(kernel, memory));
  }
  std::size_t count = 0;
  for (Module* module : modules) count += module->decode_all();
  return count;
}

Module& KernelRegistry::module_of(const Kernel& kernel, DeviceMemory& memory) {
  std::unique_ptr<Module>& module = modules_[kernel.fat_binary];
  if (module == nullptr) module = std::make_unique<Module>(embedded_ptx(kernel.fat_binary), memory);
  return *module;
}

KernelRegistry& kernel_registry() {
  static auto* const kOnly = new KernelRegistry;
  return *kOnly;
}

std::string demangled(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return text == nullptr ? name : text.get();
}

// A kernel's signature repeats that of its lambda several times, so the start says it all.
std::string kernel_title(const char* name) {
  constexpr std::size_t kMostBytes = 240;
  std::string title = demangled(name);
  for (const std::string_view noise : {"saltjoin::gpu::", "saltjoin::", "(anonymous namespace)::"}) {
    for (std::size_t at = 0; (at = title.find(noise, at)) != std::string::npos;) title.erase(at, noise.size());
  }
  return title.size() <= kMostBytes ? title : title.substr(0, kMostBytes) + "...";
}

}  // namespace saltjoin::ptx
