#include "plan/node_planner.hpp"

#include "logical/constants.hpp"
#include "logical/predicates.hpp"
#include "plan/filter_planner.hpp"
#include "plan/prune.hpp"

namespace saltjoin {
namespace {

NullWords null_words_of(const ColumnInfo& field) {
  if (!field.profile.has_null_words()) return NullWords::kNone;
  return is_float(field.value_type) ? NullWords::kAllButNan : NullWords::kAll;
}

}  // namespace

PlanNode NodePlanner::plan(const logical::Node& node) {
  PlanNode rows = std::visit([&](const auto& op) { return this->plan(op, node); }, node.op);
  // These add only columns to the operator that stands for the node.
  PlanNode* own = &rows;
  const bool computes = node.as<logical::Project>() != nullptr || node.as<logical::Random>() != nullptr;
  while (std::holds_alternative<ComputeNode>(own->op) && !computes) own = &own->inputs[0];
  own->expected_rows = node.expected_rows;
  return rows;
}

PlanNode NodePlanner::plan(const logical::Scan& scan, const logical::Node& /*node*/) {
  ScanNode reader{.table = scan.table,
                  .position = scan.position,
                  .fields = {{scan.position, {Form::kPosition}}},
                  .normalization = logical_.key_normalization,
                  .rejects = scan.rejects,
                  .takes_all_columns = scan.takes_all_columns};
  reader.normalization.thousands = scan.thousands;
  CastNode cast{scan.position, {}, logical_.evaluation.point, scan.thousands};
  ComputeNode keys{{}, {scan.position}, logical_.evaluation};
  for (const ColumnId field : scan.fields) {
    const ColumnInfo& info = columns_[field];
    std::vector<ColumnForms::Variant> variants = forms_.variants_of(field);
    for (ColumnForms::Variant& variant : variants) {
      variant.request.null_words = null_words_of(info);
      if (!forms_.needs_unicode(variant)) continue;
      const ColumnId key = std::exchange(variant.id, columns_.add_twin(field));
      keys.columns[key] = {forms_.with_unicode_rules(key, columns_.value_of(variant.id))};
    }
    reader.names[info.index] = info.name;
    if (info.is_retyped) reader.retyped[info.index] = info.type;
    if (!info.is_cast) {
      for (const ColumnForms::Variant& variant : variants) reader.fields[variant.id] = variant.request;
      continue;
    }
    const ColumnId text = columns_.add_twin(field);
    reader.fields[text] = variants[0].request;
    for (const ColumnForms::Variant& variant : variants)
      cast.columns[variant.id] = {text, variant.request.form == Form::kKey, info.profile.dates};
  }
  PlanNode rows{std::move(reader)};
  if (!cast.columns.empty()) rows = above(std::move(rows), std::move(cast));
  return computed(std::move(rows), std::move(keys));
}

PlanNode NodePlanner::plan(const logical::Values& values, const logical::Node& node) {
  return with_keys({ValuesNode{values}}, values.columns, node);
}

PlanNode NodePlanner::plan(const logical::Filter& filter, const logical::Node& node) {
  EvaluationSettings evaluation = logical_.evaluation;
  // A bad value is counted once, by the filter that repeats this one.
  evaluation.bad_numbers_are_null &= !filter.is_shortcut;
  FilterNode op{filter.conjuncts, row_id_of(node), evaluation, filter.counted_table, filter.is_shortcut};
  PlanNode rows = plan(node.inputs[0]);
  if (logical_.needs_first_fault) return above(std::move(rows), std::move(op));
  note_first_rows(rows, op);
  return filtered_before_casts(std::move(rows), std::move(op));
}

PlanNode NodePlanner::plan(const logical::Project& project, const logical::Node& node) {
  ComputeNode compute{{}, row_id_of(node), logical_.evaluation};
  for (const auto& [column, value] : project.items) {
    for (const ColumnForms::Variant& variant : forms_.variants_of(column))
      compute.columns[variant.id] = forms_.computed_as(variant, value);
  }
  return above(plan(node.inputs[0]), std::move(compute));
}

PlanNode NodePlanner::with_keys(PlanNode rows, const ColumnIds& columns, const logical::Node& node) const {
  ComputeNode compute{{}, row_id_of(node), logical_.evaluation};
  for (const ColumnId column : columns) {
    for (const ColumnForms::Variant& variant : forms_.variants_of(column)) {
      if (variant.id != column) compute.columns[variant.id] = forms_.computed_as(variant, columns_.value_of(column));
    }
  }
  return computed(std::move(rows), std::move(compute));
}

PlanNode NodePlanner::plan(const logical::Unnest& unnest, const logical::Node& node) {
  return with_keys(above(plan(node.inputs[0]), UnnestNode{unnest}), {unnest.index, unnest.key, unnest.item}, node);
}

// A missing position counts as an empty one.
PlanNode NodePlanner::plan(const logical::Random& random, const logical::Node& node) {
  Expression bits = whole_constant(random.seed);
  for (const ColumnId position : row_id_of(node)) {
    Expression cell = coalesced({.op = Op::kColumn, .column = position}, constant_of(Type::kText, ""));
    Expression mixed{.op = Op::kMixPosition, .type = Type::kDecimal, .operands = {std::move(cell)}};
    mixed.operands.push_back(std::move(bits));
    bits = std::move(mixed);
  }
  const Expression draw{
      .op = Op::kShareOfBits, .type = Type::kFloat64, .operands = {bits}, .text = columns_[random.result].name};
  return plan(logical::Project{{{random.result, draw}}}, node);
}

PlanNode NodePlanner::plan(const logical::UnionAll& all, const logical::Node& node) {
  UnionNode op{all.position, {}, forms_.choices_of(all.columns)};
  std::vector<PlanNode> inputs;
  for (const logical::Node& input : node.inputs) {
    op.row_ids.push_back(row_id_of(input));
    inputs.push_back(plan(input));
  }
  return {std::move(op), std::move(inputs)};
}

PlanNode NodePlanner::plan(const logical::Reference& reference, const logical::Node& /*node*/) {
  ChoicesByColumn columns = forms_.choices_of(reference.columns);
  columns.merge(forms_.choices_of(reference.row_id));
  return {ReferenceNode{reference.result, reference.row_id, std::move(columns)}};
}

Plan NodePlanner::finish(PlanNode root, const ColumnIds& asked) {
  Plan whole{.root = std::move(root), .shared = std::vector<PlanNode>(logical_.shared.size())};
  for (std::size_t result = whole.shared.size(); result-- != 0;) whole.shared[result] = plan(logical_.shared[result]);
  whole.columns = columns_;
  prune_columns(whole, asked);
  return whole;
}

}  // namespace saltjoin
