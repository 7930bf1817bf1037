// Turns probe results into joined rows: counts each row's pairs, takes their prefix sum, and fills an output range.
#include "cpu/cells.hpp"
#include "cpu/found.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/relaxed.hpp"
#include "cpu/stages.hpp"

namespace saltjoin::cpu {
namespace {

constexpr std::size_t kUsualRecordBytes = 48;

RowCount output_rows(std::uint64_t word, Emit emit) {
  const Found found(word);
  if (!found.matched()) return (word == Found::kNullKey ? emit.null_keys : emit.unmatched) ? 1 : 0;
  if (!(found.marked() ? emit.marked : emit.unmarked)) return 0;
  return emit.pairs ? found.rows() : 1;
}

struct Sources {
  std::uint32_t* rows;  // Null if they are the output's rows.
  const char** records;
};

// After narrow(), the word of a row with several matches holds only the first, and its cursor finds the others.
void list_narrowed(const Selection& selection, std::uint32_t row, RowCount first, std::uint32_t count,
                   const Sources& sources, const char* missing_record) {
  const Matches& matches = selection.matches;
  const OrderedRows& ordered = matches.index->ordered;
  for (std::uint32_t out = 0; out < count; ++row) {
    const auto own = static_cast<std::uint32_t>(std::min(selection.starts[row + 1], first + count) - first) - out;
    if (own == 0) continue;
    std::fill_n(sources.rows + out, own, row);
    if (const Found found(matches.found[row]); found.matched() && found.is_list()) {
      ordered.list_matches<Relaxed>(matches.cursors[row], selection.starts[row] == first + out,
                                    matches.bounds + std::size_t{row} * ordered.conditions, own, sources.records + out);
    } else {
      sources.records[out] = found.matched() ? found.address() : missing_record;
    }
    out += own;
  }
}

Sources find_sources(Arena& arena, const Selection& selection, RowCount first, std::uint32_t count,
                     const char* missing_record) {
  const std::uint64_t* words = selection.matches.found;
  const auto record = [&](std::size_t row, RowCount pair) {
    return Found(words[row]).matched() ? Found(words[row]).record(pair) : missing_record;
  };
  Sources sources{nullptr, arena.take<const char*>(count)};
  if (selection.starts == nullptr) {
    for (std::uint32_t out = 0; out < count; ++out) sources.records[out] = record(first + out, 0);
    return sources;
  }
  sources.rows = arena.take<std::uint32_t>(count);
  const RowCount* starts = selection.starts;
  auto row = static_cast<std::uint32_t>(std::upper_bound(starts, starts + selection.matches.count, first) - starts - 1);
  if (selection.matches.cursors != nullptr) {
    list_narrowed(selection, row, first, count, sources, missing_record);
    return sources;
  }
  for (std::uint32_t out = 0; out < count; ++out) {
    while (starts[row + 1] <= first + out) ++row;
    sources.rows[out] = row;
    sources.records[out] = record(row, first + out - starts[row]);
  }
  return sources;
}

}  // namespace

Selection select(Arena& arena, const Matches& matches, Emit emit) {
  if (const std::optional<Selection> plain = select_all_or_none(matches, emit)) return *plain;
  auto* starts = arena.take<RowCount>(matches.count + 1);
  RowCount count = 0;
  for (std::uint32_t row = 0; row < matches.count; ++row) {
    starts[row] = count;
    count += output_rows(matches.found[row], emit);
  }
  starts[matches.count] = count;
  return {matches, count, starts};
}

Rows expand(Arena& arena, const Rows& rows, const Selection& selection, RowCount first, std::uint32_t count,
            std::span<const std::uint32_t> index_cells) {
  const std::uint32_t cells = index_cells.empty() ? 0 : *std::ranges::max_element(index_cells) + 1;
  char* missing_record = arena.take_bytes(cells);
  std::fill_n(missing_record, cells, static_cast<char>(kMissingCellByte));
  const Sources sources = find_sources(arena, selection, first, count, missing_record);

  Rows joined{count, {}};
  for (const Column column : rows.columns) {
    if (sources.rows == nullptr) {
      joined.columns.push_back(column + first);
      continue;
    }
    Cell* gathered = arena.take<Cell>(count);
    for (std::uint32_t out = 0; out < count; ++out) gathered[out] = column[sources.rows[out]];
    joined.columns.push_back(gathered);
  }

  std::vector<Cell*> targets(cells);
  for (const std::uint32_t cell : index_cells) {
    if (targets[cell] == nullptr) targets[cell] = arena.take<Cell>(count);
    joined.columns.push_back(targets[cell]);
  }
  // The probe fetched only the first record of each key.
  const bool has_later_records =
      selection.matches.pairs != selection.matches.matched || selection.matches.cursors != nullptr;
  for (std::uint32_t out = 0; out < count && cells != 0; ++out) {
    if (has_later_records && out % kPrefetchGroupRows == 0) {
      prefetch_all(std::span(sources.records + out, std::min(kPrefetchGroupRows, count - out)), kUsualRecordBytes);
    }
    const char* record = sources.records[out];
    for (Cell* target : targets) {
      const Cell cell = read_cell(record);
      if (target != nullptr) target[out] = cell;
    }
    prefetch(record);  // The probe fetched only as much as most records have.
  }
  return joined;
}

}  // namespace saltjoin::cpu
