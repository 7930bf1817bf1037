#include "sql/declared_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/nested_functions.hpp"
#include "sql/types/casts.hpp"
#include "typed/stored.hpp"

namespace saltjoin::sql {
namespace {

using TypeKind = ColumnType::Kind;

std::optional<std::uint32_t> index_of(const std::vector<std::string>& names, const std::string& name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, loose_name(name), loose_name);
  if (found == names.end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - names.begin());
}

bool can_be_cast(const ColumnType& from, const ColumnType& to) {
  const auto is_time = [](const ColumnType& type) {
    return type.kind == TypeKind::kDate || type.kind == TypeKind::kTimestamp;
  };
  if (from.kind == TypeKind::kNull) return true;
  if (from.is_nested() || to.is_nested() || to.kind == TypeKind::kBinary) return false;
  return from.is_text() || to.is_text() || (from.kind != TypeKind::kBinary && is_time(from) == is_time(to));
}

class DeclaredColumns {
 public:
  DeclaredColumns(const DeclaredTable& table, std::uint32_t input, Catalog& catalog, ColumnTable& columns, Typer& typer,
                  bool bad_values_are_null)
      : table_(table),
        input_(input),
        schema_(catalog.schema(input)),
        catalog_(catalog),
        columns_(columns),
        typer_(typer),
        bad_values_are_null_(bad_values_are_null) {}

  Result bind() {
    const bool by_position = goes_by_position();
    for (std::uint32_t at = 0; at < table_.columns.size(); ++at) {
      const std::string& name = table_.columns[at].name;
      const bool is_there = at < schema_.width && (schema_.types.empty() || schema_.names[at].starts_with("_col"));
      add(table_.columns[at], !by_position ? index_of(schema_.names, name)
                              : is_there   ? std::optional(at)
                                           : std::nullopt);
    }
    for (const NamedColumn& column : table_.partitions) {
      const std::optional<std::uint32_t> folder = index_of(schema_.partition_names, column.name);
      add(column, folder ? kPartitionColumns + *folder : index_of(schema_.names, column.name));
    }
    return std::move(result_);
  }

 private:
  // Hive calls the columns of its ORC files _col0, _col1 and so on. A text goes by position if it has no header, or one
  // that only calls some of the same columns otherwise.
  [[nodiscard]] bool goes_by_position() const {
    const auto is_named = [&](const NamedColumn& column) { return index_of(schema_.names, column.name).has_value(); };
    if (schema_.types.empty()) {
      bool is_in_place = schema_.width == table_.columns.size();
      for (std::uint32_t at = 0; at < table_.columns.size(); ++at)
        is_in_place &= index_of(schema_.names, table_.columns[at].name).value_or(at) == at;
      if (is_in_place || schema_.width == 0 || schema_.names[0] == "_c0") return true;
    }
    if (std::ranges::any_of(table_.columns, is_named)) return false;
    if (schema_.names[0] == "_col0") return true;
    fail(fmt::format("{}: its files have none of the columns that are declared for {}", printable(schema_.path),
                     shown(table_.name)));
  }

  // The field as near to that type as a scan can read it.
  [[nodiscard]] ColumnInfo field_for(InputColumn source, const ColumnType& type) const {
    const ColumnType own = catalog_.stored_type(source);
    if (own.kind == TypeKind::kUntyped && (type.kind == TypeKind::kText || type.is_nested())) {
      ColumnInfo field = catalog_.described(source, type.is_nested() ? ColumnType{TypeKind::kText} : type);
      field.profile = field.profile.as_plain_text();
      return field;
    }
    if (own.kind == TypeKind::kUntyped && is_declarable(type) && !bad_values_are_null_) {
      ColumnInfo field = catalog_.described(source, type.kind == TypeKind::kFloat ? ColumnType{type.kind, 64} : type);
      field.is_cast = true;
      return field;
    }
    const bool is_bytes = own.kind == TypeKind::kText || (own.kind == TypeKind::kBinary && own.extension.empty());
    if (is_bytes && own.kind != type.kind && (type.kind == TypeKind::kText || type.kind == TypeKind::kBinary)) {
      ColumnInfo field = catalog_.described(source, {.kind = type.kind, .is_large = own.is_large, .is_guess = true});
      field.is_retyped = true;
      return field;
    }
    if (own.kind == TypeKind::kUntyped || own.kind == TypeKind::kUnreadable || holds(own, type) ||
        can_be_cast(own, type))
      return catalog_.described(source, own);
    return catalog_.described(
        source, {.kind = TypeKind::kUnreadable,
                 .extension = own.name(),
                 .refusal = fmt::format("{}: its column {} is {}, and is declared as {}", printable(schema_.path),
                                        shown(catalog_.name_of(source)), own.name(), type.name())});
  }

  // A list, a map or a struct is read as its files have it.
  static bool holds(const ColumnType& own, const ColumnType& declared) {
    return declared.kind == TypeKind::kUntyped || is_same_type(own, declared) ||
           (own.is_nested() && own.kind == declared.kind);
  }

  void add(const NamedColumn& column, std::optional<std::uint32_t> index) {
    const ColumnType& type = column.type;
    result_.names.push_back(column.name);
    Value& value = result_.values.emplace_back(Value{constant_of(value_type(type), {}), {}, NumberType::of(type)});
    value.expression.text = printable(column.name);
    if (!index) return;
    ColumnInfo field = field_for({input_, *index}, type);
    field.name = printable(column.name);
    const ColumnType own = field.type;
    const ColumnId id = catalog_.declare({input_, *index}, std::move(field));
    // A column that cannot be read is refused only where it is used.
    value = {{.op = Op::kColumn, .column = id}, {}, NumberType::of(own)};
    if (own.kind == TypeKind::kUnreadable || holds(own, type) || type.kind == TypeKind::kBinary) return;
    value.expression = columns_.value_of(id);
    value = type.is_nested() ? value_of(as_declared(typer_, std::move(value).term(), type))
                             : cast(typer_, std::move(value), type);
    value.expression.text = printable(column.name);
  }

  const DeclaredTable& table_;
  std::uint32_t input_;
  const Schema& schema_;
  Catalog& catalog_;
  ColumnTable& columns_;
  Typer& typer_;
  bool bad_values_are_null_;
  Result result_;
};

}  // namespace

Result bind_declared_columns(const DeclaredTable& table, std::uint32_t input, Catalog& catalog, ColumnTable& columns,
                             Typer& typer, bool bad_values_are_null) {
  return DeclaredColumns(table, input, catalog, columns, typer, bad_values_are_null).bind();
}

bool is_declarable(const ColumnType& type) {
  if (!type.extension.empty() || !type.annotation.empty()) return false;
  switch (type.kind) {
    case TypeKind::kText:
    case TypeKind::kBool: return true;
    case TypeKind::kInteger: return type.is_signed;
    case TypeKind::kDecimal: return type.precision != 0 && type.precision <= kMostDigits && type.scale >= 0;
    case TypeKind::kFloat: return type.bits >= 32;
    case TypeKind::kDate: return type.bits == 32;
    case TypeKind::kTimestamp: return type.scale == 6 && type.zone.empty();
    default: return false;
  }
}

bool is_same_type(const ColumnType& a, const ColumnType& b) { return a.kind == b.kind && a.name() == b.name(); }

}  // namespace saltjoin::sql
