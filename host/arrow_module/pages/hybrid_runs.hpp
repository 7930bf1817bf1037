// Parquet stores dictionary codes and definition levels as runs of two kinds, each after a varint:
//
//   | count << 1      | one value, in whole bytes          |
//   | groups << 1 | 1 | eight values for each group, packed from the lowest bit on |
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace saltjoin {

// Both fill `to`, or throw. Slack follows `runs` and `to`. A code must be less than `entries`.
void decode_codes(std::string_view runs, std::uint32_t bits, std::uint32_t entries, std::span<std::uint32_t> to);
// For a column that is not nested. It gives the number of rows that have a value, and need not fill `to` if all do.
std::uint32_t decode_levels(std::string_view runs, std::span<std::uint8_t> to);

}  // namespace saltjoin
