// How the kernels of an aggregation read their rows, and what they note of the values for the host.
#pragma once

#include <algorithm>
#include <vector>

#include "cuda/keys.hpp"

namespace saltjoin::gpu {

enum class Source : bool { kRows, kPartials };

// What the kernels find in a batch. The words are: the bad numbers, the first bad value, the bytes of text that slots
// have taken, the rows that lie in another key's slot, and each measure's scale.
class Findings {
 public:
  Findings(Work work, std::size_t measures) : words_(work.take_zeros<std::uint64_t>(kFirstScale + measures)) {}

  [[nodiscard]] SJ_DEVICE Atomic<std::uint64_t> bad_numbers() const { return Atomic(words_[0]); }
  [[nodiscard]] SJ_DEVICE Atomic<std::uint64_t> bad_value() const { return Atomic(words_[1]); }
  [[nodiscard]] std::uint64_t* taken_text_bytes() const { return words_.data() + 2; }
  [[nodiscard]] SJ_DEVICE Atomic<std::uint64_t> stray_rows() const { return Atomic(words_[3]); }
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

  [[nodiscard]] Combined fetch(Work work, std::uint32_t rows) const {
    const std::vector<std::uint64_t> words = work.fetch_all(words_);
    Combined combined{{words.begin() + kFirstScale, words.end()}, words[0]};
    if (words[1] != 0) combined.bad_value = bad_value_of(words[1]);
    const BadValue bad = combined.bad_value.value_or(BadValue{});
    require(words[0] <= rows * combined.scales.size() &&
                (words[1] == 0 || (bad.row < rows && bad.measure < combined.scales.size() && is_fault(bad.kind))) &&
                std::all_of(words.begin() + kFirstScale, words.end(),
                            [](std::uint64_t scale) { return scale <= kWideScale; }),
            "an aggregation's findings are out of range");
    require(words[3] == 0, "a row was added to the group of another key");
    return combined;
  }

 private:
  static constexpr std::uint32_t kFirstScale = 4;

  Span<std::uint64_t> words_;
};

// Rows or partials, as a GroupPlan lays them out.
struct Values {
  Values(Work work, const Batch& rows, Source kind, const GroupPlan& plan)
      : from(work, rows),
        source(kind),
        findings(work, plan.measures.size()),
        parts(plan.key.parts),
        row_id_columns(plan.row_id_columns),
        point(plan.point),
        bad_numbers_are_null(plan.bad_numbers_are_null) {}

  RowsView from;
  Source source;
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

  // Whether an extreme prefers the good value of row `a` to that of row `b`. Of equal values it takes the first.
  [[nodiscard]] SJ_DEVICE bool is_better(std::uint32_t a, std::uint32_t b, Measure measure) const {
    const int order = compare_extremes(from.at(a, measure.column), from.at(b, measure.column), measure, point);
    return order < 0 || (order == 0 && compare_row_ids(a, b, measure.column + 1) < 0);
  }

  SJ_DEVICE void add_to(Total& total, Wide& wide, std::uint32_t row, Measure measure, std::uint32_t index) const {
    if (source == Source::kPartials) return add_total(total, from.at(row, measure.column), OwnWide{&wide});
    if (Number number{}; is_good(row, measure, index, number)) {
      if (adds_numbers(measure.function)) {
        add_value(total, from.at(row, measure.column), measure.type, number, OwnWide{&wide});
      } else {
        ++total.count;
      }
    }
  }

  SJ_DEVICE void add_to(FloatTotal& total, std::uint32_t row, Measure measure) const {
    const Cell value = from.at(row, measure.column);
    if (!is_null(value)) source == Source::kPartials ? total.add_partial(value) : total.add(value);
  }
};

}  // namespace saltjoin::gpu
