// The type that a column has in a Parquet, ORC or Arrow file, or that --types gives it. It holds all that is needed to
// write the column again as it was. Expressions see less: the Type of row/type.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "saltjoin/job.hpp"

namespace saltjoin {

struct ColumnType {
  enum class Kind : std::uint8_t {
    kUntyped,  // A field of a text input, or a value from a partition folder's name.
    kNull,     // It has no value in any row.
    kText,
    kBinary,
    kBool,
    kInteger,
    kDecimal,
    kFloat,
    kDate,  // Days since 1970 in 32 bits, or their milliseconds in 64.
    kTime,
    kTimestamp,
    kDuration,
    // The rest are carried, and cannot be keys.
    kInterval,
    kList,
    kMap,  // A list of structs, each of a key and a value.
    kStruct,
    kUnreadable,  // Such as a union. Its `extension` is its name.
  };

  Kind kind = Kind::kUntyped;
  std::uint32_t bits = 0;       // Of a value, if that is fixed.
  bool is_signed = true;        // Of an integer.
  std::uint32_t precision = 0;  // Of a decimal.
  std::int32_t scale = 0;       // The decimals of a decimal, or of the seconds in a time, a timestamp or a duration.
  std::string zone;             // Of a timestamp; empty if it has none.
  bool is_large = false;        // A text, a binary or a list has offsets of 64 bits.
  std::uint32_t length = 0;     // Of a list, if that is fixed.
  std::string extension;        // The name and the metadata of an Arrow extension type, such as arrow.uuid.
  std::string extension_metadata;
  std::vector<ColumnType> children;
  std::string child_name;  // These two are what a nested type says of each child.
  bool is_nullable = true;

  [[nodiscard]] bool is_nested() const { return kind >= Kind::kInterval; }
  [[nodiscard]] bool is_text() const { return kind <= Kind::kText; }
  // Such as int64, decimal(9,2) or list<text>.
  [[nodiscard]] std::string name() const;

  friend bool operator==(const ColumnType&, const ColumnType&) = default;
};

struct NamedColumn {
  std::string name;
  ColumnType type;
};

inline ColumnType integer_type(std::uint32_t bits) { return {.kind = ColumnType::Kind::kInteger, .bits = bits}; }
inline ColumnType decimal_type(std::uint32_t precision, std::int32_t scale) {
  return {
      .kind = ColumnType::Kind::kDecimal, .bits = precision > 38 ? 256U : 128U, .precision = precision, .scale = scale};
}

// The digits before the point that an integer or a decimal can have.
std::int64_t whole_digits(const ColumnType& type);

// The narrowest type that holds every value of both, if there is one.
std::optional<ColumnType> common_type(const ColumnType& a, const ColumnType& b);

// "Parquet", "ORC", "Arrow" or "text".
std::string_view format_name(FileFormat format);

}  // namespace saltjoin
