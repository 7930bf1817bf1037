// Checksums and digests of texts, from ISA-L and Nettle.
#pragma once

#include "host_rules/host_rules.hpp"

namespace saltjoin {

// It stands in place of the bits of a SHA-2.
constexpr std::int64_t kMd5Bits = -1;

Value crc32_of(const Operands& operands, TextPool& pool);
// In hexadecimal. It is null for bits that SHA-2 does not have, and 0 stands for 256.
Value digest_of(const Operands& operands, TextPool& pool);
// A UUID's dashes are passed over.
Cell bytes_of_hexadecimal(Cell text, TextPool& pool);

}  // namespace saltjoin
