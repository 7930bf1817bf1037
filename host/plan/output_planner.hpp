// Plans an output: its delimiter and quoting or its types, and which columns can pass through as they came.
#pragma once

#include <cstdint>
#include <span>

#include "plan/plan.hpp"

namespace saltjoin {

OutputPlan plan_result(const Job& job, const Query& query, std::span<const SourceInfo> sources);
// The --unmatched file of an input, which has that input's own columns.
OutputPlan plan_unmatched(const Job& job, const Query& query, std::span<const SourceInfo> sources, std::uint32_t input);

}  // namespace saltjoin
