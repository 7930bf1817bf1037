// One pass of a job on one engine.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "driver/setup.hpp"
#include "engine/engine.hpp"
#include "runtime/budget.hpp"
#include "runtime/worker_pool.hpp"

namespace saltjoin {

class RowSource;

// Where a run's text goes. `header` is a whole line, or empty.
class Sinks {
 public:
  virtual ~Sinks() = default;

  virtual Target& result(const std::string& header, char delimiter) = 0;
  virtual Target& side_file(const std::string& path, const std::string& header) = 0;
};

struct Run {
  // Without sinks, the run writes nothing and has no advice to give.
  Run(Setup& shared, const Job& what, Engine& on, Counters& tally, Sinks* to, bool has_groups)
      : setup(shared),
        job(what),
        query(shared.query),
        engine(on),
        counters(tally),
        sinks(to),
        budget(make_budget(what, shared.hooks, on.device_bytes(), has_groups)),
        host_shelves(budget.host_shelf_bytes),
        device_shelves(budget.device_shelf_bytes),
        index_room(budget.index_bytes),
        pool(on, budget.threads, budget.batch_bytes) {
    setup.reset(counters);
    counters.threads = budget.threads;
    counters.strategy = job.steps.empty() ? "aggregate" : "broadcast";
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() {
    for (unsigned id = 0; id < pool.size(); ++id) pool.worker(id).add_times(counters.stage_seconds);
  }

  [[nodiscard]] KeyPlan key_plan(std::size_t parts) const {
    return {static_cast<std::uint32_t>(parts), job.null_keys == NullKeys::kMatch,
            ~std::uint64_t{0} >> (64 - setup.hooks.hash_bits)};
  }
  [[nodiscard]] KeyNormalization normalization() const {
    return {job.key_match.trim, job.key_match.nocase, job.key_match.numeric, job.aggregation.decimal};
  }
  void count(std::uint64_t& counter, std::uint64_t more) {
    const std::lock_guard lock(counters_mutex);
    counter += more;
  }

  Setup& setup;
  const Job& job;
  const Query& query;
  Engine& engine;
  Counters& counters;
  std::mutex counters_mutex;
  Sinks* sinks;
  const Budget budget;
  MemoryPool host_shelves;
  MemoryPool device_shelves;
  std::uint64_t index_room;  // What the broadcast steps have left.
  WorkerPool pool;

  // A task on a cluster brings a stream for each input. The first gives the rows as they are before `first_step`.
  std::vector<RowSource*> origins;
  std::size_t first_step = 0;
};

// Whether `count` is more than the limit allows of `all` rows.
inline bool exceeds(const RowLimit& limit, std::uint64_t count, std::uint64_t all) {
  if (!limit.percent) return count > limit.rows;
  constexpr double kRounding = 1 + 1e-12;  // 0.3% of 1000 is 3, whatever binary fractions make of it.
  return count > limit.rows && 100 * static_cast<double>(count) > *limit.percent * static_cast<double>(all) * kRounding;
}

}  // namespace saltjoin
