// --unmatched a= and --max-unmatched a= see only the first join, which a user may not expect.
#pragma once

#include "job/warnings.hpp"
#include "plan/planner.hpp"
#include "saltjoin/counters.hpp"

namespace saltjoin {

// After a run: warns if the first join has such a guard, and a later one without any has dropped rows.
void warn_of_unguarded_steps(const BoundJob& bound, const Counters& counters, Warnings& warnings);

}  // namespace saltjoin
