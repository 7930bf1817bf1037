// The operations that expressions are made of, and the faults that they can meet.
#pragma once

#include <cstdint>

#include "row/cell.hpp"
#include "row/type.hpp"

namespace saltjoin {

// Unless a comment says otherwise, the result is null if any operand is.
enum class Op : std::uint8_t {
  // These stand only in an expression's tree.
  kColumn,
  kConstant,
  kCase,  // A condition and a result for each `when`, and then the `else`.

  // These stand only in a program.
  kLoad,    // A cell of a typed column becomes a value.
  kStore,   // A value becomes a cell of one of the program's results.
  kGuard,   // Narrows the rows to those for which the operand passes a Test.
  kChoose,  // The second operand if the first is true, else the third.

  // In a tree the first three take any number of operands, each evaluated only where the result is still open.
  kAnd,
  kOr,
  kCoalesce,
  kNot,
  kIsNull,
  kCompare,
  kIn,  // Whether the first operand is among the others, which are constants in rising order and not null.
  kLike,
  kLikeEscaped,  // A text, a pattern, and the character that escapes in that.

  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kNegate,
  kAbs,
  kRound,

  kFloatAdd,
  kFloatSubtract,
  kFloatMultiply,
  kFloatDivide,
  kFloatNegate,
  kFloatAbs,
  kToFloat,
  kToFloat32,     // Rounds a float.
  kFloatToExact,  // A float, whether it stands beside integers, and whether it is a key: see
                  // row/number/exact_float.hpp.
  kToTimestamp,
  kToZonedTimestamp,
  kToWallClock,    // A timestamp with a zone, and that zone's name.
  kFromWallClock,  // A timestamp without a zone, and the name of the zone whose clocks show it.
  kToNumber,
  kToOrderedNumber,  // For a comparison, so it may be infinite or have any length.
  // These give the texts of row/key/text_order.hpp. The last takes numbers and times.
  kNumberOrder,
  kTimeOrder,
  kValueOrder,
  kToDate,
  kParseDate,  // A text and its format.
  kToBool,
  kToText,

  kConcat,
  kLength,
  kSubstring,
  kLower,
  kUpper,
  kFoldCase,
  kCompose,  // Unicode's normalization form C.
  kTrim,
  kReplace,

  kYear,
  kMonth,
  kDay,
  kAddDays,
  kDaysBetween,
  kSecondsBetween,

  kFitInteger,     // A number, the bits that it may have, and whether it must be whole. Otherwise it is cut.
  kFitDecimal,     // A number, a precision and a scale.
  kQuotient,       // Two numbers, and the scale to which their quotient is rounded.
  kWholeQuotient,  // It is cut toward zero.
  kSquareRoot,     // Of a float.
  kAddMonths,      // A day that the new month lacks becomes its last.
  kSeveralRows,    // It only raises the fault of that name.

  kRemainder,       // Two numbers, and whether the divisor is added to a negative remainder.
  kFloatRemainder,  // The same for floats.
  kFloor,           // Of an exact number or a float. The result is exact.
  kFloatSign,
  kHash,         // A value, a seed and a HashAs.
  kMixPosition,  // The cell of a position, and 64 bits. So has the result, which is no number for arithmetic.
  kShareOfBits,  // A float below 1, from such bits.

  kTrimOf,    // A text, the characters to drop, and a TextEnd.
  kPadLeft,   // A text, a length and a filler.
  kPadRight,  // The same.
  kRepeat,
  kLocate,  // A text, a part, and the first position to look at.
  kSplitPart,
  kSubstringIndex,

  kDatePart,       // A date and a DatePart.
  kLandmark,       // A date and a Landmark.
  kTimePart,       // The nanoseconds of a timestamp's day, divided by the second operand, and modulo the third.
  kMonthsBetween,  // Two timestamps, and whether to round to eight decimals.
  kFormatTime,     // A timestamp and one of Java's patterns.
  kParseTime,      // A text and such a pattern.

  kPower,
  kExp,
  kLn,
  kLog10,
  kRegexMatch,
  kRegexExtract,  // A text, a pattern, and the number of a group.
  kRegexReplace,
  kJsonPath,
  kCrc32,
  kDigest,   // A text, and the bits of a SHA-2, or kMd5Bits.
  kFromHex,  // The bytes of a binary's text form.

  // A list, a map or a struct is its JSON, without spaces. A token is the JSON of one value in it. A form is an
  // ItemForm, which says how tokens are read and written: see host_rules/nested.hpp.
  kCheckJson,     // An untyped value, and the brackets that it may begin with.
  kInShape,       // JSON, and the shape of a declared type: see host_rules/shapes.hpp.
  kToToken,       // A value and its form.
  kFromToken,     // A token and its form.
  kItemCount,     // Of a list or a map.
  kItemAt,        // A list and an index. The result is a token.
  kMemberAt,      // A map or a struct, a key, and the form of the keys. The result is a token.
  kMemberOfEach,  // A list of structs, and the name of a field.
  kContains,      // A list, a value and a form.
  kSortItems,     // A list, whether the order rises, and a form.
  kNestedOrder,   // Bytes that sort as a list or a struct does: by its first value that differs.
  kJoinItems,     // A list, and the text that comes before each item that is not null.
  kSplit,         // A text, a pattern, and the most pieces.
  kTextToMap,     // A text, the pattern between its pairs, and the one within them.
  kSequence,      // A first and a last number, and a step.
  kTimeSequence,  // A first and a last timestamp, and a TimeStep.
};

// Each value has a bit for the outcomes that it accepts: 1 for less, 2 for equal, 4 for greater.
enum class Comparison : std::uint8_t { kLess = 1, kEqual, kLessOrEqual, kGreater, kNotEqual, kGreaterOrEqual };

// `order` is negative, zero or positive, as the left side is less than, equal to or greater than the right.
SJ_HOST_DEVICE inline bool holds(Comparison comparison, int order) {
  return (static_cast<unsigned>(comparison) >> ((order >= 0 ? 1 : 0) + (order > 0 ? 1 : 0)) & 1) != 0;
}

SJ_HOST_DEVICE inline bool is_ordering(Comparison comparison) {
  return comparison != Comparison::kEqual && comparison != Comparison::kNotEqual;
}

// The comparison that says the same with its sides swapped.
SJ_HOST_DEVICE inline Comparison mirrored(Comparison comparison) {
  const auto bits = static_cast<unsigned>(comparison);
  return static_cast<Comparison>(bits >> 2 | (bits & 2) | (bits & 1) << 2);
}

enum class Test : std::uint8_t { kIsTrue, kIsNotTrue, kIsNotFalse, kIsNull };

enum class FaultKind : std::uint8_t {
  kNone,
  // The user must say how these are meant, so they always stop the job.
  kMarkedNumber,
  kUnknownDateOrder,
  kLongField,  // A number in a text input has over 38 digits.
  // --bad-numbers null turns these into nulls.
  kNotANumber,
  kNotADate,
  kNotATimestamp,
  kNotABool,
  kNotNested,        // An untyped value is not the JSON of a list or an object.
  kFirstIsNoNumber,  // Of two untyped values that are ordered, one is a number and this one is not.
  kSecondIsNoNumber,
  kNotWhole,
  kDivisionByZero,
  kDateOutOfRange,
  kOutOfRange,   // A number does not fit its type.
  kSeveralRows,  // A subquery that stands for one value has given more.
  kBadArgument,  // The operation tells which, and why.
  // These always stop the job.
  kTooManyDigits,
  kTextTooLong,
  kRepeatTooLong,  // A value is over kMostRepeatedBytes.
};

SJ_HOST_DEVICE inline bool can_be_null(FaultKind kind) {
  return kind >= FaultKind::kNotANumber && kind < FaultKind::kTooManyDigits;
}

// One step of a program. Its operands and its result are slots, which engine/program.hpp numbers.
struct Instruction {
  Op op = Op::kLoad;
  Type type = Type::kUntyped;  // Of the first operand.
  Comparison comparison = Comparison::kEqual;
  Test test = Test::kIsTrue;
  bool never_fails = false;               // As in an Expression.
  char thousands[2] = {};                 // For the first two operands, where they are read as numbers; 0 for none.
  DateOrder dates = DateOrder::kUnknown;  // For the first, where it is read as a time.
  std::uint32_t operands[3] = {};         // One that is not used repeats the first.
  std::uint32_t list_size = 0;            // For kIn, whose second operand is the first of so many constants in a row.
  std::uint32_t guard = 0;   // It runs only for the rows that have passed this guard. All rows pass guard 0.
  std::uint32_t result = 0;  // A slot; for kGuard the new guard's number, and for kStore that of the result.
};

}  // namespace saltjoin
