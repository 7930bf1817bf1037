#include "flags/binder.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "flags/checks.hpp"
#include "flags/declared_types.hpp"
#include "flags/result_binder.hpp"
#include "flags/sql_spellings.hpp"
#include "flags/step_binder.hpp"
#include "job/message.hpp"
#include "logical/building.hpp"

namespace saltjoin {
namespace {

// Makes the names of a header differ: a repeated one gets its input's letter up to three times, and then a number.
class UniqueNames {
 public:
  std::string take(const std::string& name, char letter) {
    for (std::uint32_t& tries = tries_[{name, letter}];;) {
      std::string candidate = name;
      for (std::uint32_t times = 0; times < (tries > kMostLetters ? 1 : tries); ++times) candidate += {'_', letter};
      if (tries > kMostLetters) candidate += std::to_string(tries);
      ++tries;
      if (taken_.insert(candidate).second) return candidate;
    }
  }

 private:
  static constexpr std::uint32_t kMostLetters = 3;

  std::set<std::string> taken_;
  std::map<std::pair<std::string, char>, std::uint32_t> tries_;
};

class Binder {
 public:
  Binder(const Job& job, std::vector<Schema> schemas) : job_(job), catalog_(std::move(schemas), query_) {}

  Query bind() {
    const Aggregation& aggregation = job_.aggregation;
    for (std::uint32_t input = 0; input < catalog_.size(); ++input) {
      query_.has_header |= job_.output.header && catalog_.schema(input).has_names;
      query_.scans.push_back(scan_of_input(job_.inputs[input], input, query_.columns));
    }
    bind_declared_types(job_, catalog_);
    for (const Step& step : job_.steps) add_step(step);
    for (std::uint32_t input = 0; input < catalog_.size(); ++input) {
      query_.filters.push_back(conjuncts_of("--filter", job_.inputs[input].filters, {{input}}));
    }
    query_.where = conjuncts_of("--where", job_.where, rows_.joined_rows());
    if (has_aggregation(job_)) {
      add_aggregation(aggregation);
    } else if (job_.select.empty()) {
      add_default_columns(query_.computed);
    } else {
      add_picks({"--select", job_.select}, query_.computed);
    }
    add_order({"--order-by", aggregation.order_by});
    add_distinct_on({"--distinct-on", job_.distinct_on});
    for (std::uint32_t input = 0; input < catalog_.size(); ++input) {
      if (!job_.inputs[input].unmatched.empty()) add_whole_input(input);
    }
    catalog_.refuse_doubtful_positions();
    return std::move(query_);
  }

 private:
  void add_step(const Step& step) {
    BoundStep bound{{.type = step.how, .null_keys = job_.null_keys}};
    if (!step.unmatched.empty()) {
      add_default_columns(bound.computed[logical::kLeft]);
      bound.unmatched = std::exchange(query_.result, {});
      unique_names_ = {};
    }
    key_columns_.merge(bind_step(rows_, step, std::move(bound)));
  }

  void add_whole_input(std::uint32_t input) {
    ColumnIds& columns = query_.unmatched_columns[input];
    query_.scans[input].takes_all_columns = true;
    for (std::uint32_t index = 0; index < catalog_.schema(input).width; ++index) {
      columns.push_back(catalog_.id_of({input, index}));
    }
  }

  std::vector<Expression> conjuncts_of(std::string_view option, const std::vector<std::string>& texts,
                                       const Scope& scope) {
    std::vector<Expression> conjuncts;
    for (const std::string& text : texts) {
      const OptionText source{option, text};
      const Syntax syntax = parse_expression(source, text, catalog_.size());
      split_conjuncts(rows_.binder(source, scope).bind_condition(syntax).value, conjuncts);
    }
    return conjuncts;
  }

  // `project` computes the columns that these add, where they are no plain columns.
  void add_column(Term term, const std::string& name, std::uint32_t input, logical::Project& project) {
    query_.result.columns.push_back(rows_.column_for(std::move(term), project));
    query_.result.names.push_back(query_.has_header ? unique_names_.take(name, input_letter(input)) : name);
  }

  void add_input_column(InputColumn column, Expression value, logical::Project& project) {
    const std::string name = catalog_.name_of(column);
    add_column({std::move(value), name}, name, column.input, project);
  }

  void add_default_columns(logical::Project& project) {
    for (const std::uint32_t input : rows_.joined_rows().inputs) {
      for (InputColumn column{input, 0}; column.index < catalog_.take_all_columns(input); ++column.index) {
        if (!key_columns_.contains(column)) add_input_column(column, rows_.bare_value(column), project);
      }
    }
  }

  void add_picks(OptionText source, logical::Project& project) {
    const Scope scope = rows_.joined_rows();
    const auto name_of = [&](const Pick& pick) { return parse_column(source, pick.item, catalog_.size()); };
    const auto is_known = [&](const Pick& pick) {
      return name_of(pick).is_star || rows_.names_column(source, pick.item, scope);
    };
    std::vector<Pick> picks = split_picks(source.text, Reading::kPlain);
    if (!std::ranges::all_of(picks, is_known)) picks = split_picks(source.text, Reading::kNested);
    for (const Pick& typed : picks) {
      const Pick pick = is_known(typed) ? typed : with_alias(typed);
      if (!is_known(pick) && trim_spaces(pick.item) == "*" && !pick.rename) {
        add_default_columns(project);
        continue;
      }
      const ColumnName name = name_of(pick);
      if (!name.is_star) {
        add_pick(rows_.bind_item(source, pick.item, scope), pick.rename, project);
        continue;
      }
      catalog_.check_letter(name, scope.inputs);
      if (pick.rename) refuse_name(name, "is more than one column, and cannot be renamed");
      for (InputColumn column{*name.input, 0}; column.index < catalog_.take_all_columns(column.input); ++column.index)
        add_input_column(column, rows_.value_of(catalog_.id_of(column)), project);
    }
  }

  void add_pick(Term term, const std::optional<std::string>& rename, logical::Project& project) {
    const ColumnIds read = columns_of(term.value);
    const std::optional<InputColumn> first = read.empty() ? std::nullopt : catalog_.field_of(read[0]);
    const std::string name = rename                                  ? *rename
                             : first && term.value.op == Op::kColumn ? catalog_.name_of(*first)
                                                                     : std::string(term.text);
    add_column(std::move(term), name, first ? first->input : 0, project);
  }

  void add_aggregation(const Aggregation& aggregation) {
    logical::Aggregate& aggregate = query_.aggregate.emplace();
    if (job_.steps.empty()) aggregate.null_keys = job_.null_keys;
    add_picks({"--group-by", aggregation.group_by}, query_.aggregated);
    for (ColumnId& column : query_.result.columns) {
      rows_.check_key("--group-by", column);
      column = logical::add_group(query_.columns, aggregate, column);
    }
    add_aggregates({"--agg", aggregation.agg});
    for (const std::string& text : aggregation.having) {
      const OptionText source{"--having", text};
      split_conjuncts(results_.bind_condition(source, parse_expression(source, text, catalog_.size())).value,
                      query_.having);
    }
  }

  void add_aggregates(OptionText source) {
    const Scope scope = rows_.joined_rows();
    const auto is_known = [&](const AggregateItem& item) {
      return !item.call->argument || rows_.names_column(source, *item.call->argument, scope);
    };
    std::optional<std::vector<AggregateItem>> items = split_calls(source.text);
    if (!items || !std::ranges::all_of(*items, is_known)) items = split_aggregates(source, catalog_.size());
    for (const auto& [pick, call] : *items) {
      const std::string name = pick.rename.value_or(std::string(trim_spaces(pick.item)));
      Term term = call ? Term{results_.bind_call(source, *call, name), pick.item}
                       : results_.bind_expression(source, parse_expression(source, pick.item, catalog_.size()));
      const auto is_call = [this](ColumnId column) { return query_.columns[column].origin == Origin::kMeasure; };
      if (std::ranges::none_of(columns_of(term.value), is_call)) refuse_without_aggregate(source, pick.item);
      query_.result.columns.push_back(rows_.column_for(std::move(term), query_.computed));
      query_.result.names.push_back(name);
    }
  }

  // In the plain reading, --order-by has one key.
  void add_order(OptionText source) {
    const bool is_plain = !source.text.empty() && results_.names_column(source, split_direction(source.text).item);
    for (const std::string_view key : is_plain ? std::vector{source.text} : split_items(source)) {
      SortPick pick = split_direction(key);
      if (!results_.names_column(source, pick.item)) pick = with_sql_direction(pick);
      Term term = rows_.typer(source).sortable(results_.bind_item(source, pick.item));
      // Nulls are least, so a descending order has them last anyway.
      if (pick.nulls_last && !pick.descending) {
        Term is_null{rows_.typer(source).make(Op::kIsNull, Type::kBool, {term}), trim_spaces(key)};
        query_.order_by.push_back({rows_.column_for(std::move(is_null), query_.computed)});
      }
      const ColumnId column = rows_.column_for(std::move(term), query_.computed);
      rows_.check_key(source.option, column);
      query_.order_by.push_back({column, pick.descending});
    }
  }

  void add_distinct_on(OptionText source) {
    for (const std::string_view item : split_items(source))
      query_.distinct_on.push_back(rows_.column_for(results_.bind_item(source, item), query_.computed));
  }

  [[nodiscard]] std::vector<std::string_view> split_items(OptionText source) const {
    const std::vector<std::string_view> items = split_list(source.text, Reading::kPlain);
    const auto is_known = [&](std::string_view item) {
      return results_.names_column(source, split_direction(item).item);
    };
    return std::ranges::all_of(items, is_known) ? items : split_list(source.text, Reading::kNested);
  }

  const Job& job_;
  Query query_;
  Catalog catalog_;
  RowBinder rows_{catalog_, query_, job_.aggregation.decimal};
  ResultBinder results_{rows_};
  std::set<InputColumn> key_columns_;  // Those of later inputs, which the default columns leave out.
  UniqueNames unique_names_;
};

}  // namespace

logical::Scan scan_of_input(const InputOptions& options, std::uint32_t input, ColumnTable& columns) {
  return {.table = input,
          .position = columns.add_position(input),
          .thousands = options.thousands.value_or(0),
          .rejects = options.rejects,
          .limits_bad_rows = options.max_bad_rows.has_value()};
}

Query bind_columns(const Job& job, std::vector<Schema> schemas) { return Binder(job, std::move(schemas)).bind(); }

}  // namespace saltjoin
