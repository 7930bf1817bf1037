// Cuts a Parquet or ORC input among tasks, between its row groups.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "cluster/messages.hpp"
#include "typed/typed_input.hpp"

namespace saltjoin::cluster {

// Each share has about `share_bytes` uncompressed, or one row group. There is at least one share. `columns` are the
// input's columns that the job reads.
std::vector<Share> share_row_groups(const TypedInput& input, const std::set<std::uint32_t>& columns,
                                    std::uint64_t share_bytes);

}  // namespace saltjoin::cluster
