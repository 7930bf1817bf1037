// What all parts of the binder share while they turn one query into a logical plan with open joins.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "logical/building.hpp"
#include "sql/script.hpp"
#include "sql/types/value.hpp"

namespace saltjoin::sql {

using logical::Node;

// The rows of a query. Its columns are expressions over them, and are computed only where some node needs that.
struct Result {
  Node rows;
  Values values;
  std::vector<std::string> names;
  bool keeps_order = false;  // It is a plain select of one table.
};

// An input of the job, before any place in the query has read it.
struct Table {
  Result result;
  logical::JoinInput guards;
  bool has_any_column = false;  // It has no rows and no header.
  bool is_read = false;
  bool is_joined = false;
};

struct Context {
  // A query of WITH or a view, which is bound once however often it is read.
  struct Named {
    Result result;
    bool is_read = false;
  };

  // Counts one level of the binder's recursion while it lives, and one step of its work. Aliases that use aliases could
  // make either grow far beyond the size of the text.
  class Step {
   public:
    Step(Context& context, std::string_view text);
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { --context_.depth; }

   private:
    Context& context_;
  };

  [[noreturn]] void refuse(std::string_view part, const std::string& cause) const { typer.refuse(part, cause); }

  [[nodiscard]] Value value_of(ColumnId column, std::string_view text, NumberType number = {}) const {
    return {plan.columns.value_of(column), text, number};
  }
  // Lets the rows offer the values as columns, and puts those in their place.
  ColumnIds compute(Node& rows, std::span<Value> values);
  ColumnId compute(Node& rows, Value value) { return compute(rows, {&value, 1})[0]; }
  ColumnIds compute(Result& result) { return compute(result.rows, result.values); }
  // Gives the column that the value reads the type of its number, for a typed output.
  void state_type(const Value& column) const;
  // Puts the relation's columns in place of the values.
  void adopt(Result& result, logical::Relation relation) const;
  // Of the same rows, or of a copy of them.
  Result read_again(Result& result);
  // The constant must be a whole number, and not less than `least`.
  [[nodiscard]] std::int64_t whole_number(const Value& constant, std::int64_t least) const;

  const Statement& statement;
  logical::Plan& plan;
  Typer typer;
  std::vector<Table> tables;
  std::map<const NamedQuery*, Named> named;
  std::size_t depth = 0;
  std::size_t steps = 0;
  std::uint64_t random_calls = 0;
};

// For a message or a plan: the text on one line, and cut to a readable length.
std::string brief(std::string_view text);

}  // namespace saltjoin::sql
