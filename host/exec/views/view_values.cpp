#include "exec/views/view_values.hpp"

#include <algorithm>

#include "cpu/short_number.hpp"
#include "exec/views/text_views.hpp"

namespace saltjoin {
namespace {

constexpr std::uint32_t kMostUnitScale = 18;

std::optional<Units> units_of_constant(const Expression& node) {
  if (!node.constant) return std::nullopt;
  std::string padded = *node.constant;
  padded.append(kSlackBytes, 0);
  const Cell cell{padded.data(), static_cast<std::uint32_t>(node.constant->size()), 0};
  if (node.type == Type::kDate) return Units{{.constant = days_since_1970(read_date_cell(cell))}};
  if (!is_held_as_decimal(node.type) || cell.size != kShortDecimalBytes) return std::nullopt;
  const Decimal number = read_decimal(cell);
  const auto units = static_cast<std::int64_t>(number.units);
  return Units{{.constant = is_float(node.type) ? without_negative_zero(units) : units}, number.scale};
}

}  // namespace

const ColumnView* ViewValues::column(ColumnId id) const {
  const auto place = std::ranges::find(ids_, id);
  return place == ids_.end() ? nullptr : &rows_.columns[place - ids_.begin()];
}

// What several expressions share is computed once, unless there are so many that the search would cost more.
std::optional<Units> ViewValues::units_of(const Expression& node) {
  constexpr std::size_t kMostKnown = 64;
  if (node.op == Op::kConstant) return units_of_constant(node);
  for (const auto& [other, units] : known_) {
    if (*other == node) return units;
  }
  const std::optional<Units> units = evaluate(node);
  if (units && known_.size() < kMostKnown) known_.emplace_back(&node, *units);
  return units;
}

std::optional<ColumnView> ViewValues::texts_of(const Expression& number) {
  constexpr std::uint32_t kMostPrintableBits = 53;
  const std::optional<Units> units = units_of(number);
  if (!units || units->operand.units == nullptr || !cpu::is_printable({0, units->scale}) ||
      bits_of(*units) > kMostPrintableBits)
    return std::nullopt;
  const std::span cells(arena_.take<Cell>(rows_.count), rows_.count);
  char* to = arena_.take_bytes(cells.size() * cpu::kShortNumberRoom);
  const auto print_all = [&, values = units->operand.units, point = point_](auto scale) {
    for (std::size_t row = 0; row < cells.size(); ++row) {
      char* const text = std::exchange(to, cpu::print_short_number({values[row], scale}, point, to));
      cells[row] = {text, static_cast<std::uint32_t>(to - text), 0};
    }
  };
  units->scale == 0 ? print_all(std::integral_constant<std::uint32_t, 0>()) : print_all(units->scale);
  for (std::size_t row = 0; units->are_valid != nullptr && row < cells.size(); ++row) {
    if (units->are_valid[row] == 0) cells[row] = as_null(cells[row]);
  }
  return view_of_cells(cells.data());
}

std::optional<ColumnView> ViewValues::view_of(const Expression& node) {
  if (node.op == Op::kToText && node.operands[0].type == Type::kDecimal) return texts_of(node.operands[0]);
  if (node.op == Op::kColumn) {
    const ColumnView* const view = column(node.column);
    const bool is_as_stored = view != nullptr && view->layout != ColumnView::Layout::kCells && !is_float(node.type);
    return is_as_stored ? std::optional(*view) : std::nullopt;
  }
  const std::optional<Units> units = node.type == Type::kDecimal ? units_of(node) : std::nullopt;
  if (!units || units->operand.units == nullptr) return std::nullopt;
  return ColumnView{.layout = ColumnView::Layout::kUnits,
                    .units = units->operand.units,
                    .are_valid = units->are_valid,
                    .scale = units->scale};
}

std::optional<Units> ViewValues::evaluate(const Expression& node) {
  if (node.op == Op::kColumn) {
    const ColumnView* const view = column(node.column);
    return view == nullptr ? std::nullopt : load(*view, node.type);
  }
  if (is_parsed_column(node)) {
    const ColumnView* const texts = column(node.operands[0].column);
    if (texts == nullptr) return std::nullopt;
    const auto place = static_cast<std::uint32_t>(texts - rows_.columns.data());
    const std::optional<ColumnView> values = parse_once(rows_, place, node.op, point_, arena_);
    return values ? load(*values, node.type) : std::nullopt;
  }
  const bool is_arithmetic = node.op == Op::kAdd || node.op == Op::kSubtract || node.op == Op::kMultiply;
  if (!is_arithmetic || node.type != Type::kDecimal) return std::nullopt;
  const std::optional<Units> a = units_of(node.operands[0]);
  const std::optional<Units> b = a ? units_of(node.operands[1]) : std::nullopt;
  return a && b ? calculate(node.op, *a, *b) : std::nullopt;
}

std::optional<Units> ViewValues::load(const ColumnView& view, Type type) {
  const bool has_units = view.layout == ColumnView::Layout::kUnits;
  if (has_units && !is_float(type)) return Units{{view.units}, view.scale, view.are_valid};
  if (!has_units && view.layout != ColumnView::Layout::kDays) return std::nullopt;
  const std::span units(arena_.take<std::int64_t>(rows_.count), rows_.count);
  if (has_units) {
    std::transform(view.units, view.units + rows_.count, units.begin(),
                   [](std::int64_t rank) { return without_negative_zero(rank); });
  } else {
    cpu::widen(view.words, units);
  }
  return Units{{units.data()}, 0, view.are_valid};
}

std::uint32_t ViewValues::bits_of(const Units& units) const {
  const cpu::Operand& operand = units.operand;
  return cpu::magnitude_bits(operand.units != nullptr ? std::span(operand.units, rows_.count)
                                                      : std::span(&operand.constant, 1));
}

bool ViewValues::align(Units& a, Units& b) {
  if (a.scale == b.scale) return true;
  Units& coarse = a.scale < b.scale ? a : b;
  const std::uint32_t more = std::max(a.scale, b.scale) - coarse.scale;
  if (more > kMostUnitScale) return false;
  const std::optional<Units> fine =
      calculate(Op::kMultiply, coarse, {{.constant = static_cast<std::int64_t>(power_of_ten(more))}, more});
  if (fine) coarse = *fine;
  return fine.has_value();
}

const std::uint8_t* ViewValues::both_valid(const Units& a, const Units& b) {
  if (a.are_valid == nullptr || b.are_valid == nullptr) return a.are_valid == nullptr ? b.are_valid : a.are_valid;
  const std::span both(arena_.take<std::uint8_t>(rows_.count), rows_.count);
  std::copy_n(a.are_valid, rows_.count, both.begin());
  cpu::combine(Op::kAnd, b.are_valid, both);
  return both.data();
}

std::optional<Units> ViewValues::calculate(Op op, Units a, Units b) {
  const bool multiplies = op == Op::kMultiply;
  if (!multiplies && !align(a, b)) return std::nullopt;
  const std::uint32_t bits = multiplies ? bits_of(a) + bits_of(b) : std::max(bits_of(a), bits_of(b)) + 1;
  Units result{{}, multiplies ? a.scale + b.scale : a.scale};
  if (bits > kMostUnitBits || result.scale > kMostUnitScale) return std::nullopt;
  if (a.operand.units == nullptr && b.operand.units == nullptr) {
    cpu::calculate(op, a.operand, b.operand, {&result.operand.constant, 1});
    return result;
  }
  const std::span units(arena_.take<std::int64_t>(rows_.count), rows_.count);
  cpu::calculate(op, a.operand, b.operand, units);
  result.operand.units = units.data();
  result.are_valid = both_valid(a, b);
  if (result.are_valid == nullptr) return result;
  for (std::uint32_t row = 0; row < rows_.count; ++row) units[row] &= -std::int64_t{result.are_valid[row]};
  return result;
}

}  // namespace saltjoin
