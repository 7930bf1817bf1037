// The memory of one worker's groups, and what rows do to them. A group is a word for its finder, its first row id, and
// a state for each measure. Its key is a record.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "engine/engine.hpp"

namespace saltjoin::cpu {

constexpr std::size_t kRowIdOffset = sizeof(std::uint64_t);

template <typename T>
T& member(char* group, std::size_t offset) {
  return *reinterpret_cast<T*>(group + offset);
}

// A row's position in each input, which is compared with a group's to find the group's first row.
struct RowId {
  const Column* positions;
  std::uint32_t count;
  std::uint32_t row;

  [[nodiscard]] bool is_before(const std::uint64_t* row_id) const {
    for (std::uint32_t input = 0; input < count; ++input) {
      const std::uint64_t position = position_of(positions[input][row]);
      if (position != row_id[input]) return position < row_id[input];
    }
    return false;
  }
  void store(std::uint64_t* row_id) const {
    for (std::uint32_t input = 0; input < count; ++input) row_id[input] = position_of(positions[input][row]);
  }
};

// Keeps the earlier of the group's row id and this one.
inline void note_row_id(char* group, RowId row_id) {
  if (auto* earliest = &member<std::uint64_t>(group, kRowIdOffset); row_id.is_before(earliest)) row_id.store(earliest);
}

// The same for the rows from `first` on. Nearly always, a row's first position shows that it is the later.
inline void note_row_ids(std::span<char* const> groups, const Column* positions, std::uint32_t count,
                         std::uint32_t first) {
  if (count == 0) return;
  const Column leading = positions[0] + first;
  for (std::uint32_t at = 0; at < groups.size(); ++at) {
    if (position_of(leading[at]) <= member<std::uint64_t>(groups[at], kRowIdOffset)) [[unlikely]] {
      note_row_id(groups[at], {positions, count, first + at});
    }
  }
}

// The wide parts of sums that have outgrown 64 bits. Several workers may share them, since few sums have one.
class WideTotals {
 public:
  // Gives the total a wide part if it has none.
  Wide& of(Total& total) {
    const std::lock_guard lock(mutex_);
    if (total.wide == 0) {
      wides_.emplace_back();
      total.wide = ++count_;
    }
    return wides_[total.wide - 1];
  }
  [[nodiscard]] std::uint64_t bytes() const { return count_.load(std::memory_order_relaxed) * sizeof(Wide); }

 private:
  std::mutex mutex_;
  std::deque<Wide> wides_;
  std::atomic<std::uint32_t> count_ = 0;
};

class Groups {
 public:
  struct Keyed {
    char* group;
    const char* key;
  };

  Groups(const GroupPlan& plan, WideTotals& wides);

  [[nodiscard]] std::size_t group_bytes() const { return group_bytes_; }
  [[nodiscard]] std::uint64_t bytes() const { return taken_bytes_; }
  [[nodiscard]] RowId row_id_of(const Batch& rows, std::uint32_t column, std::uint32_t row) const {
    return {rows.columns.data() + column, plan_.row_id_columns, row};
  }

  // Allocates `before` bytes, followed by a copy of the row's key.
  char* copy_key(const Batch& rows, std::uint32_t row, std::size_t before);
  // These two take at most a prefetch group of rows, and groups[i] is that of row first + i. A new one is all zeros,
  // but for its first word and its row id.
  void add_rows(const Batch& rows, std::uint32_t first, std::span<char* const> groups, Combined& combined);
  void add_partials(const Batch& partials, std::uint32_t first, std::span<char* const> groups);
  // Adds `other` to `group`, but for the first word. The group may then point to the other's texts.
  void merge(char* group, char* other, WideTotals& others_wides);
  // Gives these groups as rows of partial aggregates. The groups cannot be used again.
  Batch partials(Arena& arena, std::span<const Keyed> groups);

 private:
  struct WideOf {
    WideTotals* wides;

    Wide& operator()(Total& total) const { return wides->of(total); }
  };

  struct Slice {
    const Batch& rows;
    std::uint32_t first;
    std::span<char* const> groups;
    std::uint32_t measure;
    Combined& combined;
  };

  [[nodiscard]] std::span<std::uint64_t> row_id_at(char* group, std::size_t offset) const {
    return {&member<std::uint64_t>(group, offset), plan_.row_id_columns};
  }
  char* take(std::size_t bytes);
  bool is_good(const Slice& slice, std::uint32_t row, Number& number) const;
  void add_counts(const Slice& slice) const;
  void add_long(const Slice& slice, std::uint32_t at, Total& total);
  void add_numbers(const Slice& slice);
  void add_floats(const Slice& slice) const;
  void add_extremes(const Slice& slice);

  const GroupPlan& plan_;
  std::vector<std::size_t> offsets_;  // Of each measure's state.
  std::size_t group_bytes_;
  Arena arena_{allocate_zeroed, std::size_t{4} << 20};
  TextPool pool_{arena_};
  std::uint64_t taken_bytes_ = 0;
  WideTotals& wides_;
};

}  // namespace saltjoin::cpu
