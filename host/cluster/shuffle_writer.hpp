// Sends the rows that leave a task to their partitions.
#pragma once

#include <cstdint>

#include "cluster/shuffle_schema.hpp"
#include "cluster/wire.hpp"
#include "exec/operator.hpp"

namespace saltjoin::cluster {

// Sends all rows to their join. Each goes where any other attempt would send it, in whatever order and batches the
// rows come, because Spark may mix the output of two attempts. `counters` are those of that side of the join.
void send_rows(Runtime& runtime, Wire& wire, const PlannedStep& step, const ShuffleSchema& schema, Operator& rows,
               SideCounters& counters);

// Sends each partial total to its group's partition.
void send_partials(Runtime& runtime, Wire& wire, std::uint32_t partitions, const ShuffleSchema& schema,
                   Operator& partials);

}  // namespace saltjoin::cluster
