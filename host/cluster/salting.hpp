// Hot keys across tasks. Each task finds them as one machine does, but in a stage of its own, so that all tasks agree
// on them before any row is sent. The sample is of the very rows that will be sent, so a hot key is sure to have rows
// on the side where it is salted.
#pragma once

#include <optional>
#include <vector>

#include "cluster/messages.hpp"
#include "cluster/shuffle_schema.hpp"
#include "exec/join/hot_keys.hpp"
#include "exec/operator.hpp"

namespace saltjoin::cluster {

Sample sample_keys(Runtime& runtime, const ShuffleSchema& schema, std::uint32_t partitions, Operator& rows);

// Picks the keys to salt from the tasks' samples, the hottest first.
std::vector<SaltedKey> choose_hot_keys(const Samples& samples);

// The chosen keys, to tell their rows from the others. If `marked` names a side, the keys salted there are marked.
std::optional<KeyTable> hot_key_table(Runtime& runtime, const KeyPlan& key, const std::vector<SaltedKey>& keys,
                                      std::optional<Side> marked = {});

}  // namespace saltjoin::cluster
