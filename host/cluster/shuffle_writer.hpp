// Sends the rows that leave a task to their partitions.
#pragma once

#include <cstdint>

#include "cluster/messages.hpp"
#include "cluster/shuffle_schema.hpp"
#include "cluster/wire.hpp"
#include "exec/operator.hpp"

namespace saltjoin::cluster {

// Each row goes where any other attempt would send it, in whatever order and batches the rows come, because Spark may
// mix the output of two attempts. `sent` counts all rows, and `copied` those that have gone to every partition.
void send_rows(Runtime& runtime, Wire& wire, const PlannedStage& stage, const ShuffleSchema& schema, Operator& rows,
               RowCount& sent, RowCount& copied);

}  // namespace saltjoin::cluster
