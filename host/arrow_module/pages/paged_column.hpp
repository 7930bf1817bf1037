// A batch's rows of one flat Parquet column, as slices of its pages. Only the rows that are asked for are taken out.
#pragma once

#include <memory>
#include <vector>

#include "arrow_module/pages/page.hpp"

namespace saltjoin {

// Its functions are those of TypedBatch.
struct PagedColumn {
  struct Slice {
    std::shared_ptr<Page> page;
    std::uint32_t first = 0;  // Within the page.
    std::uint32_t rows = 0;
  };
  // So many rows: those that are listed, or else those from `first` on.
  struct Choice {
    std::uint32_t count = 0;
    std::uint32_t first = 0;
    const std::int32_t* listed = nullptr;
  };

  void make_cells(Choice choice, Cell* cells, Arena& arena) const;
  [[nodiscard]] std::optional<FixedValues> fixed_values(Choice choice, Arena& arena) const;
  void make_entries(std::span<Cell> cells) const;

  std::vector<Slice> slices;
  std::uint64_t bytes = 0;  // About what its values take.
};

}  // namespace saltjoin
