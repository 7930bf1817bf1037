// Counts and sums for each of a known set of ids, in one array that all workers add to with atomic operations. An id's
// slot holds the id itself, so a row is matched and added within one cache line:
//
//   | the id, with its top bit flipped; 0 if the slot is empty | the least position, inverted | a word for each sum |
//
// Ids that lie close together index the array, and others go through a perfect hash function. Each worker has slots of
// its own for the ids that it meets most, so that a hot id's line is left alone.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cpu/ids.hpp"
#include "cpu/perfect_hash.hpp"

namespace saltjoin::cpu {

// Whole numbers, and texts of up to 19 digits, each have an id that no other key of their type has. All else has kNoId.
void ids_of_keys(std::span<const Cell> keys, Type type, std::uint64_t* ids);

class IdTotals {
 public:
  static constexpr std::size_t kMostSums = 6;

  // At most a prefetch group of them.
  struct Rows {
    std::span<const std::uint64_t> ids;
    const std::uint64_t* positions;
    std::array<const std::int64_t*, kMostSums> terms;  // For each sum. The caller sees to it that none overflows.
    std::uint8_t* are_added;  // 1 for the rows that may be added. Those whose id is unknown then get a 0.
  };
  struct Found {
    std::uint64_t first_position;
    const std::int64_t* sums;  // Null if no row was added.
  };

  // The most that it takes, also while it is made.
  static std::uint64_t bytes_for(RowCount ids, std::size_t sums);
  // The lists may hold kNoId. Null if they hold nothing else, or some id twice.
  static std::unique_ptr<IdTotals> make(std::span<const std::vector<std::uint64_t>> lists, std::size_t sums,
                                        const Parallel& parallel);

  IdTotals(std::size_t sums, unsigned workers);

  // Workers call this side by side.
  void add(unsigned worker, const Rows& rows);
  // Call this after the last rows, and before find().
  void close();
  // For at most a prefetch group of ids.
  void find(std::span<const std::uint64_t> ids, Found* found) const;

 private:
  static constexpr std::size_t kHeadWords = 2;
  static constexpr std::size_t kOwnSlots = 256;

  struct alignas(64) OwnSlots {
    std::array<std::array<std::uint64_t, kHeadWords + kMostSums>, kOwnSlots> slots{};
    std::array<std::uint64_t*, kOwnSlots> homes{};  // The slot in the array that each stands for.
  };

  static std::size_t stride_for(std::size_t sums);
  bool fill_by_range(std::span<const std::vector<std::uint64_t>> lists, const Parallel& parallel);
  bool fill_by_hash(std::span<const std::vector<std::uint64_t>> lists, const Parallel& parallel);
  void find_slots(std::span<const std::uint64_t> ids, PrefetchGroup<std::uint64_t*>& slots) const;
  void empty(OwnSlots& own, std::size_t number) const;
  template <std::size_t kSums>
  void add_rows(OwnSlots& own, const Rows& rows) const;

  std::size_t sums_;
  std::size_t stride_;  // In words.
  IdRange range_;
  std::optional<PerfectHash> function_;
  std::vector<Pilot> pilots_;
  Block array_;
  std::vector<OwnSlots> own_slots_;
};

}  // namespace saltjoin::cpu
