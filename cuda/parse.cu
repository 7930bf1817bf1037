// Text to cells: a verdict for each line, then the fields of the good rows, then their cells.
#include <utility>

#include "cuda/cells.hpp"
#include "cuda/lines.hpp"
#include "cuda/stages.hpp"

namespace saltjoin::gpu {
namespace {

// How the parser has classified a line.
enum class Fate : std::uint8_t { kGood, kBlank, kComment, kBad, kIncomplete, kInsideRow };

constexpr std::uint32_t kUnusedField = ~std::uint32_t{0};

SJ_DEVICE Split judge_line(const Lines& lines, const RowRules& rules, std::uint32_t line) {
  Field first{};
  Split row = lines.split(line, [&](std::uint32_t index, Field field) {
    if (index == 0) first = field;
  });
  if (row.verdict != Verdict::kGood) return row;
  RowSplitter<MaskFinder> splitter = lines.splitter(lines.text.size, lines.text.ends_file);
  row.verdict = judge_row(splitter, lines.text, lines.starts[line], row.fields, first, rules);
  return row;
}

SJ_DEVICE Fate fate_of(Verdict verdict) {
  if (is_fault(verdict)) return Fate::kBad;
  if (verdict == Verdict::kComment) return Fate::kComment;
  return verdict == Verdict::kGood ? Fate::kGood : verdict == Verdict::kBlank ? Fate::kBlank : Fate::kIncomplete;
}

// What the kernels count. It stays on the device until the host needs it, and is then fetched at once.
struct Tally {
  Sums<2> lines;
  // The cells may be made again, and these two are then cleared.
  std::uint64_t rewritten_bytes;
  std::uint64_t null_words;

  [[nodiscard]] SJ_HOST_DEVICE std::uint64_t good_lines() const { return lines.of[0]; }
  [[nodiscard]] std::uint64_t incomplete_lines() const { return lines.of[1]; }
};

Tally fetch_tally(Work work, const Tally* tally, const Lines& lines) {
  const Tally counted = work.fetch(tally);
  require(counted.good_lines() <= lines.count() && counted.incomplete_lines() <= lines.count() - counted.good_lines() &&
              counted.rewritten_bytes < kImpossibleBytes && counted.null_words <= lines.text.size,
          "a text has more rows than lines");
  return counted;
}

// With `row_starts` empty, every line is taken to start a row.
Tally* judge_lines(Work work, const Lines& lines, const RowRules& rules, Span<const std::uint32_t> row_starts,
                   Span<Fate> fates) {
  Tally* tally = work.take_zeros<Tally>(1).data();
  const auto judge = [=] SJ_DEVICE(std::uint32_t line) {
    const bool starts_row = row_starts.empty() || row_starts[line] != 0;
    const Fate fate = starts_row ? fate_of(judge_line(lines, rules, line).verdict) : Fate::kInsideRow;
    fates[line] = fate;
    return Sums<2>{{fate == Fate::kGood, fate == Fate::kIncomplete}};
  };
  launch_sum(work.stream(), lines.count(), judge, &tally->lines);
  return tally;
}

struct Stop {
  std::uint32_t line;
  std::uint32_t offset;
};

// Finds the first row at which parsing must stop, or else the end of the text.
Stop find_stop(Work work, const Lines& lines, Span<const Fate> fates, bool skips_bad_rows) {
  const Stop end{lines.count(), lines.text.size};
  Stop* stop = work.upload(&end, 1).data();
  for_each(work, lines.count(), [=] SJ_DEVICE(std::uint32_t line) {
    if (fates[line] != Fate::kIncomplete && (fates[line] != Fate::kBad || skips_bad_rows)) return;
    Atomic(stop->line).lower(line);
    Atomic(stop->offset).lower(lines.starts[line]);
  });
  const Stop found = work.fetch(stop);
  require(
      found.line <= end.line && found.offset <= end.offset && (found.line == end.line) == (found.offset == end.offset),
      "parsing stops outside its text");
  return found;
}

Span<std::uint32_t> lines_with(Work work, Span<const Fate> fates, Fate fate) {
  return indices_where(work, fates.size(), [=] SJ_DEVICE(std::uint32_t line) { return fates[line] == fate; });
}

std::vector<BadRow> describe(Work work, const Lines& lines, const RowRules& rules,
                             Span<const std::uint32_t> bad_lines) {
  std::vector<BadRow> rows = work.fetch_all(tabulate<BadRow>(work, bad_lines.size(), [=] SJ_DEVICE(std::uint32_t bad) {
    const std::uint32_t line = bad_lines[bad];
    const Split row = judge_line(lines, rules, line);
    return BadRow{lines.starts[line], row.end, line, row.fields, row.verdict};
  }));
  for (const BadRow& row : rows) {
    require(row.begin <= row.end && row.end <= lines.text.size && row.line < lines.count() && is_fault(row.verdict),
            "a bad row lies outside its text");
  }
  return rows;
}

// Works out all of the result but its columns, for a text in which some line is not a good row.
Parsed sort_out(Work work, const Lines& lines, const RowRules& rules, Span<const Fate> fates, bool skips_bad_rows) {
  const Stop stop = find_stop(work, lines, fates, skips_bad_rows);
  const Span<std::uint32_t> good_lines = lines_with(work, fates.part(0, stop.line), Fate::kGood);
  Parsed parsed{{static_cast<std::uint32_t>(good_lines.size()), {}}, good_lines.data(), stop.offset, stop.line};

  const Arena::Scope scope(work.arena());
  const std::uint32_t read = lesser(stop.line + 1, lines.count());
  const Sums<3> others = sum_each<3>(work, read, [=] SJ_DEVICE(std::uint32_t line) {
    return Sums<3>{{fates[line] == Fate::kBlank, fates[line] == Fate::kBad, fates[line] == Fate::kComment}};
  });
  require(others.of[0] <= read && others.of[1] <= read && others.of[2] <= read &&
              others.of[0] + others.of[1] + others.of[2] + good_lines.size() <= read,
          "a text has more rows than lines");
  parsed.blank_rows = static_cast<std::uint32_t>(others.of[0]);
  parsed.comment_lines = static_cast<std::uint32_t>(others.of[2]);
  if (others.of[1] != 0)
    parsed.bad_rows = describe(work, lines, rules, lines_with(work, fates.part(0, read), Fate::kBad));
  return parsed;
}

// Only the fields that are projected are kept, so they are numbered anew.
struct FieldPlan {
  std::vector<std::uint32_t> slots;  // For each field up to the last that is kept.
  std::uint32_t kept = 0;
  std::vector<FieldRequest> requests;
  bool may_lack_fields;

  explicit FieldPlan(const ParsePlan& plan)
      : requests(plan.requests), may_lack_fields(plan.dialect.may_lack_fields() || !plan.column_order.empty()) {
    for (FieldRequest& request : requests) {
      if (request.form != Form::kText) request.last = request.first;
      if (slots.size() <= request.last) slots.resize(request.last + 1, kUnusedField);
      for (std::uint32_t field = request.first; field <= request.last; ++field) slots[field] = 0;
    }
    for (std::uint32_t& slot : slots) slot = slot == kUnusedField ? slot : kept++;
    for (FieldRequest& request : requests) {
      request.first = slots[request.first];
      request.last = slots[request.last];
    }
    if (plan.column_order.empty()) return;
    const std::vector<std::uint32_t> by_column = std::exchange(slots, {});
    for (const std::uint32_t column : plan.column_order) {
      slots.push_back(column < by_column.size() ? by_column[column] : kUnusedField);
    }
  }
};

SJ_DEVICE void clear_fields(Span<Field> fields) {
  for (std::size_t slot = 0; slot < fields.size(); ++slot) fields[slot] = absent_field();
}

// `slots` is that of a FieldPlan.
SJ_DEVICE void find_fields(const Lines& lines, std::uint32_t line, Span<const std::uint32_t> slots,
                           bool may_lack_fields, Span<Field> fields) {
  if (may_lack_fields) clear_fields(fields);
  const Split split = lines.split(line, [&](std::uint32_t index, Field field) {
    if (index < slots.size() && slots[index] != kUnusedField) fields[slots[index]] = field;
  });
  if (split.fields == 0) clear_fields(fields);
}

// Where the results go. They are taken before a try, so that the next one can use them again.
struct Buffers {
  Span<Cell> cells;
  Span<char> rewritten;
};

// Sets the columns of `parsed`, and waits for the tally. The kernel does nothing if it has fewer good lines than
// `parsed` has rows.
Tally project_rows(Work work, const Lines& lines, const RowRules& rules, const FieldPlan& plan, Buffers buffers,
                   Tally* tally, Parsed& parsed) {
  const std::uint32_t count = parsed.rows.count;
  const NewRows cells(buffers.cells, count, static_cast<std::uint32_t>(plan.requests.size()));
  parsed.rows = cells.rows();
  if (plan.requests.empty()) return fetch_tally(work, tally, lines);

  const Arena::Scope scope(work.arena());
  const Span<Field> fields = work.take<Field>(std::size_t{count} * plan.kept);
  const Span<const std::uint32_t> slots = work.upload_constant(plan.slots);
  const std::uint32_t* row_lines = parsed.row_lines;
  const bool may_lack_fields = plan.may_lack_fields;
  const Span<const FieldRequest> requests = work.upload_constant(plan.requests);
  const RewriteBuffer rewritten{buffers.rewritten, &tally->rewritten_bytes};
  const std::size_t kept = plan.kept;
  for_each(work, count, [=] SJ_DEVICE(std::uint32_t row) {
    if (tally->good_lines() < count) return;
    const Span<Field> own = fields.part(row * kept, kept);
    find_fields(lines, row_lines == nullptr ? row : row_lines[row], slots, may_lack_fields, own);
    for (std::uint32_t column = 0; column < requests.size(); ++column) {
      const FieldRequest& request = requests[column];
      const Cell cell = project(lines.text.data, own.data(), request, rules, rewritten);
      const bool is_word = request.nulls_words() && is_null_word(cell, request.null_words);
      if (is_word && request.counts_null_words) Atomic(tally->null_words).add(1);
      cells.at(row, column) = is_word ? as_null(cell) : cell;
    }
  });
  return fetch_tally(work, tally, lines);
}

}  // namespace

Parsed parse(Work work, Text text, const ParsePlan& plan, bool cr_ends_rows, std::uint64_t& rewritten_bytes) {
  if (text.size == 0) return {NewRows(work, 0, static_cast<std::uint32_t>(plan.requests.size())).rows()};
  char* copy = work.take<char>(text.size).data();
  work.stream().copy(copy, text.data, text.size);
  RowRules rules = plan.rules(cr_ends_rows);
  for (TextsView* texts : {&rules.header, &rules.key_nulls, &rules.value_nulls}) *texts = work.upload_texts(*texts);

  Lines lines = find_lines(work, {copy, text.size, text.ends_file}, rules.dialect, plan.other_delimiters());
  const Span<Fate> fates = work.take<Fate>(lines.count());
  Tally* tally = judge_lines(work, lines, rules, {}, fates);
  const FieldPlan fields(plan);
  const std::size_t width = plan.requests.size();

  // Mostly every line is a good row. Making the cells on that guess saves a wait, unless the text is too short for it.
  const bool guesses = std::uint64_t{lines.count()} * rules.width <= text.size + 1;
  Parsed parsed{{lines.count(), {}}, nullptr, text.size, lines.count()};
  Buffers buffers{work.take<Cell>(guesses ? lines.count() * width : 0), work.take<char>(rewritten_bytes)};
  Tally counted =
      guesses ? project_rows(work, lines, rules, fields, buffers, tally, parsed) : fetch_tally(work, tally, lines);
  if (!guesses || counted.good_lines() != lines.count()) {
    if (counted.incomplete_lines() != 0) {
      const Span<const std::uint32_t> row_starts = follow_quotes(work, lines);
      tally = judge_lines(work, lines, rules, row_starts, fates);
    }
    parsed = sort_out(work, lines, rules, fates, plan.skips_bad_rows);
    if (!guesses) buffers.cells = work.take<Cell>(parsed.rows.count * width);
    counted = project_rows(work, lines, rules, fields, buffers, tally, parsed);
    require(counted.good_lines() >= parsed.rows.count, "a text's good rows are miscounted");
  }
  while (counted.rewritten_bytes > buffers.rewritten.size()) {
    rewritten_bytes = counted.rewritten_bytes + counted.rewritten_bytes / 4;
    buffers.rewritten = work.take<char>(rewritten_bytes);
    work.stream().clear(&tally->rewritten_bytes, sizeof tally->rewritten_bytes + sizeof tally->null_words);
    counted = project_rows(work, lines, rules, fields, buffers, tally, parsed);
  }
  parsed.null_words = counted.null_words;
  return parsed;
}

}  // namespace saltjoin::gpu
