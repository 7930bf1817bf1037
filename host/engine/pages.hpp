// Rows as pages of records, in which they wait, travel and are sorted.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/batch.hpp"
#include "engine/memory.hpp"
#include "saltjoin/error.hpp"

namespace saltjoin {

class Lane;

// Records, as row/record.hpp lays them out.
struct RowPage {
  Bytes bytes;
  std::uint32_t rows = 0;
};

// Offsets within a page or a sort entry have 32 bits.
inline void check_record_size(std::uint64_t bytes) {
  if (bytes > std::uint64_t{3} << 30) throw Error(Status::kFailed, "a joined row is over the limit of 3G");
}

struct Packed {
  struct Part {
    std::uint32_t end = 0;  // The page starts where the one before it ends.
    std::uint32_t rows = 0;
  };
  Bytes bytes;
  std::uint32_t rows = 0;
  std::vector<Part> parts;  // One for each partition.

  [[nodiscard]] RowPage page(std::uint32_t partition) const {
    const std::uint32_t start = partition == 0 ? 0 : parts[partition - 1].end;
    return {{bytes.data + start, parts[partition].end - start, bytes.space}, parts[partition].rows};
  }
};

// The first `texts` cells of a record, as row/key/sort_key.hpp orders them, and then so many positions.
struct SortKey {
  std::uint32_t texts = 0;
  std::uint32_t positions = 0;
};

// Which record to keep of those whose first `parts` cells are equal.
struct DistinctRule {
  std::uint32_t parts = 0;
  bool keeps_last = false;
  bool nulls_match = true;  // Otherwise all records with a null among those cells stay.
};

// Records in the order of their keys. Many lanes may read them at once.
class SortedRecords {
 public:
  virtual ~SortedRecords() = default;

  [[nodiscard]] virtual RowCount rows() const = 0;
  virtual Batch read(Lane& lane, RowCount first, std::uint32_t count) const = 0;
  // The rule's cells lead the key. This list must outlive the result.
  virtual std::unique_ptr<SortedRecords> distinct(Lane& lane, DistinctRule rule) const = 0;
};

}  // namespace saltjoin
