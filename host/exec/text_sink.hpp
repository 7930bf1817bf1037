// Turns rows into the text of one target, sorting them first if they need that.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "driver/run.hpp"
#include "exec/operator.hpp"
#include "exec/sort/external_sort.hpp"

namespace saltjoin {

// That of an output with so many columns.
Format format_for(const Job& job, char delimiter, std::size_t columns);
std::string header_line(Run& run, const std::vector<std::string>& names, Format format);
// Refuses or warns about text with these CellFlags.
void check_written(Run& run, std::uint32_t flags);

// Sends the payloads of a sorter's first `limit` entries. Counts them, if the target is the result.
void write_sorted(Run& run, ExternalSort& sorter, Target& target, bool is_result,
                  std::optional<std::uint64_t> limit = {});

// What to pull for the text of these columns.
std::vector<OutputColumn> written_columns(const std::vector<Choices>& columns, Format format);

class RowWriter {
 public:
  RowWriter(Run& run, Target& target, bool is_result, const std::vector<Choices>& columns, Format format);

  // Before the first row.
  void sort_by(const std::vector<OutputColumn>& texts, const std::vector<OutputColumn>& positions);
  [[nodiscard]] const std::vector<OutputColumn>& columns() const { return columns_; }

  void take(Task& task, const Rows& rows);
  void finish();

 private:
  Run& run_;
  Target& target_;
  bool is_result_;
  std::vector<OutputColumn> columns_;
  Layout layout_;
  std::optional<ExternalSort> sorter_;
};

}  // namespace saltjoin
