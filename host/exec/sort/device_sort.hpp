// Sorts rows in a device's memory, so that only the result has to leave it.
//
// Each lane piles its rows up as records. If all piles fit, they are sorted as one. Otherwise a lane sorts its pile
// whenever the memory is spent, and hands it to the host, which then only has to merge such runs.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/batches.hpp"
#include "storage/slabs.hpp"

namespace saltjoin {

class DeviceSort {
 public:
  // The rows have `width` columns, of which the key's come first. With a limit, only so many first rows are kept.
  // `overflow` takes the rows of each run in order, from one task.
  DeviceSort(Runtime& runtime, SortKey key, std::uint32_t width, std::optional<std::uint64_t> limit, Consumer overflow);

  // Any worker with a lane may call this.
  void add(Task& task, const Batch& rows);
  // Call this after the last row. False if the rows did not fit, and have all gone to `overflow`.
  bool close();

  // Makes close() give all rows to `overflow`.
  void give_up() { has_overflowed_ = true; }

  // The rest are for after close() has returned true.
  [[nodiscard]] std::uint64_t bytes() const { return whole_.bytes; }
  // Drops the rows that the rule does not keep, and gives their number. There must be no limit.
  RowCount keep_distinct(DistinctRule rule);
  // Takes that back.
  void keep_all();
  // Hands over all rows, in batches whose indexes give their order. If they overlap, each batch but the first begins
  // with the last row of the one before.
  void read_with_key(const Consumer& consumer, bool overlaps = false) const;
  // The same without the key's columns.
  void read(const Consumer& consumer) const;
  // Instead of read(): one task hands over one of so many equal shares, in order.
  void read_share(Task& task, std::size_t share, std::size_t shares, const Consumer& consumer) const;

 private:
  struct Pile {
    std::unique_ptr<Slabs> memory;
    std::vector<RowPage> pages;
    RowCount rows = 0;
    std::uint64_t bytes = 0;
  };
  // Those rows of a pile that are within the limit.
  struct Sorted {
    std::shared_ptr<const SortedRecords> records;
    RowCount rows = 0;
    std::uint32_t batch_rows = 1;
  };

  void store(Task& task, const Batch& rows);
  void keep(Task& task, RowPage page);
  void overflow(Task& task);
  [[nodiscard]] Sorted sort(Task& task, const Pile& pile) const;
  // Empties the task's pile.
  void drain(Task& task, const Consumer& consumer);
  [[nodiscard]] Consumer without_key(const Consumer& consumer) const;
  static void hand_over(Task& task, const Sorted& sorted, RowCount first, RowCount end, const Consumer& consumer);

  Runtime& runtime_;
  SortKey key_;
  std::uint32_t width_;
  RowCount limit_;
  Consumer overflow_;
  std::vector<Pile> piles_;  // For each lane.
  std::atomic<bool> has_overflowed_ = false;
  Pile whole_;  // It owns no memory.
  Sorted all_;
  Sorted sorted_;  // Those of all that are kept.
};

}  // namespace saltjoin
