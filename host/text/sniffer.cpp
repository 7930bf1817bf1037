#include "text/sniffer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/fs/extensions.hpp"
#include "job/declared_table.hpp"
#include "job/message.hpp"
#include "row/text/format.hpp"
#include "tables/partitions.hpp"
#include "text/bad_rows.hpp"
#include "text/declared_format.hpp"
#include "text/delimiter_guess.hpp"
#include "text/header_guess.hpp"
#include "text/hints.hpp"
#include "text/json_columns.hpp"
#include "text/part_headers.hpp"
#include "text/profiler.hpp"

namespace saltjoin {
namespace {

constexpr std::string_view kCandidates = "\x01\t,;|";  // A tie goes to the first of Hadoop's two.

bool is_hadoops(char delimiter) { return Format{delimiter}.for_hadoop(); }

std::size_t header_row(const Sample& sample, const WantedNames& names, const InputOptions& options) {
  return names.empty() && options.skip_is_given ? 0 : guess_header(sample, names);
}

class Sniffer {
 public:
  Sniffer(const InputOptions& options, HeaderRequest request, const Parts& parts, Profiler& profiler, const Warn& warn)
      : options_(options),
        request_(std::move(request)),
        parts_(parts),
        head_of_(parts.head_of),
        profiler_(profiler),
        warn_(warn),
        name_(printable(options.path)) {}

  SniffedFormat sniff() {
    sample_ = sample_with(find_delimiter());
    if (!sample_.rows().empty()) decide_on_header();
    format_ = {.dialect = sample_.dialect(),
               .has_rows = !sample_.rows().empty(),
               .has_header = request_.has_header,
               .key_names = request_.wanted,
               .schema = {.path = options_.path, .names = options_.columns, .begins_with_data = begins_with_data_},
               .letter = request_.letter};
    Schema& schema = format_.schema;
    schema.has_names = request_.has_header || !options_.columns.empty() || !request_.is_decided;
    schema.width = static_cast<std::uint32_t>(options_.columns.size());
    if (!format_.has_rows) return format_;

    top_ = request_.has_header ? header_row(sample_, request_.wanted, options_) : 0;
    if (schema.width == 0) schema.width = request_.has_header ? top().split.fields : headerless_width();
    if (std::max(schema.width, request_.has_header ? top().split.fields : 0) > kMostColumns) {
      fail(fmt::format("{}:{}: more than {} columns; --delimiter names the delimiter", printable(top().head->name()),
                       top().line, count_text(kMostColumns)));
    }
    if (request_.has_header) take_header();
    note_preamble();
    note_causes();
    if (request_.has_header) {
      doubt_header();
    } else if (!options_.header && !begins_with_data_) {
      doubt_first_row();
    }
    return format_;
  }

 private:
  [[nodiscard]] const SampleRow& top() const { return sample_.rows()[top_]; }
  [[nodiscard]] std::string top_place() const {
    return fmt::format("{}:{}", printable(top().head->name()), top().line);
  }

  [[nodiscard]] Sample sample_with(char delimiter) const {
    Dialect dialect = dialect_for(delimiter, options_);
    Sample sample(head_of_, dialect, options_.nulls);
    if (options_.trim || options_.trim_is_given || !may_be_spaced(sample)) return sample;
    dialect.trims = true;
    Sample trimmed(head_of_, dialect, options_.nulls);
    return is_spaced(trimmed) ? trimmed : sample;
  }

  [[nodiscard]] static bool header_holds(const Sample& sample, const WantedNames& names) {
    return sample.holds_names(sample.rows()[guess_header(sample, names)], names);
  }

  [[nodiscard]] bool yields_named_columns(const Sample& sample) const {
    if (!options_.columns.empty())
      return options_.columns.size() > 1 && sample.rows_of_width(options_.columns.size()) != 0;
    if (request_.wanted.empty()) return false;
    return sample.rows()[guess_header(sample, request_.wanted)].width() > 1 && header_holds(sample, request_.wanted);
  }

  [[nodiscard]] char find_delimiter() const {
    if (options_.delimiter || !options_.long_delimiter.empty()) return kNoDelimiter;  // dialect_for() takes theirs.
    if (const std::optional<char> declared = head_of_(0)->declared_delimiter()) return *declared;
    if (delimiter_of_extension(head_of_(0)->name()) == '\t') return '\t';
    std::vector<DelimiterTrial> trials;
    for (const char candidate : kCandidates) {
      const Sample sample = sample_with(candidate);
      if (sample.rows().empty()) return candidate == kCandidates[0] ? delimiter_of_nothing() : candidate;
      trials.push_back(try_delimiter(sample, yields_named_columns(sample), options_.pads_short_rows));
    }
    const std::string left = likeliest_delimiters(trials);
    if (left.empty()) return kNoDelimiter;
    if (left.size() == 1 || is_hadoops(left[0])) return left[0];
    fail_usage(fmt::format("{}: the delimiter could be {} or {}; say which with --delimiter", name_,
                           delimiter_name(left[0]), delimiter_name(left[1])));
  }

  // An input with no rows has no delimiter, unless its blank rows are made of one.
  [[nodiscard]] char delimiter_of_nothing() const {
    return sample_with(kNoDelimiter).rows().empty() ? kNoDelimiter : kCandidates[0];
  }

  void decide_on_header() {
    for (const std::string& name : request_.possible_names) {
      const WantedNames names{{name, {name}}};
      if (!request_.wanted.empty() || !header_holds(sample_, names)) continue;
      request_.has_header = true;
      request_.wanted = names;
    }
    if (!request_.has_header && !options_.header && options_.columns.empty()) judge_first_row();
    if (request_.is_decided || request_.has_header) return;
    fail_usage(name_ +
               ": only partition columns are named, so --header or --columns must say whether its files have a header");
  }

  // A number that all files begin with is no name, unless a column of numbers or times leaves that open.
  void judge_first_row() {
    const std::size_t top = header_row(sample_, {}, options_);
    const FirstRow first = profiler_.judge_first_row(sample_, top);
    begins_with_data_ = first == FirstRow::kData && top == 0;
    const bool may_be_names =
        first == FirstRow::kOpen || (first == FirstRow::kUntold && !sample_.holds_number_or_date(sample_.rows()[0]));
    request_.has_header =
        first == FirstRow::kHeader || (may_be_names && top == 0 && begin_with_same_row(parts_, sample_));
    request_.has_header |= request_.is_usual && !begins_with_data_;
    request_.is_decided |= begins_with_data_;
  }

  // Where short rows are padded, they may well be the commonest.
  [[nodiscard]] std::uint32_t headerless_width() const {
    if (!options_.pads_short_rows) return sample_.commonest_width();
    return std::max(std::ranges::max(sample_.all_rows(), {}, &SampleRow::width).width(), 1U);
  }

  void take_header() {
    const SampleRow& row = top();
    if (row.split.verdict == Verdict::kTooLong)
      fail_too_long(row.head->name(), row.line, sample_.dialect().max_row_bytes);
    if (!row.is_good()) {
      std::string hint = other_dialect_hint(row.head->text_from(row), format_, std::nullopt);
      if (hint.empty() && row.text().starts_with('#')) hint = comment_hint(row.text(), format_);
      if (hint.empty())
        hint = "--skip N passes over lines above the real one, and --quote none makes quotes ordinary characters";
      fail(fmt::format("{}: {} in the header, {}; {}", top_place(), cause_of(row.split.verdict, 0, 0),
                       shown(row.text()), hint));
    }
    format_.header = sample_.fields_of(row);
    format_.header_file = row.head->name();
    format_.header_line = row.line;
    if (options_.columns.empty()) format_.schema.names = format_.header;
    if (format_.schema.width == row.width() && row.width() >= 2) mend_short_header();
  }

  // Rows may end in a delimiter that the header lacks, or begin with R's row names.
  void mend_short_header() {
    std::size_t rows = 0;
    bool ends_are_empty = true;
    bool starts_are_quoted = true;
    for (const SampleRow& row : sample_.all_rows().subspan(top_ + 1)) {
      const bool is_of_later_file = row.head != top().head;
      if (is_of_later_file && row.line == top().line && row.width() != top().width()) return;  // It has other columns.
      if (is_of_later_file && row.line <= top().line) continue;                                // Its header or title.
      if (row.width() != top().width() + 1) return;
      // A delimiter that is only quoted or escaped in another way makes a bad row, and its message names the option.
      if (!other_dialect_hint(row.text(), format_, top().width()).empty()) return;
      const std::vector<std::string> fields = sample_.fields_of(row);
      ends_are_empty = ends_are_empty && !fields.empty() && fields.back().empty();
      starts_are_quoted = starts_are_quoted && row.text().starts_with(sample_.dialect().quote);
      ++rows;
    }
    if (rows < 2) return;
    Schema& schema = format_.schema;
    format_.dialect.ends_in_delimiter = ends_are_empty;
    if (ends_are_empty || !options_.columns.empty()) return;
    schema.first_is_unnamed = true;
    schema.names.emplace(schema.names.begin());
    ++schema.width;
    if (starts_are_quoted) return;
    warn_(
        fmt::format("{}: its rows have one more field than this header, so the first is taken as an unnamed column of "
                    "row names; --columns with --header names all",
                    top_place()));
  }

  [[nodiscard]] bool any_row_holds(std::string_view bytes) const {
    return std::ranges::any_of(sample_.rows(), [&](const SampleRow& row) {
      return row.text().find_first_of(bytes) != std::string_view::npos;
    });
  }

  [[nodiscard]] std::string skip_hint(const SampleRow& start) const {
    return fmt::format("line {} is {}: if the table starts at line {}, {} passes over what is above it", top().line,
                       shown(top().text()), start.line, option_for(format_, "--skip", std::to_string(start.line - 1)));
  }

  // --skip is offered only if it would drop no row of data, and would not make one the header.
  void note_preamble() {
    const std::size_t width = options_.columns.empty() ? sample_.commonest_width() : options_.columns.size();
    const std::span<const SampleRow> rows = sample_.rows().subspan(top_);
    const auto start = std::ranges::find(rows, width, &SampleRow::width);
    if (start == rows.begin() || start == rows.end() || format_.schema.first_is_unnamed ||
        format_.dialect.ends_in_delimiter)
      return;
    // A first row that is fuller than the usual one, or whose width comes again, belongs to a ragged table.
    const auto is_like_top = [&](const SampleRow& row) { return row.width() > 1 && row.width() == top().width(); };
    const bool is_ragged = top().filled_fields > start->width() || std::any_of(start, rows.end(), is_like_top);
    const bool holds_names = !request_.wanted.empty() && sample_.holds_names(top(), request_.wanted);
    if (is_ragged || (holds_names && top().width() > 1)) return;
    const SampleRow& typical = start + 1 != rows.end() && start[1].width() == width ? start[1] : *start;
    if (request_.has_header && sample_.share_numbers(*start, typical)) return;
    const auto is_data = [&](const SampleRow& row) { return resembles_data(sample_, row, typical); };
    if (std::any_of(rows.begin() + (request_.has_header ? 1 : 0), start, is_data)) return;
    format_.preamble_lines = start->line - 1;
    format_.preamble_hint = skip_hint(*start);
  }

  // Finds why a column that the user asks for might be missing. Most causes also spoil the values, and get a warning.
  void note_causes() {
    std::string& hint = format_.schema.hint;
    const bool lacks_names = !request_.wanted.empty() && !sample_.holds_names(top(), request_.wanted);
    if (any_row_holds({"\0", 1})) {
      hint = "its first rows hold NUL bytes: if it is UTF-16 without a BOM, give --encoding UTF-16LE or UTF-16BE";
    } else if (begins_with_comments(sample_, top_, request_.has_header) && (request_.wanted.empty() || lacks_names)) {
      hint = format_.preamble_hint = comment_hint(top().text(), format_);
    } else if (!options_.delimiter && options_.long_delimiter.empty()) {
      hint = wider_delimiter_hint(sample_, top_, format_);
    }
    if (hint.empty()) hint = escaped_delimiters_hint(sample_, head_of_, format_);
    if (hint.empty()) hint = misread_line_hint(top().text(), format_);
    format_.schema.lacks_delimiter = format_.schema.width == 1 && any_row_holds(std::string(kCandidates) + " :");
    if (!hint.empty()) return warn_(name_ + ": " + hint);

    const std::span<const SampleRow> below = sample_.rows().subspan(top_ + 1);
    const auto named = std::ranges::find_if(
        below, [&](const SampleRow& row) { return lacks_names && sample_.holds_names(row, request_.wanted); });
    if (named != below.end()) {
      hint = skip_hint(*named);
    } else if (format_.schema.lacks_delimiter && format_.preamble_hint.empty()) {
      hint = fmt::format("it was read as one column, as in {}: --delimiter names what separates its fields",
                         shown(sample_.rows().back().text()));
    } else {
      hint = format_.preamble_hint;
    }
    if (sample_.dialect().delimiter == kNoDelimiter && any_row_holds(kCandidates)) {
      warn_(name_ + " is read as one column, though a row holds a possible delimiter; --delimiter names one");
    }
  }

  void doubt_header() const {
    const std::optional<std::size_t> second =
        options_.skip_is_given ? std::nullopt : second_header(sample_, request_.wanted);
    if (second) {
      const SampleRow& row = sample_.rows()[*second];
      warn_(fmt::format("{}:{}: {} seems to begin a second table, and is not taken as the header; {} starts there",
                        printable(row.head->name()), row.line, shown(row.text()),
                        option_for(format_, "--skip", std::to_string(row.line - 1))));
    }
    if (!request_.wanted.empty() || options_.skip_is_given || 2 * top().filled_fields >= top().width()) return;
    warn_(
        fmt::format("{}: {} is taken as the header, though most of its names are empty; --skip N names the lines above "
                    "the header, and {} confirms this one",
                    top_place(), shown(top().text()), option_for(format_, "--skip", std::to_string(top().line - 1))));
  }

  void doubt_first_row() const {
    const bool is_csv = delimiter_of_extension(top().head->name()) == ',';
    if (!is_csv && (top().width() != format_.schema.width || !has_text_above_numbers(sample_, 0))) return;
    warn_(fmt::format("{}: its first row, {}, is read as data; --header says whether it is a header", name_,
                      shown(top().text())));
  }

  const InputOptions& options_;
  HeaderRequest request_;
  const Parts& parts_;
  const HeadOf& head_of_;
  Profiler& profiler_;
  const Warn& warn_;
  std::string name_;
  Sample sample_;
  std::size_t top_ = 0;  // The sample's first row that is read: the header, if there is one.
  bool begins_with_data_ = false;
  SniffedFormat format_;
};

}  // namespace

Dialect dialect_for(char guessed_delimiter, const InputOptions& options) {
  Dialect dialect{.delimiter = options.delimiter.value_or(guessed_delimiter),
                  .max_row_bytes = static_cast<std::uint32_t>(options.max_row_size),
                  .quote = options.quote == Quoting::kSingleQuote ? '\'' : '"',
                  .escapes = static_cast<EscapeRule>(options.escape),
                  .is_aligned = options.long_delimiter == "spaces",
                  .trims = options.trim,
                  .keeps_empty_text = options.quoted_empty_is_text};
  if (dialect.is_aligned) {
    dialect.delimiter = ' ';
  } else if (!options.long_delimiter.empty()) {
    dialect.delimiter = options.long_delimiter[0];
    for (const char byte : options.long_delimiter) dialect.long_delimiter.append(byte);
  }
  for (const char byte : options.comment) dialect.comment.append(byte);
  if (options.quote == Quoting::kNone || (options.quote == Quoting::kAuto && options.escape == Escape::kAll)) {
    dialect.quotes = QuoteRule::kNone;
  } else if (options.quote == Quoting::kAuto && options.escape == Escape::kNone && options.long_delimiter.empty() &&
             is_hadoops(dialect.delimiter)) {
    dialect.quotes = QuoteRule::kSameLine;
  }
  if (has_declared_format(options) && options.declared->format == FileFormat::kText) {
    const TextLayout& text = options.declared->text;
    dialect.is_declared = true;
    dialect.drops_extra_fields = !text.needs_all_fields;
    dialect.is_hives = text.kind != TextLayout::Kind::kCsv;
  }
  return dialect;
}

SniffedFormat sniff_format(const InputOptions& options, const HeaderRequest& request, const ValueRules& rules,
                           const Parts& parts, const Warn& warn) {
  SniffedFormat format;
  Schema& schema = format.schema;
  if (has_declared_format(options)) {
    format = declared_format(options, rules, parts, warn);
  } else if (is_json_lines(options, parts)) {
    format = sniff_json_lines(options, rules, parts);
  } else {
    Profiler profiler(parts, options, rules);
    format = Sniffer(options, request, parts, profiler, warn).sniff();
    if (format.has_header && format.has_rows) merge_part_headers(parts, options, format);
    schema.profiles = format.has_rows ? profiler.profiles(format) : std::vector<ColumnProfile>(schema.width);
  }
  const std::vector<InputFile> files(parts.files.begin(), parts.files.end());
  schema.partition_names = partition_names(files);
  if (schema.partition_names.empty() && has_declared_format(options)) {
    for (const NamedColumn& column : options.declared->partitions) schema.partition_names.push_back(column.name);
  }
  for (const std::string& name : schema.partition_names)
    schema.profiles.push_back(profile_of_partition(files, name, rules));
  return format;
}

}  // namespace saltjoin
