// Types the expressions that make lists and maps, or look into those and into structs. See host_rules/nested.hpp for
// how they are held. An untyped value may stand for any of them if it is JSON, and its items are then untyped too.
#pragma once

#include "host_rules/sequences.hpp"
#include "logical/typer.hpp"

namespace saltjoin {

// What is known of the items of a list, or of the keys or the values of a map.
struct ItemType {
  ColumnType type;
  ColumnProfile profile;  // Of those that are untyped.
};

ItemType item_type_of(const Expression& value);
// Gives JSON that holds such items the type of a list.
Term as_list_of(Term json, ItemType items);

// The JSON of a value, or null; and the way back.
Term token_of(const Typer& typer, Term value);
Term value_in(const Typer& typer, Term token, const ItemType& type);

// A list or a map, and what it holds. The keys of a list are of no use.
struct Container {
  Term json;
  bool is_map = false;
  ItemType keys;
  ItemType items;
};

enum class Holder : std::uint8_t { kList, kMap, kEither };
// `untyped_is` says what an untyped value must be. Refuses all that is neither a list nor a map.
Container container_of(const Typer& typer, Term term, Holder untyped_is);

// Whether as_declared() can give values of the one type the other: both nest alike, down to plain leaves.
bool nests_alike(const ColumnType& from, const ColumnType& to);
// Gives such a value, or a text of JSON, that nested type. A leaf that does not fit is a fault.
Term as_declared(const Typer& typer, Term term, const ColumnType& type);

// Marks an untyped value as one of JSON Lines. It is then a list also where a text could stand, if it holds one.
void mark_as_json(Expression& value);
bool may_be_json(const Expression& value);

// `x.name`. Of a list of structs, it is the list of their fields.
Term field_of(const Typer& typer, Term holder, const std::string& name, std::string_view text);
// For `concat_ws`: each item that is not null, with the separator before it.
Term items_after_separators(Typer& typer, Term list, Term separator);
// Takes two dates or timestamps.
Term sequence_by_interval(const Typer& typer, Terms ends, TimeStep step);

// These fit FunctionInfo::bind. The first is `x[i]`.
Expression bind_subscript(Typer& typer, Terms terms, std::string_view text);
Expression bind_array(Typer& typer, Terms terms, std::string_view text);
Expression bind_sequence(Typer& typer, Terms terms, std::string_view text);
Expression bind_split(Typer& typer, Terms terms, std::string_view text);
Expression bind_str_to_map(Typer& typer, Terms terms, std::string_view text);
Expression bind_size(Typer& typer, Terms terms, std::string_view text);
Expression bind_array_contains(Typer& typer, Terms terms, std::string_view text);
Expression bind_sort_array(Typer& typer, Terms terms, std::string_view text);

}  // namespace saltjoin
