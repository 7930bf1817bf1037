// The decompressors of formats that are a sequence of members: gzip, zlib, zstd, bzip2, xz and lz4.
#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zstd.h>

#include <new>
#include <type_traits>

#include "io/codec/codec.hpp"
#include "io/codec/decoders.hpp"
#include "io/codec/hadoop_blocks.hpp"
#include "io/fs/extensions.hpp"

namespace saltjoin {
namespace {

using namespace std::string_view_literals;
using codec::kDamaged;
using codec::kTruncated;
using codec::Progress;

// In each codec, start_member() may consume a header, and gives what is wrong with that, or nothing.

// The header (RFC 1952) is read here, because ISA-L misreads one that reaches it in pieces.
class Gzip : public codec::Inflater {
 public:
  static constexpr std::string_view kName = "gzip";

  std::string_view start_member(Peekable& from) {
    enum Flag : std::uint8_t { kHasChecksum = 2, kHasExtra = 4, kHasName = 8, kHasComment = 16 };
    constexpr std::size_t kFixedBytes = 10;
    const std::string_view fixed = from.peek(kFixedBytes + 2);
    if (!"\x1F\x8B\x08"sv.starts_with(fixed.substr(0, 3))) return kDamaged;
    if (fixed.size() < kFixedBytes + 2) return kTruncated;
    const char flags = fixed[3];
    const std::size_t extra = (flags & kHasExtra) != 0 ? 2 + codec::little_endian(fixed.substr(kFixedBytes, 2)) : 0;
    const bool is_whole = skip(from, kFixedBytes + extra) && ((flags & kHasName) == 0 || skip_string(from)) &&
                          ((flags & kHasComment) == 0 || skip_string(from)) &&
                          ((flags & kHasChecksum) == 0 || skip(from, 2));
    start(ISAL_GZIP_NO_HDR_VER);
    return is_whole ? "" : kTruncated;
  }

 private:
  static bool skip(Peekable& from, std::size_t bytes) {
    if (from.peek(bytes).size() < bytes) return false;
    from.drop(bytes);
    return true;
  }

  static bool skip_string(Peekable& from) {
    for (std::string_view input = codec::next_input(from); !input.empty(); input = codec::next_input(from)) {
      if (const std::size_t end = input.find('\0'); end != std::string_view::npos) return skip(from, end + 1);
      from.drop(input.size());
    }
    return false;
  }
};

// RFC 1950, which is what Hadoop's default codec writes.
class Zlib : public codec::Inflater {
 public:
  static constexpr std::string_view kName = "deflate";

  std::string_view start_member(Peekable& from) {
    const std::string_view header = from.peek(2);
    if (header.size() < 2) return kTruncated;
    const unsigned word = static_cast<unsigned char>(header[0]) << 8 | static_cast<unsigned char>(header[1]);
    if ((word & 0x0F20) != 0x0800 || word % 31 != 0) return kDamaged;
    from.drop(2);
    start(ISAL_ZLIB_NO_HDR_VER);
    return "";
  }
};

class Zstd {
 public:
  static constexpr std::string_view kName = "zstd";

  Zstd() {
    if (context_ == nullptr) throw std::bad_alloc();
    // Files made with `zstd --long` need more than the default window.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  std::string_view start_member(Peekable& /*from*/) {
    ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
    return "";
  }

  Progress step(std::string_view from, std::span<char> to) {
    ZSTD_inBuffer in{from.data(), from.size(), 0};
    ZSTD_outBuffer out{to.data(), to.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    return {in.pos, out.pos, status == 0, ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : ""};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Bzip2 {
 public:
  static constexpr std::string_view kName = "bzip2";

  Bzip2() = default;
  Bzip2(const Bzip2&) = delete;
  Bzip2& operator=(const Bzip2&) = delete;
  ~Bzip2() { BZ2_bzDecompressEnd(&stream_); }

  std::string_view start_member(Peekable& /*from*/) {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
    return "";
  }

  Progress step(std::string_view from, std::span<char> to) {
    stream_.next_in = const_cast<char*>(from.data());
    stream_.avail_in = static_cast<unsigned>(from.size());
    stream_.next_out = to.data();
    stream_.avail_out = static_cast<unsigned>(to.size());
    const int status = BZ2_bzDecompress(&stream_);
    return {from.size() - stream_.avail_in, to.size() - stream_.avail_out, status == BZ_STREAM_END,
            status < 0 ? kDamaged : ""};
  }

 private:
  bz_stream stream_{};
};

class Xz {
 public:
  static constexpr std::string_view kName = "xz";

  Xz() = default;
  Xz(const Xz&) = delete;
  Xz& operator=(const Xz&) = delete;
  ~Xz() { lzma_end(&stream_); }

  std::string_view start_member(Peekable& /*from*/) {
    if (lzma_stream_decoder(&stream_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
    return "";
  }

  Progress step(std::string_view from, std::span<char> to) {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(from.data());
    stream_.avail_in = from.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(to.data());
    stream_.avail_out = to.size();
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    const bool is_sound = status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
    return {from.size() - stream_.avail_in, to.size() - stream_.avail_out, status == LZMA_STREAM_END,
            is_sound ? "" : kDamaged};
  }

 private:
  lzma_stream stream_{};
};

class Lz4 {
 public:
  static constexpr std::string_view kName = "lz4";

  Lz4() {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION)) != 0) throw std::bad_alloc();
  }
  Lz4(const Lz4&) = delete;
  Lz4& operator=(const Lz4&) = delete;
  ~Lz4() { LZ4F_freeDecompressionContext(context_); }

  static std::string_view start_member(Peekable& /*from*/) { return ""; }

  Progress step(std::string_view from, std::span<char> to) {
    Progress progress{from.size(), to.size()};
    const std::size_t status =
        LZ4F_decompress(context_, to.data(), &progress.given, from.data(), &progress.taken, nullptr);
    progress.ends_member = status == 0;
    progress.fault = LZ4F_isError(status) != 0 ? kDamaged : "";
    return progress;
  }

 private:
  LZ4F_dctx* context_ = nullptr;
};

template <typename Codec>
class Decompressor final : public ByteStream {
 public:
  Decompressor(std::unique_ptr<Peekable> from, std::string name) : from_(std::move(from)), name_(std::move(name)) {}

  std::size_t read(std::span<char> to) override {
    for (;;) {
      const std::string_view input = codec::next_input(*from_);
      if (!inside_member_) {
        if (input.empty()) return 0;
        if (input[0] == '\0') {  // Tapes and some archivers pad a file with zeros.
          from_->drop(std::min(input.find_first_not_of('\0'), input.size()));
          continue;
        }
        if (const std::string_view fault = codec_.start_member(*from_); !fault.empty()) refuse(fault);
        inside_member_ = true;
        continue;
      }
      const Progress progress = codec_.step(input, to);
      from_->drop(progress.taken);
      inside_member_ = !progress.ends_member;
      if constexpr (std::is_base_of_v<codec::Inflater, Codec>) {
        if (progress.ends_member) from_->unread(codec_.bytes_read_ahead());
      }
      if (!progress.fault.empty()) refuse(progress.fault);
      if (progress.given != 0) return progress.given;
      if (input.empty() && inside_member_) refuse(kTruncated);
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const { codec::refuse(name_, Codec::kName, cause); }

  std::unique_ptr<Peekable> from_;
  std::string name_;
  Codec codec_;
  bool inside_member_ = false;
};

template <typename Codec>
std::unique_ptr<ByteStream> make(std::unique_ptr<Peekable> from, const std::string& name) {
  return std::make_unique<Decompressor<Codec>>(std::move(from), name);
}

// The letters are followed by the mark of a block or of the end, or by as much of one as a truncated file has left.
bool is_bzip2(std::string_view start) {
  if (start.size() < 6 || !start.starts_with("BZh") || start[3] < '1' || start[3] > '9') return false;
  const std::string_view mark = start.substr(4, 6);
  return "1AY&SY"sv.starts_with(mark) || "\x17rE8P\x90"sv.starts_with(mark);
}

bool is_zstd(std::string_view start) {
  const bool skippable_frame = start.size() >= 4 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "*M\x18";
  return start.starts_with("\x28\xB5\x2F\xFD") || skippable_frame;
}

}  // namespace

MakeDecoder decompressor_for(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return make<Gzip>;
  if (is_zstd(start)) return make<Zstd>;
  if (start.starts_with("\3757zXZ\0"sv)) return make<Xz>;
  if (start.starts_with("\x04\x22\x4D\x18")) return make<Lz4>;
  if (start.starts_with("PK\x03\x04")) return unzip;
  return is_bzip2(start) ? make<Bzip2> : nullptr;
}

std::string_view codec_name(MakeDecoder decompressor) {
  const std::pair<MakeDecoder, std::string_view> names[] = {{make<Gzip>, "gzip"},
                                                            {make<Zstd>, "zstd"},
                                                            {make<Xz>, "xz"},
                                                            {make<Lz4>, "lz4"},
                                                            {unzip, "zip"},
                                                            {make<Bzip2>, "bzip2"},
                                                            {make<Zlib>, "Hadoop's deflate"},
                                                            {codec::read_snappy_blocks, "Hadoop's snappy"},
                                                            {codec::read_lz4_blocks, "Hadoop's lz4"}};
  for (const auto& [known, name] : names) {
    if (known == decompressor) return name;
  }
  return "unknown";
}

MakeDecoder hadoop_decompressor_for(std::string_view name) {
  if (has_extension(name, ".deflate")) return make<Zlib>;
  if (has_extension(name, ".snappy")) return codec::read_snappy_blocks;
  return has_extension(name, ".lz4") ? codec::read_lz4_blocks : nullptr;
}

}  // namespace saltjoin
