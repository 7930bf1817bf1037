#include "diagnose/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cpu/engine.hpp"
#include "driver/execute.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

// Takes one target's text twice: first to keep it, then to compare it.
class Spool final : public Target {
 public:
  Spool(const Setup& setup, std::string name, std::string header)
      : hooks_(setup.hooks),
        name_(std::move(name)),
        header_(std::move(header)),
        file_(File::temporary(setup.temp_dir)) {}

  [[nodiscard]] const std::string& header() const { return header_; }
  [[nodiscard]] std::uint64_t size() const { return starts_.back(); }
  void start_comparing() { compared_ = 0; }

  void append(std::string_view text) override {
    if (compared_) return compare(text);
    if (hooks_.tamper) {
      room_ = text;
      hooks_.tamper(room_);
      text = room_;
    }
    starts_.push_back(file_->append(text) + text.size());
  }

  void finish_comparing() const {
    if (compared_ != size()) refuse(compared_.value_or(0));
  }

  void replay(WorkerPool& pool, Target& target) const {
    Executor(pool).for_each(starts_.size() - 1, [&](Task& task, std::size_t number) {
      const std::size_t size = starts_[number + 1] - starts_[number];
      file_->read_at(starts_[number], task.room(target, size, size));
      task.commit(size);
    });
  }

 private:
  void compare(std::string_view text) {
    const std::uint64_t start = compared_.value_or(0);
    room_.resize(std::min<std::uint64_t>(text.size(), size() - start));
    file_->read_at(start, room_);
    if (room_ != text) refuse(start + (std::ranges::mismatch(room_, text).in1 - room_.begin()));
    compared_ = start + text.size();
  }

  [[noreturn]] void refuse(std::uint64_t offset) const {
    throw Error(Status::kNotVerified,
                fmt::format("--verify: the two runs differ at byte {} of {}; nothing was published",
                            count_text(header_.size() + offset + 1), name_));
  }

  const TestHooks& hooks_;
  std::string name_;
  std::string header_;
  std::shared_ptr<File> file_;
  std::vector<std::uint64_t> starts_{0};
  std::optional<std::uint64_t> compared_;
  std::string room_;
};

struct Spools final : Sinks {
  explicit Spools(const Setup& shared) : setup(shared) {}

  Target& result(const std::string& header, char its_delimiter) override {
    delimiter = its_delimiter;
    return by_path.try_emplace("", setup, "the result", header).first->second;
  }
  Target& side_file(const std::string& path, const std::string& header) override {
    return by_path.try_emplace(path, setup, printable(path), header).first->second;
  }

  const Setup& setup;
  char delimiter = ',';
  std::map<std::string, Spool> by_path;
};

// After a GPU the CPU is different enough. After the CPU, the other strategy and other batches make it so.
Job second_opinion(Job job, const Counters& first) {
  job.max_rows.reset();
  if (first.device != "cpu") return job;
  Execution& execution = job.execution;
  execution.strategy = first.strategy == "broadcast" ? Strategy::kRepartition : Strategy::kBroadcast;
  execution.partitions = execution.salts = 0;
  if (job.steps.empty()) execution.batch_size = execution.batch_size == 0 ? 100'003 : 0;
  return job;
}

}  // namespace

void execute_and_verify(Setup& setup, const Job& job, Engine& engine, Counters& counters, Sinks& sinks) {
  // Input order is one of the orders that `any` allows, and two multisets are equal if they are equal in it.
  Job ordered = job;
  if (job.order == Order::kAny) ordered.order = Order::kInput;
  Spools spools(setup);
  execute(setup, ordered, engine, counters, spools);

  for (auto& [path, spool] : spools.by_path) spool.start_comparing();
  const std::unique_ptr<Engine> cpu = make_cpu_engine();
  Counters second;
  execute(setup, second_opinion(ordered, counters), *cpu, second, spools);
  std::uint64_t bytes = 0;
  for (const auto& [path, spool] : spools.by_path) {
    spool.finish_comparing();
    bytes += spool.header().size() + spool.size();
  }
  const std::size_t side_files = spools.by_path.size() - 1;
  counters.verified = fmt::format("{}{}{} ({}): {} {} against cpu {}", counted(counters.rows_written, "row"),
                                  job.order == Order::kAny ? " as a multiset" : "",
                                  side_files == 0 ? "" : " and " + counted(side_files, "side file"), size_text(bytes),
                                  counters.device, counters.strategy, second.strategy);

  WorkerPool pool(*cpu, counters.threads, 0);
  for (const auto& [path, spool] : spools.by_path) {
    spool.replay(pool,
                 path.empty() ? sinks.result(spool.header(), spools.delimiter) : sinks.side_file(path, spool.header()));
  }
}

}  // namespace saltjoin
