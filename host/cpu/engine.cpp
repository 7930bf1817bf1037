#include "cpu/engine.hpp"

#include "cpu/cells.hpp"
#include "cpu/found.hpp"
#include "cpu/stages.hpp"
#include "cpu/view_cells.hpp"

namespace saltjoin::cpu {
namespace {

class CpuLane final : public Lane {
 public:
  explicit CpuLane(std::size_t batch_bytes) : arena_(allocate_host, 16 * batch_bytes) {}

  Arena& arena() override { return arena_; }

  Parsed parse(Text text, const ParsePlan& plan, bool cr_ends_rows) override {
    return cpu::parse(arena_, text, plan, cr_ends_rows);
  }

  Column positions(const Parsed& parsed, std::uint64_t first_line) override {
    auto* words = arena_.take<std::uint64_t>(parsed.rows.count);
    return fill(parsed.rows.count, [=, lines = parsed.row_lines](std::uint32_t row) {
      return position_cell(first_line + (lines == nullptr ? row : lines[row]), words[row]);
    });
  }

  Batch cells_of(std::span<const ColumnView> views, std::uint32_t count) override {
    Batch rows{count, {}};
    rows.columns.reserve(views.size());
    for (const ColumnView& view : views)
      rows.columns.push_back(view.layout == ColumnView::Layout::kCells ? view.cells
                                                                       : view_cells_.make(arena_, view, count));
    return rows;
  }

  Column missing(std::uint32_t count) override {
    return fill(count, [](std::uint32_t /*row*/) { return kMissingCell; });
  }

  Column repeat(Cell cell, std::uint32_t count) override {
    char* const copy = arena().take<char>(cell.size);
    copy_cell(copy, cell);
    cell.data = copy;
    return fill(count, [cell](std::uint32_t /*row*/) { return cell; });
  }

  Column coalesce(Column first, Column second, std::uint32_t count) override {
    return fill(count,
                [=](std::uint32_t row) { return (first[row].flags & kMissing) != 0 ? second[row] : first[row]; });
  }

  Converted convert(Column values, std::uint32_t count, const Conversion& how) override {
    return cpu::convert(arena_, values, count, how);
  }

  Batch sample(const Batch& rows, std::uint32_t first, std::uint32_t stride) override {
    Batch picked{(rows.count - first - 1) / stride + 1, {}};
    for (const Column column : rows.columns) {
      picked.columns.push_back(fill(picked.count, [=](std::uint32_t row) { return column[first + row * stride]; }));
    }
    return picked;
  }

  Evaluated evaluate(const Batch& rows, const Program& program) override {
    return cpu::evaluate(arena_, rows, program);
  }
  Filtered filter(const Batch& rows, const Program& program) override { return cpu::filter(arena_, rows, program); }

  Matches probe(const Batch& rows, const KeyPlan& key, const Index* index, Mark mark) override {
    return cpu::probe(arena_, rows, key, index, mark);
  }

  Matches apply_conditions(const Batch& rows, const Matches& by_key, const ConditionSearch& how) override {
    return cpu::apply_conditions(arena_, rows, by_key, how);
  }

  Selection select(const Matches& matches, Emit emit) override { return cpu::select(arena_, matches, emit); }

  Batch expand(const Batch& rows, const Selection& selection, RowCount first, std::uint32_t count,
               std::span<const std::uint32_t> index_cells) override {
    if (selection.matches.found == nullptr) return gather_kept(arena_, rows, selection, first, count);
    return cpu::expand(arena_, rows, selection, first, count, index_cells);
  }

  const std::uint32_t* route(const Batch& rows, const KeyPlan& key, const Index* hot, Spread spread,
                             std::span<const std::uint32_t> anchors) override {
    const std::uint32_t count = rows.count;
    auto* hashes = arena_.take<std::uint64_t>(count);
    hash_keys(rows, key, hashes);
    const Matches matches = cpu::probe(arena_, rows, key, hot, Mark::kNo, hashes);
    auto* routes = arena_.take<std::uint32_t>(count);
    const bool all_go_home = matches.matched + matches.null_keys == 0;
    for (std::uint32_t row = 0; row < count; ++row) {
      routes[row] = spread.home(hashes[row]);
      if (all_go_home) continue;
      const std::array choices{routes[row], spread.anywhere(row), spread.salted(hashes[row], row)};
      static_assert(Found::kNothing == 0 && Found::kNullKey == 1);
      routes[row] = choices[lesser<std::uint64_t>(matches.found[row], 2)];
    }
    for (const std::uint32_t row : anchors) routes[row] = spread.home(hashes[row]);
    return routes;
  }

  Packed pack(const Batch& rows, const std::uint32_t* routes, std::uint32_t partitions,
              std::size_t most_bytes) override {
    return cpu::pack(arena_, rows, routes, partitions, most_bytes);
  }

  Batch load(std::span<const RowPage> pages, std::uint32_t width) override { return cpu::load(arena_, pages, width); }

  void copy(Bytes from, char* to, MemorySpace /*space*/) override { std::copy_n(from.data, from.size, to); }

  Written write(const Batch& rows, const Layout& layout, std::span<char> out) override {
    return cpu::write(rows, layout, out);
  }

  std::unique_ptr<Combiner> combiner(const GroupPlan& plan) override { return make_combiner(plan); }

 private:
  template <typename CellOf>
  Column fill(std::uint32_t count, CellOf cell_of) {
    Cell* cells = arena_.take<Cell>(count);
    for (std::uint32_t row = 0; row < count; ++row) cells[row] = cell_of(row);
    return cells;
  }

  Arena arena_;
  ViewCells view_cells_;
};

class CpuEngine final : public Engine {
 public:
  [[nodiscard]] std::optional<std::uint64_t> device_bytes() const override { return std::nullopt; }
  Block allocate(MemorySpace /*space*/, std::size_t bytes) override { return allocate_host(bytes); }
  std::unique_ptr<Lane> lane(std::size_t batch_bytes) override { return std::make_unique<CpuLane>(batch_bytes); }

  // A row takes 22 bytes of buckets, and while they are built 12 more, and up to 32 if its key is repeated. An array of
  // ids takes up to 64 instead.
  [[nodiscard]] std::uint64_t index_bytes(RowCount rows, std::uint64_t record_bytes,
                                          std::uint32_t /*width*/) const override {
    return record_bytes + rows * 66;
  }

  std::unique_ptr<Index> index(Lane& /*lane*/, std::span<const RowPage> pages, const IndexPlan& plan,
                               const Parallel& parallel) override {
    return build_table(pages, plan, parallel);
  }

  void sort_key_runs(Lane& /*lane*/, Index& index, const ConditionPlan& plan, const Parallel& parallel) override {
    order_table(index, plan, parallel);
  }

  std::unique_ptr<DenseGroups> dense_groups(const GroupPlan& plan, DenseGroupIds ids, unsigned workers) override {
    return make_dense_groups(plan, ids, workers);
  }
};

}  // namespace
}  // namespace saltjoin::cpu

std::unique_ptr<saltjoin::Engine> saltjoin::make_cpu_engine() { return std::make_unique<cpu::CpuEngine>(); }
