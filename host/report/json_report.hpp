// The file of `--report`.
#pragma once

#include <string>

#include "saltjoin/counters.hpp"
#include "saltjoin/error.hpp"

namespace saltjoin {

// Every member of Counters under its name, then `status` and `error`. `failure` is null if the job succeeded.
// Bytes that are not UTF-8 become U+FFFD.
std::string json_report(const Counters& counters, const Error* failure);

}  // namespace saltjoin
