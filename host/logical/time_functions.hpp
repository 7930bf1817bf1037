// The binders of the functions of dates and timestamps. Each fits FunctionInfo::bind, and takes its arguments as its
// signature has converted them.
#pragma once

#include "logical/calls.hpp"
#include "row/time/parts.hpp"

namespace saltjoin {

// For Argument::kInstant and Argument::kWallClock.
Term as_instant(const Typer& typer, Term term);
Term as_wall_clock(const Typer& typer, Term term);

// The type of the timestamps that these functions make, which has microseconds as Spark's does.
ColumnType usual_timestamp_type(Type type);

template <DatePart Part>
Expression bind_date_part(Typer& typer, Terms terms, std::string_view /*text*/) {
  return as_int32(operation(typer, Op::kDatePart, Type::kDecimal, std::move(terms[0]), whole_term(Part)));
}

template <std::int64_t SecondsEach, std::int64_t Count>
Expression bind_clock_part(Typer& typer, Terms terms, std::string_view /*text*/) {
  return as_int32(operation(typer, Op::kTimePart, Type::kDecimal, std::move(terms[0]),
                            whole_term(SecondsEach * kNanosPerSecond), whole_term(Count)));
}

Expression bind_extract(Typer& typer, Terms terms, std::string_view text);
Expression bind_to_date(Typer& typer, Terms terms, std::string_view text);
Expression bind_to_timestamp(Typer& typer, Terms terms, std::string_view text);
Expression bind_date_format(Typer& typer, Terms terms, std::string_view text);
Expression bind_unix_timestamp(Typer& typer, Terms terms, std::string_view text);
Expression bind_from_unixtime(Typer& typer, Terms terms, std::string_view text);
Expression bind_from_utc_timestamp(Typer& typer, Terms terms, std::string_view text);
Expression bind_to_utc_timestamp(Typer& typer, Terms terms, std::string_view text);
Expression bind_date_sub(Typer& typer, Terms terms, std::string_view text);
Expression bind_months_between(Typer& typer, Terms terms, std::string_view text);
Expression bind_last_day(Typer& typer, Terms terms, std::string_view text);
Expression bind_trunc(Typer& typer, Terms terms, std::string_view text);
Expression bind_date_trunc(Typer& typer, Terms terms, std::string_view text);
Expression bind_current_date(Typer& typer, Terms terms, std::string_view text);
Expression bind_current_timestamp(Typer& typer, Terms terms, std::string_view text);

}  // namespace saltjoin
