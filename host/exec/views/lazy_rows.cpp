#include "exec/views/lazy_rows.hpp"

#include "cpu/vector_loops.hpp"

namespace saltjoin {

void LazyRows::need(std::size_t column) {
  if (are_made_[column]) return;
  rows_.columns[column] = make_(column, kept_);
  are_made_[column] = true;
}

// While most rows are left, testing the others in vain costs less than moving the columns together does.
void LazyRows::keep(std::uint8_t* mask) {
  if (mask_ != nullptr) cpu::combine(Op::kAnd, mask_, {mask, rows_.count});
  count_ = cpu::count_set({mask, rows_.count});
  mask_ = count_ == rows_.count ? nullptr : mask;
  if (count_ != 0 && count_ < rows_.count / 2) settle();
}

void LazyRows::keep(RowList rows) {
  count_ = static_cast<std::uint32_t>(rows.size());
  rows_.keep(rows, arena_);
  if (kept_.empty()) {
    kept_ = rows;
    return;
  }
  auto* const kept = arena_.take<std::int32_t>(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) kept[at] = kept_[rows[at]];
  kept_ = {kept, rows.size()};
}

void LazyRows::settle() {
  if (mask_ == nullptr) return;
  auto* const rows = arena_.take<std::int32_t>(count_);
  cpu::list_set({std::exchange(mask_, nullptr), rows_.count}, rows);
  keep({rows, count_});
}

ViewBatch LazyRows::finish() {
  settle();
  for (std::size_t column = 0; column < are_made_.size(); ++column) need(column);
  return std::move(rows_);
}

}  // namespace saltjoin
