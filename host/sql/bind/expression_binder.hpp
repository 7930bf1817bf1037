// Binds the expressions of one SELECT or ON: it finds what their names mean, and types them. A subquery is joined to
// the rows, and its value is then one of their columns. Its methods lie in expression_binder.cpp, function_binder.cpp
// and subquery_binder.cpp.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sql/bind/scope.hpp"

namespace saltjoin::sql {

// After an aggregation or DISTINCT, the columns below it can be read only through its groups.
struct Grouping {
  struct Group {
    Expression source;
    Expression result;
  };

  // Null if it is no group.
  [[nodiscard]] const Group* find(const Expression& source) const;

  std::vector<Group> groups;
  IdSet hidden;
  std::string refusal;  // For a hidden column.
  // With several grouping sets: the number of a row's set, and for each set the groups that it has.
  std::optional<ColumnId> set_number;
  GroupingSets sets;
};

// A column of a select list.
struct Item {
  std::string name;
  bool has_alias = false;
  const Syntax* syntax = nullptr;       // Null if a star has given it.
  const ScopeColumn* column = nullptr;  // Then this is not.
  std::string_view text;
};

class ExpressionBinder {
 public:
  // `outer` binds the query around this one, and may be null. A subquery is joined to the first of `rows` that has all
  // the columns that it needs.
  ExpressionBinder(Context& its_context, const Scope& scope, ExpressionBinder* outer, std::vector<Node*> rows)
      : context(its_context), scope_(scope), outer_(outer), rows_(std::move(rows)) {}

  Value bind(const Syntax& syntax) { return regrouped(bind_ungrouped(syntax)); }
  Value bind_item(std::size_t item) { return regrouped(bind_ungrouped_item(item)); }
  Expression bind_condition(const Syntax& syntax);
  // Drops the rows for which it is not true.
  void filter_by(const Syntax& condition);
  // The item of the select list that a name stands for, if any has it.
  std::optional<std::size_t> item_named(const Syntax& name);

  Context& context;
  std::vector<Item> items;
  std::size_t visible_items = 0;  // Only so many lend their aliases.
  bool prefers_items = false;     // Their names come before those of columns, as in ORDER BY.
  std::vector<Grouping> groupings;
  std::map<const Syntax*, Value> known;  // Aggregates, windows, subqueries and random numbers.

 private:
  Value bind_ungrouped(const Syntax& syntax);
  Value bind_ungrouped_item(std::size_t item);
  Value bind_node(const Syntax& syntax);
  Values bind_operands(const Syntax& syntax);
  Term ungrouped_condition(const Syntax& syntax);
  Value regrouped(Value value);
  void regroup(Expression& expression, const Grouping& grouping, std::string_view text);

  Value read_column(const ScopeColumn& column, std::string_view text);
  std::optional<Value> find_name(const Syntax& name);
  std::optional<Value> find_name_anywhere(const Syntax& name);
  std::optional<Value> find_field(const Syntax& name);
  Value bind_name(const Syntax& name);
  Value bind_double_quoted(const Syntax& syntax);
  Value bind_parameter(const Syntax& syntax);
  Value bind_cast(const Syntax& syntax);
  Value bind_case(const Syntax& syntax);
  Value bind_operator(const Syntax& syntax);
  Value bind_arithmetic(const Syntax& syntax);
  Expression bind_comparison(std::string_view sign, const Syntax& left, const Syntax& right);
  Expression bind_in(const Syntax& syntax);
  Expression bind_like(const Syntax& syntax);

  Value bind_call(const Syntax& call);
  Value bind_table_function(const Syntax& call, std::string_view name, Values arguments);
  Value bind_choice(const Syntax& call, std::string_view name);
  Value bind_sequence(const Syntax& call);
  Value bind_random(const Syntax& call);
  Value bind_grouping(const Syntax& call);

  Value bind_subquery(const Syntax& syntax);
  Result subquery_of(const Syntax& syntax);
  // The values that an IN tests, and the equalities with those of its subquery.
  Values tested_by(const Syntax& in);
  std::vector<Expression> equalities(const Values& tested, const Result& subquery);
  Value scalar_of(Result subquery, std::string_view text);
  Expression exists(Node subquery, std::string_view text);
  Expression may_be_in(const Values& tested, Result subquery, std::string_view text);
  Expression is_in(const Syntax& in);
  bool join_as_filter(const Syntax& conjunct);
  Node& rows_for(const Node& subquery, std::string_view text);

  const Scope& scope_;
  ExpressionBinder* outer_;
  std::vector<Node*> rows_;
  std::map<ColumnId, std::string_view> mentions_;  // Where each column was named last.
};

// Whether the call is one of an aggregate function, with or without a window.
bool is_aggregate(const Syntax& call);
// Refuses a call with fewer or more arguments.
void check_arguments(const Context& context, const Syntax& call, std::size_t least, std::size_t most);

// Refuses DISTINCT, FILTER, IGNORE NULLS and OVER.
void check_no_clauses(const Context& context, const Syntax& call);
// Whether `rand` is called in it.
bool has_random(const Syntax& syntax);

}  // namespace saltjoin::sql
