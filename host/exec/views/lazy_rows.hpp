// Rows that a filter is narrowing. A column is made only when it is needed, and only for the rows that are then left.
#pragma once

#include <functional>
#include <vector>

#include "exec/views/view_batch.hpp"
#include "typed/arrow_module.hpp"

namespace saltjoin {

class LazyRows {
 public:
  using Make = std::function<ColumnView(std::size_t column, RowList kept)>;

  LazyRows(std::uint32_t count, std::size_t width, Make make, Arena& arena)
      : rows_{count, std::vector<ColumnView>(width)},
        count_(count),
        are_made_(width),
        make_(std::move(make)),
        arena_(arena) {}
  LazyRows(ViewBatch rows, Arena& arena)
      : rows_(std::move(rows)), count_(rows_.count), are_made_(rows_.columns.size(), true), arena_(arena) {}

  // The rows that are left. If there are none, nothing else may be called.
  [[nodiscard]] std::uint32_t count() const { return count_; }
  // They may still have some rows that were dropped, until settle() is called.
  [[nodiscard]] ViewBatch& views() { return rows_; }

  void need(std::size_t column);
  // Takes over a mask for the rows of views().
  void keep(std::uint8_t* mask);
  // The same for a list of them, after settle().
  void keep(RowList rows);
  void settle();
  // All columns, of just the rows that are left.
  ViewBatch finish();

 private:
  ViewBatch rows_;
  std::uint32_t count_;
  std::vector<bool> are_made_;
  Make make_;
  Arena& arena_;
  RowList kept_;  // Those of the first rows that views() has.
  const std::uint8_t* mask_ = nullptr;
};

}  // namespace saltjoin
