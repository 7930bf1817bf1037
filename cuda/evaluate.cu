// Runs a program as one kernel, with a thread for each row. Every thread goes through all instructions, and passes over
// those whose guard its row has failed. Registers and guards lie in device memory, a column for each.
#include "cuda/algorithms.hpp"
#include "cuda/cells.hpp"
#include "cuda/stages.hpp"
#include "row/evaluator.hpp"

namespace saltjoin::gpu {
namespace {

// A program whose registers need more than this for each row of the batch gets fewer threads, with several rows each.
constexpr std::size_t kScratchBytesPerRow = 128;
constexpr std::size_t kLeastScratchBytes = 16 << 10;

// What all threads add up.
struct RunTally {
  Sums<1> kept_rows;
  std::uint64_t text_bytes;  // Asked for, whether or not the heap had them.
  std::uint64_t bad_values;
  std::uint64_t has_rounded;
  std::uint64_t first_faulty_row;  // Plus 1, so that 0 is none.
};

struct RowFault {
  Cell blamed;
  std::uint32_t instruction;
  FaultKind kind;
};

// A program and its memory, as a thread sees them.
struct Machine {
  RowsView rows;
  Span<const Instruction> instructions;
  Span<const Value> constants;
  std::uint32_t columns;
  std::uint32_t kept_guard;
  EvaluationSettings settings;
  std::uint32_t threads;
  Span<Value> registers;
  Span<std::uint8_t> guards;
  NewRows results;
  Span<RowCount> kept;  // For a filter, 1 or 0 for each row.
  Span<RowFault> faults;
  RunTally* tally;
  RewriteBuffer heap;  // For new texts and long numbers. If it runs out, the program runs again with more.

  // Gives whether a filter keeps the row.
  [[nodiscard]] SJ_DEVICE bool run(std::uint32_t row, std::uint32_t thread) const {
    Evaluator<RewriteBuffer> evaluator(heap, settings.point, nullptr);
    const auto passed = [&](std::uint32_t guard) -> std::uint8_t& {
      return guards[std::size_t{guard} * threads + thread];
    };
    const auto in_register = [&](std::uint32_t slot) -> Value& {
      return registers[(slot - columns - constants.size()) * threads + thread];
    };
    const auto in_slot = [&](std::uint32_t slot) -> const Value& {
      if (slot < columns) return rows.at(row, slot);
      return slot - columns < constants.size() ? constants[slot - columns] : in_register(slot);
    };
    bool is_faulty = false;
    passed(0) = 1;
    for (std::uint32_t at = 0; at < instructions.size(); ++at) {
      const Instruction& instruction = instructions[at];
      const auto operand = [&](int index) -> const Value& { return in_slot(instruction.operands[index]); };
      const bool runs = passed(instruction.guard) != 0;
      if (instruction.op == Op::kGuard)
        passed(instruction.result) = runs && passes(operand(0), instruction.test) ? 1 : 0;
      if (instruction.op == Op::kGuard || !runs) continue;
      Value value = evaluator.apply(instruction, operand);
      if (const FaultKind kind = fault_of(value); kind != FaultKind::kNone) {
        if (settings.bad_numbers_are_null && can_be_null(kind)) {
          Atomic(tally->bad_values).add(1);
        } else if (!is_faulty) {
          faults[row] = {operand(blamed_operand(kind)), at, kind};
          is_faulty = true;
        }
        value = null_value();
      }
      (instruction.op == Op::kStore ? results.at(row, instruction.result) : in_register(instruction.result)) = value;
    }
    if (!kept.empty()) kept[row] = passed(kept_guard);
    if (evaluator.has_rounded()) Atomic(tally->has_rounded).store(1);
    if (is_faulty) note_faulty(row);
    return passed(kept_guard) != 0;
  }

  // By the row ids that follow the program's columns, and then by place in the batch.
  [[nodiscard]] SJ_DEVICE bool is_before(std::uint32_t row, std::uint32_t other) const {
    for (std::uint32_t column = columns; column < rows.width(); ++column) {
      const int order = order_of(position_of(rows.at(row, column)), position_of(rows.at(other, column)));
      if (order != 0) return order < 0;
    }
    return row < other;
  }

  SJ_DEVICE void note_faulty(std::uint32_t row) const {
    const Atomic<std::uint64_t> first(tally->first_faulty_row);
    for (;;) {
      const std::uint64_t seen = first.load();
      if ((seen != 0 && !is_before(row, static_cast<std::uint32_t>(seen - 1))) || first.replace(seen, row + 1)) return;
    }
  }
};

// The host makes their values, so that they stay on the device from one batch to the next.
Span<const Value> load_constants(Work work, const Program& program) {
  const TextsView cells = program.constant_cells.view();
  const char* const bytes = work.upload_constant(cells.bytes, cells.starts[cells.count]).data();
  std::vector<Value> values;
  for (std::uint32_t index = 0; index < cells.count; ++index) {
    const Type type = program.constants[index].type;
    Value& value = values.emplace_back(load_value(program.constant(index), type));
    if (is_textual(type) || value.flags == kLongNumber) value.data = bytes + (value.data - cells.bytes);
  }
  return work.upload_constant(values);
}

Machine make_machine(Work work, const Batch& rows, const Program& program, Span<RowCount> kept) {
  const std::size_t row_bytes = program.registers * sizeof(Value) + program.guards;
  const std::size_t scratch = greater(rows.count * kScratchBytesPerRow, kLeastScratchBytes);
  const auto threads = static_cast<std::uint32_t>(lesser<std::size_t>(scratch / row_bytes + 1, rows.count));
  return {RowsView(work, rows),
          work.upload_constant(program.instructions),
          load_constants(work, program),
          program.columns,
          program.kept_guard,
          program.settings,
          threads,
          work.take<Value>(std::size_t{program.registers} * threads),
          work.take<std::uint8_t>(std::size_t{program.guards} * threads),
          NewRows(work, rows.count, program.results),
          kept,
          work.take<RowFault>(rows.count),
          nullptr,
          {}};
}

// The bytes that results of a fixed size take. Only texts and long numbers need more.
std::size_t fixed_bytes_per_row(const Program& program) {
  std::size_t bytes = 0;
  for (const Instruction& instruction : program.instructions) {
    if (instruction.op == Op::kStore && !is_textual(instruction.type)) bytes += kDateBytes;
  }
  return bytes;
}

RunTally run_rows(Work work, const Machine& machine, std::uint32_t count) {
  const auto run = [=] SJ_DEVICE(std::uint32_t thread) {
    Sums<1> kept{};
    for (std::uint32_t row = thread; row < count; row += machine.threads)
      kept.of[0] += machine.run(row, thread) ? 1 : 0;
    return kept;
  };
  launch_sum(work.stream(), machine.threads, run, &machine.tally->kept_rows);
  const RunTally tally = work.fetch(machine.tally);
  require(tally.kept_rows.of[0] <= count && tally.first_faulty_row <= count && tally.text_bytes < kImpossibleBytes &&
              tally.bad_values <= count * machine.instructions.size(),
          "an expression's counts are out of range");
  return tally;
}

Fault fetch_fault(Work work, const Machine& machine, std::uint32_t row) {
  const RowFault found = work.fetch(machine.faults.data() + row);
  require(found.instruction < machine.instructions.size(), "a fault is in an instruction that does not exist");
  Fault fault{row, found.instruction, found.kind};
  if (has_text(found.kind)) {
    // A kernel follows the address, since the host cannot tell whether it leads to the device.
    const char* blamed = found.blamed.data;
    const std::vector<char> text =
        work.fetch_all(tabulate<char>(work, lesser(found.blamed.size, Fault::kMostValueBytes),
                                      [=] SJ_DEVICE(std::uint32_t at) { return blamed[at]; }));
    fault.value.assign(text.begin(), text.end());
  }
  return fault;
}

struct Outcome {
  Incidents incidents;
  RowCount kept_rows;
};

Outcome run_program(Work work, Machine& machine, const Program& program, std::uint32_t count,
                    std::uint64_t& text_bytes) {
  const std::uint64_t fixed_bytes = fixed_bytes_per_row(program) * count;
  for (;;) {
    machine.tally = work.take_zeros<RunTally>(1).data();
    machine.heap = {work.take<char>(fixed_bytes + text_bytes), &machine.tally->text_bytes};
    const RunTally tally = run_rows(work, machine, count);
    if (tally.text_bytes <= machine.heap.bytes.size()) {
      Incidents incidents{tally.bad_values, tally.has_rounded != 0};
      if (tally.first_faulty_row != 0)
        incidents.fault = fetch_fault(work, machine, static_cast<std::uint32_t>(tally.first_faulty_row - 1));
      return {std::move(incidents), tally.kept_rows.of[0]};
    }
    text_bytes = (tally.text_bytes - fixed_bytes) * 3 / 2;
  }
}

}  // namespace

Evaluated evaluate(Work work, const Batch& rows, const Program& program, std::uint64_t& text_bytes) {
  Machine machine = make_machine(work, rows, program, {});
  return {machine.results.rows(), run_program(work, machine, program, rows.count, text_bytes).incidents};
}

Filtered filter(Work work, const Batch& rows, const Program& program, std::uint64_t& text_bytes) {
  const Span<RowCount> starts = work.take_zeros<RowCount>(std::size_t{rows.count} + 1);
  Outcome outcome = [&] {
    const Arena::Scope scope(work.arena());
    Machine machine = make_machine(work, rows, program, starts);
    return run_program(work, machine, program, rows.count, text_bytes);
  }();
  const bool drops_rows = outcome.kept_rows != rows.count;
  if (drops_rows && outcome.kept_rows != 0) work.scan(starts);
  return {{{.count = rows.count}, outcome.kept_rows, drops_rows ? starts.data() : nullptr},
          std::move(outcome.incidents)};
}

}  // namespace saltjoin::gpu
