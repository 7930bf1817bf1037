#include "flags/lowering.hpp"

#include <fmt/format.h>

#include "flags/binder.hpp"
#include "flags/checks.hpp"
#include "flags/outputs.hpp"
#include "job/message.hpp"
#include "logical/building.hpp"

namespace saltjoin {
namespace {

using logical::above;
using logical::kLeft;
using logical::kRight;

// It takes the query apart, and moves each part into its node.
class Lowering {
 public:
  Lowering(const Job& job, Query query, std::vector<SourceInfo> tables)
      : job_(job), query_(std::move(query)), plan_(empty_plan(job, std::move(tables))) {}

  logical::Plan lower() {
    const std::vector<logical::OrderKey> order = order_keys();
    logical::Node rows = input(0);
    for (std::uint32_t step = 0; step < job_.steps.size(); ++step) rows = join(std::move(rows), step);
    for (const logical::Random& draw : query_.draws) rows = above(std::move(rows), draw);
    rows = above(std::move(rows), logical::Filter{std::move(query_.where)});
    if (query_.aggregate) {
      rows = above(std::move(rows), std::move(query_.aggregated));
      for (logical::Window& window : query_.windows) rows = above(std::move(rows), std::move(window));
      rows = above(above(std::move(rows), std::move(query_.picked)), std::move(*query_.aggregate));
      rows = above(std::move(rows), logical::Filter{std::move(query_.having)});
    }
    plan_.root = result(std::move(rows), order);
    plan_.result = result_output(job_, query_, plan_.tables);
    plan_.columns = std::move(query_.columns);
    return std::move(plan_);
  }

 private:
  logical::Node input(std::uint32_t number) {
    return above({std::move(query_.scans[number])}, logical::Filter{std::move(query_.filters[number]), number});
  }

  // For the side of a step that is one input as it was read.
  void apply_options(std::uint32_t number, logical::JoinInput& side) const {
    const InputOptions& options = job_.inputs[number];
    side.name = options.path;
    side.alias = std::string{input_letter(number)};
    side.duplicates = options.duplicates;
    side.max_unmatched = options.max_unmatched;
    if (!options.unmatched.empty()) side.unmatched = unmatched_output_of_input(job_, query_, plan_.tables, number);
  }

  logical::Node join(logical::Node left_rows, std::uint32_t step) {
    BoundStep& bound = query_.steps[step];
    logical::Join join = bound.join;
    logical::JoinInput& left = join.sides[kLeft];
    if (step == 0) {
      apply_options(0, left);
    } else {
      left.name = "the result so far";
      left.alias = fmt::format("a-{}", input_letter(step));
    }
    apply_options(step + 1, join.sides[kRight]);
    const Step& options = job_.steps[step];
    if (options.max_unmatched) left.max_unmatched = options.max_unmatched;
    if (!options.unmatched.empty()) left.unmatched = unmatched_output_of_step(job_, query_, plan_.tables, step);
    if (step + 1 == job_.steps.size()) join.max_rows = job_.max_rows;
    return logical::joined(plan_, above(std::move(left_rows), std::move(bound.computed[kLeft])),
                           above(input(step + 1), std::move(bound.computed[kRight])), std::move(join));
  }

  // Those of --order-by, and then those of --order key.
  std::vector<logical::OrderKey> order_keys() {
    std::vector<logical::OrderKey> keys = query_.order_by;
    if (job_.order != Order::kKey) return keys;
    if (query_.aggregate) {
      for (const logical::Aggregate::Group& group : query_.aggregate->groups) keys.push_back({group.result});
      return keys;
    }
    // Each part is that of whichever side of the first step has a row.
    logical::Join& first = query_.steps[0].join;
    for (std::size_t part = 0; part < first.key_types.size(); ++part) {
      ColumnId column = first.sides[kLeft].key[part];
      if (keeps_unmatched_right(first.type)) {
        column = query_.columns.add(query_.columns.one_of(Origin::kMerged, {column, first.sides[kRight].key[part]}));
        first.merged.push_back(column);
      }
      keys.push_back({.column = column, .as_join_key = true});
    }
    return keys;
  }

  logical::Node result(logical::Node rows, const std::vector<logical::OrderKey>& order) {
    const std::optional<std::uint64_t> limit = job_.aggregation.limit;
    // Rows beyond a plain limit are not computed, and so raise no fault.
    const bool limits_first = limit && order.empty() && query_.distinct_on.empty();
    if (limits_first) rows = above(std::move(rows), logical::Limit{*limit});
    rows = above(std::move(rows), std::move(query_.computed));
    if (!query_.distinct_on.empty())
      rows = above(std::move(rows), logical::Distinct{query_.distinct_on, order, job_.distinct_on});
    const std::string& order_by = job_.aggregation.order_by;
    if (!order.empty()) rows = above(std::move(rows), logical::Sort{order, order_by.empty() ? "key" : order_by});
    if (limit && !limits_first) rows = above(std::move(rows), logical::Limit{*limit});
    return rows;
  }

  const Job& job_;
  Query query_;
  logical::Plan plan_;
};

}  // namespace

logical::Plan empty_plan(const Job& job, std::vector<SourceInfo> tables) {
  return {.tables = std::move(tables),
          .evaluation = {job.aggregation.decimal, job.aggregation.bad_numbers_are_null},
          .key_normalization = {job.key_match.trim, job.key_match.nocase, job.key_match.numeric,
                                job.aggregation.decimal, 0, job.key_match.unicode},
          // A limit keeps the first groups under any order, so a cluster keeps the same ones as one machine.
          .needs_order = job.order != Order::kAny || (has_aggregation(job) && job.aggregation.limit),
          .needs_first_fault = true};
}

logical::Plan lower_job(const Job& job, std::vector<SourceInfo> tables) {
  std::vector<Schema> schemas;
  schemas.reserve(tables.size());
  for (const SourceInfo& table : tables) schemas.push_back(table.schema);
  return Lowering(job, bind_columns(job, std::move(schemas)), std::move(tables)).lower();
}

void warn_of_omitted_partitions(const Job& job, const std::vector<SourceInfo>& tables, Warnings& warnings) {
  if (job.query != nullptr || !job.select.empty() || has_aggregation(job) || job.diff) return;
  for (std::size_t input = 0; input < tables.size(); ++input) {
    const Schema& schema = tables[input].schema;
    if (schema.partition_names.empty() || (input != 0 && !makes_pairs(job.steps[input - 1].how))) continue;
    warnings.add(fmt::format("{}: its partition columns ({}) are not among the default columns; --select names them",
                             printable(schema.path),
                             printable(fmt::to_string(fmt::join(schema.partition_names, ", ")))));
  }
}

}  // namespace saltjoin
