// Each call of a lane, on seeded random data: the GPU engine must answer as the CPU engine does.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "cpu/engine.hpp"
#include "engine/gpu.hpp"
#include "exec/sort/row_sort.hpp"
#include "flags/binder.hpp"
#include "plan/program.hpp"
#include "random/expression.hpp"
#include "row/record.hpp"
#include "support/pages.hpp"

namespace saltjoin::test {
namespace {

using Log = std::vector<std::string>;

constexpr std::size_t kAnySize = std::size_t{1} << 30;

// One engine in one trial. Both get the same dice, and note all that the driver could see.
class Trial {
 public:
  Trial(Engine& tried, std::uint64_t seed) : dice(seed), engine(tried), lane(tried.lane(4096)) {}

  template <typename... Values>
  void note(const Values&... values) {
    log.push_back((... + (testing::PrintToString(values) + " ")));
  }

  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(dice.below(limit)); }
  // Mostly few, sometimes enough for several blocks of threads.
  std::uint32_t row_count() { return 1 + below(dice.percent(10) ? 3000 : 40); }

  Bytes place(const std::string& bytes, MemorySpace where) {
    blocks_.push_back(engine.allocate(where, bytes.size()));
    lane->copy({bytes.data(), bytes.size()}, blocks_.back().get(), where);
    return {blocks_.back().get(), bytes.size(), where};
  }

  std::vector<RowPage> pages(std::span<const Row> table) {
    std::vector<RowPage> all;
    while (!table.empty()) {
      const std::uint32_t rows = 1 + below(table.size());
      all.push_back({place(page_of(table.first(rows)), static_cast<MemorySpace>(below(3))), rows});
      table = table.subspan(rows);
    }
    return all;
  }

  Batch load(const Table& table) { return lane->load(pages(table), static_cast<std::uint32_t>(table[0].size())); }

  std::vector<Table> read(const Packed& packed, std::uint32_t width) const { return read_pages(*lane, packed, width); }
  Table read(const Batch& rows) const { return read_rows(*lane, rows); }

  void note_table(const Table& table) {
    for (const Row& row : table) note(row);
  }
  void note_rows(const Batch& rows) { note_table(read(rows)); }

  Dice dice;
  Engine& engine;
  std::unique_ptr<Lane> lane;
  Log log;

 private:
  std::vector<Block> blocks_;
};

std::string random_text(Trial& trial) {
  if (trial.dice.percent(10)) return trial.dice.pick({"", kMissingText, kEmptyText});
  std::string text(trial.below(trial.dice.percent(3) ? 600 : 20), '\0');
  for (char& byte : text) byte = static_cast<char>(trial.dice.percent(5) ? trial.below(3) : 'a' + trial.below(26));
  return text;
}

struct Keys {
  KeyPlan plan;
  std::uint32_t distinct;
  std::uint32_t hot_percent;

  explicit Keys(Trial& trial)
      : plan{trial.below(3), trial.dice.percent(30), trial.dice.percent(30) ? 3 : ~std::uint64_t{0}},
        distinct(1 + trial.below(trial.dice.percent(50) ? 6 : 400)),
        hot_percent(trial.dice.percent(30) ? 90 : 0) {}

  Row row(Trial& trial) const {
    Row parts(plan.parts);
    for (std::string& part : parts) {
      const std::uint32_t key = trial.dice.percent(hot_percent) ? 1 : trial.below(distinct);
      if (key == 2) part = kEmptyText;
      if (key != 0 && key != 2) part = std::string(key % 3 * 7, 'k') + std::to_string(key);
    }
    return parts;
  }

  Table table(Trial& trial, std::uint32_t count, std::uint32_t width) const {
    Table rows(count);
    for (Row& cells : rows) {
      for (cells = row(trial); cells.size() < width;) cells.push_back(random_text(trial));
    }
    return rows;
  }
};

std::unique_ptr<Index> index_of(Trial& trial, const Table& table, std::uint32_t width, const KeyPlan& key) {
  const Parallel in_turn{1, [](std::size_t count, const auto& work) {
                           for (std::size_t item = 0; item < count; ++item) work(item);
                         }};
  return trial.engine.index(*trial.lane, trial.pages(table), {width, key}, in_turn);
}

ParsePlan random_parse_plan(Trial& trial) {
  Dice& dice = trial.dice;
  ParsePlan plan{.width = 1 + trial.below(4), .skips_bad_rows = dice.percent(70)};
  plan.dialect = {plan.width == 1 && dice.percent(50) ? kNoDelimiter : ',',
                  dice.percent(70) ? QuoteRule::kRfc4180 : static_cast<QuoteRule>(trial.below(2)), false,
                  dice.percent(30) ? 4 + trial.below(60) : 1 << 20};
  plan.normalization = {dice.percent(20), dice.percent(20), dice.percent(20)};
  for (std::uint32_t field = dice.percent(30) ? 0 : plan.width; field < plan.width; ++field) plan.header.add("h");
  if (dice.percent(30)) {
    plan.key_nulls.add("NA");
    plan.value_nulls.add("NA");
  }
  const Format format{dice.percent(70) ? ',' : '\t', dice.percent(80), dice.percent(10)};
  for (std::uint32_t left = trial.below(4); left != 0; --left) {
    const auto form = static_cast<Form>(trial.below(3));
    const std::uint32_t first = trial.below(plan.width);
    const bool is_run = form == Form::kText && !format.only_field;
    plan.requests.push_back({form, first, is_run ? first + trial.below(plan.width - first) : first, format});
  }
  return plan;
}

// From plain rows, through well-quoted ones, to a soup of quotes and line ends.
std::string random_csv(Trial& trial, std::uint32_t width, bool cr_ends_rows) {
  Dice& dice = trial.dice;
  const std::size_t quoted = dice.percent(30) ? 0 : 30;
  const std::size_t broken = dice.percent(50) ? 0 : dice.percent(50) ? 3 : 60;
  const std::string line_end = dice.pick({"\n", "\r\n", cr_ends_rows ? "\r" : "\n"});
  std::string text;
  for (std::uint32_t row = trial.row_count(); row != 0; --row) {
    for (std::uint32_t field = 0; field < width; ++field) {
      if (dice.percent(broken)) {
        text += dice.pick({"\"", "\"\"", ",", "\n", "\r", "a\",\"b", "\"a\"b", "9\" nail", "\xEF\xBB\xBFh", "\n\n"});
      } else if (dice.percent(quoted)) {
        text += '"' + dice.pick({"", "h", "a,b", "a\tb", "say \"\"A\"\"", "a\nb", "a\r\n\nb,\"\"\nc", "\n"}) + '"';
      } else {
        text += dice.pick({"", "h", "NA", " Key ", "1.50", "2e3", "abc", "a text that is longer than one vector"});
      }
      text += field + 1 == width ? line_end : ",";
    }
  }
  return text;
}

void note_parsed(Trial& trial, const std::string& text, bool ends_file, const ParsePlan& plan, bool cr_ends_rows) {
  const Arena::Scope scope(trial.lane->arena());
  const Bytes bytes = trial.place(text, static_cast<MemorySpace>(trial.below(3)));
  Parsed parsed =
      trial.lane->parse({bytes.data, static_cast<std::uint32_t>(bytes.size), ends_file}, plan, cr_ends_rows);
  trial.note(parsed.rows.count, parsed.consumed, parsed.lines, parsed.blank_rows);
  for (const BadRow& bad : parsed.bad_rows) {
    // After a quote fault the fields are not counted.
    const bool has_fields = bad.verdict != Verdict::kTextAfterQuote && bad.verdict != Verdict::kOpenQuote;
    trial.note(bad.begin, bad.end, bad.line, has_fields ? bad.fields : 0, static_cast<int>(bad.verdict));
  }
  if (parsed.rows.count != 0)
    parsed.rows.columns.push_back(trial.lane->positions(parsed, trial.dice.percent(50) ? 1000 : (1ULL << 32) - 9));
  trial.note_rows(parsed.rows);
}

void parse_text(Trial& trial) {
  const ParsePlan plan = random_parse_plan(trial);
  const bool cr_ends_rows = trial.dice.percent(20);
  const bool ends_file = trial.dice.percent(50);
  for (int batch = 0; batch < 2; ++batch) {
    std::string text = random_csv(trial, plan.width, cr_ends_rows);
    if (ends_file) text.resize(text.size() - trial.below(lesser<std::size_t>(text.size(), 4)));
    note_parsed(trial, text, ends_file, plan, cr_ends_rows);
  }
}

// Shapes on which a thread for each line could take quadratic time, or a thread for each row could run out of room.
void parse_extremes(Trial& trial) {
  const auto times = [](std::size_t count, std::string_view text) {
    std::string all;
    while (count-- != 0) all += text;
    return all;
  };
  ParsePlan plan{.dialect = {.delimiter = ',', .max_row_bytes = 1 << 22}, .width = 2, .skips_bad_rows = true};
  plan.requests = {{Form::kKey, 0, 0}, {Form::kText, 0, 1, {'\t'}}};
  note_parsed(trial, "a,\"" + times(20'000, "line \"\"\n") + "\"\nb,c\n", true, plan, false);
  for (const std::uint32_t max_row_bytes : {1 << 22, 30'000}) {
    plan.dialect.max_row_bytes = max_row_bytes;
    note_parsed(trial, times(8'000, "a\",\"b\n"), true, plan, false);
  }
  plan.width = 10'000;
  plan.requests[1].last = plan.width - 1;
  note_parsed(trial, times(3, times(plan.width - 1, "x,") + "y\n") + times(100'000, "\n"), true, plan, false);
}

void derive_columns(Trial& trial) {
  Batch rows = trial.load(Keys(trial).table(trial, trial.row_count(), 2));
  rows.columns.push_back(trial.lane->coalesce(rows.columns[0], rows.columns[1], rows.count));
  rows.columns.push_back(trial.lane->missing(rows.count));
  trial.note_rows(rows);
  const std::uint32_t first = trial.below(rows.count);
  const Batch sample = trial.lane->sample(rows, first, 1 + trial.below(9));
  const Packed fetched = trial.lane->pack_for_host(sample, trial.dice.percent(70) ? kAnySize : trial.below(900));
  trial.note_table(trial.read(fetched, sample.width())[0]);
}

// Some batches have more columns than a kernel's arguments hold.
void send_views(Trial& trial) {
  using enum ColumnView::Layout;
  const std::uint32_t count = trial.row_count();
  std::deque<std::string> bytes;
  std::vector<Cell> texts(count);
  std::vector<std::int64_t> units(count);
  std::vector<std::int32_t> words(count);
  std::vector<std::uint8_t> are_valid(count);
  const std::uint32_t entries = 1 + trial.below(count);
  for (std::uint32_t row = 0; row < count; ++row) {
    const std::string& text = bytes.emplace_back(random_text(trial) + std::string(kSlackBytes, '\0'));
    texts[row] = {text.data(), static_cast<std::uint32_t>(text.size() - kSlackBytes), 0};
    if (trial.dice.percent(10)) texts[row] = as_null(texts[row]);
    units[row] = static_cast<std::int64_t>(scramble(trial.below(1000)));
    words[row] = static_cast<std::int32_t>(trial.below(entries));
    are_valid[row] = trial.dice.percent(90) ? 1 : 0;
  }
  const std::array<ColumnView, 7> kinds{{
      {.layout = kCells, .cells = texts.data()},
      {.layout = kUnits, .units = units.data(), .are_valid = are_valid.data(), .scale = 2},
      {.layout = kDays, .words = words.data()},
      {.layout = kCodes, .cells = texts.data(), .words = words.data(), .entries = entries},
      {.layout = kPositions, .first_position = 0xFFFF'FFF0},
      {.layout = kPositions, .words = words.data(), .first_position = 7},
      {.layout = kStored, .words = words.data(), .are_valid = are_valid.data(), .scale = 4},
  }};
  for (int batch = 0; batch < 2; ++batch) {
    std::vector<ColumnView> views(1 + trial.below(count < 50 ? 40 : 4));
    for (ColumnView& view : views) view = kinds[trial.below(kinds.size())];
    trial.note_rows(trial.lane->cells_of(views, count));
  }
}

void join_tables(Trial& trial) {
  Dice& dice = trial.dice;
  const Keys keys(trial);
  const std::uint32_t width = keys.plan.parts + trial.below(3);
  const Table lookup = keys.table(trial, dice.percent(5) ? 0 : trial.row_count(), width);
  const std::unique_ptr<Index> index = index_of(trial, lookup, width, keys.plan);
  trial.note(index->null_keys, index->duplicate_keys);
  for (int batch = 0; batch < 3; ++batch) {
    const Arena::Scope scope(trial.lane->arena());
    const std::uint32_t count = trial.row_count();
    const Batch rows = trial.load(keys.table(trial, count, keys.plan.parts + trial.below(2)));
    const Index* probed = dice.percent(5) ? nullptr : index.get();
    const Matches matches = trial.lane->probe(rows, keys.plan, probed, dice.percent(40) ? Mark::kYes : Mark::kNo);
    const Emit emit{dice.percent(60), dice.percent(60), dice.percent(80), dice.percent(80), dice.percent(70)};
    const Selection selection = trial.lane->select(matches, emit);
    trial.note(matches.matched, matches.null_keys, matches.pairs, matches.newly_marked, selection.count);
    if (selection.count == 0) continue;
    std::vector<std::uint32_t> cells(width == 0 ? 0 : trial.below(4));
    for (std::uint32_t& cell : cells) cell = trial.below(width);
    const RowCount first = dice.percent(50) ? 0 : dice.below(selection.count);
    const auto wanted = static_cast<std::uint32_t>(lesser<RowCount>(selection.count - first, 500));
    trial.note_rows(trial.lane->expand(rows, selection, first, wanted, cells));
  }
}

void partition_rows(Trial& trial) {
  const Keys keys(trial);
  const std::unique_ptr<Index> hot = index_of(trial, keys.table(trial, 2, keys.plan.parts), keys.plan.parts, keys.plan);
  const std::uint32_t count = trial.row_count();
  const Batch rows = trial.load(keys.table(trial, count, keys.plan.parts + trial.below(3)));
  const std::uint32_t partitions = 1 + trial.below(trial.dice.percent(5) ? 3000 : 8);
  const Spread spread{partitions, 1 + trial.below(partitions), trial.below(9), trial.below(1000)};
  const std::vector<std::uint32_t> anchors{trial.below(count), trial.below(count)};
  const std::uint32_t* routes = trial.lane->route(rows, keys.plan, hot.get(), spread, anchors);
  const Packed packed =
      trial.lane->pack(rows, routes, partitions, trial.dice.percent(50) ? kAnySize : trial.below(900));
  trial.note(packed.rows, packed.bytes.size);
  for (const Packed::Part part : packed.parts) trial.note(part.end, part.rows);
  for (const Table& table : trial.read(packed, rows.width())) trial.note_table(table);
}

std::string position_text(std::uint64_t position) {
  std::uint64_t word = 0;
  return std::string(text_of(position_cell(position, word)));
}

// The rows have shuffled ids, as after a repartition, so the first fault is not the first in the batch.
void evaluate_expressions(Trial& trial) {
  Dice& dice = trial.dice;
  const naive::Table input = draw_typed_table(dice, 'a', {lesser(trial.row_count(), 700U), 5, 0, 2});
  Job job{.inputs = {{"a"}}};
  for (std::size_t count = dice.between(1, 3); count > 0; --count) {
    job.select += (job.select.empty() ? "(" : ",(") + ExpressionAuthor(dice, {0}).any(4).text + ")";
    job.where.push_back(ExpressionAuthor(dice, {0}).typed(naive::Type::kBool, 3).text);
  }
  const Query query = bind_columns(job, {{"a", input.names, true, static_cast<std::uint32_t>(input.width)}});
  std::vector<Expression> computed;
  for (const logical::Project::Item& item : query.computed.items) computed.push_back(item.value);
  const EvaluationSettings settings{'.', dice.percent(50)};
  for (const bool filters : {false, true}) {
    // No device is given a program with a rule of the host's.
    if (std::ranges::any_of(filters ? query.where : computed, runs_on_host)) continue;
    const Compiled compiled = filters ? compile_filter(query.where, settings) : compile(computed, settings);
    Table table;
    for (const naive::Row& fields : input.rows) {
      Row& row = table.emplace_back();
      for (const ColumnId column : compiled.columns)
        row.push_back(dice.percent(3) ? std::string(kMissingText) : fields[query.columns[column].index]);
      row.push_back(position_text(trial.below(50)));
    }
    const Batch rows = trial.load(table);
    Incidents met;
    if (filters) {
      const Filtered kept = trial.lane->filter(rows, compiled.program);
      trial.note_rows(
          trial.lane->expand(rows, kept.selection, 0, static_cast<std::uint32_t>(kept.selection.count), {}));
      met = kept.incidents;
    } else if (!computed.empty()) {
      const Evaluated evaluated = trial.lane->evaluate(rows, compiled.program);
      trial.note_rows(evaluated.rows);
      met = evaluated.incidents;
    }
    trial.note(met.bad_values, met.has_rounded);
    if (met.fault) trial.note(met.fault->row, compiled.describe(*met.fault));
  }
}

std::string random_position(Trial& trial) {
  if (trial.dice.percent(20)) return std::string(kMissingText);
  return position_text(std::uint64_t{trial.below(1 << 20)} << (trial.dice.percent(20) ? trial.below(28) : 0));
}

void write_rows(Trial& trial) {
  Layout layout{.delimiter = ';', .fill_flags = trial.below(2) * kUnwritable};
  if (trial.dice.percent(50)) {
    layout.sort_texts = trial.below(3);
    layout.sort_positions = trial.below(3);
  }
  const std::uint32_t fields = 1 + trial.below(trial.dice.percent(5) ? 80 : 4);
  for (std::uint32_t field = 0; field < fields; ++field) layout.fills.add(trial.dice.pick({"", "none"}));
  Table table(trial.row_count());
  for (Row& row : table) {
    while (row.size() < layout.sort_texts) row.push_back(random_text(trial));
    while (row.size() < layout.sort_columns()) {
      row.push_back(random_position(trial));
    }
    while (row.size() < layout.sort_columns() + fields) row.push_back(random_text(trial));
  }
  const std::size_t room = trial.dice.percent(50) ? 1 << 20 : trial.below(400);
  const Block out = trial.engine.allocate(MemorySpace::kPinned, room);
  const Written written = trial.lane->write(trial.load(table), layout, {out.get(), room});
  trial.note(written.rows, written.bytes, std::string(out.get(), written.rows == 0 ? 0 : written.bytes));
  // The CPU also reports the flags of a row that it began and took back.
  if (written.rows == table.size()) trial.note(written.flags);
}

// Only a device sorts, so on the CPU's side the rows are put in the order of their encoded keys.
void sort_records(Trial& trial) {
  const SortKey key{trial.below(3), trial.below(3)};
  const std::string stem(trial.dice.percent(30) ? trial.below(120) : 0, 's');
  Table table(trial.row_count());
  for (Row& row : table) {
    while (row.size() < key.texts) {
      const std::string text = trial.dice.percent(50) ? random_text(trial) : std::string(trial.below(16), '\0');
      row.push_back(text == kMissingText || text == kEmptyText || text.empty() ? text : stem + text);
    }
    while (row.size() < key.texts + key.positions) row.push_back(random_position(trial));
    row.push_back(random_text(trial));
  }
  const std::vector<RowPage> pages = trial.pages(table);
  const DistinctRule rule{trial.below(key.texts + 1), trial.dice.percent(50), trial.dice.percent(50)};
  if (const auto sorted = trial.engine.sort(*trial.lane, pages, key.texts + key.positions + 1, key)) {
    const std::unique_ptr<SortedRecords> distinct = sorted->distinct(*trial.lane, rule);
    for (const SortedRecords* list : {sorted.get(), distinct.get()})
      trial.note_rows(list->read(*trial.lane, 0, static_cast<std::uint32_t>(list->rows())));
    return;
  }
  const Batch rows = trial.lane->load(pages, key.texts + key.positions);
  const auto encoded = [&](std::uint32_t row, std::uint32_t columns) {
    std::string bytes;
    for (std::uint32_t column = 0; column < columns; ++column) {
      const Cell cell = rows.columns[column][row];
      column < key.texts ? append_sortable(bytes, cell) : append_row_id(bytes, {&cell, 1});
    }
    return bytes;
  };
  std::multimap<std::string, std::uint32_t> by_key;
  for (std::uint32_t row = 0; row < rows.count; ++row) by_key.emplace(encoded(row, rows.width()), row);
  std::map<std::string, std::vector<std::uint32_t>> groups;
  for (const auto& [bytes, row] : by_key) {
    trial.note(table[row]);
    groups[encoded(row, rule.parts)].push_back(row);
  }
  for (const auto& [bytes, members] : groups) {
    const bool keeps_all = is_null_key(ColumnKey{rows.columns.data(), members[0]}, {rule.parts, rule.nulls_match});
    for (const std::uint32_t row : members) {
      if (keeps_all || row == (rule.keeps_last ? members.back() : members.front())) trial.note(table[row]);
    }
  }
}

// Engines may split a sum differently between its small and wide parts.
std::string total_text(const std::string& cell) {
  Total total{};
  Wide wide{};
  add_total(total, cell_of(cell), OwnWide{&wide});
  move_to_wide(total, total.small, total.scale, OwnWide{&wide});
  return testing::PrintToString(std::tuple(total.count, total.scale, std::to_array(wide.limbs)));
}

Table rows_to_group(Trial& trial, const Keys& keys, const GroupPlan& plan, std::uint64_t first_position) {
  Dice& dice = trial.dice;
  const std::size_t bad_percent = dice.percent(30) ? dice.between(1, 60) : 0;
  Table table(trial.row_count());
  for (Row& row : table) {
    row = keys.row(trial);
    Row place(plan.row_id_columns, position_text(trial.below(3)));
    place.back() = position_text(first_position++);
    row.insert(row.end(), place.begin(), place.end());
    for (const Measure& measure : plan.measures) {
      row.push_back(dice.percent(bad_percent) ? dice.pick({"x", "1e99"})
                                              : dice.pick({"", kMissingText, "7", "7.0", " -0.25", "1e3", "-12",
                                                           "999999999999999999", "-123456789012345678901234.5"}));
      if (is_extreme(measure.function)) row.insert(row.end(), place.begin(), place.end());
    }
  }
  dice.shuffle(table);
  return table;
}

// Engines may write a position with or without its leading zeros.
void note_groups(Trial& trial, const GroupPlan& plan, Table groups) {
  const auto normalize_row_id = [&](Row& row, std::uint32_t column) {
    for (std::string& cell : std::span(row).subspan(column, plan.row_id_columns)) {
      const std::string padded = cell + std::string(kSlackBytes, '\0');
      cell = std::to_string(
          position_of({padded.data(), cell == kMissingText ? 0 : static_cast<std::uint32_t>(cell.size())}));
    }
  };
  for (Row& row : groups) {
    normalize_row_id(row, plan.key.parts);
    for (const Measure& measure : plan.measures) {
      std::string& value = row[measure.column];
      if (value == kMissingText) {
        std::fill_n(&value + 1, plan.row_id_columns, "no place");
      } else if (is_extreme(measure.function)) {
        normalize_row_id(row, measure.column + 1);
      } else if (!measure.adds_floats()) {
        value = total_text(value);
      }
    }
  }
  std::sort(groups.begin(), groups.end());
  trial.note_table(groups);
}

void group_rows(Trial& trial) {
  const Keys keys(trial);
  GroupPlan plan{
      .key = keys.plan, .row_id_columns = 1 + trial.below(2), .bad_numbers_are_null = trial.dice.percent(50)};
  for (std::uint32_t left = trial.below(4); left != 0; --left) {
    plan.add_measure(static_cast<Function>(trial.below(8)), Type::kUntyped, left == 1);
  }
  const std::unique_ptr<Combiner> first_stage = trial.lane->combiner(plan);
  const std::unique_ptr<Combiner> second_stage = trial.lane->combiner(plan);
  std::vector<std::uint32_t> scales(plan.measures.size());
  for (std::uint32_t batch = 1 + trial.below(9); batch != 0; --batch) {
    const Arena::Scope scope(trial.lane->arena());
    const Combined combined = first_stage->add_rows(trial.load(rows_to_group(trial, keys, plan, batch * 10'000)));
    std::transform(scales.begin(), scales.end(), combined.scales.begin(), scales.begin(), greater<std::uint32_t>);
    trial.note(scales, combined.bad_numbers);
    if (const auto bad = combined.bad_value) trial.note(bad->row, bad->measure, bad->kind);
    if (batch == 1 || trial.dice.percent(15)) {
      first_stage->drain(100, [&](const Batch& partials) { second_stage->add_partials(partials); });
    }
  }
  Table groups;
  second_stage->drain(50, [&](const Batch& partials) {
    for (Row& row : trial.read(partials)) groups.push_back(std::move(row));
  });
  trial.note(first_stage->bytes(), second_stage->bytes());
  note_groups(trial, plan, groups);
}

// The first column of the row id is the lookup's position. Some rows have none, and keep their random key.
Table rows_of_lookup(Trial& trial, const Keys& keys, const GroupPlan& plan, std::uint64_t first_position) {
  Table table = rows_to_group(trial, keys, plan, first_position);
  for (Row& row : table) {
    const std::uint32_t id = trial.dice.percent(keys.hot_percent) ? 0 : trial.below(keys.distinct);
    const bool has_id = trial.dice.percent(90);
    row[plan.key.parts] = has_id ? position_text(id) : std::string(kMissingText);
    if (has_id) std::fill_n(row.begin(), plan.key.parts, "key " + std::to_string(id));
    for (const Measure& measure : plan.measures) {
      if (is_extreme(measure.function)) row[measure.column + 1] = row[plan.key.parts];
      if (!measure.adds_floats()) continue;
      // These are the bits of finite doubles of all sizes and both signs.
      const auto rank =
          static_cast<std::int64_t>(scramble(trial.dice.below(1 << 30))) / (trial.dice.percent(80) ? 4096 : 2);
      std::array<char, kLongDecimalBytes> bytes{};
      row[measure.column] = trial.dice.percent(10) ? "" : text_of(write_decimal({rank, 0}, bytes.data()));
    }
  }
  return table;
}

void group_rows_densely(Trial& trial) {
  const Keys keys(trial);
  GroupPlan plan{.key = keys.plan, .row_id_columns = 2, .bad_numbers_are_null = trial.dice.percent(50)};
  for (std::uint32_t left = trial.below(4); left != 0; --left) {
    const auto function = static_cast<Function>(trial.below(8));
    plan.add_measure(function, adds_numbers(function) && trial.dice.percent(40) ? Type::kFloat64 : Type::kUntyped,
                     left == 1);
  }
  const std::unique_ptr<DenseGroups> dense = trial.engine.dense_groups(plan, {0, keys.distinct}, 2);
  const std::unique_ptr<Combiner> others = trial.lane->combiner(plan);
  std::vector<std::uint32_t> scales(plan.measures.size());
  for (std::uint32_t batch = 1 + trial.below(5); batch != 0; --batch) {
    const Arena::Scope scope(trial.lane->arena());
    const Batch rows = trial.load(rows_of_lookup(trial, keys, plan, batch % 3 * 100'000 + batch * 10'000));
    const Combined combined = dense->add_rows(*trial.lane, batch % 2, rows, *others);
    std::transform(scales.begin(), scales.end(), combined.scales.begin(), scales.begin(), greater<std::uint32_t>);
    trial.note(scales, combined.bad_numbers);
    if (const auto bad = combined.bad_value) trial.note(bad->row, bad->measure, bad->kind);
  }
  dense->close();
  const std::unique_ptr<DenseGroups> again = trial.engine.dense_groups(plan, {0, keys.distinct}, 1);
  dense->read(*trial.lane, 0, keys.distinct,
              [&](const Batch& partials) { again->add_partials(*trial.lane, 0, partials, *others); });
  again->close();
  Table groups;
  const auto keep = [&](const Batch& partials) { std::ranges::move(trial.read(partials), std::back_inserter(groups)); };
  again->read(*trial.lane, 0, keys.distinct, keep);
  others->drain(50, keep);
  note_groups(trial, plan, groups);
}

class Engines : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    static const GpuSurvey survey = survey_gpus();
    if (survey.cards.empty()) GTEST_SKIP() << survey.why_none;
  }

  static void expect_agreement(std::uint64_t seeds, void (*scenario)(Trial&)) {
    const std::unique_ptr<Engine> cpu = make_cpu_engine();
    const std::unique_ptr<Engine> gpu = make_gpu_engine(0);
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      Trial expected(*cpu, seed);
      Trial actual(*gpu, seed);
      scenario(expected);
      scenario(actual);
      for (std::size_t line = 0; line < lesser(expected.log.size(), actual.log.size()); ++line) {
        ASSERT_EQ(actual.log[line], expected.log[line]) << "seed " << seed << ", note " << line;
      }
      ASSERT_EQ(actual.log.size(), expected.log.size()) << "seed " << seed;
    }
  }
};

TEST_P(Engines, ParseAlike) { expect_agreement(300, parse_text); }
TEST_P(Engines, ParseExtremesAlike) { expect_agreement(1, parse_extremes); }
TEST_P(Engines, DeriveColumnsAlike) { expect_agreement(20, derive_columns); }
TEST_P(Engines, MakeCellsOfViewsAlike) { expect_agreement(20, send_views); }
TEST_P(Engines, EvaluateAlike) { expect_agreement(150, evaluate_expressions); }
TEST_P(Engines, JoinAlike) { expect_agreement(100, join_tables); }
TEST_P(Engines, PartitionAlike) { expect_agreement(80, partition_rows); }
TEST_P(Engines, WriteAlike) { expect_agreement(100, write_rows); }
TEST_P(Engines, SortAlike) { expect_agreement(60, sort_records); }
TEST_P(Engines, GroupAlike) { expect_agreement(60, group_rows); }
TEST_P(Engines, GroupDenselyAlike) { expect_agreement(60, group_rows_densely); }

TEST_P(Engines, AnIndexStaysWithinItsEstimate) {
  constexpr std::uint32_t kRows = 20'000;
  constexpr std::uint64_t kLaneBytes = 128 << 10;
  Table table{{""}};
  while (table.size() < kRows) table.push_back({std::to_string(table.size())});
  const std::string bytes = page_of(table);
  const std::vector<RowPage> pages{{{bytes.data(), bytes.size()}, kRows}};
  const std::uint64_t estimate = make_gpu_engine(0)->index_bytes(kRows, bytes.size(), 1);
  const std::unique_ptr<Engine> engine = make_gpu_engine(estimate + kLaneBytes);
  EXPECT_EQ(engine->index(*engine->lane(0), pages, {1, {.parts = 1, .hash_mask = 3}}, {})->null_keys, 1U);
}

TEST_P(Engines, AFullDeviceNamesTheFlagAndRecovers) {
  const std::unique_ptr<Engine> engine = make_gpu_engine(1 << 20);
  Block held = engine->allocate(MemorySpace::kDevice, 600 << 10);
  try {
    engine->allocate(MemorySpace::kDevice, 600 << 10);
    ADD_FAILURE() << "the cap was passed";
  } catch (const GpuError& error) {
    EXPECT_NE(std::string_view(error.what()).find("--gpu-memory"), std::string_view::npos) << error.what();
  }
  held.reset();
  EXPECT_NE(engine->allocate(MemorySpace::kDevice, 600 << 10), nullptr);
}

INSTANTIATE_TEST_SUITE_P(, Engines, testing::Values("Gpu"), [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace saltjoin::test
