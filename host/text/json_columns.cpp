#include "text/json_columns.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "io/fs/extensions.hpp"
#include "job/declared_table.hpp"
#include "job/message.hpp"
#include "json/line_parser.hpp"
#include "json/tokens.hpp"
#include "tables/folder_tree.hpp"
#include "text/bad_rows.hpp"
#include "text/column_tally.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kJsonSampleBytes = 1 << 20;
constexpr std::size_t kMostJsonKeys = 100'000;
constexpr std::string_view kJsonSpaces = " \t\r\n";

// A string stays a text in a typed output, unless it is a date or a time, for which JSON has no type.
class JsonTally {
 public:
  void add(Cell token, const ValueRules& rules) {
    if (is_null(token) || token.data[0] == 'n') return;
    std::string text = json::is_string(token) ? json::text_of_string(token) : std::string(text_of(token));
    if (json::is_number(token)) std::ranges::replace(text, '.', rules.point);
    const std::size_t size = text.size();
    const ValueClass seen = tally_.add(cell_of({text.append(kSlackBytes, '\0').data(), size}), rules);
    has_other_strings_ |= json::is_string(token) && seen != ValueClass::kTime && seen != ValueClass::kNullWord;
  }

  [[nodiscard]] ColumnProfile profile(const ValueRules& rules) const {
    ColumnProfile profile = tally_.profile(rules);
    if (has_other_strings_) profile.fitting = {};
    return profile;
  }

 private:
  ColumnTally tally_;
  bool has_other_strings_ = false;
};

// Calls `visit(object, line)` for each row, until that gives false. The parser tells which keys are not news.
void for_each_object(const JsonLines& lines, const std::vector<std::string>& known_keys,
                     const std::function<bool(Cell, const json::Line&)>& visit) {
  const json::LineParser parser(known_keys, std::vector<std::size_t>(known_keys.size()));
  lines([&](std::string_view text) {
    const bool is_all_utf8 = json::is_utf8(text);
    for (const char* at = text.data(); at != text.data() + text.size();) {
      Cell unused{};
      const json::Line line = parser.parse(at, &unused);
      const std::string_view own(std::exchange(at, line.end + 1), line.end);
      if (line.kind != json::Line::Kind::kRow || !(is_all_utf8 || json::is_utf8(own))) continue;
      if (!visit(cell_of(own.substr(own.find('{'))), line)) return false;
    }
    return true;
  });
}

// The keys that lead to the value of that name, in any case. Empty if there is none.
std::vector<std::string> keys_to(Cell object, std::string_view name) {
  std::vector<std::string> keys;
  json::for_each_member(object, [&](Cell key, Cell value) {
    if (!keys.empty() || (key.flags == 0 && key.size - 2 > name.size())) return;
    const std::string text = json::text_of_string(key);
    if (text.size() > name.size() || ::strncasecmp(text.data(), name.data(), text.size()) != 0) return;
    if (text.size() < name.size() && name[text.size()] == '.') keys = keys_to(value, name.substr(text.size() + 1));
    if (text.size() == name.size() || !keys.empty()) keys.insert(keys.begin(), text);
  });
  return keys;
}

void add_key(const std::string& key, const ColumnProfile& profile, Schema& schema) {
  schema.names.push_back(key);
  schema.profiles.insert(schema.profiles.begin() + schema.width++, profile);
}

bool begins_array(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kJsonSpaces);
  return first != std::string_view::npos && text[first] == '[';
}

// `[id],[name]` is a header, so an array is taken for JSON only if an object opens it.
bool begins_as_json(Head& head, const InputOptions& options) {
  std::string_view start = head.first_lines(1, options.max_row_size);
  const bool is_array = begins_array(start);
  if (is_array) start = head.first_lines(kFirstReadBytes, options.max_row_size).substr(start.find('[') + 1);
  const std::size_t first = start.find_first_not_of(kJsonSpaces);
  if (first == std::string_view::npos || start[first] != '{') return false;
  std::string line(start.substr(first, start.find_first_of("\r\n", first) - first));
  Cell unused{};
  return is_array ||
         json::LineParser({}, {}).parse(line.append(kSlackBytes, '\n').data(), &unused).kind != json::Line::Kind::kBad;
}

// No key was found, so the first line that is not blank says why.
void refuse_first_line(Head& head, const InputOptions& options) {
  const std::string text =
      std::string(head.first_lines(kJsonSampleBytes, options.max_row_size)).append(kSlackBytes, '\n');
  const std::size_t first = text.find_first_not_of(kJsonSpaces);
  if (first == std::string::npos) return;
  const std::uint64_t number = options.skip + 1 + std::count(text.data(), &text[first], '\n');
  Cell unused{};
  const json::Line line = json::LineParser({}, {}).parse(&text[first], &unused);
  const std::string_view own(&text[first], line.end);
  if (own.size() > options.max_row_size) fail_too_long(head.name(), number, options.max_row_size);
  if (line.kind == json::Line::Kind::kRow && json::is_utf8(own)) return;
  const std::string cause = json::cause_of(line, &text[first]);
  if (line.kind == json::Line::Kind::kTooDeep) fail(fmt::format("{}:{}: {}", printable(head.name()), number, cause));
  fail(fmt::format("{}:{}: {}: {}; JSON Lines have one whole object on each line, and --delimiter reads delimited text",
                   printable(head.name()), number, cause, shown(own)));
}

}  // namespace

bool is_json_lines(const InputOptions& options, const Parts& parts) {
  if (options.declared != nullptr && options.declared->format == FileFormat::kJsonLines) return true;
  const auto has_json_name = [](const InputFile& file) { return format_of(file.path) == FileFormat::kJsonLines; };
  const auto has_text_name = [](const InputFile& file) { return delimiter_of_extension(file.path).has_value(); };
  const bool is_told_text = options.delimiter || !options.long_delimiter.empty() || !options.columns.empty();
  const auto named = std::ranges::find_if(parts.files, has_json_name);
  const auto first = std::ranges::find_if(parts.files, [](const InputFile& file) { return file.size != 0U; });
  if (first == parts.files.end()) return named != parts.files.end();
  const auto head = [&]() -> Head& { return *parts.head_of(first - parts.files.begin()); };
  if (named == parts.files.end()) {
    const bool has_no_extension =
        last_name_of(without_codec_extension(first->path)).find('.') == std::string_view::npos;
    return (has_no_extension || !first->size) && !has_text_name(*first) && !is_told_text &&
           begins_as_json(head(), options);
  }
  if (const auto text = std::ranges::find_if(parts.files, has_text_name); text != parts.files.end()) {
    fail(fmt::format("{}: it is JSON Lines, and {} is delimited text; a glob can leave one kind out",
                     printable(named->path), printable(text->path)));
  }
  return !is_told_text || begins_as_json(head(), options);
}

std::string_view as_json_lines(std::span<char> text, bool cr_ends_rows) {
  char* const end = text.data() + text.size();
  for (char* at = text.data(); cr_ends_rows && at != end; ++at) {
    if (*at == '\r' && (at + 1 == end || at[1] != '\n')) *at = '\n';
  }
  if (text.empty() || text.back() == '\n') return {text.data(), end};
  *end = '\n';
  return {text.data(), end + 1};
}

JsonLines first_json_lines(const InputOptions& options, const HeadOf& head_of) {
  return [&options, head_of](const TakeLines& take) {
    std::size_t bytes = 0;
    for (std::size_t file = 0; Head* const head = bytes < kJsonSampleBytes ? head_of(file) : nullptr; ++file) {
      std::string text(head->first_lines(kJsonSampleBytes - bytes, options.max_row_size));
      if (begins_array(text)) {
        fail(printable(head->name()) +
             ": it is one JSON array, and only JSON Lines are read; jq -c '.[]' writes its objects one to a line");
      }
      const std::size_t size = text.size();
      bytes += std::max(size, kFirstReadBytes);  // Each head is kept, so few are opened.
      const bool has_only_crs = text.find('\n') == std::string::npos;
      if (!take(as_json_lines({text.append(kSlackBytes, '\0').data(), size}, has_only_crs))) return;
    }
  };
}

SniffedFormat sniff_json_lines(const InputOptions& options, const ValueRules& rules, const Parts& parts) {
  SniffedFormat format{.dialect = {.delimiter = kNoDelimiter, .quotes = QuoteRule::kNone}, .has_rows = true};
  format.dialect.max_row_bytes = static_cast<std::uint32_t>(options.max_row_size);
  format.schema = {.path = options.path, .has_names = true, .format = FileFormat::kJsonLines};
  add_new_keys(first_json_lines(options, parts.head_of), rules, format.schema);
  if (format.schema.width == 0 && !options.skip_bad_rows && options.comment.empty())
    refuse_first_line(*parts.head_of(0), options);
  return format;
}

void add_new_keys(const JsonLines& lines, const ValueRules& rules, Schema& schema) {
  struct NewKey {
    std::string name;
    JsonTally tally;
    std::uint64_t first_byte = 0;
  };
  constexpr std::size_t kKnown = ~std::size_t{0};
  std::unordered_map<std::string, std::size_t> numbers;
  for (const std::string& name : schema.names) numbers.emplace(name, kKnown);
  std::deque<NewKey> keys;
  std::uint64_t bytes = 0;
  for_each_object(lines, schema.names, [&](Cell object, const json::Line& line) {
    bytes += object.size;
    if (line.other_key.size == 0) return true;
    json::for_each_member(object, [&](Cell key, Cell value) {
      const auto [entry, is_new] = numbers.try_emplace(json::text_of_string(key), keys.size());
      if (is_new) keys.push_back({entry->first, {}, bytes});
      if (numbers.size() > kMostJsonKeys)
        fail(fmt::format("{}: it has over {} different keys", printable(schema.path), count_text(kMostJsonKeys)));
      if (entry->second != kKnown && bytes - keys[entry->second].first_byte <= kJsonSampleBytes)
        keys[entry->second].tally.add(value, rules);
    });
    return true;
  });
  for (const NewKey& key : keys) add_key(key.name, key.tally.profile(rules), schema);
}

bool add_named_column(const std::string& name, const JsonLines& lines, const ValueRules& rules, Schema& schema) {
  std::vector<std::string> keys;
  JsonTally tally;
  std::uint64_t bytes = 0;  // Since it was found.
  const bool may_be_nested = name.find('.') != std::string::npos;
  for_each_object(lines, schema.names, [&](Cell object, const json::Line& line) {
    if (keys.empty() && (may_be_nested || line.other_key.size != 0)) keys = keys_to(object, name);
    if (keys.empty()) return true;
    tally.add(json::value_at(object, keys), rules);
    return (bytes += object.size) < kJsonSampleBytes;
  });
  if (keys.empty() || std::ranges::count(schema.nested, keys, &NestedColumn::keys) != 0) return false;
  const bool is_new_key = std::ranges::count(schema.names, keys[0]) == 0;
  const ColumnProfile of_objects{.kind = ColumnKind::kText, .ordered_as = ColumnKind::kText};
  if (is_new_key) add_key(keys[0], keys.size() == 1 ? tally.profile(rules) : of_objects, schema);
  if (keys.size() == 1) return is_new_key;
  schema.nested.push_back({fmt::to_string(fmt::join(keys, ".")), keys, tally.profile(rules)});
  return true;
}

void fail_bad_json(std::string_view file, std::uint64_t line, const std::string& cause, std::string_view text) {
  fail(fmt::format("{}:{}: {}: {}; {}--bad-rows skip leaves such rows out, and --rejects FILE keeps them",
                   printable(file), line, cause, shown(text),
                   json::is_utf8(text) ? "" : "--encoding names the encoding; "));
}

}  // namespace saltjoin
