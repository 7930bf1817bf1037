#include "plan/binder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "job/message.hpp"
#include "job/syntax.hpp"

namespace saltjoin {
namespace {

// An input's columns by name. One whose columns are unknown gains those that are asked for.
class Table {
 public:
  explicit Table(Schema schema) : schema_(std::move(schema)) {
    for (std::uint32_t index = 0; index < schema_.names.size(); ++index) add_name(schema_.names[index], index);
  }

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] bool is_unknown() const { return schema_.width == 0; }

  void find(const std::string& name, bool loosely, std::uint32_t input, std::vector<InputColumn>& found) const {
    const auto [first, last] = loosely ? loose_.equal_range(loose_name(name)) : exact_.equal_range(name);
    for (auto entry = first; entry != last; ++entry) found.push_back({input, entry->second});
  }

  std::uint32_t invent(const std::string& name) {
    const auto index = static_cast<std::uint32_t>(kInventedFrom + names_.size());
    add_name(name, index);
    return index;
  }

  [[nodiscard]] std::optional<std::string> name_of(std::uint32_t index) const {
    return names_.contains(index) ? std::optional(names_.at(index)) : std::nullopt;
  }

  static constexpr std::uint32_t kInventedFrom = 1U << 30;

 private:
  void add_name(const std::string& name, std::uint32_t index) {
    exact_.emplace(name, index);
    loose_.emplace(loose_name(name), index);
    names_.emplace(index, name);
  }

  Schema schema_;
  std::multimap<std::string, std::uint32_t> exact_;
  std::multimap<std::string, std::uint32_t> loose_;
  std::unordered_map<std::uint32_t, std::string> names_;
};

Function function_of(const Call& call) {
  constexpr std::array kFunctions{Function::kCount, Function::kSum,     Function::kAvg,    Function::kMin,
                                  Function::kMax,   Function::kMinText, Function::kMaxText};
  return call.column ? kFunctions[static_cast<std::size_t>(call.aggregate)] : Function::kCountRows;
}

class Binder {
 public:
  Binder(const Job& job, std::vector<Schema> schemas) : job_(job) {
    for (Schema& schema : schemas) tables_.emplace_back(std::move(schema));
  }

  Query bind() {
    for (const Step& step : job_.steps) bind_step(step);
    const Aggregation& aggregation = job_.aggregation;
    query_.aggregates = !aggregation.group_by.empty() || !aggregation.agg.empty();
    query_.has_header =
        job_.output.header && std::ranges::any_of(tables_, [](const Table& table) { return table.schema().has_names; });
    if (query_.aggregates) {
      add_picks("--group-by", aggregation.group_by);
      query_.groups = std::exchange(query_.columns, {});
      for (const Call& call : parse_calls(aggregation.agg, tables_.size())) {
        query_.calls.push_back({function_of(call), call.column ? choices_for(*call.column) : Choices{}, call.name});
        query_.names.push_back(call.name);
      }
      for (std::uint32_t index = 0; index < query_.names.size(); ++index) {
        query_.columns.push_back({{kGroupedInput, index}});
      }
      query_.limit = aggregation.limit;
      if (!aggregation.order_by.empty()) bind_order(aggregation.order_by);
    } else if (job_.select.empty()) {
      add_default_columns();
    } else {
      add_picks("--select", job_.select);
    }
    return query_;
  }

 private:
  [[nodiscard]] std::vector<std::uint32_t> present() const { return query_.present_inputs(query_.steps.size()); }

  [[nodiscard]] std::string label(InputColumn column) const {
    const std::optional<std::string> name = tables_[column.input].name_of(column.index);
    return fmt::format("{}.{}", input_letter(column.input), name ? printable(*name) : std::to_string(column.index + 1));
  }

  [[noreturn]] static void refuse(const ColumnName& name, const std::string& cause) {
    fail_usage(fmt::format("{}: {} {}", name.option, shown(name.typed), cause));
  }

  [[noreturn]] void refuse_unknown(const ColumnName& name, const std::vector<std::uint32_t>& inputs) const {
    constexpr std::size_t kMostListed = 60;
    std::string message = "is no column";
    for (const std::uint32_t input : inputs) {
      const Schema& schema = tables_[input].schema();
      message += fmt::format("\n  {} ({}) has {}", input_letter(input), printable(schema.path),
                             counted(schema.width, "column"));
      for (std::size_t index = 0; index < std::min(schema.names.size(), kMostListed); ++index) {
        message += (index == 0 ? ": " : ", ") + shown(schema.names[index]);
      }
      if (schema.names.size() > kMostListed) message += ", ...";
      if (!schema.has_names && name.is_name()) message += " and no names (--header and --columns give it some)";
      if (!schema.hint.empty()) message += "; " + schema.hint;
    }
    refuse(name, message);
  }

  // The columns that the steps so far have joined to this one, directly or not, and itself.
  [[nodiscard]] std::set<InputColumn> joined_to(InputColumn column) const {
    std::set<InputColumn> joined{column};
    for (std::vector<InputColumn> open{column}; !open.empty();) {
      const auto [first, last] = links_.equal_range(open.back());
      open.pop_back();
      for (auto link = first; link != last; ++link) {
        if (joined.insert(link->second).second) open.push_back(link->second);
      }
    }
    return joined;
  }

  InputColumn find_name(const ColumnName& name, const std::vector<std::uint32_t>& inputs) {
    std::vector<InputColumn> found;
    for (const bool loosely : {false, true}) {
      if (!found.empty()) break;
      for (const std::uint32_t input : inputs) tables_[input].find(name.name, loosely, input, found);
    }
    if (found.empty()) {
      const auto unknown = std::ranges::find_if(inputs, [&](auto input) { return tables_[input].is_unknown(); });
      if (unknown == inputs.end()) refuse_unknown(name, inputs);
      return {*unknown, tables_[*unknown].invent(name.name)};
    }
    const std::set<InputColumn> joined = joined_to(found[0]);
    for (const InputColumn other : found) {
      if (joined.contains(other)) continue;
      refuse(name, fmt::format("could be {} (column {}) or {} (column {}); give its input's letter or its position",
                               label(found[0]), found[0].index + 1, label(other), other.index + 1));
    }
    return found[0];
  }

  InputColumn find(const ColumnName& name, std::vector<std::uint32_t> inputs) {
    if (name.is_star) refuse(name, "is more than one column");
    if (name.input && std::ranges::count(inputs, *name.input) == 0) refuse_absent(name, *name.input, inputs);
    if (name.input || name.position) inputs = {name.input.value_or(inputs[0])};
    if (!name.position) return find_name(name, inputs);
    const Table& table = tables_[inputs[0]];
    if (*name.position > (table.is_unknown() ? Table::kInventedFrom : table.schema().width))
      refuse_unknown(name, inputs);
    return {inputs[0], static_cast<std::uint32_t>(*name.position - 1)};
  }

  [[noreturn]] void refuse_absent(const ColumnName& name, std::uint32_t input,
                                  const std::vector<std::uint32_t>& inputs) const {
    if (inputs[0] != 0) refuse(name, fmt::format("is not of {}, the input being joined", input_letter(inputs[0])));
    refuse(name, input > query_.steps.size() ? "is of an input that is not joined yet"
                                             : "is of a semi or anti input, which adds no columns");
  }

  [[nodiscard]] bool may_be_missing(std::uint32_t input) const {
    if (input > 0 && query_.steps[input - 1].keeps_unmatched_left()) return true;
    return std::any_of(query_.steps.begin() + input, query_.steps.end(),
                       [](const BoundStep& step) { return step.keeps_unmatched_right(); });
  }

  [[nodiscard]] Choices bare(InputColumn column) const {
    Choices choices{column};
    if (!links_.contains(column)) return choices;
    const std::vector<std::uint32_t> inputs = present();
    for (const InputColumn other : joined_to(column)) {
      const bool is_new = std::ranges::count(choices, other.input, &InputColumn::input) == 0;
      if (may_be_missing(choices.back().input) && is_new && std::ranges::count(inputs, other.input) != 0) {
        choices.push_back(other);
      }
    }
    return choices;
  }

  Choices choices_for(const ColumnName& name) {
    const InputColumn column = find(name, present());
    return name.input ? Choices{column} : bare(column);
  }

  void bind_step(const Step& step) {
    const auto input = static_cast<std::uint32_t>(query_.steps.size() + 1);
    BoundStep bound{step.how};
    for (const KeyPair& pair : parse_key_pairs(step.on, tables_.size())) {
      bound.left.push_back(choices_for(pair.left));
      bound.right.push_back(find(pair.right, {input}));
    }
    for (std::size_t part = 0; part < bound.left.size(); ++part) {
      links_.emplace(bound.left[part][0], bound.right[part]);
      links_.emplace(bound.right[part], bound.left[part][0]);
    }
    query_.steps.push_back(bound);
  }

  void add_column(const Choices& choices, const std::optional<std::string>& rename) {
    const InputColumn column = choices[0];
    std::string name = rename ? *rename : tables_[column.input].name_of(column.index).value_or(label(column));
    while (query_.has_header && !taken_names_.insert(name).second) name += {'_', input_letter(column.input)};
    query_.columns.push_back(choices);
    query_.names.push_back(name);
  }

  [[nodiscard]] std::uint32_t known_width(std::uint32_t input) const {
    const Schema& schema = tables_[input].schema();
    if (schema.width == 0) {
      fail_usage(printable(schema.path) + " has no rows, so its columns are unknown; give --columns or --select");
    }
    return schema.width;
  }

  void add_picks(const std::string& option, const std::string& text) {
    for (const Pick& pick : parse_picks(option, text, tables_.size())) {
      if (!pick.column.is_star) {
        add_column(choices_for(pick.column), pick.rename);
        continue;
      }
      const std::uint32_t input = pick.column.input.value_or(0);
      if (std::ranges::count(present(), input) == 0) refuse_absent(pick.column, input, present());
      if (pick.rename) refuse(pick.column, "is more than one column, and cannot be renamed");
      for (std::uint32_t index = 0; index < known_width(input); ++index) add_column({{input, index}}, std::nullopt);
    }
  }

  void add_default_columns() {
    for (const std::uint32_t input : present()) {
      std::set<InputColumn> keys;
      if (input > 0) keys.insert(query_.steps[input - 1].right.begin(), query_.steps[input - 1].right.end());
      for (std::uint32_t index = 0; index < known_width(input); ++index) {
        if (!keys.contains({input, index})) add_column(bare({input, index}), std::nullopt);
      }
    }
  }

  void bind_order(std::string_view text) {
    const bool descending = text.ends_with(":desc");
    if (descending || text.ends_with(":asc")) text = text.substr(0, text.rfind(':'));
    const ColumnName name = parse_column("--order-by", text, tables_.size());
    const std::vector<std::string>& names = query_.names;
    const std::string wanted = name.is_name() && !name.input ? name.name : name.typed;
    const auto is_alike = [&](const std::string& other) { return loose_name(other) == loose_name(wanted); };
    auto found = std::ranges::find(names, wanted);
    if (found == names.end() && std::ranges::count_if(names, is_alike) == 1)
      found = std::ranges::find_if(names, is_alike);
    if (found != names.end()) return add_order(found - names.begin(), descending);
    const InputColumn column = find(name, present());
    const std::set<InputColumn> joined = name.input ? std::set{column} : joined_to(column);
    auto group = std::ranges::find_if(query_.groups, [&](const Choices& choices) { return choices[0] == column; });
    if (group == query_.groups.end()) {
      group = std::ranges::find_if(query_.groups, [&](const Choices& choices) { return joined.contains(choices[0]); });
    }
    if (group == query_.groups.end()) refuse(name, "is neither a group column nor the name of an aggregate");
    add_order(group - query_.groups.begin(), descending);
  }

  void add_order(std::size_t output, bool descending) {
    const std::size_t groups = query_.groups.size();
    const bool as_number = output >= groups && reads_numbers(query_.calls[output - groups].function);
    query_.order_by.push_back({query_.columns[output], descending, as_number});
  }

  const Job& job_;
  std::vector<Table> tables_;
  std::multimap<InputColumn, InputColumn> links_;
  std::set<std::string> taken_names_;
  Query query_;
};

}  // namespace

Query bind_columns(const Job& job, std::vector<Schema> schemas) { return Binder(job, std::move(schemas)).bind(); }

}  // namespace saltjoin
