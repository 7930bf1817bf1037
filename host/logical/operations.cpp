#include "logical/operations.hpp"

#include <algorithm>

#include "logical/constants.hpp"
#include "logical/rough_value.hpp"
#include "row/value.hpp"

namespace saltjoin {
namespace {

bool is_nonzero_constant(const Expression& number) {
  return number.constant && read_decimal(cell_of(*number.constant)).units != 0;
}

// A character of a filler has at most four bytes.
bool is_short_padding(const Expression& length) {
  return rough_value(length.constant, Type::kDecimal).value_or(kMostRepeatedBytes) * 4 <= kMostRepeatedBytes;
}

}  // namespace

Digits digits_of_result(Op op) {
  switch (op) {
    case Op::kAbs:
    case Op::kNegate: return Digits::kSame;
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kRemainder: return Digits::kSum;
    case Op::kMultiply: return Digits::kProduct;
    case Op::kDivide: return Digits::kQuotient;
    case Op::kRound: return Digits::kRounded;
    case Op::kCase:
    case Op::kCoalesce: return Digits::kCommon;
    case Op::kYear:
    case Op::kMonth:
    case Op::kDay:
    case Op::kDatePart:
    case Op::kTimePart:
    case Op::kDaysBetween:
    case Op::kLength:
    case Op::kLocate:
    case Op::kFitInteger:
    case Op::kHash:
    case Op::kCrc32:
    case Op::kItemCount: return Digits::kWhole;
    default: return Digits::kUnknown;
  }
}

// The binder has checked the counts and the patterns that are constants.
bool operation_may_fail(const Expression& node) {
  const std::span<const Expression> operands = node.operands;
  switch (node.op) {
    case Op::kCompare: return instruction_for(node).type == Type::kUntyped;

    case Op::kToFloat:
    case Op::kToTimestamp:
    case Op::kToZonedTimestamp:
    case Op::kTimeOrder: return is_textual(operands[0].type);

    case Op::kSubstring:
    case Op::kItemAt:
    case Op::kDigest:
    case Op::kFormatTime:
    case Op::kToWallClock:
    case Op::kFromWallClock:
    case Op::kRegexMatch:
    case Op::kRegexExtract:
    case Op::kSplit: return !std::ranges::all_of(operands.subspan(1), is_constant);

    case Op::kLocate:
    case Op::kSubstringIndex: return !is_constant(operands[2]);
    case Op::kSplitPart: return !is_nonzero_constant(operands[2]);
    case Op::kRemainder:
    case Op::kFloatRemainder: return !is_nonzero_constant(operands[1]);
    case Op::kPadLeft:
    case Op::kPadRight: return !is_short_padding(operands[1]);
    // A typed file can have a date or a decimal that an expression cannot take from its JSON.
    case Op::kFromToken: return !is_textual(node.type) && node.type != Type::kBool && !is_float(node.type);

    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
    case Op::kDivide:
    case Op::kRound:
    case Op::kFloatDivide:
    case Op::kToNumber:
    case Op::kToOrderedNumber:
    case Op::kNumberOrder:
    case Op::kValueOrder:
    case Op::kToDate:
    case Op::kParseDate:
    case Op::kToBool:
    case Op::kConcat:
    case Op::kReplace:
    case Op::kAddDays:
    case Op::kFitInteger:
    case Op::kFitDecimal:
    case Op::kQuotient:
    case Op::kWholeQuotient:
    case Op::kAddMonths:
    case Op::kSeveralRows:
    case Op::kFloor:
    case Op::kRepeat:
    case Op::kParseTime:
    case Op::kRegexReplace:
    case Op::kCheckJson:
    case Op::kInShape:
    case Op::kContains:
    case Op::kSortItems:
    case Op::kJoinItems:
    case Op::kTextToMap:
    case Op::kSequence:
    case Op::kTimeSequence: return true;

    default: return false;
  }
}

}  // namespace saltjoin
