// What one thread of the pool keeps from task to task: its lane of the engine, its buffers and its clock.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/engine.hpp"

namespace saltjoin {

// Host memory that only grows. By default it is pinned, so that a GPU copies it quickly.
class Buffer {
 public:
  explicit Buffer(Engine& engine, MemorySpace space = MemorySpace::kPinned) : engine_(&engine), space_(space) {}

  // Makes it hold at least `bytes`, keeps its first `kept` bytes, and gives its start.
  char* reserve(std::size_t bytes, std::size_t kept = 0);
  [[nodiscard]] char* data() const { return block_.get(); }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  void release() { *this = Buffer(*engine_, space_); }

 private:
  Engine* engine_;
  MemorySpace space_;
  Block block_;
  std::size_t capacity_ = 0;
};

// What a worker spends its time on, as the report lists it.
enum class Stage : std::uint8_t {
  kNone,
  kRead,
  kParse,
  kEvaluate,
  kPartition,
  kSpill,
  kIndex,
  kJoin,
  kAggregate,
  kSort,
  kFormat,
  kCompress,
  kWrite,
  kWait,
};

class Worker {
 public:
  using Clock = std::chrono::steady_clock;

  // While it lives, the worker's time counts for its stage, and not for the stage around it.
  class Timing {
   public:
    Timing(Worker& worker, Stage stage) : worker_(worker), outer_(worker.enter(stage)) {}
    Timing(const Timing&) = delete;
    Timing& operator=(const Timing&) = delete;
    ~Timing() { worker_.enter(outer_); }

   private:
    Worker& worker_;
    Stage outer_;
  };

  Worker(Engine& engine, std::size_t batch_bytes, unsigned number)
      : id(number), input(engine), scratch(engine), engine_(engine), batch_bytes_(batch_bytes) {}

  // The lane is made when it is first needed.
  Lane& lane();
  // For cells that are made on the host, before they go to a device.
  Arena& host_arena() { return host_arena_; }
  // Adds to a counter when the round ends. Workers would queue for its cache line if each added at once.
  void count_later(std::uint64_t& counter, std::uint64_t more);
  void settle_counts();
  void add_times(std::map<std::string, double>& stage_seconds) const;

  const unsigned id;
  Buffer input;    // Holds the batch at hand.
  Buffer scratch;  // Free again when the function that fills it returns.
  // The time spent on work that only one thread at a time can do.
  Clock::duration serial_time{};

 private:
  Stage enter(Stage stage);

  Engine& engine_;
  std::size_t batch_bytes_;
  std::unique_ptr<Lane> lane_;
  Arena host_arena_{allocate_host, batch_bytes_};
  std::vector<std::pair<std::uint64_t*, std::uint64_t>> counts_;
  Stage stage_ = Stage::kNone;
  Clock::time_point since_;
  std::array<Clock::duration, static_cast<std::size_t>(Stage::kWait) + 1> times_{};
};

// While it lives, the worker's time also counts as serial.
class SerialSection {
 public:
  explicit SerialSection(Worker& worker) : worker_(worker) {}
  SerialSection(const SerialSection&) = delete;
  SerialSection& operator=(const SerialSection&) = delete;
  ~SerialSection() { worker_.serial_time += Worker::Clock::now() - start_; }

 private:
  Worker& worker_;
  Worker::Clock::time_point start_ = Worker::Clock::now();
};

}  // namespace saltjoin
