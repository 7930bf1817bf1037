#include "plan/explain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "job/message.hpp"

namespace saltjoin {
namespace {

// The order of a sort's key is a part of that sort.
bool is_worth_a_line(const Expression& value) {
  const bool only_orders = value.op == Op::kNumberOrder || value.op == Op::kTimeOrder || value.op == Op::kValueOrder;
  return (only_orders ? value.operands[0] : value).op != Op::kColumn;
}

std::string text_with_place(const Expression& value) {
  return printable(value.text) + (runs_on_host(value) ? " (on the host)" : "");
}

class PlanPrinter {
 public:
  PlanPrinter(const Plan& plan, const logical::Plan& logical, const PlanNotes& notes)
      : plan_(plan), logical_(logical), notes_(notes) {}

  std::string print() {
    const logical::Output& result = logical_.result;
    std::vector<std::string> names;
    for (const std::string& name : result.names) names.push_back(printable(name));
    text_ = fmt::format("write {}{}: {}\n", result.path.empty() ? "standard output" : printable(result.path),
                        plan_.result.in_any_order ? ", in any order" : "", fmt::join(names, ", "));
    print(plan_.root, 1);
    for (std::size_t shared = 0; shared < plan_.shared.size(); ++shared) {
      text_ += fmt::format("keep shared result {}\n", shared + 1);
      print(plan_.shared[shared], 1);
    }
    return text_;
  }

 private:
  void print(const PlanNode& node, std::size_t depth) {
    const std::string own = std::visit([&](const auto& op) { return line(op, node); }, node.op);
    if (!own.empty()) text_.append(2 * depth++, ' ') += own + (notes_.remark_on ? notes_.remark_on(node) : "") + "\n";
    // The third input of a join only repeats the first.
    const std::size_t inputs = std::holds_alternative<JoinNode>(node.op) ? 2 : node.inputs.size();
    for (std::size_t input = 0; input < inputs; ++input) print(node.inputs[input], depth);
  }

  [[nodiscard]] std::string line(const ScanNode& scan, const PlanNode& node) const {
    const SourceInfo& source = logical_.tables[scan.table];
    std::set<std::uint32_t> read;
    for (const ColumnId column : node.columns) {
      const FieldRequest& request = scan.fields.at(column);
      if (request.is_position() || source.schema.width == 0) continue;
      for (std::uint32_t index = request.first; index <= request.last; ++index) read.insert(index);
    }
    std::vector<std::string> names;
    names.reserve(read.size());
    for (const std::uint32_t index : read) names.push_back(scan.names.at(index));
    return fmt::format("scan {}, {}: {}", printable(source.schema.path),
                       source.rows             ? counted(*source.rows, "row")
                       : source.expected_bytes ? "about " + size_text(*source.expected_bytes)
                                               : "of unknown size",
                       names.empty() ? "no column" : fmt::to_string(fmt::join(names, ", ")));
  }

  [[nodiscard]] static std::string line(const ValuesNode& node, const PlanNode& /*node*/) {
    return counted(node.values.rows.size(), "row") + " of constants";
  }

  [[nodiscard]] static std::string line(const ReferenceNode& reference, const PlanNode& /*node*/) {
    return fmt::format("read shared result {}", reference.result + 1);
  }

  [[nodiscard]] static std::string line(const UnionNode& /*all*/, const PlanNode& /*node*/) { return "union all"; }

  [[nodiscard]] static std::string line(const RowNumberNode& /*number*/, const PlanNode& /*node*/) {
    return "number the rows";
  }

  [[nodiscard]] std::string line(const CastNode& cast, const PlanNode& /*node*/) const {
    std::map<std::uint32_t, std::string> by_index;
    for (const auto& [id, made] : cast.columns) {
      const ColumnInfo& column = plan_.columns[id];
      by_index[column.index] = column.name + " as " + column.type.name();
    }
    std::string text = "read";
    for (const auto& [index, part] : by_index) text += (index == by_index.begin()->first ? " " : ", ") + part;
    return text;
  }

  [[nodiscard]] static std::string line(const FilterNode& filter, const PlanNode& /*node*/) {
    std::vector<std::string> texts;
    for (const Expression& conjunct : filter.conjuncts) texts.push_back(text_with_place(conjunct));
    return fmt::format("filter {}{}", fmt::join(texts, " and "), filter.is_shortcut ? " (early, and again above)" : "");
  }

  [[nodiscard]] static std::string line(const TopFilterNode& top, const PlanNode& /*node*/) {
    return "drop rows that cannot be among the first " + count_text(top.limit);
  }

  // These two have no line if they add nothing.
  [[nodiscard]] static std::string line(const ComputeNode& compute, const PlanNode& node) {
    std::vector<std::string> texts;
    for (const auto& [id, column] : compute.columns) {
      const std::string text = text_with_place(column.expression);
      const bool is_news = !compute.is_shortcut && is_worth_a_line(column.expression);
      if (is_news && node.columns.contains(id) && std::ranges::count(texts, text) == 0) texts.push_back(text);
    }
    return texts.empty() ? "" : fmt::format("compute {}", fmt::join(texts, ", "));
  }
  [[nodiscard]] static std::string line(const CoalesceNode& /*coalesce*/, const PlanNode& /*node*/) { return ""; }

  [[nodiscard]] static std::string line(const DeduplicateNode& node, const PlanNode& /*node*/) {
    if (node.rule == Duplicates::kError) return "refuse duplicate keys";
    return fmt::format("keep the {} row of each key", node.rule == Duplicates::kFirst ? "first" : "last");
  }

  [[nodiscard]] std::string line(const JoinNode& join, const PlanNode& node) const {
    constexpr std::array kKinds{"inner", "left", "right", "full", "semi", "anti", "asof", "asof-left"};
    std::vector<std::string> parts{join.key_description};
    for (const JoinCondition& condition : join.conditions) {
      const std::string text = printable(condition.text) + (condition.is_shortcut ? " (early, and again above)" : "");
      // A `between` is two conditions.
      if (text != parts.back()) parts.push_back(text);
    }
    return fmt::format("{} join on {}: {}", kKinds[static_cast<std::size_t>(join.type)], fmt::join(parts, " and "),
                       notes_.strategy_of(node));
  }

  [[nodiscard]] static std::string line(const AggregateNode& aggregate, const PlanNode& /*node*/) {
    return aggregate.description;
  }

  [[nodiscard]] static std::string line(const WindowNode& window, const PlanNode& /*node*/) {
    return window.description;
  }

  [[nodiscard]] std::string line(const UnnestNode& unnest, const PlanNode& /*node*/) const {
    return fmt::format("unnest {}{}", plan_.columns[unnest.asked.source].name,
                       unnest.asked.keeps_empty ? ", keeping rows without items" : "");
  }

  [[nodiscard]] static std::string line(const SortNode& sort, const PlanNode& /*node*/) {
    const std::string limit = sort.limit ? ", keeping the first " + count_text(*sort.limit) : "";
    if (sort.distinct_keys != 0) return "keep the first row of each " + printable(sort.description);
    if (sort.stops_early) return "stop after " + counted(sort.limit.value_or(0), "row");
    if (sort.in_any_order) return "keep " + counted(sort.limit.value_or(0), "row");
    return "sort " + printable(sort.description) + limit;
  }

  const Plan& plan_;
  const logical::Plan& logical_;
  const PlanNotes& notes_;
  std::string text_;
};

}  // namespace

bool works_on_host(const PlanNode& node) {
  if (const auto* filter = std::get_if<FilterNode>(&node.op))
    return std::ranges::any_of(filter->conjuncts, runs_on_host);
  if (const auto* compute = std::get_if<ComputeNode>(&node.op)) {
    return std::ranges::any_of(compute->columns, [&](const auto& entry) {
      return node.columns.contains(entry.first) && runs_on_host(entry.second.expression);
    });
  }
  return std::holds_alternative<WindowNode>(node.op) || std::holds_alternative<UnnestNode>(node.op);
}

std::string explain(const Plan& plan, const logical::Plan& logical, const PlanNotes& notes) {
  return PlanPrinter(plan, logical, notes).print();
}

}  // namespace saltjoin
