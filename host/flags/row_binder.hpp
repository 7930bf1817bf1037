// Binds items over the columns of the inputs. An item is a column if it names one, and otherwise an expression.
#pragma once

#include <optional>
#include <string_view>

#include "flags/catalog.hpp"
#include "flags/expression_binder.hpp"

namespace saltjoin {

struct Scope {
  Inputs inputs;
  // Whether these are rows joined so far. A key column without its letter then shows whichever side has a row.
  bool is_joined = false;
};

class RowBinder {
 public:
  // Both outlive it.
  RowBinder(Catalog& catalog, Query& query, char point) : catalog_(catalog), query_(query), point_(point) {}

  [[nodiscard]] Catalog& catalog() const { return catalog_; }
  [[nodiscard]] Query& query() const { return query_; }
  [[nodiscard]] Scope joined_rows() const { return {query_.present_inputs(query_.steps.size()), true}; }
  [[nodiscard]] Typer typer(OptionText source) const { return {source, point_, now_}; }
  // Binds expressions over the columns of the scope. `outer` is asked about their nodes before the inputs are.
  ExpressionBinder binder(OptionText source, Scope scope, ExpressionBinder::Resolve outer = {});

  [[nodiscard]] bool names_column(OptionText source, std::string_view item, const Scope& scope) const;
  Term bind_item(OptionText source, std::string_view item, const Scope& scope,
                 const ExpressionBinder::Resolve& outer = {});
  Expression bind_column(const ColumnName& name, const Scope& scope);
  // What the column shows if it is named without its letter.
  Expression bare_value(InputColumn column);

  // Refuses a nested column.
  void check_key(std::string_view option, ColumnId column) const;

  // These two go between an expression and the column that holds its value. `project` computes that, if need be.
  ColumnId column_for(Term term, logical::Project& project);
  [[nodiscard]] Expression value_of(ColumnId column) const;

 private:
  Expression bind_random(OptionText source, const Syntax& call);
  [[nodiscard]] Expression first_of_unlike(const ColumnIds& choices) const;
  [[nodiscard]] bool looks_like_an_expression(const ColumnName& whole, const Inputs& inputs) const;
  [[nodiscard]] bool is_meant_as_name(const ColumnName& whole, const std::optional<Syntax>& syntax,
                                      const Inputs& inputs) const;

  Catalog& catalog_;
  Query& query_;
  char point_;
  Typer::Clock::time_point now_ = Typer::Clock::now();
  std::map<ColumnId, Expression> computed_;
  std::map<const char*, ColumnId> draws_;  // By where their calls were typed, since a text may be bound twice.
  std::map<ColumnIds, ColumnId> merged_;   // By their choices.
};

}  // namespace saltjoin
