#include "host_rules/java_regex.hpp"

#include <algorithm>
#include <array>

#include "job/message.hpp"

namespace saltjoin {
namespace {

// A class of Java's, as the inside of a pair of RE2's brackets.
struct JavaClass {
  std::string_view name;
  std::string_view members;
};

constexpr auto kJavaClasses = std::to_array<JavaClass>({
    {"\\s", "[:space:]"},
    {"\\S", "[:^space:]"},
    {"\\p{Lower}", "[:lower:]"},
    {"\\p{Upper}", "[:upper:]"},
    {"\\p{ASCII}", "[:ascii:]"},
    {"\\p{Alpha}", "[:alpha:]"},
    {"\\p{Digit}", "[:digit:]"},
    {"\\p{Alnum}", "[:alnum:]"},
    {"\\p{Punct}", "[:punct:]"},
    {"\\p{Graph}", "[:graph:]"},
    {"\\p{Print}", "[:print:]"},
    {"\\p{Blank}", "[:blank:]"},
    {"\\p{Cntrl}", "[:cntrl:]"},
    {"\\p{Space}", "[:space:]"},
    {"\\p{XDigit}", "[:xdigit:]"},
    {"\\v", R"(\n-\r\x85\x{2028}\x{2029})"},
    {"\\h", R"( \t\xA0\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000})"},
});

struct Lacked {
  std::string_view start;
  std::string_view what;
};

constexpr auto kLackedGroups = std::to_array<Lacked>({{"(?=", "a lookahead"},
                                                      {"(?!", "a lookahead"},
                                                      {"(?<=", "a lookbehind"},
                                                      {"(?<!", "a lookbehind"},
                                                      {"(?>", "an atomic group"}});

class Respeller {
 public:
  explicit Respeller(std::string_view java) : rest_(java) {}

  Respelled run() {
    while (!rest_.empty() && result_.fault.empty()) {
      if (rest_[0] == '\\') {
        take_escape();
      } else if (is_in_class_) {
        take_in_class();
      } else {
        take_outside_class();
      }
    }
    return result_;
  }

 private:
  void copy(std::size_t bytes) { replace(bytes, rest_.substr(0, bytes)); }

  void replace(std::size_t bytes, std::string_view spelling) {
    result_.pattern += spelling;
    rest_.remove_prefix(std::min(bytes, rest_.size()));
  }

  void refuse(std::size_t bytes, std::string_view what) {
    result_.fault = printable(rest_.substr(0, bytes)) + " is " + std::string(what) + ", which RE2 lacks";
  }

  void take_escape() {
    constexpr std::size_t kUnicodeEscapeBytes = 6;
    const auto* known =
        std::ranges::find_if(kJavaClasses, [&](JavaClass each) { return rest_.starts_with(each.name); });
    const char letter = rest_.size() > 1 ? rest_[1] : '\0';
    if (known != kJavaClasses.end()) {
      const std::string members(known->members);
      replace(known->name.size(), is_in_class_ ? members : "[" + members + "]");
    } else if ((letter >= '1' && letter <= '9') || letter == 'k') {
      refuse(2, "a back-reference");
    } else if (letter == 'u') {
      replace(kUnicodeEscapeBytes, "\\x{" + std::string(rest_.substr(2, 4)) + "}");
    } else if (rest_.starts_with("\\p{Is")) {
      replace(5, "\\p{");
    } else if (letter == 'Q') {
      copy(std::min(rest_.find("\\E"), rest_.size()) + 2);
    } else {
      // Java lets a backslash stand before any character outside ASCII.
      replace((letter & 0x80) != 0 ? 1 : 2, (letter & 0x80) != 0 ? "" : rest_.substr(0, 2));
    }
  }

  void take_in_class() {
    if (rest_[0] == '[') return refuse(1, "a class inside a class");
    if (rest_.starts_with("&&")) return refuse(2, "an intersection of classes");
    is_in_class_ = rest_[0] != ']';
    copy(1);
  }

  void take_outside_class() {
    for (const auto& [start, what] : kLackedGroups) {
      if (rest_.starts_with(start)) return refuse(start.size(), what);
    }
    if (rest_.starts_with("(?<")) return replace(3, "(?P<");
    if (rest_.starts_with("(?")) {
      const std::string_view flags = rest_.substr(0, rest_.find_first_of(":)"));
      if (flags.find('U') != std::string_view::npos) return refuse(flags.size() + 1, "a flag for Unicode's classes");
      dot_takes_all_ |= flags.find('s') != std::string_view::npos;
    }
    if (rest_[0] == '.' && !dot_takes_all_) return replace(1, R"([^\n\r\x85\x{2028}\x{2029}])");
    is_in_class_ = rest_[0] == '[';
    // A bracket right after the one that opens a class does not close it.
    copy(rest_.starts_with("[^]") ? 3 : rest_.starts_with("[]") ? 2 : 1);
  }

  std::string_view rest_;
  Respelled result_;
  bool is_in_class_ = false;
  bool dot_takes_all_ = false;  // A flag may say so, and RE2 then decides.
};

}  // namespace

Respelled respelled_for_re2(std::string_view java) { return Respeller(java).run(); }

}  // namespace saltjoin
