// The kernels that the program's objects register as it starts. An object's PTX is read when it is first needed.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "ptx/interpreter/warp.hpp"

namespace saltjoin::ptx {

struct Kernel {
  const char* name;  // It is mangled.
  const void* fat_binary;
};

class KernelRegistry {
 public:
  // A kernel is known by the address of the host function that launches it.
  void add(const void* host_function, Kernel kernel) { kernels_[host_function] = kernel; }
  [[nodiscard]] const Kernel& find(const void* host_function) const;

  // The architecture of the program's PTX, which the cards claim to have.
  [[nodiscard]] int architecture() const;

  // Throws a Fault that names the kernel.
  void run(const Kernel& kernel, const Launch& launch, DeviceMemory& memory);
  std::size_t decode_all(DeviceMemory& memory);

 private:
  Module& module_of(const Kernel& kernel, DeviceMemory& memory);

  std::unordered_map<const void*, Kernel> kernels_;
  std::unordered_map<const void*, std::unique_ptr<Module>> modules_;
};

KernelRegistry& kernel_registry();

std::string demangled(const char* name);
// Names a kernel in a message.
std::string kernel_title(const char* name);

}  // namespace saltjoin::ptx
