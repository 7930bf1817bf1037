#include "job/column_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "job/message.hpp"

namespace saltjoin {
namespace {

using TypeKind = ColumnType::Kind;

std::string_view unit_name(std::int32_t scale) { return std::array{"s", "ms", "us", "ns"}[scale / 3]; }

std::optional<ColumnType> common_exact_type(const ColumnType& a, const ColumnType& b) {
  constexpr std::int64_t kMostPrecision = 76;
  if (a.kind == TypeKind::kInteger && b.kind == TypeKind::kInteger) {
    const bool is_signed = a.is_signed || b.is_signed;
    const auto bits_for = [&](const ColumnType& type) {
      return type.is_signed == is_signed ? type.bits : 2 * type.bits;
    };
    const std::uint32_t bits = std::max(bits_for(a), bits_for(b));
    if (bits <= 64) return ColumnType{.kind = TypeKind::kInteger, .bits = bits, .is_signed = is_signed};
  }
  const auto is_open = [](const ColumnType& type) { return type.kind == TypeKind::kDecimal && type.precision == 0; };
  if (is_open(a) || is_open(b)) return decimal_type(0, 0);
  const std::int32_t scale = std::max(a.scale, b.scale);
  const std::int64_t precision = std::max(whole_digits(a), whole_digits(b)) + scale;
  if (precision > kMostPrecision) return std::nullopt;
  return decimal_type(static_cast<std::uint32_t>(precision), scale);
}

// A float holds the integers of half its width.
ColumnType common_float_type(const ColumnType& a, const ColumnType& b) {
  const auto bits_for = [](const ColumnType& type) {
    return type.kind == TypeKind::kFloat ? type.bits : 2 * type.bits;
  };
  return {.kind = TypeKind::kFloat, .bits = std::clamp(std::max(bits_for(a), bits_for(b)), 32U, 64U)};
}

// Nanoseconds in 64 bits end in 2262, so they do not hold the values of a coarser unit.
ColumnType common_timestamp_type(const ColumnType& a, const ColumnType& b) {
  const auto usual_scale = [](const ColumnType& type) {
    return type.is_wide_timestamp() ? type.precision : static_cast<std::uint32_t>(type.scale);
  };
  std::string zone = a.zone == b.zone ? a.zone : "UTC";
  const std::int32_t scale = std::max(a.scale, b.scale);
  if (a.is_wide_timestamp() || b.is_wide_timestamp() || (scale == 9 && a.scale != b.scale))
    return wide_timestamp_type(std::max(usual_scale(a), usual_scale(b)), std::move(zone));
  return {.kind = TypeKind::kTimestamp, .bits = 64, .scale = scale, .zone = std::move(zone)};
}

std::optional<ColumnType> common_nested_type(const ColumnType& a, const ColumnType& b) {
  if (a.children.size() != b.children.size()) return std::nullopt;
  ColumnType both{.kind = a.kind, .is_large = a.is_large || b.is_large, .length = a.length == b.length ? a.length : 0};
  if (a.annotation == b.annotation) both.annotation = a.annotation;
  for (std::size_t child = 0; child < a.children.size(); ++child) {
    const ColumnType& first = a.children[child];
    const ColumnType& second = b.children[child];
    std::optional<ColumnType> common = common_type(first, second);
    if (!common || (a.kind == TypeKind::kStruct && first.child_name != second.child_name)) return std::nullopt;
    common->child_name = first.child_name;
    common->is_nullable = first.is_nullable || second.is_nullable;
    both.children.push_back(std::move(*common));
  }
  return both;
}

}  // namespace

std::int64_t whole_digits(const ColumnType& type) {
  if (type.kind == TypeKind::kDecimal) return std::int64_t{type.precision} - type.scale;
  return type.bits == 8 ? 3 : type.bits == 16 ? 5 : type.bits == 32 ? 10 : type.is_signed ? 19 : 20;
}

std::string ColumnType::name() const {
  if (!annotation.empty()) return printable(annotation);
  if (!extension.empty()) return printable(extension);
  std::string inside;
  for (const ColumnType& child : kind == TypeKind::kMap ? children[0].children : children) {
    inside += (inside.empty() ? "" : ", ") + (kind == TypeKind::kStruct ? printable(child.child_name) + ": " : "") +
              child.name();
  }
  switch (kind) {
    case TypeKind::kNull: return "null";
    case TypeKind::kBinary: return bits == 0 ? "binary" : fmt::format("binary({})", bits / 8);
    case TypeKind::kBool: return "bool";
    case TypeKind::kInteger: return fmt::format("{}int{}", is_signed ? "" : "u", bits);
    case TypeKind::kDecimal: return precision == 0 ? "decimal" : fmt::format("decimal({},{})", precision, scale);
    case TypeKind::kFloat: return fmt::format("float{}", bits);
    case TypeKind::kDate: return "date";
    case TypeKind::kTime: return fmt::format("time({})", unit_name(scale));
    case TypeKind::kTimestamp:
      if (is_wide_timestamp()) return zone.empty() ? "timestamp" : fmt::format("timestamp({})", printable(zone));
      return fmt::format("timestamp({}{}{})", unit_name(scale), zone.empty() ? "" : ", ", printable(zone));
    case TypeKind::kDuration: return fmt::format("duration({})", unit_name(scale));
    case TypeKind::kMonthPeriod: return "period(month)";
    case TypeKind::kDayPeriod: return "period(day)";
    case TypeKind::kInterval: return "interval";
    case TypeKind::kList: return "list<" + inside + ">";
    case TypeKind::kMap: return "map<" + inside + ">";
    case TypeKind::kStruct: return "struct<" + inside + ">";
    default: return "text";
  }
}

std::optional<ColumnType> common_type(const ColumnType& a, const ColumnType& b) {
  if (a == b || b.kind == TypeKind::kNull) return a;
  if (a.kind == TypeKind::kNull) return b;
  const auto are_among = [&](TypeKind one, TypeKind other) {
    return (a.kind == one || a.kind == other) && (b.kind == one || b.kind == other);
  };
  if (are_among(TypeKind::kInteger, TypeKind::kDecimal)) return common_exact_type(a, b);
  if (are_among(TypeKind::kInteger, TypeKind::kFloat)) return common_float_type(a, b);
  if (are_among(TypeKind::kUntyped, TypeKind::kText))
    return ColumnType{
        .kind = TypeKind::kText, .is_large = a.is_large || b.is_large, .is_guess = a.is_guess || b.is_guess};
  if (a.kind != b.kind && are_among(TypeKind::kText, TypeKind::kBinary) && (a.is_text() ? a : b).is_guess)
    return ColumnType{.kind = TypeKind::kBinary};
  if (a.kind != b.kind || a.zone.empty() != b.zone.empty()) return std::nullopt;
  switch (a.kind) {
    case TypeKind::kBinary: return ColumnType{.kind = a.kind, .bits = a.bits == b.bits ? a.bits : 0};
    case TypeKind::kTimestamp: return common_timestamp_type(a, b);
    case TypeKind::kList:
    case TypeKind::kMap:
    case TypeKind::kStruct: return common_nested_type(a, b);
    case TypeKind::kInterval:
    case TypeKind::kUnreadable: return std::nullopt;
    default: return ColumnType{.kind = a.kind, .bits = std::max(a.bits, b.bits), .scale = std::max(a.scale, b.scale)};
  }
}

}  // namespace saltjoin
