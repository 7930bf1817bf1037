// Reads the PTX that nvcc embeds in an object file, so that the interpreter runs just what a driver would be given.
#pragma once

#include <string>

namespace saltjoin::ptx {

// `wrapper` is what the object passes to __cudaRegisterFatBinary(). Of several architectures, the oldest is taken.
std::string embedded_ptx(const void* wrapper);
// It is 75 for compute_75.
int embedded_architecture(const void* wrapper);

}  // namespace saltjoin::ptx
