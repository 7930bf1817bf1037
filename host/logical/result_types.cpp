#include "logical/result_types.hpp"

#include <algorithm>

#include "engine/plans.hpp"
#include "logical/constants.hpp"
#include "logical/operations.hpp"
#include "row/number/total_value.hpp"

namespace saltjoin {
namespace {

using TypeKind = ColumnType::Kind;

// The most digits that the values of an exact type have on each side of the point.
struct DigitCounts {
  std::int64_t whole;
  std::int64_t scale;
};

DigitCounts digits_of(const ColumnType& type) {
  return {std::max<std::int64_t>(whole_digits(type), 0), type.kind == TypeKind::kDecimal ? std::max(type.scale, 0) : 0};
}

bool is_open(const ColumnType& type) { return type.kind == TypeKind::kDecimal && type.precision == 0; }

ColumnType type_with(DigitCounts digits) {
  constexpr std::int64_t kInt64Digits = 18;
  if (digits.scale == 0 && digits.whole <= kInt64Digits) return integer_type(64);
  const std::int64_t precision = std::max<std::int64_t>(digits.whole + digits.scale, 1);
  if (precision > kMostPrintedDigits) return decimal_type(0, 0);
  return decimal_type(static_cast<std::uint32_t>(precision), static_cast<std::int32_t>(digits.scale));
}

Decimal number_of(const Expression& constant) { return read_decimal(cell_of(*constant.constant)); }

std::uint32_t rounded_scale(const Expression& call) {
  return static_cast<std::uint32_t>(std::clamp<Int128>(reduced(number_of(call.operands[1])).units, 0, kMostDecimals));
}

std::optional<std::uint32_t> scale_in(FittingTypes types) {
  const ColumnType type = types.best();
  const bool is_exact = type.kind == TypeKind::kInteger || type.kind == TypeKind::kDecimal;
  return is_exact ? std::optional(static_cast<std::uint32_t>(type.scale)) : std::nullopt;
}

// The decimals of a number, if the types of its columns give them, be those their own or inferred.
std::optional<std::uint32_t> known_scale(const ColumnTable& columns, const Expression& node) {
  if (node.type == Type::kUntyped) return scale_in(node.profile.fitting);
  if (node.type != Type::kDecimal) return std::nullopt;
  if (is_constant(node)) {
    const Decimal number = node.constant ? number_of(node) : Decimal{};
    return number.guard_digits == 0 ? std::optional(number.scale) : std::nullopt;
  }
  if (node.op == Op::kColumn) {
    const ColumnInfo& column = columns[node.column];
    if (column.type.kind == TypeKind::kUntyped) return scale_in(column.profile.fitting);
    return is_open(column.type) ? std::nullopt
                                : std::optional(static_cast<std::uint32_t>(digits_of(column.type).scale));
  }
  const Digits rule = node.op == Op::kToNumber ? Digits::kSame : digits_of_result(node.op);
  if (rule == Digits::kWhole) return 0;
  if (rule == Digits::kRounded && node.operands[1].constant) return rounded_scale(node);
  if (rule == Digits::kUnknown || rule == Digits::kQuotient || rule == Digits::kRounded) return std::nullopt;
  std::uint32_t scale = 0;
  for (const Expression* operand : value_operands(node)) {
    const std::optional<std::uint32_t> own = known_scale(columns, *operand);
    if (!own) return std::nullopt;
    scale = rule == Digits::kProduct ? scale + *own : std::max(scale, *own);
  }
  return scale;
}

bool reads_plain_text(const Expression& node) {
  if (node.op == Op::kColumn) return node.type == Type::kUntyped && node.profile.kind == ColumnKind::kNone;
  return std::ranges::any_of(value_operands(node),
                             [](const Expression* operand) { return reads_plain_text(*operand); });
}

class ResultTyper {
 public:
  explicit ResultTyper(const ColumnTable& columns) : columns_(columns) {}

  [[nodiscard]] ColumnType of_expression(const Expression& node) const {
    if (node.op == Op::kColumn) return columns_[node.column].type;
    const bool is_choice = node.op == Op::kCase || node.op == Op::kCoalesce;
    if (is_nested(node) || (known_type(node) != nullptr && !is_choice && node.type != Type::kUntyped))
      return *node.column_type;
    switch (node.type) {
      case Type::kBool: return {.kind = TypeKind::kBool, .bits = 8};
      case Type::kDate: return {.kind = TypeKind::kDate, .bits = 32};
      case Type::kFloat32:
      case Type::kFloat64: return {.kind = TypeKind::kFloat, .bits = node.type == Type::kFloat32 ? 32U : 64U};
      case Type::kTimestamp:
      case Type::kZonedTimestamp: return of_timestamp(node);
      case Type::kDecimal: return of_number(node);
      case Type::kUntyped: return {};
      default: return {.kind = TypeKind::kText};
    }
  }

 private:
  // It has the finest unit of its sources, and is wide unless that holds all their values. A text may have nanoseconds.
  [[nodiscard]] ColumnType of_timestamp(const Expression& node) const {
    ColumnType type{.kind = TypeKind::kTimestamp, .bits = 64};
    bool has_far_years = false;
    for (const Expression* operand : value_operands(node)) {
      const ColumnType own = of_expression(*operand);
      const auto usual_scale = own.is_wide_timestamp() ? static_cast<std::int32_t>(own.precision) : own.scale;
      type.scale = std::max(type.scale, own.is_text() ? 9 : usual_scale);
      if (own.is_wide_timestamp()) type.bits = own.bits;
      has_far_years |= own.scale != 9;
      if (type.zone.empty() && !is_constant(*operand)) type.zone = own.zone;
    }
    while (node.constant && number_of(node).units % static_cast<Int128>(power_of_ten(9 - type.scale)) != 0)
      type.scale += 3;
    if (node.type == Type::kZonedTimestamp && type.zone.empty()) type.zone = "UTC";
    const bool is_wide = type.is_wide_timestamp() || (type.scale == 9 && has_far_years);
    return is_wide ? wide_timestamp_type(static_cast<std::uint32_t>(type.scale), type.zone) : type;
  }

  [[nodiscard]] bool reads_untyped_fields(const Expression& node) const {
    if (node.op != Op::kColumn) {
      return std::ranges::any_of(value_operands(node),
                                 [this](const Expression* operand) { return reads_untyped_fields(*operand); });
    }
    const ColumnInfo& column = columns_[node.column];
    if (column.is_field) return node.type == Type::kUntyped;
    return column.origin != Origin::kMeasure && column.type.kind == TypeKind::kUntyped;
  }

  [[nodiscard]] ColumnType of_number(const Expression& node) const {
    if (is_constant(node)) {
      const Decimal number = node.constant ? absolute(as_written(number_of(node))) : Decimal{};
      std::uint32_t digits = number.scale;
      while (digits < kMostPrintedDigits && static_cast<Uint128>(number.units) >= power_of_ten(digits)) ++digits;
      return type_with({digits - number.scale, number.scale});
    }
    const Digits rule = digits_of_result(node.op);
    if (rule == Digits::kRounded) {
      if (!node.operands[1].constant) return decimal_type(0, 0);
      return decimal_type(kMostPrintedDigits, static_cast<std::int32_t>(rounded_scale(node)));
    }
    if (rule == Digits::kWhole) return integer_type(64);
    if (reads_untyped_fields(node)) return {};
    if (rule == Digits::kUnknown) return decimal_type(0, 0);
    const bool changes_unit = node.op == Op::kMultiply && node.operands[0].duration_scale &&
                              node.duration_scale != node.operands[0].duration_scale;
    if (changes_unit && of_expression(node.operands[0]).kind == TypeKind::kDuration)
      return {.kind = TypeKind::kDuration, .bits = 64, .scale = *node.duration_scale};
    return of_arithmetic(node, rule);
  }

  [[nodiscard]] ColumnType of_arithmetic(const Expression& node, Digits rule) const {
    std::vector<DigitCounts> operands;
    std::optional<ColumnType> common = ColumnType{.kind = TypeKind::kNull};
    for (const Expression* operand : value_operands(node)) {
      const ColumnType type = of_expression(*operand);
      if (type.is_text() || is_open(type)) return decimal_type(0, 0);
      if (common) common = common_type(*common, type);
      operands.push_back(operand->constant && type.kind == TypeKind::kInteger
                             ? DigitCounts{std::ssize(text_form(cell_of(*operand->constant), Type::kDecimal)), 0}
                             : digits_of(type));
    }
    if (operands.empty()) return integer_type(64);
    if (rule == Digits::kCommon)
      return common && common->precision <= kMostPrintedDigits ? *common : decimal_type(0, 0);
    const DigitCounts a = operands.front();
    const DigitCounts b = operands.back();
    switch (rule) {
      case Digits::kSum: return type_with({std::max(a.whole, b.whole) + 1, std::max(a.scale, b.scale)});
      case Digits::kProduct: return type_with({a.whole + b.whole, a.scale + b.scale});
      case Digits::kQuotient: return type_with({a.whole + b.scale, a.scale + kQuotientDecimals});
      default: return type_with(a);
    }
  }

  const ColumnTable& columns_;
};

}  // namespace

ColumnType result_type(const ColumnTable& columns, const Expression& value) {
  return ResultTyper(columns).of_expression(value);
}

FittingTypes types_of_computed_number(const ColumnTable& columns, const Expression& value) {
  if (reads_plain_text(value)) return {};
  const std::uint32_t scale = known_scale(columns, value).value_or(kMostPrintedDigits);
  if (scale > kMostDecimals) return {FittingTypes::kFloat64};
  return {FittingTypes::kLongDecimal | FittingTypes::kFloat64, static_cast<std::uint8_t>(scale)};
}

ColumnType total_type(Function function, const ColumnInfo& argument) {
  constexpr std::int64_t kRowCountDigits = 15;
  if (argument.type.kind == TypeKind::kFloat) return {.kind = TypeKind::kFloat, .bits = 64};
  const DigitCounts digits = digits_of(argument.type);
  const std::int64_t scale = digits.scale + (function == Function::kAvg ? kMeanDecimals : 0);
  // The values of an expression may have fewer decimals than its type allows.
  const bool is_known =
      argument.is_field && !argument.type.is_text() && digits.whole + kRowCountDigits + scale <= kMostPrintedDigits;
  return decimal_type(is_known ? kMostPrintedDigits : 0,
                      static_cast<std::int32_t>(std::min<std::int64_t>(scale, kMostDecimals)));
}

}  // namespace saltjoin
