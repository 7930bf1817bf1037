// What one thread of a run keeps from task to task: its lane, its buffers and its clock.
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
#include "io/fs/target.hpp"

namespace saltjoin {

// Host memory that the engine copies quickly. It only grows.
class Buffer {
 public:
  explicit Buffer(Engine& engine) : engine_(&engine) {}

  char* reserve(std::size_t bytes, std::size_t kept = 0);
  [[nodiscard]] char* data() const { return block_.get(); }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  void release() { *this = Buffer(*engine_); }

 private:
  Engine* engine_;
  Block block_;
  std::size_t capacity_ = 0;
};

// Text on its way to a target.
struct OutBlock {
  Buffer text;
  std::string encoded;
  bool is_queued = false;
  // While it is being filled.
  Target* target = nullptr;
  std::span<char> room;
};

enum class Stage : std::uint8_t {
  kNone,
  kRead,
  kParse,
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
  // While it lives, the worker's time goes to its stage, and not to the stage around it.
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
      : id(number),
        input(engine),
        scratch(engine),
        out{{{Buffer(engine)}, {Buffer(engine)}, {Buffer(engine)}}},
        engine_(engine),
        batch_bytes_(batch_bytes) {}

  Lane& lane();
  // Workers would queue for a counter that they share, so it gets their parts when the round ends.
  void count_later(std::uint64_t& counter, std::uint64_t more);
  void settle_counts();
  void add_times(std::map<std::string, double>& stage_seconds) const;

  const unsigned id;
  Buffer input;    // The batch at hand.
  Buffer scratch;  // Free again when the function that fills it returns.
  std::array<OutBlock, 3> out;
  OutBlock* filling = nullptr;

 private:
  using Clock = std::chrono::steady_clock;

  Stage enter(Stage stage);

  Engine& engine_;
  std::size_t batch_bytes_;
  std::unique_ptr<Lane> lane_;
  std::vector<std::pair<std::uint64_t*, std::uint64_t>> counts_;
  Stage stage_ = Stage::kNone;
  Clock::time_point since_;
  std::array<Clock::duration, static_cast<std::size_t>(Stage::kWait) + 1> times_{};
};

}  // namespace saltjoin
