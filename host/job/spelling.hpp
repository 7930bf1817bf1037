// Finds the name that a misspelt one was meant to be.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace saltjoin {

// The index of the nearest of `names`, if a slip or two would explain the difference.
std::optional<std::size_t> nearest_name(std::string_view typed, const std::vector<std::string>& names);

}  // namespace saltjoin
