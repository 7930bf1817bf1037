#include "input_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "values.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kMostInputs = 26;
constexpr std::uint64_t kLargestRow = std::uint64_t{1} << 30;
constexpr const char* kBadRows = "error|skip";
constexpr const char* kDuplicates = "all|first|last|error";  // In the order of Duplicates.

bool is_letter(char byte) { return byte >= 'a' && byte <= 'z'; }
bool has_letter(const std::string& text) { return text.size() >= 2 && is_letter(text[0]) && text[1] == '='; }

std::size_t input_of(const std::string& option, char letter, std::size_t inputs) {
  const auto index = static_cast<std::size_t>(letter - 'a');
  if (index < inputs) return index;
  fail_usage(fmt::format("{}: there is no input {}; the last is {}", option, letter, input_letter(inputs - 1)));
}

// A name in brackets may hold commas.
std::vector<std::string> parse_names(const std::string& option, const std::string& text) {
  std::vector<std::string> names;
  const std::string list = text + ",";
  for (std::size_t at = 0; at < list.size();) {
    const bool literal = list[at] == '[' && list.find("],", at) != std::string::npos;
    const std::string_view end = literal ? "]," : ",";
    const std::size_t begin = at + (literal ? 1 : 0);
    names.push_back(list.substr(begin, list.find(end, begin) - begin));
    if (names.back().empty()) refuse_value(option, text, "a name for each column");
    at = begin + names.back().size() + end.size();
  }
  return names;
}

// The values that concern one input.
class InputArguments {
 public:
  InputArguments(const Arguments& arguments, std::size_t index, std::size_t inputs)
      : arguments_(arguments), index_(index), inputs_(inputs) {}

  // Those for this input alone come last, so that they win.
  [[nodiscard]] std::vector<std::string> all(const std::string& option) const {
    std::vector<std::string> values = arguments_.all(option);
    std::erase_if(values, has_letter);
    for (const std::string& text : arguments_.all(option)) {
      if (has_letter(text) && input_of(option, text[0], inputs_) == index_) values.push_back(text.substr(2));
    }
    return values;
  }

  template <typename Member, typename Parse>
  void read(const std::string& option, Member& member, Parse parse) const {
    for (const std::string& text : all(option)) member = parse(option, text);
  }

 private:
  const Arguments& arguments_;
  std::size_t index_;
  std::size_t inputs_;
};

InputOptions read_input(const std::string& path, const InputArguments& given) {
  using Text = const std::string&;
  InputOptions input{.path = parse_text("INPUT", path), .nulls = given.all("--null")};
  given.read("--delimiter", input.delimiter, parse_delimiter);
  given.read("--quote", input.quote, parse_quote);
  given.read("--encoding", input.encoding, parse_text);
  given.read("--columns", input.columns, parse_names);
  given.read("--skip", input.skip, [](Text option, Text text) { return parse_count(option, text); });
  given.read("--max-row-size", input.max_row_size,
             [](Text option, Text text) { return parse_size(option, text, kLargestRow); });
  given.read("--bad-rows", input.skip_bad_rows,
             [](Text option, Text text) { return parse_choice(option, text, kBadRows) == 1; });
  given.read("--max-bad-rows", input.max_bad_rows, parse_row_limit);
  given.read("--rejects", input.rejects, parse_text);
  given.read("--duplicates", input.duplicates,
             [](Text option, Text text) { return static_cast<Duplicates>(parse_choice(option, text, kDuplicates)); });
  given.read("--unmatched", input.unmatched, parse_text);
  given.read("--max-unmatched", input.max_unmatched, parse_row_limit);
  if (!input.rejects.empty()) input.skip_bad_rows = true;
  return input;
}

void require_letters(const Arguments& arguments) {
  for (const Option& option : side_options()) {
    for (const std::string& text : arguments.all(option.name)) {
      if (has_letter(text)) continue;
      fail_usage(fmt::format("{0} needs an input's letter: {0} {1}{2}", option.name, option.value.substr(0, 2),
                             printable(text)));
    }
  }
}

void read_headers(const Arguments& arguments, std::vector<InputOptions>& inputs) {
  if (!arguments.has("--header")) return;
  for (InputOptions& input : inputs) input.header = false;
  for (const std::string& text : arguments.all("--header")) {
    if (text == "all" || text == "none") {
      for (InputOptions& input : inputs) input.header = text == "all";
      continue;
    }
    for (const std::string& letter : split(text, ',')) {
      if (letter.size() != 1 || !is_letter(letter[0]))
        refuse_value("--header", text, "all, none or letters such as a,b");
      inputs[input_of("--header", letter[0], inputs.size())].header = true;
    }
  }
}

}  // namespace

std::vector<Option> input_options() {
  return {
      {"--delimiter", "BYTE",
       R"(One byte, tab or \xHH (default: detected). This option and those down to --rejects hold for all inputs, )"
       "or after a letter for one: --delimiter 'b=;'",
       Repeat::kMany},
      {"--quote", "none|\"", "Never, or always, read a field that begins with a quote as RFC 4180 does", Repeat::kMany},
      {"--encoding", "NAME", "Convert from this iconv encoding to UTF-8", Repeat::kMany},
      {"--columns", "NAMES", "Name the columns of an input that has no header: a=id,pid,amount", Repeat::kMany},
      {"--skip", "N", "Skip the first N lines of each file", Repeat::kMany},
      {"--null", "TEXT", "Take this text as null, like an empty field; repeatable", Repeat::kMany},
      {"--max-row-size", "SIZE", "Refuse a longer row (default 64M, at most 1G)", Repeat::kMany},
      {"--bad-rows", kBadRows, "Stop at a row of another width or with a broken quote (default), or skip it",
       Repeat::kMany},
      {"--max-bad-rows", "LIMIT", "Fail after skipping more than N or P% of the rows (default 1%, at least 100)",
       Repeat::kMany},
      {"--rejects", "FILE", "Skip bad rows, and keep their file, line, cause and text here", Repeat::kMany},
      {"--header", "all|none|a,b", "The inputs that have a header (default: those whose key is given by name)",
       Repeat::kMany}};
}

std::vector<Option> side_options() {
  return {{"--duplicates", std::string("b=") + kDuplicates,
           "Keep all of an input's rows with one key (default), keep one, or fail", Repeat::kMany},
          {"--unmatched", "a=FILE", "Also write an input's unmatched rows", Repeat::kMany},
          {"--max-unmatched", "a=LIMIT", "Fail if more than N or P% of an input's rows are unmatched", Repeat::kMany}};
}

std::vector<InputOptions> read_inputs(const Arguments& arguments) {
  const std::vector<std::string> paths = arguments.all("INPUT");
  if (paths.empty()) fail_usage("an input is needed: a file, a directory, a quoted glob, or - for standard input");
  if (paths.size() > kMostInputs) {
    fail_usage(fmt::format("{} inputs, and only {} letters; quote a glob to make its files one input", paths.size(),
                           kMostInputs));
  }
  require_letters(arguments);
  std::vector<InputOptions> inputs;
  inputs.reserve(paths.size());
  for (const std::string& path : paths) inputs.push_back(read_input(path, {arguments, inputs.size(), paths.size()}));
  read_headers(arguments, inputs);
  return inputs;
}

}  // namespace saltjoin
