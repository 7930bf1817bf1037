#include "plan/forms.hpp"

#include "row/value.hpp"

namespace saltjoin {

ColumnId ColumnForms::variant(ColumnId column, const FieldRequest& request, const ColumnIds& choices) {
  const auto [first, last] = variants_.equal_range(column);
  const auto known = std::find_if(first, last, [&](const auto& entry) { return entry.second.request == request; });
  if (known != last) return known->second.id;
  return variants_.emplace(column, Variant{columns_.add_twin(column), request, choices})->second.id;
}

ColumnId ColumnForms::in_form(ColumnId column, Form form, Format format) {
  const ColumnInfo& info = columns_[column];
  const bool has_one_form = !is_held_as_decimal(info.value_type) || info.type.kind == ColumnType::Kind::kInteger;
  const bool is_own_key = info.is_field ? form == Form::kKey && info.choices.empty() && has_one_form
                                        : info.choices.empty() && !is_held_as_decimal(info.value_type);
  if (form == Form::kValue || (is_own_key && !normalization_.any())) return column;
  ColumnIds choices;
  for (const ColumnId choice : info.choices) choices.push_back(in_form(choice, form, format));
  return variant(column, {form, info.index, info.index, format}, choices);
}

ColumnId ColumnForms::comparable(ColumnId column) {
  return is_float(columns_[column].value_type) ? in_form(column, Form::kKey) : column;
}

ColumnId ColumnForms::fused(ColumnId first, std::uint32_t fields, Format format) {
  const std::uint32_t index = columns_[first].index;
  return variant(first, {Form::kText, index, index + fields - 1, format}, {});
}

std::vector<ColumnForms::Variant> ColumnForms::variants_of(ColumnId column) const {
  const ColumnInfo& info = columns_[column];
  std::vector<Variant> all{{column, {Form::kValue, info.index, info.index}, info.choices}};
  const auto [first, last] = variants_.equal_range(column);
  for (auto entry = first; entry != last; ++entry) all.push_back(entry->second);
  return all;
}

ChoicesByColumn ColumnForms::choices_of(const ColumnIds& columns) const {
  ChoicesByColumn choices;
  for (const ColumnId column : columns) {
    for (Variant& each : variants_of(column)) choices[each.id] = std::move(each.choices);
  }
  return choices;
}

// Makes equal values equal bytes: numbers whatever their scales, and texts as --key-match asks.
ComputedColumn ColumnForms::computed_as(const Variant& variant, Expression value) const {
  if (variant.request.form != Form::kKey) return {std::move(value)};
  const Type type = columns_[variant.id].value_type;
  return {needs_unicode(variant) ? with_unicode_rules(variant.id, std::move(value)) : std::move(value),
          Conversion{.kind = Conversion::Kind::kKey,
                     .type = type,
                     .normalization = is_textual(type) ? normalization_ : KeyNormalization{}}};
}

bool ColumnForms::needs_unicode(const Variant& variant) const {
  return variant.request.form == Form::kKey && is_textual(columns_[variant.id].value_type) &&
         (normalization_.nocase || normalization_.unicode);
}

Expression ColumnForms::with_unicode_rules(ColumnId column, Expression key) const {
  if (normalization_.unicode) key = {.op = Op::kCompose, .type = Type::kText, .operands = {std::move(key)}};
  if (normalization_.nocase) key = {.op = Op::kFoldCase, .type = Type::kText, .operands = {std::move(key)}};
  key.text = "the key " + columns_[column].name;
  return key;
}

}  // namespace saltjoin
