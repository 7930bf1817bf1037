#include "io/codec/compress.hpp"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>
#include <vector>

#include "job/message.hpp"

namespace saltjoin::out {
namespace {

constexpr std::size_t kLargestMember = std::size_t{1} << 30;  // ISA-L counts in 32 bits.
constexpr int kZstdLevel = 1;

// Never shrinks, because growing again would fill the new bytes with zeros for each block.
void grow(std::string& buffer, std::size_t size) { buffer.resize(std::max(buffer.size(), size)); }

// Writes the text as one gzip member at offset `at`, and returns the offset of its end.
std::size_t add_gzip_member(std::string_view text, std::string& buffer, std::size_t at) {
  thread_local std::vector<std::uint8_t> scratch(ISAL_DEF_LVL1_DEFAULT);
  const std::size_t most = text.size() + text.size() / 1024 + 1024;  // The worst case: stored blocks and their headers.
  grow(buffer, at + most);
  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  stream.gzip_flag = IGZIP_GZIP;
  stream.end_of_stream = 1;
  stream.level = 1;
  stream.level_buf = scratch.data();
  stream.level_buf_size = static_cast<std::uint32_t>(scratch.size());
  stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  stream.avail_in = static_cast<std::uint32_t>(text.size());
  stream.next_out = reinterpret_cast<std::uint8_t*>(buffer.data() + at);
  stream.avail_out = static_cast<std::uint32_t>(most);
  const int status = isal_deflate_stateless(&stream);
  if (status != COMP_OK) fail("cannot compress the output: ISA-L error " + std::to_string(status));
  return at + stream.total_out;
}

std::string_view gzip(std::string_view text, std::string& buffer) {
  std::size_t end = 0;
  for (std::size_t at = 0; at == 0 || at < text.size(); at += kLargestMember) {
    end = add_gzip_member(text.substr(at, kLargestMember), buffer, end);
  }
  return {buffer.data(), end};
}

std::string_view zstd(std::string_view text, std::string& buffer) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kZstdLevel);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  grow(buffer, ZSTD_compressBound(text.size()));
  const std::size_t size = ZSTD_compress2(context.get(), buffer.data(), buffer.size(), text.data(), text.size());
  if (ZSTD_isError(size) != 0) fail(std::string("cannot compress the output: ") + ZSTD_getErrorName(size));
  return {buffer.data(), size};
}

}  // namespace

std::string_view compress(Compression compression, std::string_view text, std::string& buffer) {
  if (compression == Compression::kNone) return text;
  return compression == Compression::kGzip ? gzip(text, buffer) : zstd(text, buffer);
}

}  // namespace saltjoin::out
