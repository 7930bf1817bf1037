#include "naive/result.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

namespace naive {
namespace {

using Tuple = std::vector<Value>;
using Members = std::vector<JoinedRow>;  // Without aggregates, each row is one.

// A number keeps its guard digits.
Value final_value(const Expression& expression, const Context& context) {
  const Value value = evaluate(expression, context);
  return value && expression.type == Type::kNumber ? fitted(parse_decimal(*value).value()) : value;
}

// Equal numbers give equal texts.
Tuple identity_of(const std::vector<Expression>& expressions, const Context& context) {
  Tuple values;
  for (const Expression& expression : expressions) {
    Value& value = values.emplace_back(final_value(expression, context));
    if (value && expression.type == Type::kNumber) value = shortest_text(parse_decimal(*value).value());
  }
  return values;
}

class Shaper {
 public:
  Shaper(const Query& query, const Shaping& shaping) : query_(query), shaping_(shaping) {}

  std::vector<Tuple> run(const std::vector<JoinedRow>& joined) {
    for (const JoinedRow& row : joined) {
      if (all_hold(shaping_.where, row_context(row))) rows_.push_back(row);
    }
    std::vector<Line> lines;
    for (const Members& group : make_groups()) {
      const Context context = group_context(group);
      try {
        const Line line = line_of(group, context);  // Even a group that is dropped has had its values totalled.
        if (all_hold(shaping_.having, context)) lines.push_back(line);
      } catch (const Refused& refused) {
        throw Refused(refused.what(), {}, parts_of(group.empty() ? JoinedRow() : group[0]));
      }
    }
    std::stable_sort(lines.begin(), lines.end(), [this](const Line& a, const Line& b) { return is_before(a, b); });
    std::vector<Tuple> result;
    std::set<Tuple> seen;
    for (const Line& line : lines) {
      if (shaping_.distinct_on.empty() || seen.insert(line.identity).second) result.push_back(line.columns);
    }
    result.resize(std::min(result.size(), shaping_.limit.value_or(result.size())));
    return result;
  }

  // Throws if something that is computed from this one row fails.
  void refuse_faults_in(const JoinedRow& row) const {
    std::vector<InputRow> culprits;
    const auto blame = [&](std::optional<Column> column) {
      for (const InputRow part : column ? std::vector{origin_of(query_, row, *column)} : parts_of(row))
        culprits.push_back(part);
    };
    Context context = row_context(row);
    context.on_bad_value = blame;
    try {
      if (all_hold(shaping_.where, context)) {
        for (const Expression& group : shaping_.groups) final_value(group, context);
        for (const Expression& column : shaping_.columns) evaluate_row_parts(column, context);
        for (const SortKey& key : shaping_.order_by) evaluate_row_parts(key.value, context);
      }
    } catch (const Refused&) {
      blame(std::nullopt);
    }
    if (!culprits.empty()) throw Refused("a fault in a row", row, culprits);
  }

 private:
  // Of an expression for a group, only the arguments of its aggregates are computed for each row.
  void evaluate_row_parts(const Expression& expression, const Context& context) const {
    if (!shaping_.aggregates) {
      final_value(expression, context);
      return;
    }
    for (const Expression& operand : expression.operands) {
      if (is_aggregate(expression)) {
        final_value(operand, context);
      } else {
        evaluate_row_parts(operand, context);
      }
    }
  }

  struct Line {
    Tuple columns;
    Tuple sort_keys;
    Tuple identity;
  };

  [[nodiscard]] Context row_context(const JoinedRow& row) const {
    return context_of(query_, row, shaping_.bad_numbers_are_null);
  }

  Context group_context(const Members& group) {
    Context context =
        group.empty() ? Context{.bad_numbers_are_null = shaping_.bad_numbers_are_null} : row_context(group[0]);
    context.aggregate = [this, &group](const Expression& call) { return aggregate(call, group); };
    return context;
  }

  [[nodiscard]] std::vector<Members> make_groups() const {
    if (shaping_.aggregates && shaping_.groups.empty()) return {rows_};
    std::vector<Members> groups;
    std::map<Tuple, std::size_t> index;
    for (const JoinedRow& row : rows_) {
      const std::size_t at =
          shaping_.aggregates
              ? index.emplace(identity_of(shaping_.groups, row_context(row)), groups.size()).first->second
              : groups.size();
      if (at == groups.size()) groups.emplace_back();
      groups[at].push_back(row);
    }
    return groups;
  }

  // A column that is only carried keeps its text, even if that is a null word.
  [[nodiscard]] Value written_value(const Expression& column, const Members& group, const Context& context) const {
    if (shaping_.aggregates || column.op != "column") return evaluate_as(Type::kText, column, context);
    const std::string text = field_of(query_, group[0], column.column).text;
    return text.empty() ? Value() : text;
  }

  [[nodiscard]] Line line_of(const Members& group, const Context& context) const {
    Line line{.identity = identity_of(shaping_.distinct_on, context)};
    for (const Expression& column : shaping_.columns) line.columns.push_back(written_value(column, group, context));
    for (const SortKey& key : shaping_.order_by) line.sort_keys.push_back(final_value(key.value, context));
    return line;
  }

  [[nodiscard]] bool is_before(const Line& first, const Line& second) const {
    for (std::size_t at = 0; at < shaping_.order_by.size(); ++at) {
      const Value& left = first.sort_keys[at];
      const Value& right = second.sort_keys[at];
      const Expression& key = shaping_.order_by[at].value;
      const Kind kind = key.op == "column"          ? query_.inputs[key.column.input].kind_of(key.column.index)
                        : key.type == Type::kNumber ? Kind::kNumbers
                                                    : Kind::kText;
      const int order = order_as(kind, left, right);
      if (order != 0) return (order < 0) != shaping_.order_by[at].descending;
    }
    return false;
  }

  // The values that are not null. An aggregate's argument is typed, or is only counted.
  [[nodiscard]] std::vector<std::string> arguments_of(const Expression& call, const Members& group) const {
    std::vector<std::string> values;
    for (const JoinedRow& row : group) {
      const Value value = call.op == "count distinct" ? identity_of(call.operands, row_context(row))[0]
                                                      : final_value(call.operands[0], row_context(row));
      const bool is_blank = value && call.operands[0].type == Type::kUntyped && trimmed(*value).empty();
      if (value && !is_blank) values.push_back(*value);
    }
    return values;
  }

  // The most decimals of any value in any group.
  std::size_t scale_of(const Expression& call) {
    const auto [known, is_new] = scales_.emplace(&call, 0);
    for (const std::string& value : is_new ? arguments_of(call, rows_) : std::vector<std::string>{}) {
      const Decimal number = parse_decimal(value).value();
      known->second = std::max(known->second, number.scale - number.guard);
    }
    return known->second;
  }

  Value aggregate(const Expression& call, const Members& group) {
    if (call.operands.empty()) return std::to_string(group.size());
    const std::vector<std::string> values = arguments_of(call, group);
    if (call.op == "count") return std::to_string(values.size());
    if (call.op == "count distinct") return std::to_string(std::set(values.begin(), values.end()).size());
    if (values.empty()) return std::nullopt;
    const auto is_less = [&](const std::string& a, const std::string& b) { return compare(a, b, call.type) < 0; };
    if (call.op == "min") return *std::min_element(values.begin(), values.end(), is_less);
    if (call.op == "max") return *std::max_element(values.begin(), values.end(), is_less);
    Decimal sum{false, "0", scale_of(call)};
    for (const std::string& value : values) sum = add(sum, parse_decimal(value).value());
    return call.op == "sum" ? fitted(sum) : fitted_mean(sum, values.size());
  }

  const Query& query_;
  const Shaping& shaping_;
  std::vector<JoinedRow> rows_;
  std::map<const Expression*, std::size_t> scales_;
};

}  // namespace

Context context_of(const Query& query, const JoinedRow& row, bool bad_numbers_are_null) {
  const auto field = [&query, &row](Column column) {
    const Field found = field_of(query, row, column);
    return found.null ? Value() : found.text;
  };
  const auto kind = [&query](Column column) { return query.inputs[column.input].kind_of(column.index); };
  return {field, {}, bad_numbers_are_null, {}, kind};
}

std::vector<std::vector<Value>> shape(const Query& query, const std::vector<JoinedRow>& joined,
                                      const Shaping& shaping) {
  Shaper shaper(query, shaping);
  try {
    return shaper.run(joined);
  } catch (const Refused&) {
    // The run does one stage at a time, so the fault that it has met need not be that of the first row.
    for (const JoinedRow& row : joined) shaper.refuse_faults_in(row);
    throw;
  }
}

}  // namespace naive
