// NVIDIA does not document this container. The fields below were read from what nvcc 13.0 makes:
//
//   | Header | Entry | its payload | Entry | its payload | ...
#include "ptx/runtime/fat_binary.hpp"

#include <fatbinary_section.h>
#include <zstd.h>

#include <cstdint>
#include <cstring>

#include "ptx/interpreter/fault.hpp"

namespace saltjoin::ptx {
namespace {

struct Header {
  static constexpr std::uint32_t kMagic = 0xBA55ED50;

  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t payload_bytes;
};

struct Entry {
  static constexpr std::uint16_t kPtx = 1;

  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t payload_bytes;
  std::uint32_t compressed_bytes;  // It is 0 if the payload is plain.
  std::uint32_t other_fields[2];
  std::uint32_t architecture;
  std::uint64_t more_fields[3];
  std::uint64_t plain_bytes;
};

template <typename Part>
const char* payload_of(const Part* part) {
  return reinterpret_cast<const char*>(part) + part->header_bytes;
}

const Entry& oldest_ptx(const void* wrapper) {
  const auto* header = reinterpret_cast<const Header*>(static_cast<const __fatBinC_Wrapper_t*>(wrapper)->data);
  if (header->magic != Header::kMagic) throw Fault("this nvcc embeds its code in an unknown container");
  const Entry* oldest = nullptr;
  for (const char* at = payload_of(header); at < payload_of(header) + header->payload_bytes;) {
    const auto* entry = reinterpret_cast<const Entry*>(at);
    if (entry->kind == Entry::kPtx && (oldest == nullptr || entry->architecture < oldest->architecture)) oldest = entry;
    at = payload_of(entry) + entry->payload_bytes;
  }
  if (oldest == nullptr) throw Fault("the program holds no PTX; build it for an architecture without -real");
  return *oldest;
}

}  // namespace

std::string embedded_ptx(const void* wrapper) {
  const Entry& entry = oldest_ptx(wrapper);
  std::string text(payload_of(&entry), entry.payload_bytes);
  if (entry.compressed_bytes != 0) {
    text.resize(entry.plain_bytes);
    if (ZSTD_decompress(text.data(), text.size(), payload_of(&entry), entry.compressed_bytes) != text.size()) {
      throw Fault("the PTX is not compressed with Zstandard; add -Xfatbin=-compress=false to CMAKE_CUDA_FLAGS");
    }
  }
  text.resize(std::strlen(text.c_str()));
  return text;
}

int embedded_architecture(const void* wrapper) { return static_cast<int>(oldest_ptx(wrapper).architecture); }

}  // namespace saltjoin::ptx
