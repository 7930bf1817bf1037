// --duplicates: an input with one row for each key. Its rows are sorted by key, and those that stay by position.
#pragma once

#include <cstdint>
#include <vector>

#include "driver/origin.hpp"
#include "driver/run.hpp"
#include "driver/sorter.hpp"

namespace saltjoin {

class OnePerKey final : public Stream {
 public:
  OnePerKey(Run& run, Origin& scan, std::uint32_t input);

  [[nodiscard]] bool is_in_order() const override { return true; }

 private:
  void produce(const std::vector<Slot>& slots, std::size_t batch_bytes, const Consumer& consumer) override;
  void gather(const ColumnSet& columns, std::size_t batch_bytes, Sorter& by_key, Sorter& by_position);
  void thin_out(Sorter& by_key, Sorter& by_position);
  [[noreturn]] void refuse(Entry first, Entry second) const;

  Run& run_;
  Origin& scan_;
  std::uint32_t input_;
  Duplicates rule_;
  std::vector<Wanted> key_;
};

}  // namespace saltjoin
