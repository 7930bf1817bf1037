// Binds items that see a query's result: those of --agg, --having, --order-by and --distinct-on. They may use the
// names of the result's columns so far. In a query that aggregates they see its groups and calls, and no other column.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "flags/row_binder.hpp"

namespace saltjoin {

class ResultBinder {
 public:
  explicit ResultBinder(RowBinder& rows) : rows_(rows), catalog_(rows.catalog()), query_(rows.query()) {}

  // Whether the item is the name of a result, or of a column of the inputs.
  [[nodiscard]] bool names_column(OptionText source, std::string_view item) const;
  Term bind_item(OptionText source, std::string_view item);
  Term bind_expression(OptionText source, const Syntax& syntax);
  Term bind_condition(OptionText source, const Syntax& syntax);

  // The column of a call, which the query gains unless it has an equal one. `name` is for messages.
  Expression bind_call(OptionText source, Call typed, std::string_view name);

  // Whether it is the minimum or maximum of untyped text: a number that is kept as it was written.
  [[nodiscard]] bool is_spelled_number(const Expression& value) const;

 private:
  [[nodiscard]] std::optional<Expression> result_named(const ColumnName& name) const;
  [[nodiscard]] std::optional<Expression> result_for(OptionText source, const Syntax& node) const;
  [[nodiscard]] Expression group_for(const ColumnName& name);
  std::optional<Expression> computed_group_for(OptionText source, const Syntax& node);
  std::optional<Expression> resolve(OptionText source, const Syntax& node);
  ExpressionBinder binder(OptionText source);
  Expression bind_other_call(OptionText source, const Call& call, std::string_view name);

  RowBinder& rows_;
  Catalog& catalog_;
  Query& query_;
};

}  // namespace saltjoin
