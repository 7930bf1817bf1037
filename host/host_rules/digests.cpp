#include "host_rules/digests.hpp"

#include <isa-l/crc.h>
#include <nettle/base16.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>

#include <charconv>

namespace saltjoin {
namespace {

const std::uint8_t* unsigned_bytes(Value text) { return reinterpret_cast<const std::uint8_t*>(text.data); }

const nettle_hash* algorithm_with(std::int64_t bits) {
  switch (bits) {
    case kMd5Bits: return &nettle_md5;
    case 224: return &nettle_sha224;
    case 0:
    case 256: return &nettle_sha256;
    case 384: return &nettle_sha384;
    case 512: return &nettle_sha512;
    default: return nullptr;
  }
}

}  // namespace

Value crc32_of(const Operands& operands, TextPool& /*pool*/) {
  return short_number(crc32_gzip_refl(0, unsigned_bytes(operands[0]), operands[0].size));
}

Value digest_of(const Operands& operands, TextPool& pool) {
  std::int64_t bits = 0;
  if (!read_whole(operands[1], bits)) return faulty(FaultKind::kNotWhole);
  const nettle_hash* const algorithm = algorithm_with(bits);
  if (algorithm == nullptr) return null_value();
  sha512_ctx state{};  // The largest of them all.
  std::array<std::uint8_t, SHA512_DIGEST_SIZE> digest{};
  algorithm->init(&state);
  algorithm->update(&state, operands[0].size, unsigned_bytes(operands[0]));
  algorithm->digest(&state, algorithm->digest_size, digest.data());
  const std::uint32_t size = 2 * algorithm->digest_size;
  char* const text = pool.take(size);
  base16_encode_update(text, algorithm->digest_size, digest.data());
  return {text, size, 0};
}

Cell bytes_of_hexadecimal(Cell text, TextPool& pool) {
  auto* const bytes = reinterpret_cast<unsigned char*>(pool.take(text.size / 2));
  std::uint32_t size = 0;
  for (std::uint32_t at = 0; at + 1 < text.size; at += 2) {
    at += text.data[at] == '-' ? 1 : 0;
    std::from_chars(text.data + at, text.data + at + 2, bytes[size++], 16);
  }
  return {reinterpret_cast<char*>(bytes), size, 0};
}

}  // namespace saltjoin
