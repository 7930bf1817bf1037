// The stages of a join: an index of the build rows, what probing it finds, and the selection of rows that go on.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/batch.hpp"
#include "engine/plans.hpp"
#include "row/key/ordered_rows.hpp"

namespace saltjoin {

struct IndexPlan {
  std::uint32_t width = 0;  // Of the records.
  KeyPlan key;
  bool will_be_ordered = false;  // By Engine::sort_key_runs().
  // It is too large for the cache and will be probed often, and there is kCopyBytesPerRow of memory to spare, beside
  // what its records take once more.
  bool may_copy_records = false;
  static constexpr std::uint64_t kCopyBytesPerRow = 32;
};

// The distinct keys of some records, each with its rows in order and a mark. Many lanes may probe it at once.
class Index {
 public:
  virtual ~Index() = default;

  RowCount null_keys = 0;  // Rows that it left out.
  RowCount duplicate_keys = 0;
  bool holds_records = false;  // It has copied them, and no longer needs their pages.
  OrderedRows ordered;         // After Engine::sort_key_runs(). Each row then has a mark of its own.

  // The records of the keys that have no mark, in any order. None unless it can tell where they lie in its pages.
  [[nodiscard]] virtual std::optional<std::vector<const char*>> unmarked_records() const { return std::nullopt; }
  [[nodiscard]] bool is_ordered() const { return ordered.conditions != 0; }
};

enum class Mark : bool { kNo, kYes };

struct Matches {
  const Index* index = nullptr;
  const std::uint64_t* found = nullptr;  // For each row; each engine has its own meaning.
  std::uint32_t count = 0;
  std::uint32_t matched = 0;
  std::uint32_t null_keys = 0;
  RowCount pairs = 0;
  RowCount newly_marked = 0;      // Rows of the index.
  Column omitted_keys = nullptr;  // The probed keys, if the records that were found leave theirs out.
  // Only apply_conditions() sets the rest.
  RowCount mixed_pairs = 0;  // Within the rows' keys, the pairs that would order a number against a text.
  const ProbeRangeKey* bounds = nullptr;
  MatchCursor* cursors = nullptr;
};

// The columns of the probed rows that hold a Rival.
struct RivalColumns {
  std::uint32_t value = 0;
  std::uint32_t position = 0;
};

struct ConditionSearch {
  Goal goal = Goal::kAll;
  Mark mark = Mark::kNo;
  std::optional<RivalColumns> rival;
};

struct Selection {
  Matches matches;
  RowCount count = 0;
  const RowCount* starts = nullptr;  // Each probed row's first output row, then `count`. Null if each row comes once.
  const std::uint32_t* kept_rows = nullptr;  // After a filter, an engine may list the rows here instead.
};

// Gives a selection without running a kernel if the counts show that no row is kept, or that each is kept once.
inline std::optional<Selection> select_all_or_none(const Matches& matches, Emit emit) {
  if (emit.marked != emit.unmarked) return std::nullopt;
  const std::uint32_t unmatched = matches.count - matches.matched - matches.null_keys;
  const RowCount kept =
      (emit.null_keys ? matches.null_keys : 0) + (emit.unmatched ? unmatched : 0) + (emit.marked ? matches.matched : 0);
  const bool repeats = emit.marked && emit.pairs && matches.pairs != matches.matched;
  if (kept != 0 && (kept != matches.count || repeats)) return std::nullopt;
  return Selection{matches, kept, nullptr};
}

}  // namespace saltjoin
