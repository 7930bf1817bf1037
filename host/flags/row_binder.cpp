#include "flags/row_binder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "job/message.hpp"
#include "logical/building.hpp"
#include "logical/calls.hpp"
#include "logical/functions.hpp"
#include "row/value.hpp"

namespace saltjoin {

bool RowBinder::names_column(OptionText source, std::string_view item, const Scope& scope) const {
  return catalog_.look_up(parse_column(source, item, catalog_.size()), scope.inputs).has_value();
}

// Takes an item that is neither a known column nor a well-formed expression.
bool RowBinder::looks_like_an_expression(const ColumnName& whole, const Inputs& inputs) const {
  const auto has_syntax = [](std::string_view text) {
    return text.find_first_of("()'+*/<>=|") != std::string_view::npos;
  };
  const std::string_view text = trim_spaces(whole.typed);
  const std::optional<InputColumn> near = catalog_.near_to(whole, inputs);
  if (has_syntax(text) || text.ends_with('-')) return !near || !has_syntax(catalog_.name_of(*near));
  const std::string_view first_word = text.substr(0, text.find(' '));
  return !near && (loose_name(first_word) == "case" || names_column(whole.source, first_word, {inputs}));
}

// Takes an item that is no known column. An input without rows may still have it. Otherwise, this decides whether a
// fault is reported as an unknown column or as a bad expression.
bool RowBinder::is_meant_as_name(const ColumnName& whole, const std::optional<Syntax>& syntax,
                                 const Inputs& inputs) const {
  const bool can_invent = catalog_.can_invent(whole, inputs);
  if (!syntax) return can_invent || !looks_like_an_expression(whole, inputs);
  const std::vector<const Syntax*> names = nodes_of(*syntax, Syntax::Kind::kName);
  const auto is_known = [&](const Syntax* name) {
    return catalog_.look_up(column_of(whole.source, *name, catalog_.size()), inputs).has_value();
  };
  if (std::ranges::all_of(names, is_known) || whole.typed.find_first_of("('\"") != std::string_view::npos) return false;
  if (syntax->kind == Syntax::Kind::kName) return true;
  return can_invent ? std::ranges::none_of(names, is_known) : catalog_.near_to(whole, inputs).has_value();
}

Term RowBinder::bind_item(OptionText source, std::string_view item, const Scope& scope,
                          const ExpressionBinder::Resolve& outer) {
  const ColumnName whole = parse_column(source, item, catalog_.size());
  const std::string_view text = trim_spaces(item);
  if (!whole.is_name() || text.empty() || catalog_.look_up(whole, scope.inputs))
    return {bind_column(whole, scope), text};
  const std::optional<Syntax> syntax = try_parse(source, item, catalog_.size());
  const bool is_outer = outer && syntax &&
                        std::ranges::any_of(nodes_of(*syntax, Syntax::Kind::kName),
                                            [&](const Syntax* name) { return outer(*name).has_value(); });
  if (!is_outer && is_meant_as_name(whole, syntax, scope.inputs)) return {bind_column(whole, scope), text};
  return binder(source, scope, outer).bind(parse_expression(source, item, catalog_.size()));
}

Expression RowBinder::bind_column(const ColumnName& name, const Scope& scope) {
  const InputColumn column = catalog_.find(name, scope.inputs);
  return scope.is_joined && !name.input ? bare_value(column) : value_of(catalog_.id_of(column));
}

ExpressionBinder RowBinder::binder(OptionText source, Scope scope, ExpressionBinder::Resolve outer) {
  const auto resolve = [this, source, scope = std::move(scope),
                        outer = std::move(outer)](const Syntax& node) -> std::optional<Expression> {
    if (std::optional<Expression> known = outer ? outer(node) : std::nullopt) return known;
    if (node.kind == Syntax::Kind::kAggregate) {
      source.refuse(node.focus, source.option == "--agg"
                                    ? "an aggregate cannot stand inside another"
                                    : "an aggregate cannot stand here; --agg computes one, and --having filters by it");
    }
    if (node.kind == Syntax::Kind::kOperation && is_random(node.word)) return bind_random(source, node);
    if (node.kind != Syntax::Kind::kName) return std::nullopt;
    return bind_column(column_of(source, node, catalog_.size()), scope);
  };
  return {typer(source), resolve};
}

Expression RowBinder::bind_random(OptionText source, const Syntax& call) {
  if (source.option == "--filter" || source.option == "--on")
    source.refuse(call.text, "a number is drawn for each joined row, so it cannot stand here; --where can have it");
  std::optional<std::int64_t> seed;
  if (!call.operands.empty()) {
    seed = constant_count(binder(source, joined_rows()).bind(call.operands[0]));
    if (!seed) source.refuse(call.operands[0].text, "a seed is a constant whole number");
  }
  const auto [known, is_new] = draws_.try_emplace(call.text.data());
  if (is_new) {
    query_.draws.push_back(logical::new_random(query_.columns, call.text, seed, source.text, query_.draws.size()));
    known->second = query_.draws.back().result;
  }
  return query_.columns.value_of(known->second);
}

// The join that brings in the last of the inputs merges their fields.
Expression RowBinder::bare_value(InputColumn column) {
  ColumnTable& columns = query_.columns;
  const ColumnIds choices = catalog_.bare(column);
  if (choices.size() == 1) return value_of(choices[0]);
  const auto is_alike = [&](ColumnId other) { return columns.are_alike(other, choices[0]); };
  if (!std::ranges::all_of(choices, is_alike)) return first_of_unlike(choices);
  const auto [merged, is_new] = merged_.try_emplace(choices);
  if (is_new) {
    std::uint32_t last_input = 0;
    for (const ColumnId choice : choices) last_input = std::max(last_input, *columns[choice].table);
    merged->second = columns.add(columns.one_of(Origin::kMerged, choices));
    query_.steps[last_input - 1].join.merged.push_back(merged->second);
  }
  return value_of(merged->second);
}

ColumnId RowBinder::column_for(Term term, logical::Project& project) {
  if (term.value.op == Op::kColumn) return term.value.column;
  term.value.text = term.text;
  const ColumnId column = logical::add_item(query_.columns, project, term.value);
  computed_.emplace(column, std::move(term.value));
  return column;
}

Expression RowBinder::value_of(ColumnId column) const {
  const auto computed = computed_.find(column);
  return computed != computed_.end() ? computed->second : query_.columns.value_of(column);
}

void RowBinder::check_key(std::string_view option, ColumnId column) const {
  const std::optional<InputColumn> field = catalog_.field_of(column);
  if (const ColumnType type = field ? catalog_.stored_type(*field) : ColumnType{}; type.is_nested()) {
    fail_usage(fmt::format("{}: {} is {}, and a nested column is carried but cannot be a key", option,
                           shown(catalog_.name_of(*field)), type.name()));
  }
}

// The sides of a key may differ in type. Beside a text, a typed side shows its text form. Beside exact numbers that no
// float holds, a float becomes one of them.
Expression RowBinder::first_of_unlike(const ColumnIds& choices) const {
  const Typer converter = typer({});
  bool has_text = false;
  std::optional<ColumnType> long_exact;
  for (const ColumnId choice : choices) {
    const ColumnType& type = query_.columns[choice].type;
    has_text |= is_textual(query_.columns[choice].value_type) && type.kind != ColumnType::Kind::kNull;
    if (type.kind == ColumnType::Kind::kDecimal || (type.kind == ColumnType::Kind::kInteger && type.bits == 64))
      long_exact = type;
  }
  std::vector<Term> sides;
  for (const ColumnId choice : choices) {
    Term side{value_of(choice)};
    if (has_text) side = converter.to_text(std::move(side));
    if (long_exact && is_float(side.value.type))
      side = converter.to_exact(std::move(side), *long_exact, Typer::Use::kValue);
    sides.push_back(std::move(side));
  }
  Expression first{.op = Op::kCoalesce, .type = converter.unify(sides)};
  first.duration_scale = sides[0].value.duration_scale;
  first.zone = sides[0].value.zone;
  for (Term& side : sides) first.operands.push_back(std::move(side.value));
  return first;
}

}  // namespace saltjoin
