// Brings rows with equal keys together, for the index.
//
// (hash, row) pairs are radix-sorted by just enough of the hash's top bits to make a tie between keys rare. A run of
// equal bits that is then out of order is merge-sorted by whole hash and key.
#pragma once

#include <bit>
#include <utility>

#include "cuda/algorithms.hpp"
#include "cuda/keys.hpp"

namespace saltjoin::gpu {

// The most that group_by_key() takes for each pair: a spare pair, a flag, a scan and a start, CUB's scratch, and for
// ties another scan, a place and a pair.
constexpr std::uint64_t kGroupingBytesPerRow = 12 + 4 + 4 + 1 + 4 + 4 + 12;

struct Groups {
  Pairs sorted;                // By hash, then key, then row.
  Span<std::uint32_t> starts;  // Of each group in `sorted`; then their end.

  [[nodiscard]] SJ_HOST_DEVICE std::uint32_t count() const { return static_cast<std::uint32_t>(starts.size() - 1); }
  [[nodiscard]] SJ_DEVICE std::uint32_t rows(std::uint32_t group) const { return starts[group + 1] - starts[group]; }
};

template <typename CompareRows>
SJ_DEVICE int compare_pairs(Pairs pairs, std::uint32_t a, std::uint32_t b, const CompareRows& compare_rows) {
  const int order = compare_words(pairs.keys[a], pairs.keys[b]);
  return order != 0 ? order : compare_rows(pairs.rows[a], pairs.rows[b]);
}

// Stable. Each pair finds its place in the merge of two runs by a search in the other, so no thread does a whole run.
template <typename CompareRows>
Pairs merge_sort(Work work, Pairs pairs, Pairs spare, CompareRows compare_rows) {
  const std::size_t count = pairs.keys.size();
  for (std::size_t run = 1; run < count; run *= 2) {
    for_each(work, count, [=] SJ_DEVICE(std::uint32_t at) {
      const std::size_t own = at / run * run;
      const std::size_t other = own ^ run;
      const std::uint32_t passed =
          count_leading(other < count ? lesser(run, count - other) : 0, [&](std::uint32_t step) {
            const int order = compare_pairs(pairs, static_cast<std::uint32_t>(other + step), at, compare_rows);
            return order < 0 || (order == 0 && other < own);
          });
      const std::size_t to = lesser(own, other) + (at - own) + passed;
      spare.keys[to] = pairs.keys[at];
      spare.rows[to] = pairs.rows[at];
    });
    std::swap(pairs, spare);
  }
  return pairs;
}

SJ_DEVICE inline std::uint32_t run_start(Span<std::uint64_t> hashes, std::uint32_t at, int shift) {
  return count_leading(at, [&](std::uint32_t other) { return hashes[other] >> shift < hashes[at] >> shift; });
}

// `flags` is scratch, with a word for each pair.
template <typename CompareRows>
void sort_ties(Work work, Pairs pairs, Pairs spare, Span<std::uint32_t> flags, int shift, CompareRows compare_rows) {
  const std::size_t count = pairs.keys.size();
  work.stream().clear(flags.data(), count * sizeof(std::uint32_t));
  for_each(work, count - 1, [=] SJ_DEVICE(std::uint32_t at) {
    if (compare_pairs(pairs, at, at + 1, compare_rows) > 0) Atomic(flags[run_start(pairs.keys, at, shift)]).store(1);
  });
  const Span<std::uint32_t> places = indices_where(
      work, count, [=] SJ_DEVICE(std::uint32_t at) { return flags[run_start(pairs.keys, at, shift)] != 0; });

  const Pairs ties = work.take_pairs(places.size());
  for_each(work, places.size(), [=] SJ_DEVICE(std::uint32_t tie) {
    ties.keys[tie] = pairs.keys[places[tie]];
    ties.rows[tie] = pairs.rows[places[tie]];
  });
  const Pairs sorted =
      merge_sort(work, ties, {spare.keys.part(0, places.size()), spare.rows.part(0, places.size())}, compare_rows);
  for_each(work, places.size(), [=] SJ_DEVICE(std::uint32_t tie) {
    pairs.keys[places[tie]] = sorted.keys[tie];
    pairs.rows[places[tie]] = sorted.rows[tie];
  });
}

// The sum of the row numbers below `count`.
inline std::uint64_t sum_of_rows(std::uint64_t count) { return count * (count - 1) / 2; }

// `pairs` holds hashes and rising rows, and `row_sum` is the sum of those rows, which shows if the sort loses one.
// compare_rows(a, b) orders the keys of two rows, as compare_keys() does.
template <typename CompareRows>
Groups group_by_key(Work work, Pairs pairs, std::uint64_t row_sum, CompareRows compare_rows) {
  constexpr int kPassBits = 8;
  const std::size_t count = pairs.keys.size();
  const int passes = lesser(2 * static_cast<int>(std::bit_width(count)) / kPassBits + 1, 64 / kPassBits);
  const int shift = 64 - passes * kPassBits;
  Pairs spare = work.take_pairs(count);
  work.sort(pairs, spare, {shift, 64});

  const Span<std::uint32_t> slots = work.take<std::uint32_t>(count + 1);
  const auto flag_starts = [=] SJ_DEVICE(std::uint32_t at) {
    const int order = at == 0 || at == count ? -1 : compare_pairs(pairs, at - 1, at, compare_rows);
    slots[at] = order != 0 ? 1 : 0;
    const bool descends = order > 0 || (order == 0 && pairs.rows[at - 1] >= pairs.rows[at]);
    return Sums<3>{{order != 0, descends, at == count ? 0 : pairs.rows[at]}};
  };
  Sums<3> sums = sum_each<3>(work, count + 1, flag_starts);
  if (sums.of[1] != 0) {
    sort_ties(work, pairs, spare, slots, shift, compare_rows);
    sums = sum_each<3>(work, count + 1, flag_starts);
  }
  require(sums.of[1] == 0, "sorted keys are out of order");
  require(sums.of[2] == row_sum && sums.of[0] > lesser<std::size_t>(count, 1) && sums.of[0] <= count + 1,
          "the rows that leave a sort are not those that entered it");

  const Span<std::uint32_t> starts = work.take<std::uint32_t>(sums.of[0]);
  work.scan(slots);
  for_each(work, count + 1, [=] SJ_DEVICE(std::uint32_t at) {
    if (at == count || slots[at + 1] != slots[at]) starts[slots[at]] = at;
  });
  return {pairs, starts};
}

}  // namespace saltjoin::gpu
