#include "exec/views/view_condition.hpp"

#include <algorithm>

#include "exec/views/text_views.hpp"

namespace saltjoin {
namespace {

bool may_read_only_codes(const Expression& node) {
  if (node.op != Op::kColumn) return std::ranges::all_of(node.operands, may_read_only_codes);
  return is_textual(node.type) || node.type == Type::kBool;
}

bool is_logic(Op op) { return op == Op::kAnd || op == Op::kOr || op == Op::kNot; }

}  // namespace

// Each function gives the mask of the rows for which a node has the given truth, so that a null is in neither mask. It
// gives null where it has no loop for the node.
class ViewCondition::Pass {
 public:
  Pass(const ViewCondition& condition, Lane& lane, ViewBatch& rows, const ColumnIds& ids)
      : condition_(condition),
        lane_(lane),
        count_(rows.count),
        values_(rows, ids, condition.program_.program.settings.point, lane.arena()) {}

  std::uint8_t* mask_of(const Expression& node, bool truth) {
    if (const auto test = condition_.text_tests_.find(&node); test != condition_.text_tests_.end()) {
      std::uint8_t* const mask = of_dictionary(test->second.program);
      if (mask != nullptr || !test->second.parses) return mask;
    }
    switch (node.op) {
      case Op::kNot: return mask_of(node.operands[0], !truth);
      case Op::kAnd:
      case Op::kOr:
        return combined((node.op == Op::kAnd) == truth ? Op::kAnd : Op::kOr, node.operands,
                        [&](const Expression& operand) { return mask_of(operand, truth); });
      case Op::kCompare: return of_comparison(node.operands[0], node.comparison, node.operands[1], truth);
      case Op::kIn: return of_list(node, truth);
      case Op::kIsNull: return of_nulls(node.operands[0], truth);
      default: return nullptr;
    }
  }

  template <typename MaskOf>
  std::uint8_t* combined(Op op, std::span<const Expression> nodes, MaskOf mask_of_one) {
    std::uint8_t* all = nullptr;
    for (const Expression& node : nodes) {
      std::uint8_t* const mask = mask_of_one(node);
      if (mask == nullptr) return nullptr;
      if (all != nullptr) cpu::combine(op, all, {mask, count_});
      all = mask;
    }
    return all;
  }

 private:
  std::span<std::uint8_t> new_mask() { return {lane_.arena().take<std::uint8_t>(count_), count_}; }

  std::uint8_t* of_comparison(const Expression& left, Comparison comparison, const Expression& right, bool truth) {
    if (left.type != right.type && !(is_float(left.type) && is_float(right.type))) return nullptr;
    std::optional<Units> a = values_.units_of(left);
    std::optional<Units> b = a ? values_.units_of(right) : std::nullopt;
    if (!a || !b || !values_.align(*a, *b)) return nullptr;
    const std::span mask = new_mask();
    cpu::compare(truth ? comparison : cpu::opposite(comparison), a->operand, b->operand, mask);
    if (const std::uint8_t* const are_valid = values_.both_valid(*a, *b)) cpu::combine(Op::kAnd, are_valid, mask);
    return mask.data();
  }

  // The engine's search is faster for a long list.
  std::uint8_t* of_list(const Expression& node, bool truth) {
    constexpr std::size_t kMostItems = 16;
    const std::span items = std::span(node.operands).subspan(1);
    if (items.size() > kMostItems) return nullptr;
    return combined(truth ? Op::kOr : Op::kAnd, items, [&](const Expression& item) {
      return of_comparison(node.operands[0], Comparison::kEqual, item, truth);
    });
  }

  std::uint8_t* of_nulls(const Expression& node, bool truth) {
    const std::optional<Units> units = values_.units_of(node);
    if (!units) return nullptr;
    const std::span mask = new_mask();
    for (std::uint32_t row = 0; row < count_; ++row)
      mask[row] = (units->are_valid == nullptr || units->are_valid[row] != 0) != truth ? 1 : 0;
    return mask.data();
  }

  // A fault may lie in an entry that no row has, so the rows are then left to the engine.
  std::uint8_t* of_dictionary(const Compiled& test) {
    const ColumnView* const view = values_.column(test.columns[0]);
    if (view == nullptr || view->layout != ColumnView::Layout::kCodes || view->entries > test.most_rows) return nullptr;
    const auto [kept, incidents] = lane_.filter({view->entries, {view->cells}}, test.program);
    if (!is_uneventful(incidents)) return nullptr;
    auto* const passes = lane_.arena().take<std::uint8_t>(view->entries);
    std::fill_n(passes, view->entries, kept.kept_rows == nullptr ? 1 : 0);
    for (RowCount at = 0; kept.kept_rows != nullptr && at < kept.count; ++at) passes[kept.kept_rows[at]] = 1;
    const std::span mask = new_mask();
    std::transform(view->words, view->words + count_, mask.begin(), [=](std::int32_t code) { return passes[code]; });
    return mask.data();
  }

  const ViewCondition& condition_;
  Lane& lane_;
  std::uint32_t count_;
  ViewValues values_;
};

ViewCondition::ViewCondition(std::vector<Expression> conjuncts, EvaluationSettings settings)
    : conjuncts_(std::move(conjuncts)), program_(compile_filter(conjuncts_, settings)) {
  for (const Expression& conjunct : conjuncts_) compile_text_tests(conjunct, true, settings);
}

void ViewCondition::compile_text_tests(const Expression& node, bool truth, EvaluationSettings settings) {
  if (may_read_only_codes(node) && columns_of(node).size() == 1) {
    const Expression test = truth ? node : Expression{.op = Op::kNot, .type = Type::kBool, .operands = {node}};
    text_tests_.emplace(&node, TextTest{compile_filter({&test, 1}, settings), has_parsed_column(node)});
  } else if (is_logic(node.op)) {
    for (const Expression& operand : node.operands)
      compile_text_tests(operand, truth != (node.op == Op::kNot), settings);
  }
}

std::uint8_t* ViewCondition::mask_of(Lane& lane, ViewBatch& rows, const ColumnIds& ids) const {
  Pass pass(*this, lane, rows, ids);
  return pass.combined(Op::kAnd, conjuncts_, [&](const Expression& conjunct) { return pass.mask_of(conjunct, true); });
}

}  // namespace saltjoin
