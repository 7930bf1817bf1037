// Merges sorted runs without comparing keys, where the keys begin with row positions that lie close together. That is
// so when partitions go back into input order: each entry then simply drops into the slot of its position.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace saltjoin {

// Each piece is some entries in order. Gives the addresses of all entries in order, or false if the keys' first four
// bytes are too far apart, or do not tell the entries of two pieces apart.
// Those bytes, as a big-endian number, are from `least` to `greatest`.
bool interleave(std::span<const std::string_view> pieces, std::uint32_t least, std::uint32_t greatest,
                std::vector<std::uint64_t>& addresses);

}  // namespace saltjoin
