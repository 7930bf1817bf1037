#include "sql/bind/query_binder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/predicates.hpp"
#include "logical/properties.hpp"
#include "logical/rewriting.hpp"
#include "sql/bind/from_binder.hpp"
#include "sql/bind/generators.hpp"
#include "sql/bind/set_operations.hpp"
#include "sql/bind/windows.hpp"

namespace saltjoin::sql {
namespace {

// The clauses apply in this order: FROM, WHERE, GROUP BY, HAVING, windows, QUALIFY, DISTINCT, ORDER BY and LIMIT.
class SelectBinder {
 public:
  SelectBinder(Context& context, const Query& query, Source source, ExpressionBinder* outer)
      : context_(context),
        query_(query),
        source_(std::move(source)),
        binder_(context, source_.scope, outer, {&source_.rows}) {}

  Result bind(const Select& select) {
    if (select.where) binder_.filter_by(*select.where);
    list_items(select);
    const std::vector<FoundCall> aggregates = calls_in(select, find_aggregates);
    const bool is_grouped = !aggregates.empty() || !select.sets.empty() || select.having;
    if (is_grouped) bind_grouping(binder_, source_.rows, select, aggregates);
    filter_by(select.having);
    expand_generators(select);
    const std::vector<FoundCall> windows = calls_in(select, find_windows);
    bind_windows(binder_, source_.rows, select, windows);
    filter_by(select.qualify);
    bind_items();
    if (select.is_distinct) keep_distinct_rows();
    source_.keeps_order &= !is_grouped && !select.is_distinct && windows.empty();
    return finish();
  }

  // For the result of a set operation or of a query in parentheses.
  Result bind_all_columns() {
    for (const ScopeColumn& column : source_.scope.columns)
      binder_.items.push_back({column.name, false, nullptr, &column, query_.text});
    bind_items();
    return finish();
  }

 private:
  void list_items(const Select& select) {
    for (const auto& [value, alias, aliases] : select.items) {
      if (!aliases.empty() && !is_generator(value))
        context_.refuse(aliases[0].text, "only explode and posexplode take several names");
      if (value.kind == Syntax::Kind::kStar) {
        for (const ScopeColumn* column : source_.scope.star(context_, value))
          binder_.items.push_back({column->name, false, nullptr, column, value.text});
        continue;
      }
      const ScopeColumn* column =
          value.kind == Syntax::Kind::kName ? source_.scope.find(context_, value.parts) : nullptr;
      const std::string_view name = alias                                ? alias->word
                                    : column != nullptr                  ? column->name
                                    : value.kind == Syntax::Kind::kName  ? value.parts.back().word
                                    : value.kind == Syntax::Kind::kField ? value.word
                                                                         : value.text;
      binder_.items.push_back({std::string(name), alias.has_value(), &value, nullptr, value.text});
    }
  }

  // Such an item gives way to the columns that it makes.
  void expand_generators(const Select& select) {
    std::vector<Item>& items = binder_.items;
    for (const auto& [value, alias, aliases] : select.items) {
      if (!is_generator(value)) continue;
      const auto at = std::ranges::find(items, &value, &Item::syntax) - items.begin();
      binder_.visible_items = static_cast<std::size_t>(at);
      std::vector<Item> made;
      for (ScopeColumn& column : bind_generator(binder_, source_.rows, value, alias ? Names{*alias} : aliases, false))
        made.push_back({column.name, true, nullptr, &generated_.emplace_back(column), value.text});
      items.insert(items.erase(items.begin() + at), made.begin(), made.end());
    }
  }

  template <typename Find>
  std::vector<FoundCall> calls_in(const Select& select, const Find& find) const {
    std::vector<FoundCall> calls;
    const std::size_t all = binder_.items.size();
    for (std::size_t item = 0; item < all; ++item) {
      if (binder_.items[item].syntax != nullptr) find(*binder_.items[item].syntax, item, calls);
    }
    if (select.having) find(*select.having, all, calls);
    if (select.qualify) find(*select.qualify, all, calls);
    for (const SortItem& item : query_.order) find(item.value, all, calls);
    for (const auto& [name, window] : select.windows)
      for_each_part(window, [&](const Syntax& part) { find(part, 0, calls); });
    return calls;
  }

  void filter_by(const std::optional<Syntax>& condition) {
    binder_.visible_items = binder_.items.size();
    if (condition) binder_.filter_by(*condition);
  }

  void bind_items() {
    for (std::size_t item = 0; item < binder_.items.size(); ++item) {
      result_.values.push_back(binder_.bind_item(item));
      result_.names.push_back(binder_.items[item].name);
    }
  }

  void keep_distinct_rows() {
    const Values sources = result_.values;
    const ColumnIds columns = context_.compute(source_.rows, result_.values);
    Grouping grouping{.hidden = offered_by(source_.rows), .refusal = " is not in the list of this SELECT DISTINCT"};
    context_.adopt(result_, distinct_rows(context_.plan, {std::move(source_.rows), columns}));
    source_.rows = std::move(result_.rows);
    for (std::size_t at = 0; at < sources.size(); ++at)
      grouping.groups.push_back({sources[at].expression, result_.values[at].expression});
    binder_.groupings.push_back(std::move(grouping));
  }

  logical::Sort sort() {
    binder_.visible_items = binder_.items.size();
    binder_.prefers_items = true;
    std::vector<SortValue> keys;
    std::string description;
    for (const SortItem& item : query_.order) {
      const std::optional<std::size_t> position = item_at(binder_, item.value);
      const bool is_all = item.value.kind == Syntax::Kind::kName && loose_name(item.value.text) == "all" &&
                          source_.scope.find(context_, item.value.parts) == nullptr && !binder_.item_named(item.value);
      for (Value& value :
           is_all ? Values(result_.values) : Values{position ? result_.values[*position] : binder_.bind(item.value)})
        add_sort_values(context_.typer, std::move(value), item, keys);
      description += (description.empty() ? "" : ", ") + brief(item.value.text) + (item.descending ? " desc" : "");
    }
    return {order_keys(context_, source_.rows, keys), description};
  }

  std::optional<std::int64_t> count_of(const std::optional<Syntax>& count) {
    if (!count) return std::nullopt;
    return context_.whole_number(ExpressionBinder(context_, Scope(), nullptr, {}).bind(*count), 0);
  }

  // Under a limit, the select list is computed only for the rows that are kept.
  Result finish() {
    Node& rows = source_.rows;
    logical::Sort order = sort();
    const std::optional<std::int64_t> limit = count_of(query_.limit);
    const std::int64_t offset = count_of(query_.offset).value_or(0);
    if (!order.keys.empty() && !limit && offset == 0) context_.compute(rows, result_.values);
    const std::vector<logical::OrderKey> keys = order.keys.empty() ? order_of(rows) : order.keys;
    if (!order.keys.empty()) rows = above(std::move(rows), std::move(order));
    if (limit) rows = above(std::move(rows), logical::Limit{static_cast<std::uint64_t>(*limit + offset), true});
    if (offset != 0) {
      const Expression number = number_rows(context_.plan, rows, {}, keys);
      Expression is_kept = compared(number, Comparison::kGreater, whole_constant(offset));
      is_kept.text = fmt::format("row_number() > {}", offset);
      rows = above(above(std::move(rows), logical::Filter{{std::move(is_kept)}}),
                   logical::Sort{{{number.column}}, "row_number()"});
    }
    result_.rows = std::move(rows);
    result_.keeps_order = source_.keeps_order;
    return std::move(result_);
  }

  Context& context_;
  const Query& query_;
  Source source_;
  ExpressionBinder binder_;
  std::deque<ScopeColumn> generated_;
  Result result_;
};

Result bind_body(Context& context, const Query& query, ExpressionBinder* outer) {
  if (query.kind == Query::Kind::kValues) return bind_values(context, query, outer);
  std::vector<Result> inputs;
  for (const Query& input : query.inputs) inputs.push_back(bind_query(context, input, outer));
  return query.kind == Query::Kind::kNested ? std::move(inputs[0])
                                            : bind_set_operation(context, query, std::move(inputs));
}

}  // namespace

Result bind_query(Context& context, const Query& query, ExpressionBinder* outer) {
  const Context::Step step(context, query.text);
  for (const NamedQuery& named : query.with) {
    if (context.statement.uses.contains(&named)) bind_named_query(context, named, outer);
  }
  if (query.kind == Query::Kind::kSelect) {
    const Select& select = *query.select;
    Source source = select.from ? bind_from(context, *select.from, outer) : Source{one_row(context)};
    return SelectBinder(context, query, std::move(source), outer).bind(select);
  }
  Result result = bind_body(context, query, outer);
  if (query.order.empty() && !query.limit && !query.offset) return result;
  Scope scope = scope_of(context, result, "");
  return SelectBinder(context, query, {std::move(result.rows), std::move(scope), result.keeps_order}, outer)
      .bind_all_columns();
}

// A result that is read several times is made once. Its select list is left to each reader, which may drop the rows in
// which that would fail.
void bind_named_query(Context& context, const NamedQuery& named, ExpressionBinder* outer) {
  Result result = bind_query(context, *named.query, outer);
  rename_columns(context, result, named.columns);
  if (context.statement.uses.at(&named) > 1 && scan_of(result.rows) == nullptr && free_columns(result.rows).empty())
    share_in_place(context.plan, result.rows);
  context.named[&named] = {std::move(result)};
}

void rename_columns(const Context& context, Result& result, const Names& names) {
  if (names.empty()) return;
  if (names.size() != result.names.size()) {
    context.refuse(names[0].text,
                   fmt::format("{} for {}", counted(names.size(), "name"), counted(result.names.size(), "column")));
  }
  std::ranges::transform(names, result.names.begin(), &Name::word);
}

Node one_row(Context& context) { return logical::values(context.plan, {"1"}, {{whole_constant(1)}}).rows; }

}  // namespace saltjoin::sql
