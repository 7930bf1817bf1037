// Rows or partials to one partial for each group. An accumulator is itself a partial, so one set of kernels serves
// every round.
#include "cuda/stages.hpp"
#include "cuda/tiles.hpp"

namespace saltjoin::gpu {
namespace {

enum class Source : bool { kRows, kPartials };

constexpr std::uint32_t kNoRow = ~std::uint32_t{0};

struct CompareRows {
  RowsView rows;
  std::uint32_t parts;

  SJ_DEVICE int operator()(std::uint32_t a, std::uint32_t b) const {
    return compare_keys(RowKey{rows, a}, RowKey{rows, b}, parts);
  }
};

// What the values of a batch have shown. The words are: the bad numbers, the first bad value, each measure's scale.
class Findings {
 public:
  Findings(Work work, std::size_t measures) : words_(work.take_zeros<std::uint64_t>(kFirstScale + measures)) {}

  [[nodiscard]] SJ_DEVICE Atomic<std::uint64_t> bad_numbers() const { return Atomic(words_[0]); }
  [[nodiscard]] SJ_DEVICE Atomic<std::uint64_t> bad_value() const { return Atomic(words_[1]); }
  [[nodiscard]] SJ_DEVICE Atomic<std::uint64_t> scale(std::uint32_t measure) const {
    return Atomic(words_[kFirstScale + measure]);
  }

  // Packs a bad value into a word. The word is never 0, because the kind is never kNull.
  SJ_DEVICE static std::uint64_t word_of(BadValue bad) {
    return std::uint64_t{bad.row} << 32 | bad.measure << 8 | static_cast<std::uint8_t>(bad.kind);
  }
  SJ_HOST_DEVICE static BadValue bad_value_of(std::uint64_t word) {
    return {static_cast<std::uint32_t>(word >> 32), static_cast<std::uint32_t>(word) >> 8,
            static_cast<ValueKind>(word & 0xFF)};
  }

  [[nodiscard]] Combined fetch(Work work) const {
    const std::vector<std::uint64_t> words = work.fetch_all(words_);
    Combined combined{{words.begin() + kFirstScale, words.end()}, words[0]};
    if (words[1] != 0) combined.bad_value = bad_value_of(words[1]);
    return combined;
  }

 private:
  static constexpr std::uint32_t kFirstScale = 2;

  Span<std::uint64_t> words_;
};

// One round of the tiled reduction, as its kernels see it.
struct Round {
  Tiles tiles;
  RowsView from;
  Source source;
  NewRows to;
  Findings findings;
  std::uint32_t parts;
  std::uint32_t row_id_columns;
  char point;
  bool bad_numbers_are_null;

  // Compares the row ids that start at `column`.
  [[nodiscard]] SJ_DEVICE int compare_row_ids(std::uint32_t a, std::uint32_t b, std::uint32_t column) const {
    int order = 0;
    for (std::uint32_t at = column; at < column + row_id_columns && order == 0; ++at) {
      order = compare_words(position_of(from.at(a, at)), position_of(from.at(b, at)));
    }
    return order;
  }

  SJ_DEVICE void note_bad_value(BadValue bad) const {
    const std::uint64_t word = Findings::word_of(bad);
    for (;;) {
      const std::uint64_t seen = findings.bad_value().load();
      const int order = seen == 0 ? -1 : compare_row_ids(bad.row, Findings::bad_value_of(seen).row, parts);
      if (order > 0 || (order == 0 && word > seen) || findings.bad_value().replace(seen, word)) return;
    }
  }

  // Notes a value that is neither good nor null.
  SJ_DEVICE bool is_good(std::uint32_t row, Measure measure, std::uint32_t index, Number& number) const {
    if (measure.function == Function::kCountRows) return true;
    const ValueKind kind = read_value(from.at(row, measure.column), measure, point, bad_numbers_are_null, number);
    if (kind == ValueKind::kIgnored) findings.bad_numbers().add(1);
    if (is_fault(kind)) note_bad_value({row, index, kind});
    return kind == ValueKind::kGood;
  }
};

std::uint32_t total_bytes(Measure measure) {
  if (measure.adds_floats()) return sizeof(FloatTotal);
  return is_extreme(measure.function) ? 0 : adds_numbers(measure.function) ? kWideTotalBytes : kCountBytes;
}

void fold_keys_and_row_ids(Work work, const Round& round) {
  for_each(work, round.tiles.accumulators, [=] SJ_DEVICE(std::uint32_t accumulator) {
    const Members members = round.tiles.members(accumulator);
    if (members.count == 0) return;
    std::uint32_t first = members[0];
    for (std::uint32_t member = 1; member < members.count; ++member) {
      if (round.compare_row_ids(members[member], first, round.parts) < 0) first = members[member];
    }
    for (std::uint32_t column = 0; column < round.parts + round.row_id_columns; ++column) {
      round.to.at(accumulator, column) = round.from.at(first, column);
    }
  });
}

void fold_extremes(Work work, const Round& round, Measure measure, std::uint32_t index) {
  for_each(work, round.tiles.accumulators, [=] SJ_DEVICE(std::uint32_t accumulator) {
    const Members members = round.tiles.members(accumulator);
    if (members.count == 0) return;
    std::uint32_t best = kNoRow;
    for (std::uint32_t member = 0; member < members.count; ++member) {
      const std::uint32_t row = members[member];
      if (Number number{}; !round.is_good(row, measure, index, number)) continue;
      const int order = best == kNoRow ? -1
                                       : compare_extremes(round.from.at(row, measure.column),
                                                          round.from.at(best, measure.column), measure, round.point);
      if (order < 0 || (order == 0 && round.compare_row_ids(row, best, measure.column + 1) < 0)) best = row;
    }
    for (std::uint32_t column = measure.column; column <= measure.column + round.row_id_columns; ++column) {
      round.to.at(accumulator, column) = best == kNoRow ? missing_cell() : round.from.at(best, column);
    }
  });
}

// `texts` has room for each accumulator's total.
void fold_totals(Work work, const Round& round, Measure measure, std::uint32_t index, Span<char> texts) {
  const std::size_t room = total_bytes(measure);
  for_each(work, round.tiles.accumulators, [=] SJ_DEVICE(std::uint32_t accumulator) {
    const Members members = round.tiles.members(accumulator);
    if (members.count == 0) return;
    Total total{};
    Wide wide{};
    for (std::uint32_t member = 0; member < members.count; ++member) {
      if (round.source == Source::kPartials) {
        add_total(total, round.from.at(members[member], measure.column), OwnWide{&wide});
      } else if (Number number{}; round.is_good(members[member], measure, index, number)) {
        if (adds_numbers(measure.function)) {
          add_value(total, round.from.at(members[member], measure.column), measure.type, number, OwnWide{&wide});
        } else {
          ++total.count;
        }
      }
    }
    if (total.scale != 0) round.findings.scale(index).raise(total.scale);
    char* text = texts.part(accumulator * room, total_cell_size(total)).data();
    round.to.at(accumulator, measure.column) = write_total(total, text, OwnWide{&wide});
  });
}

void fold_float_totals(Work work, const Round& round, Measure measure, Span<char> texts) {
  for_each(work, round.tiles.accumulators, [=] SJ_DEVICE(std::uint32_t accumulator) {
    const Members members = round.tiles.members(accumulator);
    if (members.count == 0) return;
    FloatTotal total{};
    for (std::uint32_t member = 0; member < members.count; ++member) {
      const Cell value = round.from.at(members[member], measure.column);
      if (!is_null(value)) round.source == Source::kPartials ? total.add_partial(value) : total.add(value);
    }
    char* text = texts.part(accumulator * sizeof total, sizeof total).data();
    store_unaligned(text, total);
    round.to.at(accumulator, measure.column) = {text, sizeof total, 0};
  });
}

Groups group_rows(Work work, const RowsView& rows, std::uint32_t count, KeyPlan key) {
  const Pairs pairs = work.take_pairs(count);
  for_each(work, count, [=] SJ_DEVICE(std::uint32_t row) {
    pairs.keys[row] = hash_key(RowKey{rows, row}, key);
    pairs.rows[row] = row;
  });
  return group_by_key(work, pairs, CompareRows{rows, key.parts});
}

Rows reduce(Work work, const Rows& rows, Source source, const GroupPlan& plan, const Findings& findings) {
  const RowsView from(work, rows);
  const Tiles tiles = cut_into_tiles(work, group_rows(work, from, rows.count, plan.key));
  Round round{tiles,
              from,
              source,
              NewRows(work, tiles.accumulators, plan.width()),
              findings,
              plan.key.parts,
              plan.row_id_columns,
              plan.point,
              plan.bad_numbers_are_null};
  std::vector<Span<char>> texts;
  texts.reserve(plan.measures.size());
  for (const Measure& measure : plan.measures) {
    texts.push_back(work.take<char>(std::size_t{tiles.accumulators} * total_bytes(measure)));
  }
  const Rows accumulators = round.to.rows();
  for (;;) {
    fold_keys_and_row_ids(work, round);
    for (std::uint32_t index = 0; index < plan.measures.size(); ++index) {
      const Measure& measure = plan.measures[index];
      is_extreme(measure.function) ? fold_extremes(work, round, measure, index)
      : measure.adds_floats()      ? fold_float_totals(work, round, measure, texts[index])
                                   : fold_totals(work, round, measure, index, texts[index]);
    }
    if (!round.tiles.next_round()) return accumulators.slice(0, tiles.groups.count());
    round.from = RowsView(work, accumulators);
    round.source = Source::kPartials;
  }
}

}  // namespace

Rows reduce_rows(Work work, const Rows& rows, const GroupPlan& plan, Combined& combined) {
  const Findings findings(work, plan.measures.size());
  Rows partials = reduce(work, rows, Source::kRows, plan, findings);
  combined = findings.fetch(work);
  return partials;
}

Rows reduce_partials(Work work, const Rows& partials, const GroupPlan& plan) {
  return reduce(work, partials, Source::kPartials, plan, Findings(work, plan.measures.size()));
}

std::uint64_t reduce_bytes_per_partial(const GroupPlan& plan) {
  std::uint64_t bytes = 12 + kGroupingBytesPerRow + 4 + plan.width() * sizeof(Cell);  // With a pair and a tile's start.
  for (const Measure& measure : plan.measures) bytes += total_bytes(measure);
  return bytes;
}

}  // namespace saltjoin::gpu
