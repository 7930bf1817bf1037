// SQL's arithmetic. Sums and products are exact, and the types and scales of quotients are Spark's.
#pragma once

#include "sql/parse/syntax.hpp"
#include "sql/types/value.hpp"

namespace saltjoin::sql {

// `sign` is one of + - * / div % mod pmod.
Value calculate(Typer& typer, std::string_view sign, Value left, Value right);
Value decimal_quotient(const Typer& typer, Value left, Value right, NumberType result);
// `name` is "negate" or "abs".
Value with_sign(Typer& typer, std::string_view name, Value value);
Value rounded(Typer& typer, Value value, Value decimals);

// A date or a timestamp, so much later.
Value shifted(Typer& typer, Value time, Interval interval);
// A text as a date, or as a timestamp if it has times of day. Those stay as they are.
Value as_time(const Typer& typer, Value value);
inline Interval reversed(Interval interval) { return {-interval.months, -interval.micros, interval.has_time}; }

}  // namespace saltjoin::sql
