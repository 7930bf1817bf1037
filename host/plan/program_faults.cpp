// The words for what goes wrong while a program runs.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "job/message.hpp"
#include "plan/program.hpp"
#include "row/evaluator.hpp"

namespace saltjoin {
namespace {

constexpr std::string_view kMakesItNull = "--bad-numbers null makes such values null";

bool is_number(std::string_view text, char point, char thousands = 0) {
  Number number{};
  return read_number(cell_of(text), point, number, thousands);
}

// Such as replace(x, '$', ''), for the first sign that the text has.
std::string sign_hint(std::string_view text) {
  const Cell cell = cell_of(text);
  for (std::uint32_t at = 0; at < cell.size; ++at) {
    const std::string_view sign = text.substr(at, std::max(number_sign_bytes(cell, at), fixed_space_bytes(cell, at)));
    if (sign.empty()) continue;
    if (sign == "(") return "number(replace(replace(x, '(', '-'), ')', '')) reads parentheses as a minus; ";
    return fmt::format("number(replace(x, '{}', '{}')) reads it without that sign; ", sign,
                       sign == "\u2212" ? "-" : "");
  }
  return "";
}

std::string_view bad_argument_of(Op op) {
  switch (op) {
    case Op::kSplitPart: return "the number of a piece is 0, where it counts from 1 or from -1";
    case Op::kSequence:
    case Op::kTimeSequence: return "the step does not lead from the first value to the last";
    case Op::kTextToMap: return "a key comes twice, or a pattern is not one that RE2 takes";
    case Op::kToWallClock:
    case Op::kFromWallClock: return "a time zone is not one that this machine knows";
    case Op::kFormatTime:
    case Op::kParseTime: return "a pattern for times cannot be read";
    default: return "a pattern is not one that RE2 takes, or lacks a group that is asked for";
  }
}

}  // namespace

std::string number_format_hints(std::string_view text, char point) {
  const char other = point == '.' ? ',' : '.';
  std::string hints;
  std::array<char, kMostMarkedNumberBytes> unsigned_text{};
  if (is_marked_number(cell_of(text))) {
    hints = sign_hint(text);
    text = text_of(without_number_signs(cell_of(text), unsigned_text.data()));
  }
  if (is_number(text, point)) return hints;
  if (is_number(text, other)) hints += fmt::format("if '{0}' is the decimal mark, give --decimal {0}; ", other);
  for (const char separator : {other, ' ', '\'', '_'}) {
    const std::string typed = separator == other ? std::string{other} : fmt::format("\"{}\"", separator);
    if (is_number(text, point, separator)) {
      hints += fmt::format("if it has a thousands separator, give --thousands {}; ", typed);
    } else if (const char mark = separator == other ? point : separator;
               !is_number(text, other) && is_number(text, other, mark)) {
      hints += fmt::format("give --decimal {} and --thousands {}; ", other, mark == point ? std::string{point} : typed);
    }
  }
  return hints;
}

std::string bad_number_hint(std::string_view value, char point) {
  return number_format_hints(value, point) + "--bad-numbers null passes over such values";
}

std::string bad_time_hint(std::string_view value) {
  switch (possible_spelling(cell_of(value))) {
    case DateSpelling::kShortYear: return "a year of two digits needs a format, as in date(x, '%d/%m/%y')";
    case DateSpelling::kEitherOrder:
      return "its day and month are not in the order that --dates or the start of its input gives";
    default: return "date(x, '%Y%m%d') reads other forms, and text(x) compares bytes";
  }
}

std::string grouping_warning(const ColumnInfo& column) {
  return fmt::format(
      "the points in {} are read as decimal marks; if they part thousands, as in 5.000, give --thousands . with "
      "--decimal ,",
      column.name);
}

std::optional<ColumnId> Compiled::column_of(const Fault& fault) const {
  const std::optional<std::uint32_t> column = origins[fault.instruction].columns[blamed_operand(fault.kind)];
  return column ? std::optional(columns[*column]) : std::nullopt;
}

std::string Compiled::describe(const Fault& fault) const {
  const std::string place = printable(texts[origins[fault.instruction].expression]);
  const std::string subject = fmt::format("{} in {}", shown(fault.value), place);
  const std::string hints = number_format_hints(fault.value, program.settings.point);
  switch (fault.kind) {
    case FaultKind::kMarkedNumber:
      return fmt::format("{} is not a number as it stands, and is not ordered as text; {}text(x) orders by bytes",
                         subject, hints);
    case FaultKind::kUnknownDateOrder: return fmt::format("{} {}", subject, kLacksDateOrder);
    case FaultKind::kLongField: return fmt::format("{} {}", subject, kIsLongField);
    case FaultKind::kNotANumber:
      return fmt::format(
          "{} is not a number; {}{}", subject,
          possible_spelling(cell_of(fault.value)) != DateSpelling::kNone ? "date(x) reads a date; " : hints,
          kMakesItNull);
    case FaultKind::kFirstIsNoNumber:
    case FaultKind::kSecondIsNoNumber:
      return fmt::format(
          "{} is not a number, and the value that it is compared with is one; {}text(x) compares bytes, and {}",
          subject, hints, kMakesItNull);
    case FaultKind::kNotADate:
      return program.instructions[fault.instruction].op == Op::kParseDate
                 ? fmt::format("{} is not a date in that format; {}", subject, kMakesItNull)
                 : fmt::format("{} is not a date such as 2024-02-29; {}; {}", subject, bad_time_hint(fault.value),
                               kMakesItNull);
    case FaultKind::kNotNested:
      return fmt::format("{} is not the JSON of a list, a map or a struct that fits there; {}", subject, kMakesItNull);
    case FaultKind::kBadArgument:
      return fmt::format("in {}, {}; {}", place, bad_argument_of(program.instructions[fault.instruction].op),
                         kMakesItNull);
    case FaultKind::kRepeatTooLong:
      return fmt::format("a value in {} is over the limit of {}", place, size_text(kMostRepeatedBytes));
    case FaultKind::kNotATimestamp:
      if (program.instructions[fault.instruction].op == Op::kParseTime)
        return fmt::format("{} is not a time in that pattern; {}", subject, kMakesItNull);
      return fmt::format("{} is not a time such as 2024-03-01 08:00:00; {}; {}", subject, bad_time_hint(fault.value),
                         kMakesItNull);
    case FaultKind::kNotABool: return fmt::format("{} is neither true nor false; {}", subject, kMakesItNull);
    case FaultKind::kNotWhole:
      return fmt::format("a count of days, characters or decimals in {} is not a whole number; round(x) makes it one",
                         place);
    case FaultKind::kDivisionByZero:
      return fmt::format("division by zero in {}; nullif(x, 0) or --bad-numbers null makes such results null", place);
    case FaultKind::kDateOutOfRange:
      return fmt::format("a date in {} is outside the years 0 to 9999; {}", place, kMakesItNull);
    case FaultKind::kOutOfRange: return fmt::format("a number in {} does not fit its type; {}", place, kMakesItNull);
    case FaultKind::kSeveralRows: return fmt::format("a subquery in {} gives more than one row", place);
    case FaultKind::kTooManyDigits:
      return fmt::format("a number in {} has over {} digits before the point", place, kMostPrintedDigits);
    default: return fmt::format("a text in {} is over the limit of {}", place, size_text(kMostTextBytes));
  }
}

}  // namespace saltjoin
