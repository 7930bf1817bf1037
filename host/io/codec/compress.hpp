// Each block becomes a gzip member or a zstd frame of its own, so blocks are compressed side by side and then
// simply follow one another.
#pragma once

#include <string>
#include <string_view>

#include "saltjoin/job.hpp"

namespace saltjoin::out {

// The result is `text`, or lies in `buffer`. Empty text gives a member that holds nothing.
std::string_view compress(Compression compression, std::string_view text, std::string& buffer);

}  // namespace saltjoin::out
