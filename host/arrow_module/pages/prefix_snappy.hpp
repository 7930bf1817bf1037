// Compresses a page of plain texts as Snappy, a value at a time. Each value is a copy of the start of an earlier one,
// and the rest as it is. Names, addresses, paths and repeated values get about as small that way as by a search at
// every byte, in a fraction of the time. Free text does not.
#pragma once

#include <cstddef>
#include <string_view>

namespace saltjoin {

inline std::size_t most_prefix_snappy_bytes(std::size_t page_bytes) { return page_bytes + page_bytes / 4 + 16; }

// From `first_value` on, which is not 0, the page is whole values, each after its size. Slack follows it, and `to`.
// Gives the end of what it wrote.
char* compress_by_prefixes(std::string_view page, std::size_t first_value, char* to);

}  // namespace saltjoin
