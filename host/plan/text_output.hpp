// Plans the text of an output: its delimiter, its quoting, and which columns can pass through as they came.
#pragma once

#include <cstdint>
#include <span>

#include "plan/plan.hpp"

namespace saltjoin {

TextOutput plan_result(const Job& job, const Query& query, std::span<const SourceInfo> sources);
// The --unmatched file of an input, which has that input's own columns.
TextOutput plan_unmatched(const Job& job, const Query& query, std::uint32_t input, const SourceInfo& source);

}  // namespace saltjoin
