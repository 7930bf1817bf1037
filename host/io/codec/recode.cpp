#include <fmt/format.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "io/codec/decoders.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

class Recoder final : public ByteStream {
 public:
  Recoder(std::unique_ptr<Peekable> from, std::string encoding, std::string name)
      : from_(std::move(from)),
        encoding_(std::move(encoding)),
        name_(std::move(name)),
        converter_(iconv_open("UTF-8", encoding_.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      fail_usage(fmt::format("--encoding: {} is not known; `iconv -l` lists the names", shown(encoding_)));
    }
  }
  Recoder(const Recoder&) = delete;
  Recoder& operator=(const Recoder&) = delete;
  ~Recoder() override { iconv_close(converter_); }

  std::size_t read(std::span<char> to) override {
    for (bool more = true; more && ready_.empty();) more = convert();
    const std::size_t count = ready_.copy(to.data(), to.size());
    ready_.remove_prefix(count);
    return count;
  }

 private:
  // False at the end, where the converter gives up a character that it may have held back.
  bool convert() {
    const std::string_view input = from_->peek(text_.size() / 4);
    char* in = const_cast<char*>(input.data());
    std::size_t in_left = input.size();
    char* out = text_.data();
    std::size_t out_left = text_.size();
    iconv(converter_, input.empty() ? nullptr : &in, &in_left, &out, &out_left);
    const std::size_t taken = input.size() - in_left;
    if (taken == 0 && !input.empty()) {
      const char* cause = errno == EINVAL ? "it ends inside a character of" : "a character is not";
      fail(fmt::format("{}:{}: {} {}; --encoding names the file's encoding", printable(name_), line_, cause,
                       printable(encoding_)));
    }
    from_->drop(taken);
    ready_ = {text_.data(), out};
    line_ += std::ranges::count(ready_, '\n');
    return !input.empty();
  }

  std::unique_ptr<Peekable> from_;
  std::string encoding_;
  std::string name_;
  iconv_t converter_;
  std::array<char, 128 << 10> text_{};
  std::string_view ready_;
  std::uint64_t line_ = 1;
};

}  // namespace

std::unique_ptr<ByteStream> recode(std::unique_ptr<Peekable> from, const std::string& encoding,
                                   const std::string& name) {
  return std::make_unique<Recoder>(std::move(from), encoding, name);
}

}  // namespace saltjoin
