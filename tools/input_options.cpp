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
constexpr const char* kShortRows = "error|pad";
constexpr const char* kBlankRows = "skip|keep";
constexpr const char* kQuotedEmpty = "null|text";
constexpr const char* kDates = "dmy|mdy";                    // In the order of Dates.
constexpr const char* kDuplicates = "all|first|last|error";  // In the order of Duplicates.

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

// A text of several bytes may hold \t and \xHH too.
void read_delimiter(const std::string& text, InputOptions& input) {
  constexpr std::size_t kMostBytes = 8;
  const std::string option = "--delimiter";
  const std::string_view typed = text == "tab" ? std::string_view("\\t") : text;
  std::string bytes;
  for (std::size_t at = 0; at < typed.size();) {
    const std::string_view rest = typed.substr(at);
    const std::size_t size = rest.starts_with("\\x") ? 4 : rest.starts_with("\\t") ? 2 : 1;
    bytes += parse_delimiter(option, std::string(rest.substr(0, size)));
    at += size;
  }
  if (bytes.empty() || bytes.size() > kMostBytes) refuse_value(option, text, "from 1 to 8 bytes, tab or spaces");
  input.delimiter = bytes.size() == 1 ? std::optional(bytes[0]) : std::nullopt;
  input.long_delimiter = bytes.size() == 1 ? "" : bytes;
}

Quoting parse_input_quote(const std::string& option, const std::string& text) {
  if (text != "none" && text != "\"" && text != "'") refuse_value(option, text, "none, '\"' or \"'\"");
  return text == "'" ? Quoting::kSingleQuote : parse_quote(option, text);
}

char parse_thousands(const std::string& option, const std::string& text) {
  if (text.size() != 1) refuse_value(option, text, "one byte, such as a comma");
  return text[0];
}

// The values that concern one input.
class InputArguments {
 public:
  InputArguments(const Arguments& arguments, std::size_t index, std::size_t inputs)
      : arguments_(arguments), index_(index), inputs_(inputs) {}

  // Those for this input alone come last, so that they win.
  [[nodiscard]] std::vector<std::string> all(const std::string& option) const {
    std::vector<std::string> values = arguments_.all(option);
    const bool is_for_all = std::ranges::count(side_options(), option, &Option::name) == 0;
    std::erase_if(values, [&](const std::string& text) { return !is_for_all || has_letter(text); });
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
  for (const std::string& text : given.all("--delimiter")) read_delimiter(text, input);
  given.read("--quote", input.quote, parse_input_quote);
  given.read("--escape", input.escape, parse_escape);
  given.read("--quoted-empty", input.quoted_empty_is_text,
             [](Text option, Text text) { return parse_choice(option, text, kQuotedEmpty) == 1; });
  given.read("--comment", input.comment, parse_text);
  given.read("--footer", input.footer, [](Text option, Text text) { return parse_count(option, text); });
  given.read("--thousands", input.thousands, parse_thousands);
  given.read("--dates", input.dates,
             [](Text option, Text text) { return static_cast<Dates>(1 + parse_choice(option, text, kDates)); });
  for (const std::string& text : given.all("--types"))
    input.types += (input.types.empty() ? "" : ",") + parse_text("--types", text);
  input.skip_is_given = !given.all("--skip").empty();
  given.read("--encoding", input.encoding, parse_text);
  given.read("--columns", input.columns, parse_names);
  given.read("--skip", input.skip, [](Text option, Text text) { return parse_count(option, text); });
  given.read("--max-row-size", input.max_row_size,
             [](Text option, Text text) { return parse_size(option, text, kLargestRow); });
  given.read("--bad-rows", input.skip_bad_rows,
             [](Text option, Text text) { return parse_choice(option, text, kBadRows) == 1; });
  given.read("--short-rows", input.pads_short_rows,
             [](Text option, Text text) { return parse_choice(option, text, kShortRows) == 1; });
  given.read("--blank-rows", input.keeps_blank_rows,
             [](Text option, Text text) { return parse_choice(option, text, kBlankRows) == 1; });
  given.read("--max-bad-rows", input.max_bad_rows, parse_row_limit);
  given.read("--as-of", input.as_of, [](Text option, Text text) { return parse_count(option, text); });
  given.read("--rejects", input.rejects, parse_text);
  given.read("--duplicates", input.duplicates,
             [](Text option, Text text) { return static_cast<Duplicates>(parse_choice(option, text, kDuplicates)); });
  input.duplicates_is_given = !given.all("--duplicates").empty();
  given.read("--unmatched", input.unmatched, parse_text);
  given.read("--max-unmatched", input.max_unmatched, parse_row_limit);
  if (!input.rejects.empty()) input.skip_bad_rows = true;
  return input;
}

void require_letters(const Arguments& arguments) {
  for (const Option& option : side_options()) {
    for (const std::string& text : arguments.all(option.name)) {
      if (has_letter(text) || (names_a_step(text) && option.name != "--duplicates")) continue;
      fail_usage(fmt::format("{0} needs an input's letter: {0} {1}{2}", option.name, option.value.substr(0, 2),
                             printable(text)));
    }
  }
}

// Sets the member for the inputs that the option names, and clears it for the others.
template <typename Flag>
void read_letters(const Arguments& arguments, const std::string& option, Flag InputOptions::*member,
                  std::vector<InputOptions>& inputs) {
  if (!arguments.has(option)) return;
  for (InputOptions& input : inputs) input.*member = false;
  for (const std::string& text : arguments.all(option)) {
    if (!is_letter_list(text)) refuse_value(option, text, "all, none or letters such as a,b");
    if (text == "all" || text == "none") {
      for (InputOptions& input : inputs) input.*member = text == "all";
      continue;
    }
    for (const std::string& letter : split(text, ','))
      inputs[input_of(option, letter[0], inputs.size())].*member = true;
  }
}

}  // namespace

std::vector<Option> input_options() {
  constexpr Repeat kEach = Repeat::kOncePerInput;
  std::vector<Option> options = under(
      "Reading text (for all inputs, or after a letter for one: --delimiter 'b=;')",
      {{"--delimiter", "TEXT", R"(Up to 8 bytes, tab, \xHH, or spaces for aligned columns (default: detected))", kEach},
       {"--quote", "CHAR", "A double or single quote: read each field that begins with it as quoted; none: no field",
        kEach},
       {"--escape", kEscapes, "Where a backslash escapes: inside quotes (Spark), or anywhere (PostgreSQL, MySQL)",
        kEach},
       {"--quoted-empty", kQuotedEmpty, "Whether a pair of quotes is null (default) or an empty text", kEach},
       {"--trim", "[a,b]",
        "Drop the spaces around each field, in all inputs, these or none (default: where one follows every delimiter)",
        Repeat::kMany},
       {"--encoding", "NAME", "Convert from this iconv encoding to UTF-8", kEach},
       {"--header", "all|none|a,b",
        "The inputs that have a header (default: those whose key is a name, or with words above numbers)",
        Repeat::kMany},
       {"--columns", "NAMES", "Name the columns of an input that has no header: a=id,pid,amount", kEach},
       {"--skip", "N", "Skip the first N lines of each file, and guess at no title", kEach},
       {"--comment", "TEXT", "Skip the lines that begin with this", kEach},
       {"--footer", "N", "Skip the last N lines of each file that are not empty", kEach},
       {"--null", "TEXT", "Take this text as null, like an empty field; repeatable", Repeat::kMany},
       {"--thousands", "CHAR", "Numbers may hold this between groups of three digits", kEach},
       {"--dates", kDates, "Whether 05/03/2024 has its day or its month first (default: as the first 1M shows)", kEach},
       {"--types", "TYPES",
        "Read these columns as int32, int64, float64, decimal(P,S), bool, date, timestamp, timestamptz, text or "
        "binary: "
        "a=id:int64. The word text alone makes all columns plain text",
        Repeat::kMany},
       {"--max-row-size", "SIZE", "Refuse a longer row (default 64M, at most 1G)", kEach},
       {"--short-rows", kShortRows, "A row with too few fields is bad (default), or is filled with nulls", kEach},
       {"--blank-rows", kBlankRows, "Skip a row of only delimiters (default), or keep it as nulls", kEach},
       {"--bad-rows", kBadRows, "Stop at a row of another width or with a broken quote (default), or skip it", kEach},
       {"--max-bad-rows", "LIMIT", "Fail after skipping more than N or P% of the rows (default 1%, at least 100)",
        kEach},
       {"--rejects", "FILE", "Skip bad rows, and keep their file, line, cause and text here", kEach}});
  options.push_back(
      {.name = "--raw-files",
       .value = "[a,b]",
       .help = "Read a Delta Lake, Iceberg, Hudi, Hive or unfinished folder as plain files, deleted rows too",
       .repeat = Repeat::kMany,
       .heading = "Reading folders"});
  options.push_back({"--as-of", "N", "Read this version of a Delta Lake table", kEach, "", "Reading folders"});
  options.push_back({"--outside-files", "[a,b]", "Follow the paths in a Delta Lake log that lead out of its table",
                     Repeat::kMany, "", "Reading folders"});
  return per_input(options);
}

std::vector<Option> side_options() {
  constexpr Repeat kEach = Repeat::kOncePerInput;
  std::vector<Option> options =
      under("Duplicate and unmatched rows",
            {{"--duplicates", std::string("b=") + kDuplicates,
              "Keep all of an input's rows with one key (default), keep one, or fail", kEach},
             {"--unmatched", "a=FILE",
              "Also write an input's unmatched rows; a-c=FILE: the rows joined so far that find no match in c", kEach},
             {"--max-unmatched", "a=LIMIT", "Fail if more than N or P% of an input's rows are unmatched; a-c= as above",
              kEach}});
  return per_input(options);
}

bool names_a_step(const std::string& text) {
  return text.size() >= 4 && text[1] == '-' && has_letter({text[0], '='}) && has_letter(text.substr(2));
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
  for (InputOptions& input : inputs) input.paths = arguments.all(list_argument(input.path));
  read_letters(arguments, "--header", &InputOptions::header, inputs);
  read_letters(arguments, "--trim", &InputOptions::trim, inputs);
  read_letters(arguments, "--outside-files", &InputOptions::outside_files, inputs);
  read_letters(arguments, "--raw-files", &InputOptions::raw_files, inputs);
  for (InputOptions& input : inputs) input.trim_is_given = arguments.has("--trim");
  return inputs;
}

}  // namespace saltjoin
