// Exact totals as text, and numbers as sort keys.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "row/measure.hpp"

namespace saltjoin {

// Replaces `text` with a count, a sum of `scale` decimals, or a mean of six more. A sum or mean of nothing is empty.
// False if it has too many digits.
bool print_total(Cell total, Function function, std::uint32_t scale, char point, std::string& text);

// Bytes that sort as the number does, and an empty text before all numbers.
void append_sortable_number(std::string& key, std::string_view text, char point);

}  // namespace saltjoin
