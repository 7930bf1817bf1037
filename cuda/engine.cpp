// The engine's interface on a device. A call waits only for what the host needs: its counts, or its use of host memory.
// All other work stays queued, until a later call waits or a scope of the arena ends.
#include <algorithm>

#include "cuda/stages.hpp"
#include "engine/gpu.hpp"

namespace saltjoin {
namespace gpu {
namespace {

class GpuLane final : public Lane {
 public:
  GpuLane(std::shared_ptr<DeviceMemory> memory, std::size_t batch_bytes, Waiting waiting)
      : memory_(std::move(memory)),
        arena_(memory_->arena(std::max<std::size_t>(2 * batch_bytes, 32 << 10))),
        channel_(memory_->arena(), waiting) {
    arena_.before_release([this] { channel_.settle(); });
  }

  Work work() { return {channel_, arena_}; }
  Arena& arena() override { return arena_; }

  Parsed parse(Text text, const ParsePlan& plan, bool cr_ends_rows) override {
    return run("parse", gpu::parse, text, plan, cr_ends_rows, rewritten_bytes_);
  }

  Column positions(const Parsed& parsed, std::uint64_t first_line) override {
    return run("positions", gpu::positions, parsed, first_line);
  }
  Column missing(std::uint32_t count) override { return run("missing", gpu::missing, count); }
  Batch cells_of(std::span<const ColumnView> views, std::uint32_t count) override {
    return run("cells_of", gpu::cells_of, views, count);
  }
  Column repeat(Cell cell, std::uint32_t count) override { return run("repeat", gpu::repeat, cell, count); }
  Column coalesce(Column first, Column second, std::uint32_t count) override {
    return run("coalesce", gpu::coalesce, first, second, count);
  }
  Converted convert(Column values, std::uint32_t count, const Conversion& how) override {
    return run("convert", convert_column, values, count, how);
  }
  Batch sample(const Batch& rows, std::uint32_t first, std::uint32_t stride) override {
    return run("sample", gpu::sample, rows, first, stride);
  }

  Evaluated evaluate(const Batch& rows, const Program& program) override {
    return run("evaluate", gpu::evaluate, rows, program, computed_bytes_);
  }
  Filtered filter(const Batch& rows, const Program& program) override {
    return run("filter", gpu::filter, rows, program, computed_bytes_);
  }

  std::unique_ptr<Index> index(std::span<const RowPage> pages, const KeyPlan& key) {
    return run("index", build_index, *memory_, pages, key);
  }
  Matches probe(const Batch& rows, const KeyPlan& key, const Index* index, Mark mark) override {
    constexpr std::uint64_t kProbesPerSample = 16;  // A sample costs a launch and a wait.
    const Matches matches = run("probe", gpu::probe, rows, key, index, mark);
    if (matches.matched != 0 && probes_++ % kProbesPerSample == 0)
      run("check sample", check_sample, rows, key, matches);
    return matches;
  }
  void sort_key_runs(Index& index, const ConditionPlan& plan) {
    const StageRange range("order");
    order_index(work(), *memory_, index, plan);
  }
  Matches apply_conditions(const Batch& rows, const Matches& by_key, const ConditionSearch& how) override {
    return run("apply_conditions", gpu::apply_conditions, rows, by_key, how);
  }
  Selection select(const Matches& matches, Emit emit) override { return run("select", gpu::select, matches, emit); }
  Batch expand(const Batch& rows, const Selection& selection, RowCount first, std::uint32_t count,
               std::span<const std::uint32_t> index_cells) override {
    return run("expand", gpu::expand, rows, selection, first, count, index_cells);
  }

  const std::uint32_t* route(const Batch& rows, const KeyPlan& key, const Index* hot, Spread spread,
                             std::span<const std::uint32_t> anchors) override {
    return run("route", gpu::route, rows, key, hot, spread, anchors);
  }
  Packed pack(const Batch& rows, const std::uint32_t* routes, std::uint32_t partitions,
              std::size_t most_bytes) override {
    return run("pack", gpu::pack, rows, routes, partitions, most_bytes);
  }
  Packed pack_for_host(const Batch& rows, std::size_t most_bytes) override {
    const std::optional<Packed> fetched = run("fetch", fetch_few_rows, rows, most_bytes, fetched_page_);
    return fetched ? *fetched : pack(rows, nullptr, 1, most_bytes);
  }
  Batch load(std::span<const RowPage> pages, std::uint32_t width) override {
    Batch rows = run("load", gpu::load, pages, width);
    const auto is_on_host = [](const RowPage& page) { return page.bytes.space != MemorySpace::kDevice; };
    if (std::ranges::any_of(pages, is_on_host)) channel_.wait();
    return rows;
  }

  void copy(Bytes from, char* to, MemorySpace space) override {
    if (from.space != MemorySpace::kDevice && space != MemorySpace::kDevice) {
      std::copy_n(from.data, from.size, to);
      return;
    }
    const StageRange range("copy");
    channel_.stream().copy(to, from.data, from.size);
    channel_.wait();
  }

  Written write(const Batch& rows, const Layout& layout, std::span<char> out) override {
    return run("write", gpu::write, rows, layout, out);
  }

  std::unique_ptr<Combiner> combiner(const GroupPlan& plan) override { return make_combiner(work(), memory_, plan); }

 private:
  template <typename Stage, typename... Arguments>
  std::invoke_result_t<Stage, Work, Arguments...> run(const char* name, Stage stage, Arguments&&... arguments) {
    const StageRange range(name);
    return stage(work(), std::forward<Arguments>(arguments)...);
  }

  std::shared_ptr<DeviceMemory> memory_;
  Arena arena_;
  Channel channel_;  // After the arena, so that its work ends before the arena's memory goes.
  std::uint64_t rewritten_bytes_ = 0;
  std::uint64_t computed_bytes_ = 0;
  std::uint64_t probes_ = 0;  // Those that found a match.
  std::vector<char> fetched_page_;
};

class GpuEngine final : public Engine {
 public:
  explicit GpuEngine(std::uint64_t memory_bytes) : memory_(std::make_shared<DeviceMemory>(memory_bytes)) {}

  [[nodiscard]] std::optional<std::uint64_t> device_bytes() const override { return memory_->cap(); }

  Block allocate(MemorySpace space, std::size_t bytes) override {
    if (space == MemorySpace::kDevice) return memory_->allocate(bytes);
    return space == MemorySpace::kPinned ? allocate_pinned(bytes) : allocate_host(bytes);
  }

  std::unique_ptr<Lane> lane(std::size_t batch_bytes) override {
    return std::make_unique<GpuLane>(memory_, batch_bytes, waiting_);
  }
  void set_waiting(Waiting waiting) override { waiting_ = waiting; }

  [[nodiscard]] std::uint64_t index_bytes(RowCount rows, std::uint64_t record_bytes,
                                          std::uint32_t /*width*/) const override {
    return gpu::index_bytes(rows, record_bytes);
  }

  std::unique_ptr<Index> index(Lane& lane, std::span<const RowPage> pages, const IndexPlan& plan,
                               const Parallel& /*parallel*/) override {
    return static_cast<GpuLane&>(lane).index(pages, plan.key);
  }

  void sort_key_runs(Lane& lane, Index& index, const ConditionPlan& plan, const Parallel& /*parallel*/) override {
    static_cast<GpuLane&>(lane).sort_key_runs(index, plan);
  }

  std::unique_ptr<DenseGroups> dense_groups(const GroupPlan& plan, DenseGroupIds ids, unsigned workers) override {
    return make_dense_groups(*memory_, plan, ids, workers);
  }

  std::unique_ptr<SortedRecords> sort(Lane& lane, std::span<const RowPage> pages, std::uint32_t width,
                                      SortKey key) override {
    return sort_records(work_of(lane), *memory_, pages, width, key);
  }

 private:
  std::shared_ptr<DeviceMemory> memory_;
  Waiting waiting_ = Waiting::kSpin;
};

}  // namespace

Work work_of(Lane& lane) { return static_cast<GpuLane&>(lane).work(); }

}  // namespace gpu

std::unique_ptr<Engine> make_gpu_engine(std::uint64_t memory_bytes) {
  return std::make_unique<gpu::GpuEngine>(memory_bytes);
}

}  // namespace saltjoin
