// Rows whose columns are views in host memory. A typed scan makes them for the CPU engine, and so does the first
// operator that parses a text. They stay views for as long as the operators above have a loop for what is asked.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "row/operation.hpp"
#include "runtime/batches.hpp"

namespace saltjoin {

inline ColumnView view_of_cells(Column cells) { return {.cells = cells}; }

// The values that a column of texts was parsed into. They travel beside it, for any later operator that wants them.
struct ParsedTexts {
  std::uint32_t column = 0;
  Op conversion = Op::kToNumber;  // Or kToDate, or kToTimestamp.
  ColumnView values;              // Units, unless some text was of no plain form.
};

struct ViewBatch {
  std::uint32_t count = 0;
  std::vector<ColumnView> columns;
  bool is_filtered = false;  // The scan has done all the work of the filter above it.
  std::vector<ParsedTexts> parsed;

  [[nodiscard]] ViewBatch pick(std::span<const std::uint32_t> wanted) const;
  [[nodiscard]] Batch cells(Lane& lane) const { return lane.cells_of(columns, count); }
  [[nodiscard]] ViewBatch slice(std::uint32_t first, std::uint32_t most) const;
  // The column as numbers if it has been parsed so, and else as it is.
  [[nodiscard]] const ColumnView& numbers_of(std::uint32_t column) const;
  // Leaves just the listed rows, in that order. The list must outlive the batch.
  void keep(std::span<const std::int32_t> rows, Arena& arena);
};

ViewBatch views_of_cells(const Batch& rows);

// Takes a batch of at least one row, or returns false to get the same rows as cells.
using ViewConsumer = std::function<bool(Task&, const ViewBatch&)>;

}  // namespace saltjoin
