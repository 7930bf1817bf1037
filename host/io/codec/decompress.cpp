#include <bzlib.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <new>

#include "io/codec/decoders.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

using namespace std::string_view_literals;

struct Progress {
  std::size_t taken = 0;
  std::size_t given = 0;
  bool ends_member = false;
  std::string_view fault;
};

// Each codec decodes one member after another.
class Gzip {
 public:
  static constexpr std::string_view kName = "gzip";

  void start_member() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  Progress step(std::string_view from, std::span<char> to) {
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(from.data()));
    state_.avail_in = static_cast<std::uint32_t>(from.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(to.data());
    state_.avail_out = static_cast<std::uint32_t>(to.size());
    const int status = isal_inflate(&state_);
    const auto fault = status == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong"sv : "it is damaged"sv;
    return {from.size() - state_.avail_in, to.size() - state_.avail_out, state_.block_state == ISAL_BLOCK_FINISH,
            status < 0 ? fault : ""sv};
  }

 private:
  inflate_state state_{};
};

class Zstd {
 public:
  static constexpr std::string_view kName = "zstd";

  Zstd() {
    if (context_ == nullptr) throw std::bad_alloc();
    // Files made with `zstd --long` need more than the default window.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  void start_member() { ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only); }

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

  void start_member() {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Progress step(std::string_view from, std::span<char> to) {
    stream_.next_in = const_cast<char*>(from.data());
    stream_.avail_in = static_cast<unsigned>(from.size());
    stream_.next_out = to.data();
    stream_.avail_out = static_cast<unsigned>(to.size());
    const int status = BZ2_bzDecompress(&stream_);
    return {from.size() - stream_.avail_in, to.size() - stream_.avail_out, status == BZ_STREAM_END,
            status < 0 ? "it is damaged" : ""};
  }

 private:
  bz_stream stream_{};
};

template <typename Codec>
class Decompressor final : public ByteStream {
 public:
  Decompressor(std::unique_ptr<Peekable> from, std::string name) : from_(std::move(from)), name_(std::move(name)) {}

  std::size_t read(std::span<char> to) override {
    for (;;) {
      const std::string_view input = next_input();
      if (!inside_member_) {
        if (input.empty()) return 0;
        if (input[0] == '\0') {  // Tapes and some archivers pad a file with zeros.
          from_->drop(std::min(input.find_first_not_of('\0'), input.size()));
          continue;
        }
        codec_.start_member();
      }
      const Progress progress = codec_.step(input, to);
      from_->drop(progress.taken);
      inside_member_ = !progress.ends_member;
      if (!progress.fault.empty()) refuse(progress.fault);
      if (progress.given != 0) return progress.given;
      if (input.empty() && inside_member_) refuse("it is truncated");
    }
  }

 private:
  std::string_view next_input() {
    constexpr std::size_t kRefillBytes = 128 << 10;
    const std::string_view held = from_->peek(0);
    return held.empty() ? from_->peek(kRefillBytes) : held;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    fail(fmt::format("{}: cannot read this {} file: {}", printable(name_), Codec::kName, cause));
  }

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
  return is_bzip2(start) ? make<Bzip2> : nullptr;
}

}  // namespace saltjoin
