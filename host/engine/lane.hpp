// The calls by which one worker takes a batch through the stages of an engine.
//
// Pointers in their results lead into the engine's memory, which the operators read only if there is no device. They
// last until the scope of the lane's arena ends, and no longer than the text, pages or index that they came from.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "engine/arena.hpp"
#include "engine/evaluation.hpp"
#include "engine/grouping.hpp"
#include "engine/matching.hpp"
#include "engine/pages.hpp"
#include "engine/parsing.hpp"
#include "engine/plans.hpp"
#include "row/column_view.hpp"

namespace saltjoin {

struct Written {
  std::uint32_t rows = 0;
  std::size_t bytes = 0;    // If no row fitted: the size of the first.
  std::uint32_t flags = 0;  // The CellFlags of all that was written.
};

// One worker's share of an engine. A call has finished with host memory when it returns. It may go on using what it was
// given in the engine's memory until a scope of the arena ends.
class Lane {
 public:
  virtual ~Lane() = default;

  virtual Arena& arena() = 0;

  // The text is in host memory, or on the engine's device.
  virtual Parsed parse(Text text, const ParsePlan& plan, bool cr_ends_rows) = 0;
  virtual Column positions(const Parsed& parsed, std::uint64_t first_line) = 0;
  virtual Column missing(std::uint32_t count) = 0;
  // A column that has this cell, which is in host memory, in every row.
  virtual Column repeat(Cell cell, std::uint32_t count) = 0;
  // The views are in host memory. A device is sent their buffers as they are.
  virtual Batch cells_of(std::span<const ColumnView> views, std::uint32_t count) = 0;
  // Gives each row's cell of `first`, or its cell of `second` where the first is missing.
  virtual Column coalesce(Column first, Column second, std::uint32_t count) = 0;
  virtual Converted convert(Column values, std::uint32_t count, const Conversion& how) = 0;
  virtual Batch sample(const Batch& rows, std::uint32_t first, std::uint32_t stride) = 0;

  // `rows` has the program's columns. Any after those are a row id, which says which faulty row is the first.
  virtual Evaluated evaluate(const Batch& rows, const Program& program) = 0;
  virtual Filtered filter(const Batch& rows, const Program& program) = 0;

  // Looks up each row's key. With no index, nothing matches.
  virtual Matches probe(const Batch& rows, const KeyPlan& key, const Index* index, Mark mark) = 0;
  // Applies the conditions of an ordered index, which probe() must not mark. `by_key` has at least one match.
  virtual Matches apply_conditions(const Batch& rows, const Matches& by_key, const ConditionSearch& how) = 0;
  virtual Selection select(const Matches& matches, Emit emit) = 0;
  // Output rows [first, first + count): the columns of `rows`, then those cells of the index's records. After
  // apply_conditions(), each call must begin where the one before it ended, or at 0.
  virtual Batch expand(const Batch& rows, const Selection& selection, RowCount first, std::uint32_t count,
                       std::span<const std::uint32_t> index_cells) = 0;

  // Each row's partition. A row whose key is in `hot`, which may be null, is salted unless it is an anchor. One with a
  // null key goes anywhere.
  virtual const std::uint32_t* route(const Batch& rows, const KeyPlan& key, const Index* hot, Spread spread,
                                     std::span<const std::uint32_t> anchors) = 0;
  // Packs the leading rows that fit `most_bytes`, and at least one. With one partition, `routes` may be null.
  virtual Packed pack(const Batch& rows, const std::uint32_t* routes, std::uint32_t partitions,
                      std::size_t most_bytes) = 0;
  // As pack() with one partition, for rows that the host will read. The page may be there already, until the next call.
  virtual Packed pack_for_host(const Batch& rows, std::size_t most_bytes) { return pack(rows, nullptr, 1, most_bytes); }
  virtual Batch load(std::span<const RowPage> pages, std::uint32_t width) = 0;
  virtual void copy(Bytes from, char* to, MemorySpace space) = 0;

  // Writes the leading rows that fit. `out` is in host memory or on the engine's device, and slack follows it.
  virtual Written write(const Batch& rows, const Layout& layout, std::span<char> out) = 0;

  virtual std::unique_ptr<Combiner> combiner(const GroupPlan& plan) = 0;
};

}  // namespace saltjoin
