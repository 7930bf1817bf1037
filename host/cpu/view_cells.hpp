// Turns views into cells, as cell_of_view() does, with a loop for each layout.
#pragma once

#include <array>
#include <vector>

#include "engine/engine.hpp"

namespace saltjoin::cpu {

// Each lane has one.
class ViewCells {
 public:
  Column make(Arena& arena, const ColumnView& view, std::uint32_t count);

 private:
  struct KnownDay {
    std::array<char, 12> text{"1970-01-01"};
    std::int32_t day = 0;
  };

  void of_days(const std::int32_t* days, char* to, std::span<Cell> cells);

  std::vector<KnownDay> known_days_;
};

}  // namespace saltjoin::cpu
