// Sorts records by their first cells: stable radix sorts of 64-bit words, from the key's last word to its first. Each
// sorts only the bits in which its words differ. Texts that agree beyond the bytes that this covers are merge-sorted.
#include <bit>

#include "cuda/groups.hpp"
#include "cuda/pages.hpp"
#include "cuda/stages.hpp"

namespace saltjoin::gpu {
namespace {

constexpr std::uint32_t kWordTextBytes = 7;
constexpr std::uint32_t kMostTextWords = 12;

SJ_DEVICE Cell cell_in(const char* record, std::uint32_t column) {
  for (; column != 0; --column) read_cell(record);
  return read_cell(record);
}

// Seven bytes of the text, padded with zeros, and then a byte that puts a null before a text that ends there, and that
// before one that goes on.
SJ_DEVICE std::uint64_t text_word(Cell text, std::uint32_t word) {
  const std::uint32_t skipped = lesser(text.size, word * kWordTextBytes);
  const std::uint32_t rest = text.size - skipped;
  const std::uint64_t bytes = rest == 0 ? 0 : swap_bytes(load_word(text.data + skipped, lesser(rest, kWordTextBytes)));
  return is_null(text) ? 0 : bytes | (lesser(rest, kWordTextBytes + 1) + 1);
}

struct CompareSortKeys {
  Span<const char*> records;
  SortKey key;

  SJ_DEVICE int operator()(std::uint32_t a, std::uint32_t b) const {
    RecordKey first{records[a]};
    RecordKey second{records[b]};
    int order = 0;
    for (std::uint32_t column = 0; column < key.texts + key.positions && order == 0; ++column) {
      const Cell one = first.next();
      const Cell other = second.next();
      if (column >= key.texts) {
        order = compare_words(position_of(one), position_of(other));
      } else {
        order = is_null(one) != is_null(other) ? (is_null(one) ? -1 : 1) : compare_bytes(one, other);
      }
    }
    return order;
  }
};

// The order so far of some records.
struct Ordering {
  Span<const char*> records;
  Pairs pairs;
  Pairs spare;
};

// A text's word has that number; a position is one word.
void sort_by_word(Work work, Ordering& ordering, std::uint32_t column, std::optional<std::uint32_t> word) {
  const Arena::Scope scope(work.arena());
  const Span<const char*> records = ordering.records;
  const Pairs pairs = ordering.pairs;
  const bool is_text = word.has_value();
  const std::uint32_t number = word.value_or(0);
  std::uint64_t* differing = work.take_zeros<std::uint64_t>(1).data();
  for_each(work, records.size(), [=] SJ_DEVICE(std::uint32_t at) {
    const auto word_of = [&](std::uint32_t row) {
      const Cell cell = cell_in(records[row], column);
      return is_text ? text_word(cell, number) : position_of(cell);
    };
    pairs.keys[at] = word_of(pairs.rows[at]);
    Atomic(*differing).set_bits(pairs.keys[at] ^ word_of(0));
  });
  const std::uint64_t bits = work.fetch(differing);
  if (bits != 0) work.sort(ordering.pairs, ordering.spare, {std::countr_zero(bits), 64 - std::countl_zero(bits)});
  work.wait();
}

std::uint32_t words_of_longest(Work work, Span<const char*> records, std::uint32_t column) {
  std::uint32_t* longest = work.take_zeros<std::uint32_t>(1).data();
  for_each(work, records.size(),
           [=] SJ_DEVICE(std::uint32_t row) { Atomic(*longest).raise(cell_in(records[row], column).size); });
  return greater(static_cast<std::uint32_t>(divide_up(work.fetch(longest), kWordTextBytes)), 1U);
}

void settle_long_texts(Work work, Ordering& ordering, SortKey key) {
  const CompareSortKeys compare{ordering.records, key};
  const Pairs pairs = ordering.pairs;
  const Sums<1> descents = sum_each<1>(work, pairs.rows.size(), [=] SJ_DEVICE(std::uint32_t at) {
    pairs.keys[at] = 0;
    return Sums<1>{{at != 0 && compare(pairs.rows[at - 1], pairs.rows[at]) > 0}};
  });
  if (descents.of[0] != 0) ordering.pairs = merge_sort(work, pairs, ordering.spare, compare);
}

// Waits.
void list_in_order(Work work, const PagesView& view, SortKey key, Span<const char*> sorted) {
  const Span<const char*> records = work.take<const char*>(view.rows());
  const Pairs unsorted = work.take_pairs(view.rows());
  for_each(work, view.rows(), [=] SJ_DEVICE(std::uint32_t row) {
    records[row] = view.record(row);
    unsorted.rows[row] = row;
  });
  Ordering ordering{records, unsorted, work.take_pairs(view.rows())};
  for (std::uint32_t column = key.texts + key.positions; column-- != key.texts;) {
    sort_by_word(work, ordering, column, std::nullopt);
  }
  bool has_long_texts = false;
  for (std::uint32_t column = key.texts; column-- != 0;) {
    const std::uint32_t words = words_of_longest(work, records, column);
    has_long_texts |= words > kMostTextWords;
    for (std::uint32_t word = lesser(words, kMostTextWords); word-- != 0;) sort_by_word(work, ordering, column, word);
  }
  if (has_long_texts) settle_long_texts(work, ordering, key);
  const Span<std::uint32_t> rows = ordering.pairs.rows;
  const CompareSortKeys compare{records, key};
  // The sort is stable, so each row comes strictly after the one before it. Then none can be lost or repeated either.
  const Sums<1> in_order = sum_each<1>(work, rows.size(), [=] SJ_DEVICE(std::uint32_t at) {
    const std::uint32_t row = rows[at];
    const std::uint32_t before = rows[at == 0 ? 0 : at - 1];
    if (greater(row, before) >= records.size()) return Sums<1>{};
    sorted[at] = records[row];
    const int order = at == 0 ? -1 : compare(before, row);
    return Sums<1>{{order < 0 || (order == 0 && before < row)}};
  });
  require(in_order.of[0] == rows.size(), "sorted rows are out of order, or are not those that entered the sort");
}

Batch cells_of_records(Work work, Span<const char*> records, std::uint32_t width) {
  const NewRows cells(work, static_cast<std::uint32_t>(records.size()), width);
  for_each(work, records.size(), [=] SJ_DEVICE(std::uint32_t row) {
    const char* record = records[row];
    for (std::uint32_t column = 0; column < width; ++column) cells.at(row, column) = read_cell(record);
  });
  return cells.rows();
}

// The list is taken from the arena of `kept`. Waits.
Span<const char*> distinct_records(Work scratch, Work kept, Span<const char*> records, DistinctRule rule) {
  const KeyPlan key{rule.parts, rule.nulls_match};
  const Span<std::uint32_t> places = indices_where(scratch, records.size(), [=] SJ_DEVICE(std::uint32_t at) {
    const std::uint32_t rival = rule.keeps_last ? at + 1 : at - 1;
    const RecordKey own{records[at]};
    return rival >= records.size() || is_null_key(own, key) ||
           compare_keys(own, RecordKey{records[rival]}, key.parts) != 0;
  });
  require(!places.empty(), "no row of a sort is distinct");
  const Span<const char*> distinct =
      tabulate<const char*>(kept, places.size(), [=] SJ_DEVICE(std::uint32_t at) { return records[places[at]]; });
  kept.wait();
  return distinct;
}

// Scratch memory is not from the lane's arena, which would then stay as large as the largest sort.
class RecordList final : public SortedRecords {
 public:
  RecordList(DeviceMemory& memory, std::uint32_t width) : memory_(memory), arena_(memory.arena()), width_(width) {}

  void sort(Work work, std::span<const RowPage> pages, SortKey key) {
    Arena scratch = memory_.arena();
    const PagesView view(work.in(arena_), pages);
    records_ = work.in(arena_).take<const char*>(view.rows());
    list_in_order(work.in(scratch), view, key, records_);
  }

  [[nodiscard]] RowCount rows() const override { return records_.size(); }

  Batch read(Lane& lane, RowCount first, std::uint32_t count) const override {
    const StageRange range("read sorted");
    return cells_of_records(work_of(lane), records_.part(first, count), width_);
  }

  std::unique_ptr<SortedRecords> distinct(Lane& lane, DistinctRule rule) const override {
    const StageRange range("distinct");
    auto list = std::make_unique<RecordList>(memory_, width_);
    Arena scratch = memory_.arena();
    list->records_ = distinct_records(work_of(lane).in(scratch), work_of(lane).in(list->arena_), records_, rule);
    return list;
  }

 private:
  DeviceMemory& memory_;
  Arena arena_;
  std::uint32_t width_;
  Span<const char*> records_;
};

}  // namespace

std::unique_ptr<SortedRecords> sort_records(Work work, DeviceMemory& memory, std::span<const RowPage> pages,
                                            std::uint32_t width, SortKey key) {
  const StageRange range("sort");
  auto list = std::make_unique<RecordList>(memory, width);
  list->sort(work, pages, key);
  return list;
}

}  // namespace saltjoin::gpu
