#include "plan/binder.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "job/checks.hpp"
#include "job/message.hpp"
#include "plan/declared_types.hpp"
#include "plan/result_binder.hpp"
#include "plan/step_binder.hpp"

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
    query_.aggregates = has_aggregation(job_);
    query_.limit = aggregation.limit;
    for (std::uint32_t input = 0; input < catalog_.size(); ++input) {
      query_.has_header |= job_.output.header && catalog_.schema(input).has_names;
      query_.thousands.push_back(job_.inputs[input].thousands.value_or(0));
      const std::vector<ColumnType>& types = catalog_.schema(input).types;
      for (std::uint32_t index = 0; index < types.size(); ++index) query_.column_types[{input, index}] = types[index];
    }
    bind_declared_types(job_, catalog_, query_);
    for (const Step& step : job_.steps) add_step(step);
    for (std::uint32_t input = 0; input < catalog_.size(); ++input) {
      query_.filters.push_back(conjuncts_of("--filter", job_.inputs[input].filters, {{input}}));
    }
    query_.where = conjuncts_of("--where", job_.where, rows_.joined_rows());
    if (query_.aggregates) {
      add_aggregation(aggregation);
    } else if (job_.select.empty()) {
      add_default_columns();
    } else {
      add_picks({"--select", job_.select});
    }
    add_order({"--order-by", aggregation.order_by});
    add_distinct_on({"--distinct-on", job_.distinct_on});
    return std::move(query_);
  }

 private:
  void add_step(const Step& step) {
    BoundStep bound{step.how};
    if (!step.unmatched.empty()) {
      add_default_columns();
      bound.unmatched_columns = std::exchange(query_.columns, {});
      bound.unmatched_names = std::exchange(query_.names, {});
      unique_names_ = {};
    }
    key_columns_.merge(bind_step(rows_, step, std::move(bound)));
  }

  std::vector<Expression> conjuncts_of(std::string_view option, const std::vector<std::string>& texts,
                                       const Scope& scope) {
    std::vector<Expression> conjuncts;
    for (const std::string& text : texts) {
      const OptionText source{option, text};
      const Syntax syntax = parse_expression(source, text, catalog_.size());
      split_conjuncts(rows_.typer(source, rows_.resolver(source, scope)).bind_condition(syntax).value, conjuncts);
    }
    return conjuncts;
  }

  void add_column(const Choices& column, const std::string& name, std::uint32_t input) {
    query_.columns.push_back(column);
    query_.names.push_back(query_.has_header ? unique_names_.take(name, input_letter(input)) : name);
  }
  void add_input_column(const Choices& column) {
    const std::string name = catalog_.name_of(column[0]);
    add_column(rows_.column_for({rows_.value_of(column), name}), name, column[0].input);
  }

  void add_default_columns() {
    for (const std::uint32_t input : rows_.joined_rows().inputs) {
      for (std::uint32_t index = 0; index < catalog_.known_width(input); ++index) {
        if (!key_columns_.contains({input, index})) add_input_column(catalog_.bare({input, index}));
      }
    }
  }

  void add_picks(OptionText source) {
    const Scope scope = rows_.joined_rows();
    const auto name_of = [&](const Pick& pick) { return parse_column(source, pick.item, catalog_.size()); };
    const auto is_known = [&](const Pick& pick) {
      return name_of(pick).is_star || rows_.names_column(source, pick.item, scope);
    };
    std::vector<Pick> picks = split_picks(source.text, Reading::kPlain);
    if (!std::ranges::all_of(picks, is_known)) picks = split_picks(source.text, Reading::kNested);
    for (const Pick& pick : picks) {
      const ColumnName name = name_of(pick);
      if (!name.is_star) {
        add_pick(rows_.bind_item(source, pick.item, scope), pick.rename);
        continue;
      }
      catalog_.check_letter(name, scope.inputs);
      if (pick.rename) refuse_name(name, "is more than one column, and cannot be renamed");
      for (std::uint32_t index = 0; index < catalog_.known_width(*name.input); ++index)
        add_input_column({{*name.input, index}});
    }
  }

  void add_pick(Term term, const std::optional<std::string>& rename) {
    const std::vector<Choices> read = columns_of(term.value);
    const std::string name = rename                         ? *rename
                             : term.value.op == Op::kColumn ? catalog_.name_of(read[0][0])
                                                            : std::string(term.text);
    add_column(rows_.column_for(std::move(term)), name, read.empty() ? 0 : read[0][0].input);
  }

  void add_aggregation(const Aggregation& aggregation) {
    add_picks({"--group-by", aggregation.group_by});
    query_.groups = query_.columns;
    for (const Choices& group : query_.groups) rows_.check_key("--group-by", group[0]);
    for (std::uint32_t index = 0; index < query_.columns.size(); ++index)
      query_.columns[index] = {{kGroupedInput, index}};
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
      Term term = call ? Term{results_.bind_call(source, *call, name)}
                       : results_.bind_expression(source, parse_expression(source, pick.item, catalog_.size()));
      const auto is_call = [this](const Choices& column) { return column[0].index >= query_.groups.size(); };
      if (std::ranges::none_of(columns_of(term.value), is_call)) refuse_without_aggregate(source, pick.item);
      query_.columns.push_back(rows_.column_for(std::move(term)));
      query_.names.push_back(name);
    }
  }

  // In the plain reading, --order-by has one key.
  void add_order(OptionText source) {
    const bool is_plain = !source.text.empty() && results_.names_column(source, split_direction(source.text).item);
    for (const std::string_view key : is_plain ? std::vector{source.text} : split_items(source)) {
      const SortPick pick = split_direction(key);
      Term term = results_.bind_item(source, pick.item);
      const bool as_number = results_.is_spelled_number(term.value);
      query_.order_by.push_back({rows_.column_for(std::move(term)), pick.descending, as_number});
      rows_.check_key(source.option, query_.order_by.back().column[0]);
    }
  }

  void add_distinct_on(OptionText source) {
    for (const std::string_view item : split_items(source))
      query_.distinct_on.push_back(rows_.column_for(results_.bind_item(source, item)));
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

Query bind_columns(const Job& job, std::vector<Schema> schemas) { return Binder(job, std::move(schemas)).bind(); }

}  // namespace saltjoin
