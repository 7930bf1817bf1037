#include "sql/bind/scope.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "job/spelling.hpp"

namespace saltjoin::sql {
namespace {

bool is_in_table(const ScopeColumn& column, std::span<const Name> table) {
  if (table.empty()) return !column.is_hidden;
  return table.size() <= 2 && is_same_name(column.table, table.back().word) &&
         (table.size() == 1 || is_same_name(column.database, table[0].word));
}

std::string_view text_of(const Names& name) { return {name.front().text.begin(), name.back().text.end()}; }

std::string label_of(const ScopeColumn& column) {
  return printable(column.table.empty() ? column.name : column.table + "." + column.name);
}

}  // namespace

bool is_same_name(std::string_view a, std::string_view b) {
  const auto lower = [](char byte) { return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte; };
  return std::ranges::equal(trim_spaces(a), trim_spaces(b), {}, lower, lower);
}

const ScopeColumn* Scope::find(const Context& context, const Names& name) const {
  const std::string& word = name.back().word;
  std::vector<const ScopeColumn*> found;
  for (const ScopeColumn& column : columns) {
    if (is_same_name(column.name, word) && is_in_table(column, {name.begin(), name.end() - 1}))
      found.push_back(&column);
  }
  if (found.empty()) return nullptr;
  const ScopeColumn* const first = found[0];
  std::erase_if(found, [](const ScopeColumn* column) { return column->is_guess; });
  if (found.empty()) return first;
  // One file may have names that differ only in case.
  const auto is_exact = [&](const ScopeColumn* column) { return column->name == word; };
  if (found.front()->table == found.back()->table && std::ranges::count_if(found, is_exact) == 1)
    return *std::ranges::find_if(found, is_exact);
  for (const ScopeColumn* other : found) {
    if (other->id == found[0]->id) continue;
    context.refuse(text_of(name), fmt::format("{} could be {} or {}; a table's alias before it says which",
                                              shown(text_of(name)), label_of(*found[0]), label_of(*other)));
  }
  return found[0];
}

std::vector<const ScopeColumn*> Scope::star(const Context& context, const Syntax& star) const {
  std::vector<const ScopeColumn*> found;
  for (const ScopeColumn& column : columns) {
    if (is_in_table(column, star.parts)) found.push_back(&column);
  }
  if (found.empty() && !star.parts.empty())
    context.refuse(star.text, fmt::format("there is no table {} here", shown(text_of(star.parts))));
  if (columns.empty()) context.refuse(star.text, "* needs a FROM with columns");
  for (const Syntax& name : star.operands) {
    if (name.kind != Syntax::Kind::kName) context.refuse(name.text, "EXCEPT after * takes names of columns");
    const auto is_named = [&](const ScopeColumn* column) {
      return is_same_name(column->name, name.parts.back().word) &&
             (name.parts.size() == 1 || is_in_table(*column, {name.parts.begin(), name.parts.end() - 1}));
    };
    if (std::erase_if(found, is_named) == 0) refuse_unknown(context, name.parts);
  }
  std::erase_if(found, [](const ScopeColumn* column) { return column->is_guess; });
  return found;
}

void Scope::refuse_unknown(const Context& context, const Names& name) const {
  constexpr std::size_t kMostListed = 30;
  const std::span table(name.begin(), name.end() - 1);
  std::vector<std::string> known;
  std::string list;
  for (const ScopeColumn& column : columns) {
    if (column.is_guess || !is_in_table(column, table)) continue;
    known.push_back(column.name);
    if (known.size() <= kMostListed) list += (list.empty() ? "; there are " : ", ") + shown(column.name);
  }
  if (known.size() > kMostListed) list += ", ...";
  if (const std::optional<std::size_t> near = nearest_name(name.back().word, known))
    list = fmt::format("; did you mean {}?", shown(known[*near]));
  if (known.empty() && !table.empty())
    list = fmt::format("; no table or struct here is called {}", shown(table.back().word));
  context.refuse(text_of(name), fmt::format("there is no column {}{}", shown(text_of(name)), list));
}

Scope scope_of(Context& context, Result& result, const std::string& alias) {
  const ColumnIds ids = context.compute(result);
  Scope scope;
  for (std::size_t at = 0; at < ids.size(); ++at)
    scope.columns.push_back({result.names[at], loose_name(alias), "", ids[at], result.values[at].number});
  return scope;
}

}  // namespace saltjoin::sql
