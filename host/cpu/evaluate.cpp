// Runs a program a column at a time, over chunks of rows that keep its registers in the cache. A guard is a selection
// vector: the list of the chunk's rows that passed it, which the instructions under it loop over.
#include <algorithm>
#include <numeric>

#include "cpu/cells.hpp"
#include "cpu/like_pattern.hpp"
#include "cpu/plain_time.hpp"
#include "cpu/short_number.hpp"
#include "cpu/stages.hpp"
#include "host_rules/host_rules.hpp"
#include "row/evaluator.hpp"

namespace saltjoin::cpu {
namespace {

constexpr std::uint32_t kMostChunkRows = 512;
constexpr std::uint32_t kMostRegisterValues = 16 << 10;  // A program with many registers gets shorter chunks.

// The values of a slot in the current chunk. A constant's mask is 0, so all rows read its one value.
struct SlotView {
  const Value* values;
  std::uint32_t mask;

  const Value& operator[](std::uint32_t row) const { return values[row & mask]; }
};

class Interpreter {
 public:
  Interpreter(Arena& arena, const Batch& rows, const Program& program)
      : rows_(rows),
        program_(program),
        pool_(arena),
        evaluator_(From{&pool_}, program.settings.point, kNoText.data()),
        chunk_rows_(
            std::clamp(kMostRegisterValues / (program.registers + 1), 1U, std::clamp(rows.count, 1U, kMostChunkRows))),
        registers_(arena.take<Value>(std::size_t{program.registers} * chunk_rows_)),
        guarded_rows_(arena.take<std::uint16_t>(std::size_t{program.guards} * chunk_rows_)),
        guarded_counts_(program.guards),
        constants_(arena.take<Value>(program.constants.size())) {
    for (const Instruction& instruction : program.instructions) load_constants(instruction);
    for (std::uint32_t result = 0; result < program.results; ++result) results_.push_back(arena.take<Cell>(rows.count));
    std::iota(guarded_rows_, guarded_rows_ + chunk_rows_, 0);
  }

  // Calls `after_chunk(first_row, kept)`, where `kept` lists the chunk's rows that passed the program's kept guard.
  template <typename AfterChunk>
  Incidents run(AfterChunk after_chunk) {
    for (first_ = 0; first_ < rows_.count; first_ += chunk_rows_) {
      guarded_counts_[0] = lesser(chunk_rows_, rows_.count - first_);
      for (const Instruction& instruction : program_.instructions) execute(instruction);
      after_chunk(first_, guarded(program_.kept_guard));
    }
    incidents_.has_rounded = evaluator_.has_rounded();
    return incidents_;
  }

  [[nodiscard]] Batch results() const { return {rows_.count, {results_.begin(), results_.end()}}; }

 private:
  [[nodiscard]] Value constant_at(std::uint32_t index) const {
    return load_value(program_.constant(index), program_.constants[index].type);
  }
  // Loading a list that is far longer than the batch would cost more than its searches do.
  [[nodiscard]] bool has_unloaded_list(const Instruction& instruction) const {
    constexpr std::uint32_t kItemsPerSearch = 16;
    return instruction.op == Op::kIn && instruction.list_size / kItemsPerSearch > rows_.count;
  }
  void load_constants(const Instruction& instruction) {
    const auto load_slot = [this](std::uint32_t slot) {
      if (slot >= program_.columns && slot < program_.first_register())
        constants_[slot - program_.columns] = constant_at(slot - program_.columns);
    };
    std::ranges::for_each(instruction.operands, load_slot);
    if (has_unloaded_list(instruction)) return;
    for (std::uint32_t item = 0; item < instruction.list_size; ++item) load_slot(instruction.operands[1] + item);
  }

  [[nodiscard]] std::span<std::uint16_t> guarded(std::uint32_t guard) const {
    return {guarded_rows_ + std::size_t{guard} * chunk_rows_, guarded_counts_[guard]};
  }
  [[nodiscard]] Value* register_at(std::uint32_t slot) const {
    return registers_ + std::size_t{slot - program_.first_register()} * chunk_rows_;
  }
  [[nodiscard]] SlotView view(std::uint32_t slot) const {
    if (slot < program_.columns) return {rows_.columns[slot] + first_, ~0U};
    if (slot < program_.first_register()) return {&constants_[slot - program_.columns], 0};
    return {register_at(slot), ~0U};
  }

  // The operations that queries spend their time in get a loop each. The rest share one that dispatches for each row.
  void execute(const Instruction& instruction) {
    const SlotView a = view(instruction.operands[0]);
    const SlotView b = view(instruction.operands[1]);
    const Type type = instruction.type;
    if (const HostRule rule = host_rule_of(instruction.op)) return apply_on_host(instruction, rule);
    switch (instruction.op) {
      case Op::kGuard: return narrow(instruction, a);
      case Op::kStore:
        return each(instruction, [=, this](std::uint32_t row) { return evaluator_.store(a[row], type); });
      case Op::kLoad: return load(instruction, a);
      case Op::kNot:
        return each(instruction,
                    [=](std::uint32_t row) { return is_null(a[row]) ? null_value() : truth(is_false(a[row])); });
      case Op::kChoose:
        return each(instruction, [a, branches = std::array{view(instruction.operands[2]), b}](std::uint32_t row) {
          return branches[is_true(a[row]) ? 1 : 0][row];
        });
      case Op::kCompare: return compare(instruction, a, b);
      case Op::kAdd: return each(instruction, [=, this](std::uint32_t row) { return evaluator_.add(a[row], b[row]); });
      case Op::kSubtract:
        return each(instruction, [=, this](std::uint32_t row) { return evaluator_.subtract(a[row], b[row]); });
      case Op::kMultiply:
        return each(instruction, [=, this](std::uint32_t row) { return evaluator_.multiply(a[row], b[row]); });
      case Op::kIn: return find_in_list(instruction, a, {b.values, instruction.list_size});
      case Op::kLike: return match(instruction, a, b);
      case Op::kToNumber:
      case Op::kToOrderedNumber:
        return each(instruction, [&, a, point = program_.settings.point](std::uint32_t row) {
          ShortNumber number{};
          return a[row].size != 0 && read_short_number(a[row], point, number) ? short_number(number.units, number.scale)
                                                                              : apply(instruction, row);
        });
      case Op::kToText:
        return each(instruction, [&, a, type, point = program_.settings.point](std::uint32_t row) {
          const ShortNumber number{units_of(a[row]), a[row].size};
          if (type != Type::kDecimal || a[row].flags != 0 || !is_printable(number)) return apply(instruction, row);
          char* const text = pool_.take(kShortNumberRoom);
          char* const end = print_short_number(number, point, text);
          pool_.keep_until(end);
          return Value{text, static_cast<std::uint32_t>(end - text), 0};
        });
      case Op::kToDate:
        return each(instruction, [&, a](std::uint32_t row) {
          Date date{};
          return read_plain_date(a[row], date) ? date_value(date) : apply(instruction, row);
        });
      case Op::kToTimestamp:
      case Op::kToZonedTimestamp:
        return each(instruction, [&, a](std::uint32_t row) {
          constexpr std::int64_t kMostShortSeconds = kSmallLimit / kNanosPerSecond;
          std::int64_t seconds = 0;
          const bool is_quick = read_plain_time(a[row], seconds) && std::abs(seconds) < kMostShortSeconds;
          return is_quick ? short_number(seconds * kNanosPerSecond) : apply(instruction, row);
        });
      case Op::kTimeOrder:
        return each(instruction, [&, a, is_text = is_textual(type)](std::uint32_t row) {
          Date date{};
          return is_text && read_plain_date(a[row], date) ? a[row] : apply(instruction, row);
        });
      default:
        const std::array views{a, b, view(instruction.operands[2])};
        return each(instruction, [&](std::uint32_t row) {
          return evaluator_.apply(instruction, [&](int operand) -> const Value& { return views[operand][row]; });
        });
    }
  }

  [[gnu::noinline]] Value apply(const Instruction& instruction, std::uint32_t row) {
    return evaluator_.apply(instruction,
                            [&](int operand) -> const Value& { return view(instruction.operands[operand])[row]; });
  }

  void apply_on_host(const Instruction& instruction, HostRule rule) {
    const SlotView a = view(instruction.operands[0]);
    const SlotView b = view(instruction.operands[1]);
    const SlotView c = view(instruction.operands[2]);
    each(instruction, [&](std::uint32_t row) {
      const Value value = apply_host_rule(rule, {a[row], b[row], c[row]}, pool_);
      return instruction.never_fails && is_null(value) ? null_value() : value;
    });
  }

  template <typename Rule>
  [[gnu::noinline, gnu::flatten]] void each(const Instruction& instruction, Rule rule) {
    Value* const out =
        instruction.op == Op::kStore ? results_[instruction.result] + first_ : register_at(instruction.result);
    for (const std::uint32_t row : guarded(instruction.guard)) {
      const Value value = rule(row);
      out[row] = fault_of(value) == FaultKind::kNone ? value : note_fault(instruction, row, fault_of(value));
    }
  }

  template <Test kTest>
  [[gnu::noinline]] void narrow_by(const Instruction& instruction, SlotView values) {
    std::uint16_t* const kept = guarded(instruction.result).data();
    std::uint32_t count = 0;
    for (const std::uint16_t row : guarded(instruction.guard)) {
      kept[count] = row;
      count += passes(values[row], kTest) ? 1 : 0;
    }
    guarded_counts_[instruction.result] = count;
  }

  void narrow(const Instruction& instruction, SlotView values) {
    switch (instruction.test) {
      case Test::kIsTrue: return narrow_by<Test::kIsTrue>(instruction, values);
      case Test::kIsNotTrue: return narrow_by<Test::kIsNotTrue>(instruction, values);
      case Test::kIsNotFalse: return narrow_by<Test::kIsNotFalse>(instruction, values);
      case Test::kIsNull: return narrow_by<Test::kIsNull>(instruction, values);
    }
  }

  void load(const Instruction& instruction, SlotView cells) {
    const Type type = instruction.type;
    if (type != Type::kDecimal)
      return each(instruction, [=](std::uint32_t row) { return load_value(cells[row], type); });
    each(instruction, [=](std::uint32_t row) { return load_value(cells[row], Type::kDecimal); });
  }

  void compare(const Instruction& instruction, SlotView a, SlotView b) {
    const Comparison comparison = instruction.comparison;
    if (instruction.type == Type::kText) {
      return each(instruction, [=](std::uint32_t row) { return compare_as_bytes(a[row], b[row], comparison); });
    }
    if (instruction.type != Type::kUntyped) {
      return each(instruction, [=](std::uint32_t row) { return compare_as_numbers(a[row], b[row], comparison); });
    }
    each(instruction, [&, a, b, comparison, point = program_.settings.point](std::uint32_t row) {
      ShortNumber first{};
      ShortNumber second{};
      if (a[row].size == 0 || b[row].size == 0 || !read_short_number(a[row], point, first) ||
          !read_short_number(b[row], point, second)) {
        return apply(instruction, row);
      }
      return compare_as_numbers(short_number(first.units, first.scale), short_number(second.units, second.scale),
                                comparison);
    });
  }

  [[nodiscard]] Value is_in_unloaded_list(const Instruction& instruction, Value value) const {
    if (is_null(value)) return null_value();
    const auto order = [&](const Program::Constant& item) {
      return order_values(constant_at(static_cast<std::uint32_t>(&item - program_.constants.data())), value,
                          instruction.type);
    };
    const std::span list =
        std::span(program_.constants).subspan(instruction.operands[1] - program_.columns, instruction.list_size);
    return truth(std::ranges::binary_search(list, 0, {}, order));
  }

  void find_in_list(const Instruction& instruction, SlotView values, std::span<const Value> list) {
    constexpr std::size_t kMostScanned = 8;  // So few texts are told apart faster by their sizes than by a search.
    const Type type = instruction.type;
    if (has_unloaded_list(instruction))
      return each(instruction,
                  [&, values](std::uint32_t row) { return is_in_unloaded_list(instruction, values[row]); });
    if (!is_textual(type) || list.size() > kMostScanned) {
      return each(instruction,
                  [=](std::uint32_t row) { return is_in(values[row], type, list.data(), instruction.list_size); });
    }
    each(instruction, [=](std::uint32_t row) {
      const auto is_same = [&](Value item) { return same_value(values[row], item); };
      return is_null(values[row]) ? null_value() : truth(std::ranges::any_of(list, is_same));
    });
  }

  void match(const Instruction& instruction, SlotView texts, SlotView patterns) {
    const std::optional<LikePattern> pattern = patterns.mask == 0 ? LikePattern::of(patterns[0]) : std::nullopt;
    each(instruction, [&](std::uint32_t row) {
      return pattern && !is_null(texts[row]) ? truth(pattern->matches(texts[row])) : apply(instruction, row);
    });
  }

  // By the row ids that follow the program's columns, and then by place in the batch.
  [[nodiscard]] bool is_before(std::uint32_t row, std::uint32_t other) const {
    for (const Column positions : std::span(rows_.columns).subspan(program_.columns)) {
      const int order = order_of(position_of(positions[row]), position_of(positions[other]));
      if (order != 0) return order < 0;
    }
    return row < other;
  }

  // Returns the null that stands for the faulty value.
  [[gnu::noinline, gnu::cold]] Value note_fault(const Instruction& instruction, std::uint32_t row, FaultKind kind) {
    if (program_.settings.bad_numbers_are_null && can_be_null(kind)) {
      ++incidents_.bad_values;
    } else if (!incidents_.fault || is_before(first_ + row, incidents_.fault->row)) {
      const Value blamed = view(instruction.operands[blamed_operand(kind)])[row];
      incidents_.fault = {first_ + row, static_cast<std::uint32_t>(&instruction - program_.instructions.data()), kind,
                          std::string(has_text(kind) ? text_of(blamed).substr(0, Fault::kMostValueBytes) : "")};
    }
    return instruction.op == Op::kStore ? as_null(kMissingCell) : null_value();
  }

  const Batch& rows_;
  const Program& program_;
  TextPool pool_;
  Evaluator<From> evaluator_;
  std::uint32_t chunk_rows_;
  Value* registers_;
  std::uint16_t* guarded_rows_;
  std::vector<std::uint32_t> guarded_counts_;
  Value* constants_;
  std::vector<Cell*> results_;
  std::uint32_t first_ = 0;  // Of the current chunk.
  Incidents incidents_;
};

}  // namespace

Evaluated evaluate(Arena& arena, const Batch& rows, const Program& program) {
  Interpreter interpreter(arena, rows, program);
  Incidents incidents = interpreter.run([](std::uint32_t /*first*/, std::span<const std::uint16_t> /*kept*/) {});
  return {interpreter.results(), std::move(incidents)};
}

Filtered filter(Arena& arena, const Batch& rows, const Program& program) {
  auto* const kept_rows = arena.take<std::uint32_t>(rows.count);
  std::uint32_t count = 0;
  const Arena::Scope scope(arena);
  Incidents incidents =
      Interpreter(arena, rows, program).run([&](std::uint32_t first, std::span<const std::uint16_t> kept) {
        for (const std::uint16_t row : kept) kept_rows[count++] = first + row;
      });
  return {{.matches = {.count = rows.count}, .count = count, .kept_rows = count == rows.count ? nullptr : kept_rows},
          std::move(incidents)};
}

Batch gather_kept(Arena& arena, const Batch& rows, const Selection& selection, RowCount first, std::uint32_t count) {
  if (selection.kept_rows == nullptr) return rows.slice(static_cast<std::uint32_t>(first), count);
  const std::uint32_t* const sources = selection.kept_rows + first;
  Batch kept{count, {}};
  for (const Column column : rows.columns) {
    Cell* const gathered = arena.take<Cell>(count);
    for (std::uint32_t row = 0; row < count; ++row) gathered[row] = column[sources[row]];
    kept.columns.push_back(gathered);
  }
  return kept;
}

}  // namespace saltjoin::cpu
