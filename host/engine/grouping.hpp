// The two ways in which an engine reduces rows to groups: in a hash table, or in an array.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/arena.hpp"
#include "engine/batch.hpp"
#include "row/measure.hpp"

namespace saltjoin {

class Lane;

// The first row whose value an aggregate cannot take.
struct BadValue {
  std::uint32_t row = 0;
  std::uint32_t measure = 0;
  ValueKind kind = ValueKind::kGood;
};

struct Combined {
  std::vector<std::uint32_t> scales;  // For each measure, the most decimals that were added.
  RowCount bad_numbers = 0;
  std::optional<BadValue> bad_value;  // The first by row id.
};

// A combiner that has taken all its rows. Workers may merge and read different ranges of its groups side by side.
class HostGroups {
 public:
  virtual ~HostGroups() = default;

  [[nodiscard]] virtual std::uint64_t count() const = 0;
  // Groups that came in the order of their keys have no hashes yet. They can be merged only with others of that sort.
  [[nodiscard]] virtual bool is_in_key_order() const = 0;
  virtual void hash_groups() = 0;
  // Moves those of the groups that `earlier` has too into that one, which this one must then outlive.
  virtual void merge_into(HostGroups& earlier, std::uint64_t first, std::uint64_t end) = 0;
  // Hands over the partials of the groups that are left. Each may be read once.
  virtual void read(Arena& arena, std::uint64_t first, std::uint64_t end,
                    const std::function<void(const Batch&)>& take) = 0;
};

// Reduces rows to one partial for each group. On a device it belongs to its lane; on the host any one worker at a time
// may use it.
class Combiner {
 public:
  virtual ~Combiner() = default;

  virtual Combined add_rows(const Batch& rows) = 0;
  virtual void add_partials(const Batch& partials) = 0;
  [[nodiscard]] virtual std::uint64_t bytes() const = 0;
  // Hands over all partials, at most `slice_rows` at a time, and starts afresh.
  virtual void drain(std::uint32_t slice_rows, const std::function<void(const Batch&)>& take) = 0;
  // Null unless it is a table in host memory.
  virtual HostGroups* as_host_groups() { return nullptr; }
};

// A promise that rows with the same position in this column of their row id are in one group.
struct DenseGroupIds {
  std::uint32_t row_id_column = 0;
  std::uint64_t count = 0;  // All positions are below this.
};

// Groups in one array that all workers share. They are found by position, without a look at their keys.
class DenseGroups {
 public:
  virtual ~DenseGroups() = default;

  // Workers call these three side by side. A row whose position is missing goes to `others`.
  virtual Combined add_rows(Lane& lane, unsigned worker, const Batch& rows, Combiner& others) = 0;
  virtual void add_partials(Lane& lane, unsigned worker, const Batch& partials, Combiner& others) = 0;
  // The keys and extremes that this worker has stored beside the array.
  [[nodiscard]] virtual std::uint64_t text_bytes(unsigned worker) const = 0;

  // Call this after the last rows have been added.
  virtual void close() = 0;
  // Hands over a partial for each position in [first, end) that has rows. Each may be read once.
  virtual void read(Lane& lane, std::uint64_t first, std::uint64_t end,
                    const std::function<void(const Batch&)>& take) = 0;
};

}  // namespace saltjoin
