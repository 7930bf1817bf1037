// Hot keys across tasks. They are settled before any row is sent, from a sample of the very rows that will be, so a
// hot key is sure to have rows on the side where it is salted.
#pragma once

#include <memory>
#include <vector>

#include "cluster/shuffle_schema.hpp"

namespace saltjoin::cluster {

inline SideCounters& side_of(StepCounters& step, Side side) { return side == kLeft ? step.left : step.right; }

Sample sample_keys(Run& run, const ShuffleSchema& schema, Operator& stream);

// The hottest first.
std::vector<HotKey> choose_hot_keys(const Job& job, const Samples& samples);

class SaltedKeys {
 public:
  SaltedKeys(Run& run, KeyPlan key, const std::vector<HotKey>& keys);

  void mark_those_salted_on(Side side);
  // Null if there are none.
  [[nodiscard]] const Index* index() const { return index_.get(); }

 private:
  Run& run_;
  KeyPlan key_;
  const std::vector<HotKey>& keys_;
  Buffer records_;
  std::unique_ptr<Index> index_;
};

}  // namespace saltjoin::cluster
