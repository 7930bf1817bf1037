#include "job/message.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace saltjoin {
namespace {

struct Character {
  std::uint32_t code = 0;
  std::size_t length = 0;  // 0: not UTF-8.
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return {};
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    code = code << 6 | (byte & 0x3F);
  }
  const std::uint32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least && code <= 0x10FFFF && !surrogate ? Character{code, length} : Character{};
}

// The length of the character that `text` begins with, or 0 if that is a control character or not UTF-8.
std::size_t printable_length(std::string_view text) {
  const auto [code, length] = first_character(text);
  const bool controls = code < 0x20 || (code >= 0x7F && code < 0xA0);
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return controls || reorders ? 0 : length;
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = first_character(text).length;
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 0) out += fmt::format("\\x{:02X}", static_cast<unsigned char>(text[0]));
    out += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out;
}

std::string shown(std::string_view text) {
  constexpr std::size_t kMostBytes = 100;
  if (text.size() <= kMostBytes) return "'" + printable(text) + "'";
  std::size_t cut = kMostBytes;
  while (cut > kMostBytes - 3 && (text[cut] & 0xC0) == 0x80) --cut;
  return "'" + printable(text.substr(0, cut)) + "...'";
}

std::string shown_key(const std::vector<std::string>& parts) {
  std::string out;
  for (const std::string& part : parts) out += (out.empty() ? "" : ", ") + shown(part);
  return parts.size() == 1 ? out : "(" + out + ")";
}

std::string delimiter_name(char delimiter) {
  if (delimiter == '\t') return "tab";
  return shown({&delimiter, 1});
}

std::string count_text(std::uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::string_view kUnits = "KMGTPE";
  auto value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return fmt::format("{:.{}g}{}", value, value < 999 ? 3 : 4, kUnits[unit]);
}

void fail(const std::string& message) { throw Error(Status::kFailed, message); }

void fail_usage(const std::string& message) { throw Error(Status::kUsage, message); }

void fail_system(std::string_view name, std::string_view action, std::string_view hint) {
  const std::string cause = std::generic_category().message(errno);
  throw SystemError(
      fmt::format("{}: cannot {}: {}{}{}", printable(name), action, cause, hint.empty() ? "" : "; ", hint));
}

}  // namespace saltjoin
