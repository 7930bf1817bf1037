#include "cuda/index.hpp"

#include <algorithm>
#include <numeric>

#include "cuda/groups.hpp"
#include "cuda/pages.hpp"
#include "cuda/stages.hpp"

namespace saltjoin::gpu {
namespace {

struct CompareRecords {
  Span<const char*> records;
  std::uint32_t parts;

  SJ_DEVICE int operator()(std::uint32_t a, std::uint32_t b) const {
    return compare_keys(RecordKey{records[a]}, RecordKey{records[b]}, parts);
  }
};

struct HashedRows {
  Pairs pairs;
  std::uint64_t row_sum;
};

// Fills `records`, and leaves out those with a null key.
HashedRows hash_records(Work work, const PagesView& pages, Span<const char*> records, KeyPlan key) {
  const Pairs all = work.take_pairs(records.size());
  const Sums<2> keyed = sum_each<2>(work, records.size(), [=] SJ_DEVICE(std::uint32_t row) {
    const char* record = pages.record(row);
    const bool has_null_key = is_null_key(RecordKey{record}, key);
    records[row] = has_null_key ? nullptr : record;
    all.keys[row] = hash_key(RecordKey{record}, key);
    all.rows[row] = row;
    return has_null_key ? Sums<2>{} : Sums<2>{{1, row}};
  });
  if (keyed.of[0] == records.size()) return {all, keyed.of[1]};
  const Span<std::uint32_t> rows =
      indices_where(work, records.size(), [=] SJ_DEVICE(std::uint32_t row) { return records[row] != nullptr; });
  require(rows.size() == keyed.of[0], "an index's null keys are miscounted");
  const Span<std::uint64_t> hashes =
      tabulate<std::uint64_t>(work, rows.size(), [=] SJ_DEVICE(std::uint32_t at) { return all.keys[rows[at]]; });
  return {{hashes, rows}, keyed.of[1]};
}

// Returns the number of keys with several rows.
RowCount fill_index(Work work, IndexView index, const Groups& groups, Span<const char*> records) {
  for_each(work, index.records.size(),
           [=] SJ_DEVICE(std::uint32_t at) { index.records[at] = records[groups.sorted.rows[at]]; });
  const Sums<1> duplicates = sum_each<1>(work, groups.count(), [=] SJ_DEVICE(std::uint32_t group) {
    const std::uint64_t hash = groups.sorted.keys[groups.starts[group]];
    index.segments[group] = {hash, Found::word_of(groups.starts[group], groups.rows(group))};
    Atomic(index.directory[index.slot_of(hash)]).add(1);
    return Sums<1>{{groups.rows(group) > 1}};
  });
  require(duplicates.of[0] <= groups.count(), "an index has more repeated keys than keys");
  work.scan(index.directory);
  return duplicates.of[0];
}

// A slot is in order of hash and key, so even a crowded one is searched in a few steps.
template <typename Key>
SJ_DEVICE Segment* find_segment(const IndexView& index, std::uint64_t hash, Key key, std::uint32_t parts) {
  if (index.segments.empty()) return nullptr;
  const std::uint64_t slot = index.slot_of(hash);
  for (std::uint32_t low = index.directory[slot], high = index.directory[slot + 1]; low < high;) {
    const std::uint32_t middle = low + (high - low) / 2;
    Segment& segment = index.segments[middle];
    int order = compare_words(segment.hash, hash);
    if (order == 0)
      order = compare_keys(RecordKey{index.records[Found(Atomic(segment.found).load()).first()]}, key, parts);
    if (order == 0) return &segment;
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return nullptr;
}

// Looks every record up by its own key, so that no match can be lost to a wrong hash, segment or slot. Waits.
void check_index(Work work, IndexView index, KeyPlan key) {
  const Sums<1> found = sum_each<1>(work, index.records.size(), [=] SJ_DEVICE(std::uint32_t at) {
    const RecordKey own{index.records[at]};
    const Segment* segment = find_segment(index, hash_key(own, key), own, key.parts);
    return Sums<1>{{segment != nullptr && at - Found(segment->found).first() < Found(segment->found).rows()}};
  });
  require(found.of[0] == index.records.size(), "an index does not find all of its rows");
}

// The table of hot keys is made anew whenever it grows. The host orders so few records sooner than a device could be
// asked to.
bool suits_host(std::span<const RowPage> pages) {
  constexpr std::uint32_t kMostRows = 4096;
  return pages.size() == 1 && pages[0].bytes.space != MemorySpace::kDevice && pages[0].rows <= kMostRows;
}

void fill_from_host(Work kept, SortedIndex& index, RowPage page, KeyPlan key) {
  using Hashed = std::pair<std::uint64_t, const char*>;
  std::vector<Hashed> rows;
  for (std::uint32_t row = 0; row < page.rows; ++row) {
    const RecordKey own{record_of(page.bytes.data, row)};
    if (!is_null_key(own, key)) rows.emplace_back(hash_key(own, key), own.at);
  }
  const auto is_before = [&](Hashed a, Hashed b) {
    return a.first != b.first ? a.first < b.first
                              : compare_keys(RecordKey{a.second}, RecordKey{b.second}, key.parts) < 0;
  };
  std::ranges::stable_sort(rows, is_before);
  const char* const copy = kept.upload(page.bytes.data, page.bytes.size).data();
  std::vector<const char*> records;
  std::vector<Segment> segments;
  for (std::uint32_t at = 0, first = 0; at < rows.size(); ++at) {
    records.push_back(copy + (rows[at].second - page.bytes.data));
    if (at + 1 < rows.size() && !is_before(rows[at], rows[at + 1])) continue;
    segments.push_back({rows[at].first, Found::word_of(first, at + 1 - first)});
    index.duplicate_keys += at != std::exchange(first, at + 1) ? 1 : 0;
  }
  std::vector<std::uint32_t> directory(segments.size() + 1);
  for (const Segment& segment : segments) ++directory[scale_hash(segment.hash, segments.size()) + 1];
  std::partial_sum(directory.begin(), directory.end(), directory.begin());
  index.view = {kept.upload(records), kept.upload(segments), kept.upload(directory)};
  index.null_keys = page.rows - rows.size();
}

void fill_on_device(Work kept, Work scratch, SortedIndex& index, std::span<const RowPage> pages, KeyPlan key) {
  const PagesView view(kept, pages);
  const Span<const char*> records = scratch.take<const char*>(view.rows());
  const HashedRows hashed = hash_records(scratch, view, records, key);
  const Groups groups = group_by_key(scratch, hashed.pairs, hashed.row_sum, CompareRecords{records, key.parts});
  index.view = {kept.take<const char*>(groups.sorted.rows.size()), kept.take<Segment>(groups.count()),
                kept.take_zeros<std::uint32_t>(groups.starts.size())};
  index.null_keys = view.rows() - groups.sorted.rows.size();
  index.duplicate_keys = fill_index(scratch, index.view, groups, records);
}

// As much of a key as the host needs to compare it with another.
struct KeyPrint {
  static constexpr std::uint32_t kBytes = 20;

  std::uint64_t hash;
  std::uint32_t size;
  char start[kBytes];

  bool operator==(const KeyPrint&) const = default;
};

template <typename Key>
SJ_DEVICE void print_key(KeyPrint& print, Key key, const KeyPlan& plan) {
  print.hash = hash_key(key, plan);
  for (std::uint32_t part = 0; part < plan.parts; ++part) {
    const Cell cell = key.next();
    for (std::uint32_t at = 0; at < cell.size && print.size + at < KeyPrint::kBytes; ++at) {
      print.start[print.size + at] = cell.data[at];
    }
    print.size += cell.size;
  }
}

}  // namespace

std::uint64_t index_bytes(RowCount rows, std::uint64_t record_bytes) {
  constexpr std::uint64_t kKeptPerRow = sizeof(char*) + sizeof(Segment) + 4;
  constexpr std::uint64_t kHashingPerRow = sizeof(char*) + 12 + 4 + 12;  // An address and a pair; with nulls, more.
  const std::uint64_t bytes = record_bytes + rows * (kKeptPerRow + kHashingPerRow + kGroupingBytesPerRow);
  return bytes + bytes / 8;  // An arena's chunks are that much larger than what is asked.
}

std::unique_ptr<Index> build_index(Work work, DeviceMemory& memory, std::span<const RowPage> pages,
                                   const KeyPlan& key) {
  auto index = std::make_unique<SortedIndex>(memory);
  if (pages.empty()) return index;
  const Work kept = work.in(index->arena);
  // The scratch memory is not from the lane's arena, which would then stay as large as the largest index.
  Arena scratch_arena = memory.arena();
  const Work scratch = work.in(scratch_arena);
  suits_host(pages) ? fill_from_host(kept, *index, pages[0], key) : fill_on_device(kept, scratch, *index, pages, key);
  check_index(scratch, index->view, key);
  return index;
}

Matches probe(Work work, const Batch& rows, const KeyPlan& key, const Index* index, Mark mark) {
  const Span<std::uint64_t> found = work.take<std::uint64_t>(rows.count);
  const RowsView keys(work, rows, 0, key.parts);
  const IndexView view = view_of(index);
  const Sums<4> sums = sum_each<4>(work, rows.count, [=] SJ_DEVICE(std::uint32_t row) {
    const bool has_null_key = is_null_key(RowKey{keys, row}, key);
    const std::uint64_t hash = hash_key(RowKey{keys, row}, key);
    Segment* segment = has_null_key ? nullptr : find_segment(view, hash, RowKey{keys, row}, key.parts);
    if (segment == nullptr) {
      found[row] = has_null_key ? Found::kNullKey : Found::kNothing;
      return Sums<4>{{0, has_null_key, 0, 0}};
    }
    std::uint64_t word = Atomic(segment->found).load();
    bool marks_first = false;
    if (mark == Mark::kYes && !Found(word).marked()) {
      word |= Found::kMarkBit;
      marks_first = !Found(Atomic(segment->found).exchange(word)).marked();
    }
    found[row] = word;
    return Sums<4>{{1, 0, Found(word).rows(), marks_first ? Found(word).rows() : 0}};
  });
  require(sums.of[0] <= rows.count && sums.of[1] <= rows.count - sums.of[0] && sums.of[2] >= sums.of[0] &&
              sums.of[2] <= sums.of[0] * view.records.size() && sums.of[3] <= view.records.size(),
          "a probe's matches are miscounted");
  return {.index = index,
          .found = found.data(),
          .count = rows.count,
          .matched = static_cast<std::uint32_t>(sums.of[0]),
          .null_keys = static_cast<std::uint32_t>(sums.of[1]),
          .pairs = sums.of[2],
          .newly_marked = sums.of[3]};
}

void check_sample(Work work, const Batch& rows, const KeyPlan& key, const Matches& matches) {
  constexpr std::uint32_t kSampledRows = 16;
  const RowsView keys(work, rows, 0, key.parts);
  const Span<const char*> records = view_of(matches.index).records;
  const Span<const std::uint64_t> words = found_words(matches);
  const std::uint32_t count = lesser(rows.count, kSampledRows);
  const Span<KeyPrint> prints = work.take_zeros<KeyPrint>(std::size_t{2} * count);
  for_each(work, count, [=] SJ_DEVICE(std::uint32_t sample) {
    const auto row = static_cast<std::uint32_t>(sample * words.size() / count);
    const Found found(words[row]);
    if (!found.matched()) return;
    print_key(prints[sample], RowKey{keys, row}, key);
    print_key(prints[count + sample], RecordKey{records[found.first() + row % found.rows()]}, key);
  });
  const std::vector<KeyPrint> fetched = work.fetch_all(prints);
  require(std::equal(fetched.begin(), fetched.begin() + count, fetched.begin() + count),
          "two rows were matched whose keys differ");
}

const std::uint32_t* route(Work work, const Batch& rows, const KeyPlan& key, const Index* hot, Spread spread,
                           std::span<const std::uint32_t> anchors) {
  const RowsView keys(work, rows, 0, key.parts);
  const IndexView view = view_of(hot);
  std::vector<std::uint32_t> rising(anchors.begin(), anchors.end());
  std::ranges::sort(rising);
  const Span<std::uint32_t> unsalted = work.upload(rising);
  const Span<std::uint32_t> routes = tabulate<std::uint32_t>(work, rows.count, [=] SJ_DEVICE(std::uint32_t row) {
    const std::uint32_t before = count_leading(unsalted.size(), [&](std::uint32_t at) { return unsalted[at] < row; });
    const std::uint64_t hash = hash_key(RowKey{keys, row}, key);
    if (before < unsalted.size() && unsalted[before] == row) return spread.home(hash);
    if (is_null_key(RowKey{keys, row}, key)) return spread.anywhere(row);
    return find_segment(view, hash, RowKey{keys, row}, key.parts) != nullptr ? spread.salted(hash, row)
                                                                             : spread.home(hash);
  });
  return routes.data();
}

}  // namespace saltjoin::gpu
