#include "logical/time_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <variant>

#include "host_rules/time_zone.hpp"
#include "job/message.hpp"
#include "logical/functions.hpp"
#include "logical/present.hpp"
#include "row/time/pattern.hpp"
#include "row/value.hpp"

namespace saltjoin {
namespace {

constexpr std::int64_t kMicroNanos = 1000;
constexpr std::string_view kUsualPattern = "yyyy-MM-dd HH:mm:ss";

// What `trunc` and `date_trunc` cut down to: a day of the calendar, or a multiple of some nanoseconds.
struct TimeUnit {
  std::string_view names;
  std::variant<Landmark, std::int64_t> start;
};

constexpr auto kTimeUnits = std::to_array<TimeUnit>({{"year yyyy yy", Landmark::kStartOfYear},
                                                     {"quarter", Landmark::kStartOfQuarter},
                                                     {"month mon mm", Landmark::kStartOfMonth},
                                                     {"week", Landmark::kStartOfWeek},
                                                     {"day dd", kNanosPerDay},
                                                     {"hour", 3600 * kNanosPerSecond},
                                                     {"minute", 60 * kNanosPerSecond},
                                                     {"second", kNanosPerSecond},
                                                     {"millisecond", 1000 * kMicroNanos},
                                                     {"microsecond", kMicroNanos}});
constexpr std::size_t kUnitsOfDates = 4;

// What `extract` takes: the name of another function, or a part that has none.
struct TimeField {
  std::string_view names;
  std::variant<std::string_view, DatePart> meaning;
};

constexpr auto kTimeFields = std::to_array<TimeField>({{"year y years yr yrs", "year"},
                                                       {"yearofweek", DatePart::kYearOfWeek},
                                                       {"quarter qtr", "quarter"},
                                                       {"month mon mons months", "month"},
                                                       {"week w weeks", "weekofyear"},
                                                       {"day d days", "day"},
                                                       {"dayofweek dow", "dayofweek"},
                                                       {"dayofweek_iso dow_iso", DatePart::kIsoDayOfWeek},
                                                       {"doy", "dayofyear"},
                                                       {"hour h hours hr hrs", "hour"},
                                                       {"minute m min mins minutes", "minute"},
                                                       {"second s sec seconds secs", "second"}});

Term checked_pattern(const Typer& typer, Term pattern, PatternUse use) {
  if (!pattern.value.constant) return pattern;
  PatternReader reader(cell_of(*pattern.value.constant));
  for (PatternReader::Token token{}; reader.next(token);) {
    if (token.letters == 0 || is_known_field(token, use)) continue;
    typer.refuse(pattern.text, fmt::format("{} is not supported in a pattern that {} times; one such as '{}' is",
                                           shown(std::string(token.letters, token.byte)),
                                           use == PatternUse::kReading ? "reads" : "writes", kUsualPattern));
  }
  if (reader.is_quoted()) typer.refuse(pattern.text, "a quote in this pattern never closes");
  return pattern;
}

bool is_time_term(const Term& term) { return term.value.type == Type::kDate || is_timestamp(term.value.type); }

// A date or a timestamp needs no reading, and its pattern is passed over.
Term read_by_pattern(const Typer& typer, Term text, Term pattern) {
  if (is_time_term(text)) return as_instant(typer, std::move(text));
  if (!is_textual(text.value.type)) text = typer.to_text(std::move(text));
  return operation(typer, Op::kParseTime, Type::kTimestamp, std::move(text),
                   checked_pattern(typer, std::move(pattern), PatternUse::kReading));
}

Term cut_to_multiple(Typer& typer, Term time, std::int64_t nanos) {
  const Type type = time.value.type;
  Term rest = operation(typer, Op::kTimePart, Type::kDecimal, typer.copy_of(time), whole_term(1), whole_term(nanos));
  return safe_operation(typer, Op::kSubtract, type, std::move(time), std::move(rest));
}

// The bits keep the years within those that a timestamp of microseconds holds.
Term timestamp_of_seconds(const Typer& typer, Term seconds, std::int64_t units_per_second) {
  const std::int64_t bits = units_per_second == 1 ? 44 : 64;
  Term units = typer.convert(std::move(seconds), Type::kDecimal);
  if (units_per_second != 1)
    units = operation(typer, Op::kMultiply, Type::kDecimal, std::move(units), whole_term(units_per_second));
  units = operation(typer, Op::kFitInteger, Type::kDecimal, std::move(units), whole_term(bits), truth_term(false));
  return safe_operation(typer, Op::kMultiply, Type::kTimestamp, std::move(units),
                        whole_term(kNanosPerSecond / units_per_second));
}

Term present_time(const Typer& typer) {
  const auto micros =
      std::chrono::floor<std::chrono::microseconds>(pinned_present().value_or(typer.now()).time_since_epoch());
  return decimal_term({Int128{micros.count()} * kMicroNanos, 0}, Type::kTimestamp);
}

Expression in_usual_unit(Term time) {
  const Type type = time.value.type;
  return with_type(std::move(time), usual_timestamp_type(type)).value;
}

Expression shift_by_zone(const Typer& typer, Terms terms, Op op) {
  const std::optional<std::string>& zone = terms[1].value.constant;
  if (zone && !TimeZone::is_known(*zone))
    typer.refuse(terms[1].text,
                 shown(*zone) + " is no time zone that this machine knows, such as Europe/Paris or +08:00");
  return in_usual_unit({typer.make(op, Type::kTimestamp, std::move(terms))});
}

// `cut(unit)` gives the result for one of the units. As in Spark, any other name gives null.
template <typename Cut>
Term cut_by_unit(Typer& typer, const Term& name, std::span<const TimeUnit> units, Type type, const Cut& cut) {
  const Term lower = operation(typer, Op::kLower, Type::kText, name);
  Term result{constant_of(type, {})};
  for (const TimeUnit& unit : units) {
    Terms list = terms_of(typer.copy_of(lower));
    for (const std::string_view word : words_of(unit.names)) list.push_back(text_term(std::string(word)));
    if (!is_constant(lower.value)) {
      result = chosen(typer, call_function(typer, "in", std::move(list)), cut(unit), std::move(result));
    } else if (lower.value.constant && has_word(unit.names, *lower.value.constant)) {
      return cut(unit);
    }
  }
  return result;
}

Term landmark_for(const Typer& typer, Term time, Landmark landmark) {
  return operation(typer, Op::kLandmark, Type::kDate, typer.convert(std::move(time), Type::kDate),
                   whole_term(landmark));
}

}  // namespace

// Unlike the typer, this leaves a constant that cannot be read to fail when a row needs it.
Term as_instant(const Typer& typer, Term term) {
  if (is_timestamp(term.value.type)) return term;
  if (!is_textual(term.value.type) && term.value.type != Type::kDate)
    return typer.as(std::move(term), Type::kTimestamp);
  return operation(typer, Op::kToTimestamp, Type::kTimestamp, std::move(term));
}

Term as_wall_clock(const Typer& typer, Term term) {
  const std::string zone = term.value.zone;
  return zone.empty() ? as_instant(typer, std::move(term)) : typer.shifted(Op::kToWallClock, std::move(term), zone);
}

ColumnType usual_timestamp_type(Type type) {
  return {.kind = ColumnType::Kind::kTimestamp, .bits = 64, .scale = 6, .zone = type == Type::kTimestamp ? "" : "UTC"};
}

// The seconds have their fraction here.
Expression bind_extract(Typer& typer, Terms terms, std::string_view /*text*/) {
  const std::string name = loose_name(terms[0].value.constant.value_or(""));
  const auto* field =
      std::ranges::find_if(kTimeFields, [&](const TimeField& each) { return has_word(each.names, name); });
  if (field == kTimeFields.end())
    typer.refuse(terms[0].text, fmt::format("EXTRACT of {} is not supported", printable(terms[0].text)));
  if (const auto* part = std::get_if<DatePart>(&field->meaning)) {
    return as_int32(operation(typer, Op::kDatePart, Type::kDecimal, typer.convert(std::move(terms[1]), Type::kDate),
                              whole_term(*part)));
  }
  const auto function = std::get<std::string_view>(field->meaning);
  if (function != "second") return as_int32(call_function(typer, function, terms_of(std::move(terms[1]))));
  Term micros = operation(typer, Op::kTimePart, Type::kDecimal, as_wall_clock(typer, std::move(terms[1])),
                          whole_term(kMicroNanos), whole_term(60 * kNanosPerSecond / kMicroNanos));
  return with_type(safe_operation(typer, Op::kMultiply, Type::kDecimal, std::move(micros), decimal_term({1, 6})),
                   decimal_type(8, 6))
      .value;
}

Expression bind_to_date(Typer& typer, Terms terms, std::string_view /*text*/) {
  Term& time = terms[0];
  if (terms.size() == 2 && !is_time_term(time)) time = read_by_pattern(typer, std::move(time), std::move(terms[1]));
  if (is_quoted_text(time.value)) return operation(typer, Op::kToDate, Type::kDate, std::move(time)).value;
  return typer.convert(std::move(time), Type::kDate).value;
}

Expression bind_to_timestamp(Typer& typer, Terms terms, std::string_view /*text*/) {
  Term& time = terms[0];
  const Type type = time.value.type;
  if (is_timestamp(type)) return std::move(time.value);
  if (terms.size() == 2) return in_usual_unit(read_by_pattern(typer, std::move(time), std::move(terms[1])));
  if (type == Type::kDecimal || is_float(type) || time.value.profile.kind == ColumnKind::kNumbers)
    return in_usual_unit(timestamp_of_seconds(typer, std::move(time), kNanosPerSecond / kMicroNanos));
  return in_usual_unit(cut_to_multiple(typer, as_instant(typer, std::move(time)), kMicroNanos));
}

Expression bind_date_format(Typer& typer, Terms terms, std::string_view /*text*/) {
  terms[1] = checked_pattern(typer, std::move(terms[1]), PatternUse::kWriting);
  return typer.make(Op::kFormatTime, Type::kText, std::move(terms));
}

// Without a pattern, a column of a text input is read as its kind says.
Expression bind_unix_timestamp(Typer& typer, Terms terms, std::string_view /*text*/) {
  if (terms.empty()) terms.push_back(present_time(typer));
  if (terms.size() == 1 && terms[0].value.type == Type::kText) terms.push_back(text_term(std::string(kUsualPattern)));
  Term time = terms.size() == 1 ? as_instant(typer, std::move(terms[0]))
                                : read_by_pattern(typer, std::move(terms[0]), std::move(terms[1]));
  Term seconds = safe_operation(typer, Op::kMultiply, Type::kDecimal, std::move(time), decimal_term({1, 9}));
  // As in Spark, a fraction before 1970 is cut toward zero.
  seconds = operation(typer, Op::kFitInteger, Type::kDecimal, std::move(seconds), whole_term(64), truth_term(false));
  seconds.value.never_fails = !is_constant(seconds.value);
  return with_type(std::move(seconds), integer_type(64)).value;
}

Expression bind_from_unixtime(Typer& typer, Terms terms, std::string_view text) {
  terms[0] = timestamp_of_seconds(typer, std::move(terms[0]), 1);
  terms.resize(2, text_term(std::string(kUsualPattern)));
  return bind_date_format(typer, std::move(terms), text);
}

Expression bind_from_utc_timestamp(Typer& typer, Terms terms, std::string_view /*text*/) {
  return shift_by_zone(typer, std::move(terms), Op::kToWallClock);
}

Expression bind_to_utc_timestamp(Typer& typer, Terms terms, std::string_view /*text*/) {
  return shift_by_zone(typer, std::move(terms), Op::kFromWallClock);
}

Expression bind_date_sub(Typer& typer, Terms terms, std::string_view /*text*/) {
  terms[1] = operation(typer, Op::kNegate, Type::kDecimal, std::move(terms[1]));
  return typer.make(Op::kAddDays, Type::kDate, std::move(terms));
}

Expression bind_months_between(Typer& typer, Terms terms, std::string_view /*text*/) {
  terms.resize(3, truth_term(true));
  return typer.make(Op::kMonthsBetween, Type::kFloat64, std::move(terms));
}

Expression bind_last_day(Typer& typer, Terms terms, std::string_view /*text*/) {
  return landmark_for(typer, std::move(terms[0]), Landmark::kEndOfMonth).value;
}

Expression bind_trunc(Typer& typer, Terms terms, std::string_view /*text*/) {
  const auto cut = [&](const TimeUnit& unit) {
    return landmark_for(typer, typer.copy_of(terms[0]), std::get<Landmark>(unit.start));
  };
  return cut_by_unit(typer, terms[1], std::span(kTimeUnits).first(kUnitsOfDates), Type::kDate, cut).value;
}

// A timestamp with a zone is cut on that zone's clocks, and stays one.
Expression bind_date_trunc(Typer& typer, Terms terms, std::string_view /*text*/) {
  const std::string zone = terms[1].value.zone;
  const Term time = as_wall_clock(typer, std::move(terms[1]));
  const Type type = time.value.type;
  Term start = cut_by_unit(typer, terms[0], kTimeUnits, type, [&](const TimeUnit& unit) {
    if (const auto* nanos = std::get_if<std::int64_t>(&unit.start))
      return cut_to_multiple(typer, typer.copy_of(time), *nanos);
    return operation(typer, conversion_to(type), type,
                     landmark_for(typer, typer.copy_of(time), std::get<Landmark>(unit.start)));
  });
  if (zone.empty()) return in_usual_unit(std::move(start));
  start = typer.shifted(Op::kFromWallClock, std::move(start), zone);
  ColumnType zoned = usual_timestamp_type(Type::kZonedTimestamp);
  zoned.zone = start.value.zone = zone;
  return with_type(std::move(start), std::move(zoned)).value;
}

Expression bind_current_date(Typer& typer, Terms /*terms*/, std::string_view /*text*/) {
  return typer.convert(present_time(typer), Type::kDate).value;
}

Expression bind_current_timestamp(Typer& typer, Terms /*terms*/, std::string_view /*text*/) {
  return in_usual_unit(present_time(typer));
}

}  // namespace saltjoin
