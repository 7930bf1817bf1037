#include "sql/bind/from_binder.hpp"

#include <algorithm>

#include "job/message.hpp"
#include "logical/predicates.hpp"
#include "logical/properties.hpp"
#include "logical/rewriting.hpp"
#include "sql/bind/generators.hpp"
#include "sql/bind/query_binder.hpp"
#include "sql/table_catalog.hpp"

namespace saltjoin::sql {
namespace {

using logical::kLeft;
using logical::kRight;

// Each reader gets ids of its own, and only the first writes side files.
Result rows_like(Context& context, const Result& model, bool& is_read) {
  Result result = model;
  logical::Renaming renaming;
  result.rows = std::exchange(is_read, true) ? copy_of(context.plan, std::move(result.rows), renaming)
                                             : renumbered(context.plan, std::move(result.rows), renaming);
  for (Value& value : result.values) logical::rename(value.expression, renaming);
  return result;
}

// Such a key is drawn for each row of the left side, before the join.
bool has_random_key(const Syntax& on) {
  if (on.kind != Syntax::Kind::kOperator) return false;
  return on.word == "and" ? std::ranges::any_of(on.operands, has_random_key) : on.word == "=" && has_random(on);
}

Source bind_generated(Context& context, const From& from, ExpressionBinder* outer) {
  Source source = from.inputs.empty() ? Source{one_row(context), {}, true} : bind_from(context, from.inputs[0], outer);
  ExpressionBinder binder(context, source.scope, outer, {&source.rows});
  for (ScopeColumn& column :
       bind_generator(binder, source.rows, *from.on, from.column_aliases, from.type == JoinType::kLeft)) {
    column.table = from.alias ? loose_name(from.alias->word) : "";
    source.scope.columns.push_back(std::move(column));
  }
  source.table = nullptr;
  return source;
}

class JoinBinder {
 public:
  JoinBinder(Context& context, const From& from, ExpressionBinder* outer)
      : context_(context),
        from_(from),
        outer_(outer),
        sides_{bind_from(context, from.inputs[kLeft], outer), bind_from(context, from.inputs[kRight], outer)} {
    join_.type = from.type;
    for (const Source& side : sides_)
      both_.columns.insert(both_.columns.end(), side.scope.columns.begin(), side.scope.columns.end());
  }

  Source bind() {
    for (const std::size_t side : {kLeft, kRight}) {
      Table* table = sides_[side].table;
      if (table == nullptr || std::exchange(table->is_joined, true)) continue;
      join_.sides[side] = table->guards;
      if (std::optional<logical::Output>& file = join_.sides[side].unmatched) {
        for (std::size_t at = 0; at < file->columns.size(); ++at) file->columns[at] = sides_[side].scope.columns[at].id;
      }
    }
    match_shared_columns();
    // The ON of an inner join is a filter, so that a subquery in it may read both sides.
    const bool is_filtered =
        from_.on && join_.type == JoinType::kInner && !join_.is_pinned() && !has_random_key(*from_.on);
    if (from_.on && !is_filtered) {
      ExpressionBinder binder(context_, both_, outer_, {&sides_[kLeft].rows, &sides_[kRight].rows});
      join_.on = factored_conjuncts(binder.bind_condition(*from_.on));
    }
    if (is_asof(join_.type)) check_asof();
    Source source{
        joined(context_.plan, std::move(sides_[kLeft].rows), std::move(sides_[kRight].rows), std::move(join_))};
    if (is_filtered) ExpressionBinder(context_, both_, outer_, {&source.rows}).filter_by(*from_.on);
    complete_scope(source);
    return source;
  }

 private:
  using Pair = std::array<const ScopeColumn*, 2>;

  [[nodiscard]] Value value_of(const ScopeColumn& column) const {
    Value value = context_.value_of(column.id, from_.text, column.number);
    value.expression.text = brief(column.name);
    return value;
  }

  void match_shared_columns() {
    Names names = from_.shared_columns;
    for (const ScopeColumn& column : sides_[kLeft].scope.columns) {
      if (!from_.is_natural || column.is_hidden || column.is_guess) continue;
      const Name name{column.name, from_.text};
      if (sides_[kRight].scope.find(context_, {name}) != nullptr) names.push_back(name);
    }
    for (const Name& name : names) {
      Pair& pair = shared_.emplace_back();
      for (const std::size_t side : {kLeft, kRight}) {
        pair[side] = sides_[side].scope.find(context_, {name});
        if (pair[side] == nullptr) sides_[side].scope.refuse_unknown(context_, {name});
      }
      join_.on.push_back(compare(context_.typer, context_.plan.columns, value_of(*pair[kLeft]), Comparison::kEqual,
                                 value_of(*pair[kRight])));
      join_.on.back().text = brief(name.word);
    }
  }

  void check_asof() const {
    const std::array columns{offered_by(sides_[kLeft].rows), offered_by(sides_[kRight].rows)};
    std::vector<Comparison> others;
    for (const Expression& conjunct : join_.on) {
      const std::optional<SplitComparison> split = split_comparison(conjunct, columns);
      if (split && split->comparison != Comparison::kEqual) others.push_back(split->comparison);
      if (!split && reads_any(conjunct, columns[kLeft]) && reads_any(conjunct, columns[kRight]))
        context_.refuse(from_.text, "an ASOF JOIN takes only comparisons of its two sides, and conditions on one side");
    }
    if (others.size() != 1 || !is_ordering(others[0]))
      context_.refuse(from_.text,
                      "an ASOF JOIN takes one inequality of its two sides, as in ON a.k = b.k AND a.day >= b.since");
  }

  // The columns of USING come first, and each shows whichever side has a row.
  void complete_scope(Source& source) {
    std::vector<ScopeColumn>& columns = source.scope.columns;
    for (const Pair& pair : shared_) {
      ScopeColumn merged = *pair[from_.type == JoinType::kRight ? kRight : kLeft];
      merged.table = merged.database = "";
      if (from_.type == JoinType::kFull) {
        Value either = first_not_null(context_.typer, {value_of(*pair[kLeft]), value_of(*pair[kRight])});
        either.expression.text = brief(merged.name);
        merged.number = either.number;
        merged.id = context_.compute(source.rows, std::move(either));
      }
      columns.push_back(std::move(merged));
    }
    for (std::size_t side = 0; side < (makes_pairs(from_.type) ? 2 : 1); ++side) {
      for (const ScopeColumn& column : sides_[side].scope.columns) {
        columns.push_back(column);
        columns.back().is_hidden |=
            std::ranges::any_of(shared_, [&](const Pair& pair) { return pair[side] == &column; });
      }
    }
  }

  Context& context_;
  const From& from_;
  ExpressionBinder* outer_;
  std::array<Source, 2> sides_;
  Scope both_;
  logical::Join join_;
  std::vector<Pair> shared_;
};

Result result_of_join(Context& context, Source joined) {
  Result result{std::move(joined.rows)};
  for (const ScopeColumn& column : joined.scope.columns) {
    if (column.is_hidden) continue;
    result.values.push_back(context.value_of(column.id, {}, column.number));
    result.names.push_back(column.name);
  }
  return result;
}

}  // namespace

Source bind_from(Context& context, const From& from, ExpressionBinder* outer) {
  const Context::Step step(context, from.text);
  if (from.kind == From::Kind::kGenerator) return bind_generated(context, from, outer);
  Result result;
  Table* table = nullptr;
  std::string alias = from.alias ? from.alias->word : from.parts.empty() ? "" : from.parts.back().word;
  if (from.kind == From::Kind::kJoin) {
    Source source = JoinBinder(context, from, outer).bind();
    if (!from.alias) return source;
    result = result_of_join(context, std::move(source));
  } else if (from.kind == From::Kind::kQuery) {
    result = bind_query(context, *from.query, outer);
  } else if (const Statement::Target target = context.statement.targets.at(&from); target.query != nullptr) {
    Context::Named& named = context.named.at(target.query);
    result = rows_like(context, named.result, named.is_read);
  } else {
    table = &context.tables[target.input];
    result = rows_like(context, table->result, table->is_read);
    const TableUse& use = context.statement.tables[target.input];
    if (!from.alias && alias == use.path && use.table == nullptr) alias = table_name_of(alias);
  }
  rename_columns(context, result, from.column_aliases);
  Scope scope = scope_of(context, result, alias);
  for (ScopeColumn& column : scope.columns) {
    if (!from.alias && from.parts.size() == 2) column.database = from.parts[0].word;
    column.is_guess = table != nullptr && table->has_any_column;
  }
  return {std::move(result.rows), std::move(scope), result.keeps_order, table};
}

}  // namespace saltjoin::sql
