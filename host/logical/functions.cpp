#include "logical/functions.hpp"

#include <algorithm>

#include "logical/nested_functions.hpp"
#include "logical/number_functions.hpp"
#include "logical/overloads.hpp"
#include "logical/text_functions.hpp"
#include "logical/time_functions.hpp"
#include "row/value.hpp"

namespace saltjoin {
namespace function_table {

using enum Argument;

constexpr std::size_t kMany = Signature::kAnyNumber;
constexpr std::size_t kMostChained = 1000;  // Each argument makes the tree one higher.
constexpr std::int64_t kAllCharacters = std::int64_t{1} << 61;

constexpr FunctionInfo only_in_sql(FunctionInfo function) {
  function.needs_sql = true;
  return function;
}

// A row has the names, an example, the meaning and the signature; and then a binder, or an operation and its result.
// docs/functions.md has the same words.
// clang-format off
constexpr auto kOfNumbers = std::to_array<FunctionInfo>({
    {"abs", "abs(x)", "x without its sign", {}, bind_arithmetic<Op::kAbs, Op::kFloatAbs>},
    {"sign signum", "sign(x)", "-1, 0 or 1, as a float", {1, 1, {kFloat}}, nullptr, Op::kFloatSign, Type::kFloat64},
    {"round", "round(x[, n])", "x with n decimals, rounded half away from zero", {1, 2, {kExact, kCount}, 0}, nullptr,
     Op::kRound, Type::kDecimal},
    {"floor", "floor(x[, n])", "x rounded down, to a whole number or to n decimals", {1, 2}, bind_floor},
    {"ceil ceiling", "ceil(x[, n])", "x rounded up, to a whole number or to n decimals", {1, 2}, bind_ceil},
    {"mod", "mod(x, y)", "The remainder, with the sign of x, as x % y", {2, 2}, bind_mod},
    {"pmod", "pmod(x, y)", "The remainder, which is not negative if y is positive", {2, 2}, bind_pmod},
    {"div", "div(x, y)", "The quotient without its fraction, as x div y", {2, 2, {kExact, kExact}}, bind_div},
    {"pow power", "pow(x, y)", "x to the power of y", {2, 2, {kFloat, kFloat}}, nullptr, Op::kPower, Type::kFloat64},
    {"sqrt", "sqrt(x)", "The square root, or NaN below 0", {1, 1, {kFloat}}, nullptr, Op::kSquareRoot, Type::kFloat64},
    {"exp", "exp(x)", "e to the power of x", {1, 1, {kFloat}}, nullptr, Op::kExp, Type::kFloat64},
    {"ln", "ln(x)", "The natural logarithm, or null unless x is positive", {1, 1, {kFloat}}, nullptr, Op::kLn,
     Type::kFloat64},
    {"log10", "log10(x)", "The logarithm to the base 10, or null unless x is positive", {1, 1, {kFloat}}, nullptr,
     Op::kLog10, Type::kFloat64},
    {"least", "least(x, y...)", "The least value that is not null", {2, kMany}, bind_least},
    {"greatest", "greatest(x, y...)", "The greatest value that is not null", {2, kMany}, bind_greatest},
    {"number", "number(x)", "A text or a float as an exact number", {}, bind_number},
    {"hash", "hash(x...)", "Spark's hash of the values, in 32 bits", {1, kMostChained}, bind_hash},
    {"rand random", "rand([seed])", "A float from 0 up to 1 for each row, the same from run to run", {0, 1}},
});

constexpr auto kOfConditions = std::to_array<FunctionInfo>({
    {"if", "if(condition, x, y)", "x if the condition is true, and otherwise y", {3, 3, {kCondition}}, bind_if},
    {"coalesce", "coalesce(x, y...)", "The first value that is not null", {1, kMany}, bind_coalesce},
    {"nvl ifnull", "nvl(x, y)", "x, or y if x is null", {2, 2}, bind_coalesce},
    {"nvl2", "nvl2(x, y, z)", "y, or z if x is null", {3, 3}, bind_nvl2},
    {"nullif", "nullif(x, y)", "x, or null if it equals y", {2, 2}, bind_nullif},
    {"isnull", "isnull(x)", "Whether x is null", {}, nullptr, Op::kIsNull, Type::kBool},
    {"isnotnull", "isnotnull(x)", "Whether x is not null", {}, bind_is_not_null},
    {"ilike", "ilike(x, pattern[, escape])", "As like, but in any case; also x ilike pattern",
     {2, 3, {kTextForm, kTextForm}}, bind_ilike},
    {"rlike regexp regexp_like", "rlike(x, regex)", "Whether some part of x matches; also x rlike regex",
     {2, 2, {kTextForm, kRegex}}, nullptr, Op::kRegexMatch, Type::kBool},
});

constexpr auto kOfTexts = std::to_array<FunctionInfo>({
    {"text", "text(x)", "The text form of any value", {}, bind_text},
    {"concat", "concat(x...)", "The texts end to end, or null if one is null", {0, kMany}, bind_concat},
    {"concat_ws", "concat_ws(separator, x...)", "The texts, and the items of lists, without nulls and with the separator between them",
     {1, kMany, {kTextForm}}, bind_concat_ws},
    {"length", "length(x)", "The number of characters", {1, 1, {kText}}, nullptr, Op::kLength, Type::kDecimal},
    {"lower", "lower(x)", "x in lower case", {1, 1, {kText}}, nullptr, Op::kLower},
    {"upper", "upper(x)", "x in upper case", {1, 1, {kText}}, nullptr, Op::kUpper},
    {"substr", "substr(x, from[, count])", "Characters from a position, which counts from 1, or from -1 at the end",
     {2, 3, {kText, kCount, kCount}, kAllCharacters}, nullptr, Op::kSubstring},
    {"substring", "substring(x, from[, count])", "The same, but position 0 counts as 1, as it does for both in SQL",
     {2, 3, {kTextForm, kCount, kCount}}, bind_substring},
    {"left", "left(x, n)", "The first n characters", {2, 2, {kTextForm, kCount}}, bind_left},
    {"right", "right(x, n)", "The last n characters", {2, 2, {kTextForm, kCount}}, bind_right},
    {"trim", "trim([characters, ]x)", "x without spaces, or those characters, at both ends", {1, 2, {kText, kText}},
     bind_trim},
    {"ltrim", "ltrim([characters, ]x)", "The same at the start", {1, 2, {kTextForm, kTextForm}}, bind_ltrim},
    {"rtrim", "rtrim([characters, ]x)", "The same at the end", {1, 2, {kTextForm, kTextForm}}, bind_rtrim},
    {"lpad", "lpad(x, n[, filler])", "x cut to n characters, or filled up to them at its start",
     {2, 3, {kTextForm, kCount, kTextForm}}, bind_lpad},
    {"rpad", "rpad(x, n[, filler])", "x cut to n characters, or filled up to them at its end",
     {2, 3, {kTextForm, kCount, kTextForm}}, bind_rpad},
    {"repeat", "repeat(x, n)", "x, n times", {2, 2, {kTextForm, kCount}}, nullptr, Op::kRepeat},
    {"space", "space(n)", "n spaces", {1, 1, {kCount}}, bind_space},
    {"replace", "replace(x, old, new)", "x with each old replaced", {3, 3, {kText, kText, kText}}, nullptr, Op::kReplace},
    {"instr", "instr(x, part)", "The position of the part, from 1, or 0", {2, 2, {kTextForm, kTextForm}}, bind_instr},
    {"locate", "locate(part, x[, from])", "The same, from that position on", {2, 3, {kTextForm, kTextForm, kCount}},
     bind_locate},
    {"split_part", "split_part(x, delimiter, n)", "Piece n, from 1 or from -1 at the end, or an empty text",
     {3, 3, {kTextForm, kTextForm, kCount}}, nullptr, Op::kSplitPart},
    {"substring_index", "substring_index(x, delimiter, n)", "All before delimiter n, or all after it if n counts from -1 at the end",
     {3, 3, {kTextForm, kTextForm, kCount}}, nullptr, Op::kSubstringIndex},
    {"regexp_extract", "regexp_extract(x, regex[, n])", "Group n, or else 1, of the first match, or an empty text",
     {2, 3, {kTextForm, kRegex, kCount}}, bind_regexp_extract},
    {"regexp_replace", "regexp_replace(x, regex, new[, from])", "x with each match replaced; $1 in new stands for a group",
     {3, 4, {kTextForm, kRegex, kTextForm, kCount}}, bind_regexp_replace},
    {"get_json_object", "get_json_object(x, path)", "The value at a path such as $.items[0].sku or $.items[*].sku, or null",
     {2, 2, {kTextForm, kTextForm}}, nullptr, Op::kJsonPath},
    {"crc32", "crc32(x)", "The CRC-32 of the bytes, as a number", {1, 1, {kBytes}}, bind_crc32},
    {"md5", "md5(x)", "The MD5 of the bytes, in hexadecimal", {1, 1, {kBytes}}, bind_md5},
    {"sha2", "sha2(x, bits)", "The SHA-2 of 224, 256, 384 or 512 bits, in hexadecimal", {2, 2, {kBytes, kCount}}, bind_sha2},
});

constexpr auto kOfTimes = std::to_array<FunctionInfo>({
    {"date", "date(x[, format])", "The day of a time, or of a text in a format such as '%d/%m/%Y'", {1, 2}, bind_date},
    {"to_date", "to_date(x[, pattern])", "The day of a time, or of a text in a pattern such as 'dd/MM/yyyy'",
     {1, 2, {kAny, kTextForm}}, bind_to_date},
    {"to_timestamp", "to_timestamp(x[, pattern])", "The timestamp of a text, or of seconds since 1970",
     {1, 2, {kAny, kTextForm}}, bind_to_timestamp},
    {"date_format", "date_format(t, pattern)", "A time as a text", {2, 2, {kWallClock, kTextForm}}, bind_date_format},
    {"unix_timestamp", "unix_timestamp([x[, pattern]])", "The seconds since 1970 of a time, of a text, or of now",
     {0, 2, {kAny, kTextForm}}, bind_unix_timestamp},
    {"from_unixtime", "from_unixtime(seconds[, pattern])", "Seconds since 1970 as a text", {1, 2, {kAny, kTextForm}},
     bind_from_unixtime},
    {"from_utc_timestamp", "from_utc_timestamp(t, zone)", "What that zone's clocks show at a time in UTC",
     {2, 2, {kInstant, kTextForm}}, bind_from_utc_timestamp},
    {"to_utc_timestamp", "to_utc_timestamp(t, zone)", "The time in UTC at which that zone's clocks show t",
     {2, 2, {kInstant, kTextForm}}, bind_to_utc_timestamp},
    {"date_add", "date_add(d, n)", "The date n days later", {2, 2, {kDate, kCount}}, nullptr, Op::kAddDays, Type::kDate},
    {"date_sub", "date_sub(d, n)", "The date n days earlier", {2, 2, {kDate, kCount}}, bind_date_sub},
    {"datediff date_diff", "datediff(end, start)", "The days from start to end", {2, 2, {kDate, kDate}}, nullptr,
     Op::kDaysBetween, Type::kDecimal},
    {"add_months", "add_months(d, n)", "The date n months later, or the last of that month if it is shorter",
     {2, 2, {kDate, kCount}}, nullptr, Op::kAddMonths, Type::kDate},
    {"months_between", "months_between(end, start[, rounds])", "The months from start to end, where a day is a 31st of one",
     {2, 3, {kWallClock, kWallClock, kCondition}}, bind_months_between},
    {"last_day", "last_day(d)", "The last day of the month", {1, 1, {kDate}}, bind_last_day},
    {"trunc", "trunc(d, unit)", "The first day of the 'year', 'quarter', 'month' or 'week'", {2, 2, {kDate, kTextForm}},
     bind_trunc},
    {"date_trunc", "date_trunc(unit, t)", "The start of such a unit, or of the 'day', 'hour', 'minute' or 'second'",
     {2, 2, {kTextForm}}, bind_date_trunc},
    {"extract date_part", "extract(field from t)", "One of the parts below, or doy, dow, dow_iso, week or yearofweek",
     {2, 2, {kText}}, bind_extract},
    {"year", "year(d)", "The year", {1, 1, {kDate}}, nullptr, Op::kYear, Type::kDecimal},
    {"quarter", "quarter(d)", "The quarter, from 1", {1, 1, {kDate}}, bind_date_part<DatePart::kQuarter>},
    {"month", "month(d)", "The month, from 1", {1, 1, {kDate}}, nullptr, Op::kMonth, Type::kDecimal},
    {"day dayofmonth", "day(d)", "The day of the month", {1, 1, {kDate}}, nullptr, Op::kDay, Type::kDecimal},
    {"dayofweek", "dayofweek(d)", "The day of the week, from 1 for Sunday", {1, 1, {kDate}},
     bind_date_part<DatePart::kDayOfWeek>},
    {"dayofyear", "dayofyear(d)", "The day of the year, from 1", {1, 1, {kDate}}, bind_date_part<DatePart::kDayOfYear>},
    {"weekofyear", "weekofyear(d)", "The week of ISO 8601", {1, 1, {kDate}}, bind_date_part<DatePart::kWeek>},
    {"hour", "hour(t)", "The hour", {1, 1, {kWallClock}}, bind_clock_part<3600, 24>},
    {"minute", "minute(t)", "The minute", {1, 1, {kWallClock}}, bind_clock_part<60, 60>},
    {"second", "second(t)", "The whole seconds", {1, 1, {kWallClock}}, bind_clock_part<1, 60>},
    {"current_date", "current_date()", "The day in UTC on which the query began", {0, 0}, bind_current_date},
    {"current_timestamp now", "current_timestamp()", "The time in UTC at which the query began", {0, 0},
     bind_current_timestamp},
});

constexpr auto kOfLists = std::to_array<FunctionInfo>({
    {"array", "array(x...)", "A list of the values", {0, kMany}, bind_array},
    {"sequence", "sequence(first, last[, step])", "A list of whole numbers, dates or timestamps", {2, 3}, bind_sequence},
    {"split", "split(x, regex[, most])", "A list of the pieces between the matches", {2, 3, {kTextForm, kRegex, kCount}},
     bind_split},
    {"str_to_map", "str_to_map(x[, between[, within]])", "A map of a text such as a:1,b:2, cut by two regexes",
     {1, 3, {kTextForm, kRegex, kRegex}}, bind_str_to_map},
    {"size", "size(x)", "The number of items in a list or a map", {}, bind_size},
    {"get", "get(x, i)", "The item at an index from 0, or at a key, or null; in SQL also x[i]", {2, 2}, bind_subscript},
    {"array_contains", "array_contains(list, x)", "Whether an item equals x", {2, 2}, bind_array_contains},
    {"sort_array", "sort_array(list[, rises])", "The list in order, with nulls least", {1, 2, {kAny, kCondition}},
     bind_sort_array},
    only_in_sql({"explode explode_outer", "explode(x)", "A row for each item of a list, or for each key and value of a map"}),
    only_in_sql({"posexplode posexplode_outer", "posexplode(x)", "The same, with the index from 0 before them"}),
});

constexpr auto kAggregates = std::to_array<FunctionInfo>({
    {"count", "count(x...)", "The rows in which no argument is null, or all rows for *", {1, kMostPrintedDigits}},
    {"count_if", "count_if(condition)", "The rows in which it is true"},
    {"approx_count_distinct", "approx_count_distinct(x[, error])", "The different values, counted exactly", {1, 2}},
    {"sum", "sum(x)", "The sum"},
    {"avg mean", "avg(x)", "The mean"},
    {"min", "min(x)", "The least value"},
    {"max", "max(x)", "The greatest value"},
    {"min_by", "min_by(x, y)", "The x of the first row with the least y", {2, 2}},
    {"max_by", "max_by(x, y)", "The x of the first row with the greatest y", {2, 2}},
    {"first first_value", "first(x[, skips_nulls])", "The value of the first row", {1, 2}},
    {"last last_value", "last(x[, skips_nulls])", "The value of the last row", {1, 2}},
    only_in_sql({"stddev std stddev_samp", "stddev(x)", "The standard deviation of a sample"}),
    only_in_sql({"stddev_pop", "stddev_pop(x)", "That of a whole population"}),
    only_in_sql({"variance var_samp", "variance(x)", "The variance of a sample"}),
    only_in_sql({"var_pop", "var_pop(x)", "That of a whole population"}),
    {"median", "median(x)", "The middle value, or the mean of the two, as a float"},
    {"percentile", "percentile(x, share)", "The same for any share from 0 to 1, or for each of an array(...) of them", {2, 2}},
    {"percentile_approx approx_percentile", "percentile_approx(x, share[, accuracy])",
     "The least value that has that share of all at or below it, found exactly", {2, 3}},
    {"collect_list array_agg", "collect_list(x)", "A list of the values that are not null, in input order"},
    {"collect_set", "collect_set(x)", "The same, with each value once"},
});

constexpr auto kOperators = std::to_array<FunctionInfo>({
    {"+", "", "", {2, 2}, bind_sum},
    {"-", "", "", {2, 2}, bind_difference},
    {"*", "", "", {2, 2}, bind_arithmetic<Op::kMultiply, Op::kFloatMultiply>},
    {"/", "", "", {2, 2}, bind_arithmetic<Op::kDivide, Op::kFloatDivide>},
    {"%", "", "", {2, 2}, bind_mod},
    {"negate", "", "", {}, bind_arithmetic<Op::kNegate, Op::kFloatNegate>},
    {"||", "", "", {2, 2, {kTextForm, kTextForm}}, nullptr, Op::kConcat},
    {"like", "", "", {2, 2, {kText, kText}}, nullptr, Op::kLike, Type::kBool},
    {"like escape", "", "", {3, 3}, bind_like_escape},
    {"is null", "", "", {}, nullptr, Op::kIsNull, Type::kBool},
    {"in", "", "", {2, kMany}, bind_in},
    {"between", "", "", {3, 3}, bind_between},
});
// clang-format on

constexpr auto kFamilies = std::to_array<FunctionFamily>({{"Numbers", kOfNumbers},
                                                          {"Conditions", kOfConditions},
                                                          {"Texts", kOfTexts},
                                                          {"Times", kOfTimes},
                                                          {"Lists and maps", kOfLists},
                                                          {"Aggregates", kAggregates}});

}  // namespace function_table

namespace {

Term as_argument(const Typer& typer, Term term, Argument argument) {
  switch (argument) {
    case Argument::kAny: return term;
    case Argument::kText: return typer.as(std::move(term), Type::kText);
    case Argument::kTextForm: return is_textual(term.value.type) ? std::move(term) : typer.to_text(std::move(term));
    case Argument::kBytes: return as_bytes(typer, std::move(term));
    case Argument::kRegex: return as_regex(typer, std::move(term));
    case Argument::kFloat: return typer.convert(std::move(term), Type::kFloat64);
    case Argument::kCount: return typer.as_count(std::move(term));
    case Argument::kCondition: return typer.as_condition(std::move(term));
    case Argument::kDate: return typer.convert(std::move(term), Type::kDate);
    case Argument::kWallClock: return as_wall_clock(typer, std::move(term));
    case Argument::kInstant: return as_instant(typer, std::move(term));
    case Argument::kExact: break;
  }
  if (term.value.profile.has_long_numbers) term = typer.as_number(std::move(term));
  if (is_float(term.value.type)) return typer.convert(std::move(term), Type::kDecimal);
  return typer.as(std::move(term), Type::kDecimal);
}

const FunctionInfo* find_function(std::span<const FunctionInfo> functions, std::string_view name) {
  const auto found =
      std::ranges::find_if(functions, [name](const FunctionInfo& each) { return has_word(each.names, name); });
  return found == functions.end() ? nullptr : &*found;
}

}  // namespace

std::span<const FunctionFamily> function_families() { return function_table::kFamilies; }

const FunctionInfo* function_named(std::string_view name) {
  const auto* sign = std::ranges::find(function_table::kOperators, name, &FunctionInfo::names);
  if (sign != function_table::kOperators.end()) return sign;
  for (const FunctionFamily& family : function_families()) {
    if (const FunctionInfo* found = find_function(family.functions, name)) return found;
  }
  return nullptr;
}

bool is_aggregate_function(std::string_view name) {
  return find_function(function_table::kAggregates, name) != nullptr;
}

Expression bind_function(Typer& typer, const FunctionInfo& function, Terms arguments, std::string_view text) {
  const Signature& signature = function.signature;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    arguments[at] = as_argument(typer, std::move(arguments[at]), signature.argument(at));
  }
  if (function.bind != nullptr) return function.bind(typer, std::move(arguments), text);
  arguments.resize(signature.most, Term{whole_constant(signature.omitted)});
  return typer.make(function.op, function.result, std::move(arguments));
}

Term call_function(Typer& typer, std::string_view name, Terms arguments) {
  const std::string_view text = arguments[0].text;
  return {bind_function(typer, *function_named(name), std::move(arguments), text), text};
}

}  // namespace saltjoin
