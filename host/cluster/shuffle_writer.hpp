// Rows that leave a task. Small pages wait here until they fill a frame.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "cluster/shuffle_schema.hpp"
#include "cluster/wire.hpp"

namespace saltjoin::cluster {

class ShuffleWriter {
 public:
  ShuffleWriter(Run& run, Wire& wire, std::uint32_t partitions) : run_(run), wire_(wire), partitions_(partitions) {}

  // Any worker may call these two. A row's partition is the home of `key_rows`' key, whether or not that is null.
  void route(Task& task, const Rows& rows, const Rows& key_rows, std::int32_t channel);
  void copy_to_all(Task& task, const Rows& rows, std::int32_t channel);

  void flush();

 private:
  using Address = std::pair<std::int32_t, std::uint32_t>;  // Channel and partition.

  void post(Address address, std::string_view page, std::uint32_t rows);

  Run& run_;
  Wire& wire_;
  std::uint32_t partitions_;
  std::mutex mutex_;
  std::map<Address, std::string> frames_;
  std::uint64_t held_bytes_ = 0;
};

// Sends all rows of the stream to their step. Each goes where any other attempt would send it, in whatever order
// and batches the rows come: Spark may mix the output of two attempts.
void send_rows(Run& run, Wire& wire, const PlannedStep& step, const ShuffleSchema& schema, Operator& stream);

// Combines the joined rows, and sends each partial to its group's partition. Gives the scales.
std::vector<std::uint32_t> send_partials(Run& run, Wire& wire, std::uint32_t partitions);

}  // namespace saltjoin::cluster
