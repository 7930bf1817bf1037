#include "logical/columns.hpp"

#include <algorithm>

#include "host_rules/time_zone.hpp"
#include "job/message.hpp"
#include "logical/operations.hpp"
#include "logical/result_types.hpp"
#include "row/value.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

// For a column that an operator makes of the values of another, in the same unit.
ColumnInfo with_values_of(const ColumnInfo& source, Origin origin) {
  return {.origin = origin,
          .name = source.name,
          .type = source.type,
          .value_type = source.value_type,
          .thousands = source.thousands,
          .duration_scale = source.duration_scale,
          .is_always_null = source.is_always_null,
          .profile = source.profile,
          .has_one_scale = source.has_one_scale};
}

}  // namespace

ColumnId ColumnTable::add_shared(std::shared_ptr<const ColumnInfo> column) {
  columns_.push_back(std::move(column));
  return static_cast<ColumnId>(columns_.size() - 1);
}

ColumnId ColumnTable::add_position(std::optional<std::uint32_t> table) {
  return add({.origin = Origin::kPosition, .table = table});
}

void ColumnTable::refit(ColumnId id, FittingTypes fitting) {
  ColumnInfo column = (*this)[id];
  column.profile.fitting = fitting;
  columns_[static_cast<std::size_t>(id)] = std::make_shared<const ColumnInfo>(std::move(column));
}

ColumnInfo ColumnTable::field(ColumnId position, std::uint32_t index, std::string name, ColumnType type, char thousands,
                              ColumnProfile profile) const {
  ColumnInfo column{.origin = Origin::kField,
                    .name = std::move(name),
                    .value_type = value_type(type),
                    .is_always_null = type.kind == ColumnType::Kind::kNull,
                    .profile = profile,
                    .is_field = true,
                    .has_one_scale = true,
                    .table = (*this)[position].table,
                    .index = index,
                    .blamed = {position}};
  if (column.value_type == Type::kUntyped) column.thousands = thousands;
  if (type.kind == ColumnType::Kind::kDuration) column.duration_scale = type.scale;
  column.type = std::move(type);
  return column;
}

ColumnInfo ColumnTable::one_of(Origin origin, const ColumnIds& choices) const {
  ColumnInfo column = with_values_of((*this)[choices[0]], origin);
  column.choices = choices;
  column.is_field = true;
  for (const ColumnId id : choices) {
    const ColumnInfo& choice = (*this)[id];
    column.type = common_type(column.type, choice.type).value_or(ColumnType{});
    if (column.thousands == 0) column.thousands = choice.thousands;
    column.profile = common_profile(column.profile, choice.profile);
    column.is_always_null &= choice.is_always_null;
    column.is_field &= choice.is_field && are_alike(id, choices[0]);
    column.blamed.insert(column.blamed.end(), choice.blamed.begin(), choice.blamed.end());
  }
  column.has_one_scale = column.is_field;
  return column;
}

ColumnInfo ColumnTable::computed(const Expression& expression) const {
  const ColumnIds operands = columns_of(expression);
  const ColumnType type = result_type(*this, expression);
  ColumnProfile profile = expression.profile;
  if (expression.type == Type::kDecimal && type.kind == ColumnType::Kind::kUntyped)
    profile.fitting = types_of_computed_number(*this, expression);
  return {.name = printable(expression.text),
          .type = type,
          .value_type = expression.type,
          .thousands = expression.type == Type::kUntyped ? expression.thousands : '\0',
          .duration_scale = expression.duration_scale,
          .is_always_null = expression.is_always_null,
          .profile = profile,
          .has_one_scale = expression.op == Op::kConstant || digits_of_result(expression.op) == Digits::kWhole,
          .blamed = operands.empty() ? ColumnIds{} : (*this)[operands[0]].blamed};
}

// A group has the row id of its first row, and the value of that row too.
ColumnInfo ColumnTable::group(ColumnId source) const {
  ColumnInfo column = with_values_of((*this)[source], Origin::kGroup);
  column.blamed = (*this)[source].blamed;
  return column;
}

ColumnInfo ColumnTable::measure(Function function, std::optional<ColumnId> argument, std::string name) const {
  if (!argument || (!adds_numbers(function) && !is_extreme(function))) {
    return {.origin = Origin::kMeasure,
            .name = std::move(name),
            .type = integer_type(64),
            .value_type = Type::kDecimal,
            .has_one_scale = true};
  }
  const ColumnInfo& source = (*this)[*argument];
  ColumnInfo column = with_values_of(source, Origin::kMeasure);
  column.name = std::move(name);
  if (is_extreme(function)) {
    if (source.type.is_nested()) column.type = {};
    ColumnProfile& profile = column.profile;
    if (column.value_type == Type::kUntyped && !reads_numbers(function)) {
      profile.kind = profile.ordered_as = ColumnKind::kNone;
    } else if (column.value_type == Type::kUntyped && profile.ordered_as != ColumnKind::kTimes) {
      profile.kind = profile.ordered_as = ColumnKind::kNumbers;
    }
    return column;
  }
  column.profile = {};
  column.type = total_type(function, source);
  column.value_type = is_float(source.value_type) ? Type::kFloat64 : Type::kDecimal;
  column.thousands = 0;
  column.has_one_scale = false;
  return column;
}

Expression ColumnTable::value_of(ColumnId id) const {
  for (const ColumnId source : sources_of(id)) {
    if (const ColumnType& type = (*this)[source].type; type.kind == ColumnType::Kind::kUnreadable) fail(type.refusal);
  }
  const ColumnInfo& column = (*this)[id];
  const bool has_zone = column.value_type == Type::kZonedTimestamp && !TimeZone::is_utc(column.type.zone);
  return {.op = Op::kColumn,
          .type = column.value_type,
          .column = id,
          .thousands = column.thousands,
          .duration_scale = column.duration_scale,
          .is_always_null = column.is_always_null,
          .profile = is_textual(column.value_type) ? column.profile : ColumnProfile{},
          .zone = has_zone ? column.type.zone : "",
          .column_type = {columns_[static_cast<std::size_t>(id)], &column.type}};
}

ColumnIds ColumnTable::sources_of(ColumnId id) const {
  if ((*this)[id].choices.empty()) return {id};
  ColumnIds sources;
  for (const ColumnId choice : (*this)[id].choices) std::ranges::copy(sources_of(choice), std::back_inserter(sources));
  return sources;
}

bool ColumnTable::are_alike(ColumnId a, ColumnId b) const {
  const ColumnInfo& first = (*this)[a];
  const ColumnInfo& second = (*this)[b];
  const bool are_texts = is_textual(first.value_type) && is_textual(second.value_type);
  return first.type.scale == second.type.scale && (are_texts || first.value_type == second.value_type);
}

}  // namespace saltjoin
