// What each operation of an expression does with the values of one row. Both engines run these rules, and so does the
// binder where all operands are constants.
//
// The operations that need a library have their rules in host_rules/.
//
// A rule that meets a fault returns faulty(kind). Its caller notes that, and goes on with a plain null.
#pragma once

#include <cmath>

#include "row/compare.hpp"
#include "row/key/text_order.hpp"
#include "row/number/fitting.hpp"
#include "row/number/hashing.hpp"
#include "row/number/remainder.hpp"
#include "row/text/characters.hpp"
#include "row/text_form.hpp"
#include "row/time/pattern.hpp"

namespace saltjoin {

SJ_HOST_DEVICE inline bool passes(Value value, Test test) {
  if (test == Test::kIsNull) return is_null(value);
  return test == Test::kIsNotFalse ? !is_false(value) : is_true(value) == (test == Test::kIsTrue);
}

// Which operand a fault is about. It is text for the kinds up to kSecondIsNoNumber.
SJ_HOST_DEVICE inline int blamed_operand(FaultKind kind) {
  return kind >= FaultKind::kSecondIsNoNumber && kind <= FaultKind::kDivisionByZero ? 1 : 0;
}
SJ_HOST_DEVICE inline bool has_text(FaultKind kind) { return kind <= FaultKind::kSecondIsNoNumber; }

// `allocate(size)` gives a buffer that slack follows. If it gives null, the row's results are of no use.
template <typename Allocate>
class Evaluator {
 public:
  // `no_text` is the address that null results get.
  SJ_HOST_DEVICE Evaluator(Allocate allocate, char point, const char* no_text)
      : allocate_(allocate), point_(point), no_text_(no_text) {}

  [[nodiscard]] SJ_HOST_DEVICE bool has_rounded() const { return has_rounded_; }

  // `operand(i)` gives a reference to the instruction's operand i. An operand that a guard passed over is not read.
  template <typename Operand>
  SJ_HOST_DEVICE Value apply(const Instruction& instruction, Operand operand) {
    const Value a = operand(0);
    switch (instruction.op) {
      case Op::kLoad: return load_value(a, instruction.type);
      case Op::kStore: return store(a, instruction.type);
      case Op::kChoose: return operand(is_true(a) ? 1 : 2);
      case Op::kAnd: return is_false(a) || (is_null(a) && !is_false(operand(1))) ? a : operand(1);
      case Op::kOr: return is_true(a) || (is_null(a) && !is_true(operand(1))) ? a : operand(1);
      case Op::kCoalesce: return is_null(a) ? operand(1) : a;
      case Op::kIsNull: return truth(is_null(a));
      case Op::kIn: return is_in(a, instruction.type, &operand(1), instruction.list_size);
      default: break;
    }
    const Value b = operand(1);
    const Value c = operand(2);
    if (is_null(a) || is_null(b) || is_null(c)) return null_value();
    const Value result = apply_strict(instruction, a, b, c);
    return instruction.never_fails && is_null(result) ? null_value() : result;
  }

  SJ_HOST_DEVICE Value add(Value a, Value b) {
    if (!are_short(a, b) || !have_near_scales(a, b)) return calculate(Op::kAdd, a, b);
    if (a.size == b.size) return number_value({units_of(a) + units_of(b), a.size});
    return a.size < b.size ? number_value({short_units_at(a, b.size) + units_of(b), b.size})
                           : number_value({units_of(a) + short_units_at(b, a.size), a.size});
  }

  SJ_HOST_DEVICE Value subtract(Value a, Value b) {
    return b.flags == 0 ? add(a, short_number(-units_of(b), b.size)) : calculate(Op::kSubtract, a, b);
  }

  SJ_HOST_DEVICE Value multiply(Value a, Value b) {
    if (!are_short(a, b) || a.size + b.size > kMostDecimals) return calculate(Op::kMultiply, a, b);
    return number_value({static_cast<Int128>(units_of(a)) * units_of(b), a.size + b.size});
  }

  SJ_HOST_DEVICE Value divide(Value a, Value b) {
    const std::uint32_t scale = a.size + kQuotientDecimals;
    if (!are_short(a, b) || units_of(b) == 0 || scale > kMostDecimals || b.size + kQuotientDecimals > kMostShortShift) {
      return calculate(Op::kDivide, a, b);
    }
    const Int128 shifted = short_units_at(a, scale + b.size);
    const auto dividend = static_cast<std::int64_t>(shifted);
    const bool is_exact = dividend == shifted && dividend % units_of(b) == 0;
    return is_exact ? number_value({dividend / units_of(b), scale}) : calculate(Op::kDivide, a, b);
  }

  // The cell that a column of this type holds for the value.
  SJ_HOST_DEVICE Cell store(Value value, Type type) {
    if (is_null(value)) return {no_text_, 0, kNull};
    if (type == Type::kDate) return make_text(kDateBytes, [&](char* to) { write_date_cell(date_of(value), to); });
    if (!is_held_as_decimal(type)) return to_text(value, type);
    Decimal number{units_of(value), value.size};
    if (value.flags != 0 && !read(value, number)) {
      if (!is_infinite(value)) return faulty(FaultKind::kTooManyDigits);
      number = stand_in_for(spelling_of(value).negative ? ~kInfinityRank : kInfinityRank, 0);
    }
    char* to = allocate_(value.flags == 0 ? kShortDecimalBytes : kLongDecimalBytes);
    return to == nullptr ? null_value() : write_decimal(number, to);
  }

 private:
  // No operand is null.
  SJ_HOST_DEVICE Value apply_strict(const Instruction& instruction, Value a, Value b, Value c) {
    switch (instruction.op) {
      case Op::kNot: return truth(is_false(a));
      case Op::kCompare: return compare(instruction, a, b);
      case Op::kLike:
      case Op::kLikeEscaped: return truth(is_like(a, b, {c.data, instruction.op == Op::kLike ? 0 : c.size, 0}));
      case Op::kAdd: return add(a, b);
      case Op::kSubtract: return subtract(a, b);
      case Op::kMultiply: return multiply(a, b);
      case Op::kDivide: return divide(a, b);
      case Op::kNegate: return subtract(short_number(0), a);
      case Op::kAbs:
        return order_numbers(a, short_number(0)) < 0 ? subtract(short_number(0), a) : add(short_number(0), a);
      case Op::kRound: return calculate(Op::kRound, a, b);
      case Op::kToNumber: return to_exact(a, instruction);
      case Op::kToOrderedNumber: return to_ordered_number(a, point_, instruction.thousands[0]);
      case Op::kNumberOrder:
      case Op::kValueOrder: return number_order(a, instruction);
      case Op::kTimeOrder: return time_order(a, instruction);
      case Op::kFloatAdd: return float_value(float_of(a) + float_of(b));
      case Op::kFloatSubtract: return float_value(float_of(a) - float_of(b));
      case Op::kFloatMultiply: return float_value(float_of(a) * float_of(b));
      case Op::kFloatDivide:
        return units_of(b) == 0 ? faulty(FaultKind::kDivisionByZero) : float_value(float_of(a) / float_of(b));
      case Op::kFloatNegate: return float_value(-float_of(a));
      case Op::kFloatAbs: return units_of(a) < 0 ? short_number(~units_of(a)) : a;
      case Op::kToFloat:
        return is_float(instruction.type) ? a : to_float(a, instruction.type, instruction.thousands[0]);
      case Op::kToFloat32: return float_value(static_cast<float>(float_of(a)));
      case Op::kFloatToExact: return float_to_exact(a, instruction.type, is_true(b), is_true(c));
      case Op::kToTimestamp:
      case Op::kToZonedTimestamp: return to_timestamp(a, instruction);
      case Op::kToDate: return is_timestamp(instruction.type) ? date_of_timestamp(a) : to_date(a, instruction.dates);
      case Op::kParseDate: return parse_date(a, b);
      case Op::kToBool: return to_bool(a);
      case Op::kToText: return to_text(a, instruction.type);
      case Op::kConcat: return concatenate(a, b);
      case Op::kLength: return short_number(count_characters(a));
      case Op::kSubstring: return cut(a, b, c);
      case Op::kTrim: return trimmed(a);
      case Op::kReplace: return replace(a, b, c);
      case Op::kYear: return short_number(date_of(a).year);
      case Op::kMonth: return short_number(date_of(a).month);
      case Op::kDay: return short_number(date_of(a).day);
      case Op::kAddDays: return shift_date(a, b);
      case Op::kDaysBetween: return short_number(days_since_1970(date_of(a)) - days_since_1970(date_of(b)));
      case Op::kSecondsBetween: return seconds_between(a, b);
      case Op::kFitInteger:
      case Op::kFitDecimal: return fit(instruction.op, a, b, c);
      case Op::kQuotient: return quotient(a, b, static_cast<std::uint32_t>(units_of(c)), Rounding::kHalfAwayFromZero);
      case Op::kWholeQuotient: return quotient(a, b, 0, Rounding::kTowardZero);
      case Op::kSquareRoot: return float_value(sqrt(float_of(a)));
      case Op::kAddMonths: return shift_months(a, b);
      case Op::kSeveralRows: return faulty(FaultKind::kSeveralRows);
      default: return apply_function(instruction, a, b, c);
    }
  }

  // These lie in a routine of their own, which keeps the loops and the kernel around apply() small.
  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value apply_function(const Instruction& instruction, Value a, Value b, Value c) {
    switch (instruction.op) {
      case Op::kRemainder: return exact_rest(a, b, is_true(c));
      case Op::kFloatRemainder: return float_rest(a, b, is_true(c));
      case Op::kFloor: return rounded_down(a, instruction.type);
      case Op::kFloatSign: return units_of(a) == kNanRank ? a : float_value(order_of<std::int64_t>(units_of(a), 0));
      case Op::kHash:
        return short_number(static_cast<std::int32_t>(spark_hash(a, instruction.type, static_cast<HashAs>(units_of(c)),
                                                                 static_cast<std::uint32_t>(units_of(b)))));
      case Op::kMixPosition:
        return short_number(
            static_cast<std::int64_t>(mixed_with(static_cast<std::uint64_t>(units_of(b)), position_of(a))));
      case Op::kShareOfBits: return float_value(share_of_bits(static_cast<std::uint64_t>(units_of(a))));
      case Op::kTrimOf: return trimmed_of(a, b, static_cast<TextEnd>(units_of(c)));
      case Op::kPadLeft:
      case Op::kPadRight:
      case Op::kRepeat: return repeated(instruction.op, a, b, c);
      case Op::kLocate:
      case Op::kSplitPart:
      case Op::kSubstringIndex: return searched(instruction.op, a, b, c);
      case Op::kDatePart: return short_number(part_of_date(date_of(a), static_cast<DatePart>(units_of(b))));
      case Op::kLandmark: return date_value(landmark_of(date_of(a), static_cast<Landmark>(units_of(b))));
      case Op::kTimePart: return short_number(nanos_of_day(nanos_of(a)) / units_of(b) % units_of(c));
      case Op::kMonthsBetween:
        return float_value(months_between(civil_time_of(nanos_of(a)), civil_time_of(nanos_of(b)), is_true(c)));
      case Op::kFormatTime: return format_time(a, b);
      case Op::kParseTime: return parse_time(a, b);
      default: return null_value();
    }
  }

  SJ_HOST_DEVICE Value exact_rest(Value a, Value b, bool adds_divisor) {
    Value rest{};
    if (are_short(a, b) && a.size == b.size && units_of(b) != 0) {
      rest = short_number(units_of(a) % units_of(b), a.size);
    } else {
      Decimal dividend{};
      Decimal divisor{};
      if (!read(a, dividend) || !read(b, divisor)) return faulty(FaultKind::kOutOfRange);
      if (divisor.units == 0) return faulty(FaultKind::kDivisionByZero);
      rest = number_value(decimal_remainder(dividend, divisor));
    }
    const auto is_negative = [](Value number) { return order_numbers(number, short_number(0)) < 0; };
    return adds_divisor && !is_null(rest) && is_negative(rest) && !is_negative(b) ? add(rest, b) : rest;
  }

  SJ_HOST_DEVICE static Value float_rest(Value a, Value b, bool adds_divisor) {
    if (units_of(b) == 0) return faulty(FaultKind::kDivisionByZero);
    const std::int64_t rest = float_remainder(units_of(a), units_of(b));
    if (!adds_divisor || rest >= 0) return short_number(rest);
    return short_number(float_remainder(units_of(float_value(float_of_rank(rest) + float_of(b))), units_of(b)));
  }

  SJ_HOST_DEVICE Value rounded_down(Value number, Type type) {
    Decimal exact{};
    const bool fits = is_float(type) ? float_floor(units_of(number), exact) : read(number, exact);
    return fits ? number_value(decimal_floor(exact)) : faulty(FaultKind::kOutOfRange);
  }

  // Repeats a text, or pads it with a repeated filler.
  SJ_HOST_DEVICE Value repeated(Op op, Value text, Value count, Value filler) {
    std::int64_t wanted = 0;
    if (!read_whole(count, wanted)) return faulty(FaultKind::kNotWhole);
    wanted = lesser<std::int64_t>(greater<std::int64_t>(wanted, 0), 2 * kMostTextBytes);
    std::uint64_t added = static_cast<std::uint64_t>(wanted) * text.size;
    if (op == Op::kRepeat) {
      text.size = 0;
    } else if (const std::int64_t lacking = wanted - count_characters(text); lacking > 0 && filler.size != 0) {
      added = filler_bytes(filler, static_cast<std::uint32_t>(lacking));
    } else {
      return substring(text, 1, wanted);
    }
    if (text.size + added > kMostRepeatedBytes) return faulty(FaultKind::kRepeatTooLong);
    return make_text(text.size + added, [&](char* to) {
      fill_with(op == Op::kPadLeft ? to : to + text.size, filler, static_cast<std::uint32_t>(added));
      copy_cell(op == Op::kPadLeft ? to + added : to, text);
    });
  }

  SJ_HOST_DEVICE static Value searched(Op op, Value text, Value part, Value count) {
    std::int64_t number = 0;
    if (!read_whole(count, number)) return faulty(FaultKind::kNotWhole);
    if (op == Op::kLocate) return short_number(locate(text, part, number));
    if (op == Op::kSubstringIndex) return substring_index(text, part, number);
    return number == 0 ? faulty(FaultKind::kBadArgument) : split_part(text, part, number);
  }

  SJ_HOST_DEVICE static Int128 nanos_of(Value timestamp) {
    return timestamp.flags == 0 ? units_of(timestamp) : read_decimal(timestamp).units;
  }

  SJ_HOST_DEVICE Value format_time(Value timestamp, Value pattern) {
    const CivilTime time = civil_time_of(nanos_of(timestamp));
    TimeWriter counter(time, nullptr);
    if (!counter.write(pattern)) return faulty(FaultKind::kBadArgument);
    return make_text(counter.size(), [&](char* to) { TimeWriter(time, to).write(pattern); });
  }

  SJ_HOST_DEVICE Value parse_time(Value text, Value pattern) {
    Int128 nanos = 0;
    const TimeParser::Outcome outcome = TimeParser(text).read(pattern, nanos);
    if (outcome == TimeParser::Outcome::kRead) return number_value({nanos, 0});
    if (outcome == TimeParser::Outcome::kBadPattern) return faulty(FaultKind::kBadArgument);
    return is_blank(text) ? null_value() : faulty(FaultKind::kNotATimestamp);
  }

  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value fit(Op op, Value number, Value first, Value second) {
    const auto size = static_cast<std::uint32_t>(units_of(first));
    Fitted fitted = decimal_of(number);
    if (fitted.precision == Precision::kOverflow) return faulty(FaultKind::kOutOfRange);
    fitted = op == Op::kFitInteger ? fit_integer(fitted.value, size)
                                   : fit_decimal(fitted.value, size, static_cast<std::uint32_t>(units_of(second)));
    const bool fits =
        fitted.precision == Precision::kAsAsked || (fitted.precision == Precision::kRounded && !is_true(second));
    return fits ? number_value(fitted.value) : faulty(FaultKind::kOutOfRange);
  }

  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value quotient(Value a, Value b, std::uint32_t scale, Rounding rounding) {
    Decimal dividend{};
    Decimal divisor{};
    if (!read(a, dividend) || !read(b, divisor)) return faulty(FaultKind::kOutOfRange);
    if (divisor.units == 0) return faulty(FaultKind::kDivisionByZero);
    const Fitted result = quotient_at(dividend, divisor, scale, rounding);
    return result.precision == Precision::kOverflow ? faulty(FaultKind::kOutOfRange) : number_value(result.value);
  }

  SJ_OUT_OF_LINE SJ_HOST_DEVICE static Value shift_months(Value from, Value count) {
    std::int64_t months = 0;
    if (!read_whole(count, months)) return faulty(FaultKind::kNotWhole);
    Date date = date_of(from);
    months += std::int64_t{12} * date.year + date.month - 1;
    if (months < 0 || months / 12 > 9999) return faulty(FaultKind::kDateOutOfRange);
    date.year = static_cast<std::int32_t>(months / 12);
    date.month = static_cast<std::int32_t>(months % 12) + 1;
    while (!is_valid(date)) --date.day;
    return date_value(date);
  }

  [[nodiscard]] SJ_HOST_DEVICE Value compare(const Instruction& instruction, Value a, Value b) const {
    if (instruction.type == Type::kUntyped)
      return compare_untyped(a, b, instruction.comparison, point_, instruction.thousands);
    return instruction.type == Type::kText ? compare_as_bytes(a, b, instruction.comparison)
                                           : compare_as_numbers(a, b, instruction.comparison);
  }

  SJ_HOST_DEVICE Value number_value(Decimal number) {
    return is_short(number) ? short_number(static_cast<std::int64_t>(number.units), number.scale) : long_value(number);
  }

  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value long_value(Decimal number) {
    char* to = allocate_(kLongDecimalBytes);
    return to == nullptr ? null_value() : long_number(number, to);
  }

  // These two are false if the number has over 38 digits before the point.
  SJ_HOST_DEVICE bool accept(Fitted fitted, Decimal& number) {
    number = fitted.value;
    has_rounded_ |= fitted.precision == Precision::kRounded;
    return fitted.precision != Precision::kOverflow;
  }
  SJ_OUT_OF_LINE SJ_HOST_DEVICE bool read(Value value, Decimal& number) { return accept(decimal_of(value), number); }

  // Arithmetic in full generality, for what does not fit 64 bits.
  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value calculate(Op op, Value a, Value b) {
    if (is_null(a) || is_null(b)) return null_value();
    Decimal first{};
    Decimal second{};
    if (!read(a, first) || !read(b, second) || is_stand_in(first) || is_stand_in(second))
      return faulty(FaultKind::kTooManyDigits);
    if (op == Op::kDivide && second.units == 0) return faulty(FaultKind::kDivisionByZero);
    std::int64_t decimals = 0;
    if (op == Op::kRound && !read_whole(b, decimals)) return faulty(FaultKind::kNotWhole);
    const Fitted result = op == Op::kRound      ? round_decimal(first, decimals)
                          : op == Op::kDivide   ? divide_decimals(first, second)
                          : op == Op::kMultiply ? multiply_decimals(first, second)
                                                : add_decimals(first, op == Op::kAdd ? second : negated(second));
    return accept(result, first) ? number_value(first) : faulty(FaultKind::kTooManyDigits);
  }

  // A field is never rounded. Other text may be, since it may be what a float prints as.
  [[nodiscard]] SJ_HOST_DEVICE Value to_exact(Value text, const Instruction& instruction) const {
    const Value number = to_number(text, point_, instruction.thousands[0]);
    const bool is_long =
        instruction.type == Type::kUntyped && is_spelled(number) && has_too_many_digits(spelling_of(number));
    return is_long ? faulty(FaultKind::kLongField) : number;
  }

  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value number_order(Value text, const Instruction& instruction) {
    if (Number number{}; read_ordered_number(text, point_, number, instruction.thousands[0])) {
      return make_text_within(kSortableNumberHeadBytes + number.digits(),
                              [&](char* to) { return write_sortable_number(to, number); });
    }
    if (is_marked_number(text)) return faulty(FaultKind::kMarkedNumber);
    return instruction.op == Op::kValueOrder ? time_order(text, instruction) : order_of_other(text);
  }

  // Takes a text, a date or a timestamp.
  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value time_order(Value from, const Instruction& instruction) {
    Int128 nanos = 0;
    if (!is_textual(instruction.type)) {
      nanos = instruction.type == Type::kDate ? timestamp_of(date_of(from)) : decimal_of(from).value.units;
    } else if (!read_timestamp(from, instruction.dates, nanos)) {
      const FaultKind fault = fault_among_times(from, instruction.dates);
      return fault == FaultKind::kNone ? order_of_other(from) : faulty(fault);
    }
    return make_text_within(kMostTimeOrderBytes, [nanos](char* to) { return write_time_order(to, nanos); });
  }

  SJ_HOST_DEVICE Value order_of_other(Value text) {
    if (is_blank(text)) return null_value();
    return make_text(std::uint64_t{text.size} + kOtherValueMarkBytes, [&](char* to) { write_other_value(to, text); });
  }

  // For a text that could not be read as a time.
  SJ_HOST_DEVICE static Value no_time(Value text, DateOrder order, FaultKind fault) {
    if (is_blank(text)) return null_value();
    return faulty(lacks_date_order(text, order) ? FaultKind::kUnknownDateOrder : fault);
  }

  SJ_OUT_OF_LINE SJ_HOST_DEVICE static Value to_date(Value text, DateOrder order) {
    Date date{};
    TimeOfDay time;
    return read_date(text, order, date, time) ? date_value(date) : no_time(text, order, FaultKind::kNotADate);
  }

  SJ_HOST_DEVICE static Value parse_date(Value text, Value format) {
    if (Date date{}; read_date_in_format(text, format, date)) return date_value(date);
    return is_blank(text) ? null_value() : faulty(FaultKind::kNotADate);
  }

  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value seconds_between(Value a, Value b) {
    constexpr std::uint32_t kNanoDecimals = 9;
    return number_value(reduced({decimal_of(a).value.units - decimal_of(b).value.units, kNanoDecimals}));
  }

  SJ_OUT_OF_LINE SJ_HOST_DEVICE static Value date_of_timestamp(Value timestamp) {
    Date date{1970, 1, 1};
    const bool is_near = add_days(date, day_of_timestamp(decimal_of(timestamp).value.units));
    return is_near ? date_value(date) : faulty(FaultKind::kDateOutOfRange);
  }

  // Takes a date or a text.
  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value to_timestamp(Value from, const Instruction& instruction) {
    if (instruction.type == Type::kDate) return number_value({timestamp_of(date_of(from)), 0});
    if (Int128 nanos = 0; read_timestamp(from, instruction.dates, nanos)) return number_value({nanos, 0});
    return no_time(from, instruction.dates, FaultKind::kNotATimestamp);
  }

  // Takes a number or a text.
  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value to_float(Value from, Type type, char thousands) const {
    std::int64_t rank = 0;
    if (is_textual(type) && read_float_word(from, rank)) return short_number(rank);
    if (is_textual(type)) from = to_number(from, point_, thousands);
    if (is_null(from)) return from;
    if (from.flags == 0 && quick_float(units_of(from), from.size, rank)) return short_number(rank);
    char buffer[kMostDecimalTextBytes];
    return short_number(without_negative_zero(nearest_float(spelled(from, buffer)).rank));
  }

  // The stand-in for a tiny float is good only for equality, so elsewhere that float is rounded, as number(x) does it.
  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value float_to_exact(Value from, Type type, bool is_beside_integers, bool is_key) {
    const Decimal number = exact_float(units_of(from), type == Type::kFloat32, is_beside_integers);
    if (!is_key && number.scale != 0 && is_stand_in(number)) return to_number(to_text(from, type), point_, 0);
    return number_value(number);
  }

  SJ_HOST_DEVICE static Value shift_date(Value from, Value count) {
    std::int64_t days = 0;
    if (!read_whole(count, days)) return faulty(FaultKind::kNotWhole);
    Date date = date_of(from);
    return add_days(date, days) ? date_value(date) : faulty(FaultKind::kDateOutOfRange);
  }

  SJ_HOST_DEVICE static Value cut(Value text, Value from, Value count) {
    std::int64_t first = 0;
    std::int64_t characters = 0;
    if (!read_whole(from, first) || !read_whole(count, characters)) return faulty(FaultKind::kNotWhole);
    return substring(text, first, characters);
  }

  // A new text of this size, which `write(to)` fills.
  template <typename Write>
  SJ_HOST_DEVICE Value make_text(std::uint64_t size, Write write) {
    if (size > kMostTextBytes) return faulty(FaultKind::kTextTooLong);
    char* to = allocate_(static_cast<std::uint32_t>(size));
    if (to == nullptr) return null_value();
    write(to);
    return {to, static_cast<std::uint32_t>(size), 0};
  }

  // The same if `write(to)` returns its end, which may come sooner.
  template <typename Write>
  SJ_HOST_DEVICE Value make_text_within(std::uint64_t most_bytes, Write write) {
    const char* end = nullptr;
    const Value text = make_text(most_bytes, [&](char* to) { end = write(to); });
    return is_null(text) ? text : Value{text.data, static_cast<std::uint32_t>(end - text.data), 0};
  }

  SJ_OUT_OF_LINE SJ_HOST_DEVICE Value to_text(Value value, Type type) {
    if (is_textual(type)) return value;
    if (type == Type::kDate && has_four_digit_year(date_of(value)))
      return make_text(kDateBytes, [&](char* to) { print_date(date_of(value), to); });
    Decimal number{};
    if (is_held_as_decimal(type) && !read(value, number)) return faulty(FaultKind::kTooManyDigits);
    char buffer[kMostDecimalTextBytes];
    const Cell text = is_held_as_decimal(type) ? text_form(number, type, point_, buffer)
                      : type == Type::kDate    ? print_far_date(date_of(value), buffer)
                                               : word_of(is_true(value));
    return make_text(text.size, [&](char* to) { copy_cell(to, text); });
  }

  SJ_HOST_DEVICE Value concatenate(Value a, Value b) {
    return make_text(std::uint64_t{a.size} + b.size, [&](char* to) { copy_cell(copy_cell(to, a), b); });
  }

  SJ_HOST_DEVICE Value replace(Value text, Value old, Value replacement) {
    return make_text(replace_all(text, old, replacement, nullptr),
                     [&](char* to) { replace_all(text, old, replacement, to); });
  }

  Allocate allocate_;
  char point_;
  const char* no_text_;
  bool has_rounded_ = false;
};

}  // namespace saltjoin
