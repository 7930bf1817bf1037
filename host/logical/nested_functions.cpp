#include "logical/nested_functions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host_rules/nested.hpp"
#include "host_rules/shapes.hpp"
#include "host_rules/time_zone.hpp"
#include "job/message.hpp"
#include "logical/calls.hpp"
#include "logical/operations.hpp"
#include "logical/time_functions.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

using NestedKind = ColumnType::Kind;

constexpr std::string_view kJsonMark = "json";

// Nothing has been seen of the values inside untyped JSON, so each is ordered as what it is.
ItemType unseen_items() {
  return {{}, {.kind = ColumnKind::kEmpty, .ordered_as = ColumnKind::kEmpty, .fitting = {FittingTypes::kAll}}};
}

ColumnType as_child(ColumnType type, std::string name) {
  type.child_name = std::move(name);
  return type;
}

Term form_term(const Typer& typer, Type type, const ItemType& items) {
  if (items.type.kind != NestedKind::kUntyped) return bytes_term(ItemForm{type});
  return bytes_term(ItemForm{type, items.profile.dates, typer.point()});
}

Term checked_as_json(const Typer& typer, Term term, std::string brackets) {
  return operation(typer, Op::kCheckJson, Type::kText, std::move(term), text_term(std::move(brackets)));
}

Container list_in(const Typer& typer, Term term) {
  Container list = container_of(typer, std::move(term), Holder::kList);
  if (list.is_map) typer.refuse(list.json.text, shown(list.json.text) + " is a map, where a list is needed");
  return list;
}

// Gives a value the type in which it is compared with those items, and returns that.
Type compared_with_items(const Typer& typer, Term& value, const ItemType& items) {
  const Type own = value_type(items.type);
  const Type given = value.value.type;
  if (own == Type::kUntyped || items.type.kind == NestedKind::kNull) return is_textual(given) ? Type::kText : given;
  if (own == Type::kText) value = typer.to_text(std::move(value));
  if (own == Type::kText || (is_timestamp(own) && is_timestamp(given))) return own;
  const bool is_wider = (is_float(given) && own == Type::kDecimal) || (is_timestamp(given) && own == Type::kDate) ||
                        (given == Type::kFloat64 && own == Type::kFloat32);
  if (is_wider) return given;
  value = typer.convert(std::move(value), own);
  return own;
}

const ColumnType& field_named(const Typer& typer, const ColumnType& fields, const std::string& name,
                              std::string_view text) {
  auto field = std::ranges::find(fields.children, name, &ColumnType::child_name);
  if (field == fields.children.end())
    field = std::ranges::find(fields.children, loose_name(name),
                              [](const auto& each) { return loose_name(each.child_name); });
  if (field == fields.children.end())
    typer.refuse(text, fmt::format("there is no field {} in {}", shown(name), fields.name()));
  return *field;
}

bool is_time_or_its_text(const Term& term) {
  const Expression& value = term.value;
  return value.type == Type::kDate || is_timestamp(value.type) || value.profile.kind == ColumnKind::kTimes;
}

ColumnType type_of_exact(const Expression& number) {
  if (is_null_constant(number)) return {.kind = NestedKind::kNull};
  const bool is_whole = number.constant ? read_decimal(cell_of(*number.constant)).scale == 0 &&
                                              number.constant->size() == kShortDecimalBytes
                                        : digits_of_result(number.op) == Digits::kWhole;
  return is_whole ? integer_type(64) : decimal_type(0, 0);
}

std::string shape_of(const ColumnType& type) {
  const bool is_map = type.kind == NestedKind::kMap;
  std::string children;
  for (const ColumnType& child : is_map ? type.children[0].children : type.children) children += shape_of(child);
  const ShapeHead head{.kind = is_map                             ? ShapeHead::Kind::kMap
                               : type.kind == NestedKind::kList   ? ShapeHead::Kind::kList
                               : type.kind == NestedKind::kStruct ? ShapeHead::Kind::kStruct
                                                                  : ShapeHead::Kind::kLeaf,
                       .type = value_type(type),
                       .bits = static_cast<std::uint8_t>(type.kind == NestedKind::kInteger ? type.bits : 0),
                       .precision = static_cast<std::uint8_t>(type.precision),
                       .scale = static_cast<std::uint32_t>(type.scale),
                       .name_bytes = static_cast<std::uint32_t>(type.child_name.size()),
                       .children_bytes = static_cast<std::uint32_t>(children.size())};
  return *bytes_term(head).value.constant + type.child_name + children;
}

}  // namespace

ItemType item_type_of(const Expression& value) {
  if (value.type == Type::kUntyped) return {{}, value.profile};
  if (const ColumnType* known = known_type(value)) return {*known, value.profile};
  switch (value.type) {
    case Type::kBool: return {{.kind = NestedKind::kBool, .bits = 8}};
    case Type::kDate: return {{.kind = NestedKind::kDate, .bits = 32}};
    case Type::kDecimal: return {type_of_exact(value)};
    case Type::kFloat32:
    case Type::kFloat64: return {{.kind = NestedKind::kFloat, .bits = value.type == Type::kFloat32 ? 32U : 64U}};
    case Type::kTimestamp:
    case Type::kZonedTimestamp: return {usual_timestamp_type(value.type)};
    default: return {{.kind = is_null_constant(value) ? NestedKind::kNull : NestedKind::kText}};
  }
}

Term as_list_of(Term json, ItemType items) {
  items.type.is_nullable = true;
  json.value.profile = items.profile;
  return with_type(std::move(json),
                   {.kind = NestedKind::kList, .children = {as_child(std::move(items.type), "element")}});
}

Term token_of(const Typer& typer, Term value) {
  if (is_nested(value.value)) return typer.to_text(std::move(value));
  const ItemForm form{value.value.type};
  return operation(typer, Op::kToToken, Type::kText, std::move(value), bytes_term(form));
}

Term value_in(const Typer& typer, Term token, const ItemType& type) {
  ColumnType own = as_child(type.type, "");
  own.is_nullable = true;
  if (own.kind == NestedKind::kUnreadable) fail(own.refusal);
  const Type result = value_type(own);
  Term value = operation(typer, Op::kFromToken, result, std::move(token), form_term(typer, result, type));
  if (own.kind == NestedKind::kInteger) value.value.never_fails = !is_constant(value.value);
  // Lists of several types may have met in a union, and each item still has the decimals of its own.
  if (own.kind == NestedKind::kDecimal && own.scale > 0 && own.scale <= static_cast<std::int32_t>(kMostDecimals)) {
    value = operation(typer, Op::kFitDecimal, result, std::move(value), whole_term(kMostPrintedDigits),
                      whole_term(own.scale));
  }
  Expression& item = value.value;
  if (result == Type::kUntyped || own.is_nested()) item.profile = type.profile;
  if (result == Type::kZonedTimestamp && !TimeZone::is_utc(own.zone)) item.zone = own.zone;
  if (own.kind == NestedKind::kDuration) item.duration_scale = own.scale;
  item.is_always_null = own.kind == NestedKind::kNull;
  if (result != Type::kUntyped) return with_type(std::move(value), std::move(own));
  if (type.profile.kind == ColumnKind::kEmpty) mark_as_json(item);
  return value;
}

Container container_of(const Typer& typer, Term term, Holder untyped_is) {
  const Expression& value = term.value;
  if (is_nested(value) && value.column_type->kind != NestedKind::kStruct) {
    const ColumnType child = value.column_type->children[0];
    const ColumnProfile profile = value.profile;
    if (value.column_type->kind == NestedKind::kList) return {std::move(term), false, {}, {child, profile}};
    return {std::move(term), true, {child.children[0]}, {child.children[1]}};
  }
  const bool is_map = untyped_is == Holder::kMap;
  if (is_always_null(value))
    return {{constant_of(Type::kText, {}), term.text}, is_map, {{NestedKind::kText}}, {{NestedKind::kNull}}};
  if (value.type != Type::kUntyped || value.profile.has_null_words())
    typer.refuse(term.text, shown(term.text) + " is neither a list nor a map; split(x, ',') makes a list of a text");
  return {checked_as_json(typer, std::move(term),
                          is_map                        ? "{"
                          : untyped_is == Holder::kList ? "["
                                                        : "[{"),
          is_map,
          {{NestedKind::kText}},
          unseen_items()};
}

bool nests_alike(const ColumnType& from, const ColumnType& to) {
  if (from.kind == NestedKind::kNull) return true;
  if (!from.is_nested() && !to.is_nested())
    return (from.kind == NestedKind::kBinary) == (to.kind == NestedKind::kBinary);
  return from.kind == to.kind &&
         std::ranges::equal(from.children, to.children, [&](const auto& own, const auto& other) {
           const bool is_field = to.kind == NestedKind::kStruct && to.child_name != "entries";
           return (!is_field || loose_name(own.child_name) == loose_name(other.child_name)) && nests_alike(own, other);
         });
}

Term as_declared(const Typer& typer, Term term, const ColumnType& type) {
  if (!is_nested(term.value)) term = checked_as_json(typer, std::move(term), "[{");
  return with_type(operation(typer, Op::kInShape, Type::kText, std::move(term), text_term(shape_of(type))), type);
}

void mark_as_json(Expression& value) {
  static const auto kMarked = std::make_shared<const ColumnType>(ColumnType{.extension = std::string(kJsonMark)});
  if (value.type == Type::kUntyped && !value.profile.has_null_words()) value.column_type = kMarked;
}

bool may_be_json(const Expression& value) {
  return value.type == Type::kUntyped && value.column_type != nullptr && value.column_type->extension == kJsonMark;
}

Term field_of(const Typer& typer, Term holder, const std::string& name, std::string_view text) {
  const std::shared_ptr<const ColumnType> type = is_nested(holder.value) ? holder.value.column_type : nullptr;
  if (type != nullptr && type->kind == NestedKind::kStruct) {
    const ColumnType& field = field_named(typer, *type, name, text);
    return value_in(typer,
                    operation(typer, Op::kMemberAt, Type::kText, std::move(holder), text_term(field.child_name),
                              bytes_term(ItemForm{})),
                    {field});
  }
  if (type != nullptr && type->kind == NestedKind::kList && type->children[0].kind == NestedKind::kStruct) {
    const ColumnType& field = field_named(typer, type->children[0], name, text);
    return as_list_of(operation(typer, Op::kMemberOfEach, Type::kText, std::move(holder), text_term(field.child_name)),
                      {field});
  }
  if (type != nullptr ? type->kind != NestedKind::kMap : holder.value.type != Type::kUntyped)
    typer.refuse(text, fmt::format("{} is no struct, so it has no field {}", shown(holder.text), shown(name)));
  Container map = container_of(typer, std::move(holder), Holder::kMap);
  const ItemForm keys{type == nullptr ? Type::kUntyped : Type::kText};
  return value_in(typer,
                  operation(typer, Op::kMemberAt, Type::kText, std::move(map.json), text_term(name), bytes_term(keys)),
                  map.items);
}

Term items_after_separators(Typer& typer, Term list, Term separator) {
  if (is_nested(list.value))
    return operation(typer, Op::kJoinItems, Type::kText, list_in(typer, std::move(list)).json, std::move(separator));
  Term whole = operation(typer, Op::kConcat, Type::kText, typer.copy_of(separator), typer.copy_of(list));
  list = checked_as_json(typer, std::move(list), "[");
  list.value.never_fails = true;
  return or_else(typer, operation(typer, Op::kJoinItems, Type::kText, std::move(list), std::move(separator)),
                 std::move(whole));
}

Term sequence_by_interval(const Typer& typer, Terms ends, TimeStep step) {
  const auto is_day = [](const Term& end) {
    const Expression& time = end.value;
    if (is_quoted_text(time)) return time.constant->find(':') == std::string::npos;
    return time.type == Type::kDate || is_always_null(time) ||
           (time.type == Type::kUntyped && !time.profile.has_times_of_day);
  };
  step.gives_dates = std::ranges::all_of(ends, is_day) ? 1 : 0;
  const bool has_zone =
      std::ranges::any_of(ends, [](const Term& end) { return end.value.type == Type::kZonedTimestamp; });
  Term list = operation(typer, Op::kTimeSequence, Type::kText, as_instant(typer, std::move(ends[0])),
                        as_instant(typer, std::move(ends[1])), bytes_term(step));
  const Type type = step.gives_dates != 0 ? Type::kDate : has_zone ? Type::kZonedTimestamp : Type::kTimestamp;
  return as_list_of(std::move(list), item_type_of({.type = type}));
}

Expression bind_subscript(Typer& typer, Terms terms, std::string_view text) {
  Term& key = terms[1];
  const ColumnType* const type = known_type(terms[0].value);
  if (type != nullptr && type->kind == NestedKind::kStruct) {
    if (!is_quoted_text(key.value)) typer.refuse(key.text, "the field of a struct is named by a text in quotes");
    return field_of(typer, std::move(terms[0]), *key.value.constant, text).value;
  }
  const bool is_name = is_textual(key.value.type) && key.value.profile.kind != ColumnKind::kNumbers;
  Container holder = container_of(typer, std::move(terms[0]), is_name ? Holder::kMap : Holder::kList);
  if (!holder.is_map) {
    Term index = typer.as_count(typer.convert(std::move(key), Type::kDecimal));
    return value_in(typer, operation(typer, Op::kItemAt, Type::kText, std::move(holder.json), std::move(index)),
                    holder.items)
        .value;
  }
  Term form = form_term(typer, compared_with_items(typer, key, holder.keys), holder.keys);
  return value_in(typer,
                  operation(typer, Op::kMemberAt, Type::kText, std::move(holder.json), std::move(key), std::move(form)),
                  holder.items)
      .value;
}

Expression bind_array(Typer& typer, Terms terms, std::string_view /*text*/) {
  typer.unify(terms);
  std::optional<ItemType> items;
  Terms parts = terms_of(text_term("["));
  for (Term& term : terms) {
    const ItemType own = item_type_of(term.value);
    const std::optional<ColumnType> common = common_type(items.value_or(own).type, own.type);
    if (!common) typer.refuse(term.text, shown(term.text) + " does not have the type of the items before it");
    if (!is_null_constant(term.value) || own.type.kind != NestedKind::kUntyped)
      items = {*common, items && items->type.kind != NestedKind::kNull ? common_profile(items->profile, own.profile)
                                                                       : own.profile};
    if (parts.size() != 1) parts.push_back(text_term(","));
    parts.push_back(or_else(typer, token_of(typer, std::move(term)), text_term("null")));
  }
  parts.push_back(text_term("]"));
  return as_list_of(concatenated(typer, parts), items.value_or(ItemType{{NestedKind::kNull}})).value;
}

Expression bind_sequence(Typer& typer, Terms terms, std::string_view /*text*/) {
  if (std::ranges::any_of(terms, is_time_or_its_text)) {
    if (terms.size() == 3) typer.refuse(terms[2].text, "the step between two times is an INTERVAL, which needs SQL");
    return sequence_by_interval(typer, std::move(terms), {}).value;
  }
  std::uint32_t bits = 32;
  for (Term& term : terms) {
    term = typer.as_count(typer.convert(std::move(term), Type::kDecimal));
    const ColumnType* const type = known_type(term.value);
    if (type == nullptr || type->bits > 32 || !type->is_signed) bits = 64;
  }
  if (terms.size() == 2) {
    Term falls = typer.compare(typer.copy_of(terms[0]), Comparison::kGreater, typer.copy_of(terms[1]));
    terms.push_back(chosen(typer, std::move(falls), whole_term(-1), whole_term(1)));
  }
  return as_list_of({typer.make(Op::kSequence, Type::kText, std::move(terms))}, {integer_type(bits)}).value;
}

Expression bind_split(Typer& typer, Terms terms, std::string_view /*text*/) {
  terms.resize(3, whole_term(-1));
  return as_list_of({typer.make(Op::kSplit, Type::kText, std::move(terms))}, {{NestedKind::kText}}).value;
}

Expression bind_str_to_map(Typer& typer, Terms terms, std::string_view /*text*/) {
  if (terms.size() == 1) terms.push_back(text_term(","));
  terms.resize(3, text_term(":"));
  const ColumnType pair{.kind = NestedKind::kStruct,
                        .children = {{.kind = NestedKind::kText, .child_name = "key", .is_nullable = false},
                                     {.kind = NestedKind::kText, .child_name = "value"}},
                        .child_name = "entries",
                        .is_nullable = false};
  return with_type({typer.make(Op::kTextToMap, Type::kText, std::move(terms))},
                   {.kind = NestedKind::kMap, .children = {pair}})
      .value;
}

Expression bind_size(Typer& typer, Terms terms, std::string_view /*text*/) {
  return as_int32(
      operation(typer, Op::kItemCount, Type::kDecimal, container_of(typer, std::move(terms[0]), Holder::kEither).json));
}

Expression bind_array_contains(Typer& typer, Terms terms, std::string_view /*text*/) {
  Container list = list_in(typer, std::move(terms[0]));
  Term form = form_term(typer, compared_with_items(typer, terms[1], list.items), list.items);
  return operation(typer, Op::kContains, Type::kBool, std::move(list.json), std::move(terms[1]), std::move(form)).value;
}

Expression bind_sort_array(Typer& typer, Terms terms, std::string_view /*text*/) {
  terms.resize(2, truth_term(true));
  Container list = list_in(typer, std::move(terms[0]));
  const ColumnKind kind = list.items.profile.ordered_as;
  Type type = value_type(list.items.type);
  if (type == Type::kUntyped && (kind == ColumnKind::kNone || kind == ColumnKind::kText)) type = Type::kText;
  return as_list_of(operation(typer, Op::kSortItems, Type::kText, std::move(list.json), std::move(terms[1]),
                              form_term(typer, type, list.items)),
                    list.items)
      .value;
}

}  // namespace saltjoin
