#include "host_rules/json_path.hpp"

#include <fmt/format.h>

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host_rules/results.hpp"
#include "json/scanner.hpp"
#include "json/tokens.hpp"

namespace saltjoin {
namespace {

// A text, copied to where the scanner can read it.
class JsonDocument {
 public:
  // The first value in the text, or a null if there is none.
  Cell first_value(std::string_view text) {
    line_ = text;
    const Cell token = scan();
    if (!is_null(token)) return token;
    respell(text);
    return scan();
  }

  [[nodiscard]] bool ends_with(Cell token) const {
    return line_.find_first_not_of(" \t\r\n", token.data + token.size - line_.data()) == std::string::npos;
  }

 private:
  Cell scan() {
    line_.append(kSlackBytes, '\n');
    try {
      Cell token{};
      return json::Scanner(line_.data()).value(token) ? token : null_value();
    } catch (const json::TooDeep&) {
      return null_value();
    }
  }

  // Spark also takes line ends between the tokens, strings in single quotes, and control characters in strings.
  void respell(std::string_view text) {
    line_.clear();
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char byte = text[at];
      if (quote == 0 ? byte == '"' || byte == '\'' : byte == quote) {
        quote = quote == 0 ? byte : '\0';
        line_ += '"';
      } else if (quote == 0) {
        line_ += byte == '\n' ? ' ' : byte;
      } else if (byte == '\\') {
        const std::string_view escape = text.substr(at++, 2);
        line_ += escape == "\\'" ? "'" : escape;
      } else if (byte == '"' || static_cast<unsigned char>(byte) < ' ') {
        line_ += fmt::format("\\u{:04x}", static_cast<int>(byte));
      } else {
        line_ += byte;
      }
    }
  }

  std::string line_;
};

struct PathStep {
  enum class Kind : std::uint8_t { kKey, kIndex, kAll };

  Kind kind = Kind::kKey;
  std::string_view key;
  std::uint64_t index = 0;
};

using Path = std::span<const PathStep>;

bool read_path(std::string_view rest, std::vector<PathStep>& steps) {
  steps.clear();
  if (!rest.starts_with('$')) return false;
  for (rest.remove_prefix(1); !rest.empty();) {
    PathStep& step = steps.emplace_back();
    const bool is_quoted = rest.starts_with("['");
    const std::size_t end = rest[0] == '.' ? rest.find_first_of(".[", 1) : rest.find(is_quoted ? "']" : "]", 2);
    if (rest[0] != '.' && (rest[0] != '[' || end == std::string_view::npos)) return false;
    step.key = rest.substr(0, end).substr(is_quoted ? 2 : 1);
    if (step.key.empty()) return false;
    if (rest[0] == '[' && !is_quoted) {
      step.kind = step.key == "*" ? PathStep::Kind::kAll : PathStep::Kind::kIndex;
      const char* const last = step.key.data() + step.key.size();
      if (step.key != "*" && std::from_chars(step.key.data(), last, step.index).ptr != last) return false;
    }
    rest.remove_prefix(rest[0] == '.' ? 1 + step.key.size() : end + (is_quoted ? 2 : 1));
  }
  return true;
}

// How matches are written, as in Spark. Until a wildcard has been passed, a string loses its quotes. Below two
// wildcards in a row, arrays give their items.
enum class Style : std::uint8_t { kBare, kQuoted, kFlat };

bool begins_with_wildcard(Path path) { return !path.empty() && path[0].kind == PathStep::Kind::kAll; }

void begin_item(std::string& out) {
  if (!out.empty() && out.back() != '[') out += ',';
}

bool write_matches(Cell token, Path path, Style style, std::string& out);

// Gives the number of the items in which the path has matched.
std::size_t write_matches_in_items(Cell list, Path path, Style style, std::string& out) {
  std::size_t matched = 0;
  json::for_each_item(list, [&](Cell item) { matched += write_matches(item, path, style, out) ? 1 : 0; });
  return matched;
}

bool write_wildcard(Cell list, Path rest, Style style, std::string& out) {
  const bool flattens = begins_with_wildcard(rest);
  const Style inner = flattens || style == Style::kFlat ? Style::kFlat : Style::kQuoted;
  std::string items;
  const std::size_t matched = write_matches_in_items(list, rest.subspan(flattens ? 1 : 0), inner, items);
  const bool has_brackets = matched > 1 || flattens || style == Style::kQuoted;
  if (has_brackets || matched == 1) begin_item(out);
  if (has_brackets || matched == 1) out += has_brackets ? "[" + items + "]" : items;
  return matched != 0;
}

bool write_matches(Cell token, Path path, Style style, std::string& out) {
  const bool is_list = token.data[0] == '[';
  if (path.empty() && is_list && style == Style::kFlat) return write_matches_in_items(token, path, style, out) != 0;
  if (path.empty()) {
    begin_item(out);
    const std::size_t start = out.size();
    out.resize(start + token.size);
    const auto write = style == Style::kBare && json::is_string(token) ? json::write_text : json::write_compact;
    out.resize(write(token, &out[start]) - out.data());
    return true;
  }
  const PathStep& step = path[0];
  const Path rest = path.subspan(1);
  if (step.kind == PathStep::Kind::kAll) return is_list && write_wildcard(token, rest, style, out);
  bool has_matched = false;
  if (step.kind == PathStep::Kind::kKey) {
    json::for_each_member(token, [&](Cell key, Cell value) {
      if (!has_matched && value.data[0] != 'n' && json::is_string_of(key, step.key))
        has_matched = write_matches(value, rest, style, out);
    });
    return has_matched;
  }
  std::uint64_t index = 0;
  json::for_each_item(token, [&](Cell item) {
    if (index++ == step.index)
      has_matched = write_matches(item, rest, begins_with_wildcard(rest) ? Style::kQuoted : style, out);
  });
  return has_matched;
}

}  // namespace

Value json_at_path(const Operands& operands, TextPool& pool) {
  thread_local JsonDocument document;
  thread_local std::vector<PathStep> steps;
  const Cell token = document.first_value(text_of(operands[0]));
  std::string found;
  if (is_null(token) || !read_path(text_of(operands[1]), steps) || !write_matches(token, steps, Style::kBare, found))
    return null_value();
  return text_result(found, pool);
}

Value checked_json(const Operands& operands, TextPool& pool) {
  thread_local JsonDocument document;
  const Cell token = document.first_value(text_of(operands[0]));
  if (is_null(token) || !document.ends_with(token) || text_of(operands[1]).find(token.data[0]) == std::string::npos)
    return faulty(FaultKind::kNotNested);
  char* const start = pool.take(token.size);
  char* const end = json::write_compact(token, start);
  pool.keep_until(end);
  return {start, static_cast<std::uint32_t>(end - start), 0};
}

}  // namespace saltjoin
