// Reads one file of a typed input for a scan: only the columns that are asked for, each in the form that is asked for,
// and no row group or page that the scan's filters rule out.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exec/source.hpp"
#include "exec/views/view_batch.hpp"
#include "logical/value_range.hpp"
#include "plan/plan.hpp"
#include "runtime/batches.hpp"
#include "typed/typed_input.hpp"

namespace saltjoin {

// Many threads may use it at once.
class PartReader {
 public:
  // All but `part` outlive it.
  PartReader(const TypedInput& input, std::size_t part, const ScanNode& scan, const std::vector<FieldRequest>& columns,
             std::span<const KeyFilter> key_filters);

  // Whether the names of its folders, or a table's log, show that the scan's filters keep none of its rows.
  static bool is_ruled_out_unopened(const TypedInput& input, std::size_t part, const ScanNode& scan);

  // Null if the row group is ruled out.
  [[nodiscard]] std::unique_ptr<BatchReader> read(std::size_t group, ReadLimits limits,
                                                  const std::string& temp_dir) const;

  // These take the number of a column among those that are asked for. The first tells one that the file lacks.
  [[nodiscard]] bool is_constant(std::size_t column) const;
  [[nodiscard]] Column constant_column(std::size_t column, Lane& lane, std::uint32_t rows) const;
  // Whether a value may lack the form that is asked for.
  [[nodiscard]] bool can_refuse(std::size_t column) const;
  // For any other column of the file. It lies in host memory, and lasts as long as the batch. Throws CastError, with
  // a row of the batch.
  [[nodiscard]] ColumnView view_of(std::size_t column, const TypedBatch& batch, RowList listed, Arena& arena) const;

 private:
  PartReader(const TypedInput& input, std::size_t part, const ScanNode& scan);

  using RangeOf = std::function<ValueRange(const FieldRequest&)>;

  [[nodiscard]] bool is_ruled_out(std::size_t group) const;
  [[nodiscard]] bool is_ruled_out(const RangeOf& range_of) const;
  [[nodiscard]] RowRanges ruled_out_pages(std::size_t group) const;
  [[nodiscard]] ValueRange range_of(std::size_t group, const FieldRequest& request) const;
  [[nodiscard]] ValueRange range_of(ColumnStatistics known, std::optional<std::uint64_t> rows,
                                    std::uint32_t column) const;
  [[nodiscard]] ValueRange as_values(ValueRange stored, std::uint32_t column, bool is_from_file) const;
  [[nodiscard]] std::optional<std::string> constant_for(const FieldRequest& request) const;
  [[nodiscard]] const ColumnType& type_of(std::uint32_t column) const;
  [[nodiscard]] Form form_of(const FieldRequest& request) const;
  // Each of these changes the cells of a column from the file's stored form to the one that is asked for.
  void widen(std::uint32_t column, std::span<Cell> cells, Arena& arena) const;
  void project(const FieldRequest& request, std::span<Cell> cells, Arena& arena) const;
  [[nodiscard]] std::size_t slot_of(const FieldRequest& request) const;
  [[nodiscard]] std::optional<ColumnView> view_as_stored(const FieldRequest& request, const TypedBatch& batch,
                                                         RowList listed, Arena& arena) const;
  [[nodiscard]] ColumnView view_through_cells(const FieldRequest& request, const TypedBatch& batch, RowList listed,
                                              Arena& arena) const;

  const TypedInput& input_;
  std::size_t part_;
  const ScanNode& scan_;
  std::span<const FieldRequest> columns_;
  std::span<const KeyFilter> key_filters_;
  std::shared_ptr<const TypedFile> file_;                 // Null if it is ruled out unopened.
  std::vector<std::optional<std::size_t>> in_file_;       // For each column of the input.
  std::vector<std::size_t> read_;                         // The file's columns that are needed, in rising order.
  mutable std::atomic<std::uint32_t> vain_searches_ = 0;  // The row groups since a page was last ruled out.
};

}  // namespace saltjoin
