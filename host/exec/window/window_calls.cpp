// The window functions that rank a row, or take the value of another.
#include "exec/window/window_calls.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "exec/window/frames.hpp"
#include "row/number/float.hpp"

namespace saltjoin {
namespace {

using logical::WindowFunction;

class Ranking final : public WindowCall {
 public:
  explicit Ranking(const WindowNode::Call& call) : call_(call.asked) {}

  void evaluate(BlockReader& /*reader*/, std::span<const RowPlace> rows, CellList& results) const override {
    for (const RowPlace& place : rows) results.add(Decimal{rank_of(place), 0});
  }

 private:
  // A float is held as its rank among all floats.
  static std::int64_t share(RowIndex part, RowIndex whole) {
    return rank_of_float(whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole));
  }

  [[nodiscard]] std::int64_t rank_of(const RowPlace& place) const {
    const RowIndex first = place.partition.begin;
    const RowIndex size = place.partition.size();
    switch (call_.function) {
      case WindowFunction::kRank: return place.peers.begin - first + 1;
      case WindowFunction::kDenseRank: return place.dense_rank;
      case WindowFunction::kPercentRank: return share(place.peers.begin - first, size - 1);
      case WindowFunction::kCumeDist: return share(place.peers.end - first, size);
      case WindowFunction::kNtile: return tile_of(place.row - first, size) + 1;
      default: return place.row - first + 1;
    }
  }

  // The first tiles have one row more than the others.
  [[nodiscard]] RowIndex tile_of(RowIndex row, RowIndex size) const {
    const RowIndex small = size / call_.count;
    const RowIndex large_tiles = size % call_.count;
    return row < large_tiles * (small + 1) ? row / (small + 1) : (row - large_tiles) / small;
  }

  const logical::Window::Call& call_;
};

// Numbers the rows that count for a call: all of them, or under IGNORE NULLS those that have a value.
class CountedRows {
 public:
  // `before` has the count of the rows before each block, and then of all. It is empty if all rows count.
  CountedRows(BlockReader& reader, const std::vector<RowIndex>& before, std::uint32_t operand)
      : reader_(reader), before_(before), operand_(operand) {}

  RowIndex count_before(RowIndex row) {
    if (before_.empty()) return row;
    const std::size_t block = reader_.blocks.block_of(row);
    if (block == reader_.blocks.count()) return before_.back();
    const std::vector<RowIndex>& rows = rows_in(block);
    return before_[block] + (std::ranges::lower_bound(rows, row) - rows.begin());
  }

  RowIndex row_with(RowIndex number) {
    if (before_.empty()) return number;
    const auto block = static_cast<std::size_t>(std::ranges::upper_bound(before_, number) - before_.begin() - 1);
    return rows_in(block)[static_cast<std::size_t>(number - before_[block])];
  }

  const std::vector<RowIndex>& rows_in(std::size_t number) {
    constexpr std::size_t kMostLists = 16;
    if (const auto known = lists_.find(number); known != lists_.end()) return known->second;
    if (lists_.size() == kMostLists) lists_.clear();
    std::vector<RowIndex>& rows = lists_[number];
    const std::shared_ptr<const LoadedBlock> block = reader_.load(number);
    for (std::uint32_t row = 0; row < block->rows(); ++row) {
      if (!is_null(block->operand(row, operand_))) rows.push_back(block->first + row);
    }
    return rows;
  }

 private:
  BlockReader& reader_;
  const std::vector<RowIndex>& before_;
  std::uint32_t operand_;
  std::map<std::size_t, std::vector<RowIndex>> lists_;
};

class OtherRow final : public WindowCall {
 public:
  OtherRow(const WindowNode& node, const WindowNode::Call& call) : node_(node), call_(call) {}

  void summarize(Runtime& runtime, const SortedBlocks& blocks) override {
    if (!call_.asked.ignores_nulls) return;
    before_.resize(blocks.count() + 1);
    Executor(runtime.pool).for_each_on_host(blocks.count(), [&](Task& task, std::size_t number) {
      BlockReader reader(blocks, task.worker);
      before_[number + 1] = std::ssize(CountedRows(reader, before_, *call_.argument).rows_in(number));
    });
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
  }

  void evaluate(BlockReader& reader, std::span<const RowPlace> rows, CellList& results) const override {
    const WindowFunction function = call_.asked.function;
    const std::int64_t ahead = call_.asked.count;
    FrameFinder frames(node_, call_, reader);
    CountedRows counted(reader, before_, *call_.argument);
    for (const RowPlace& place : rows) {
      if (function == WindowFunction::kShift && ahead == 0) {
        results.add(reader.operand(place.row, *call_.argument));
        continue;
      }
      const RowSpan span = function == WindowFunction::kShift ? place.partition : frames.frame_of(place);
      const RowSpan numbers{counted.count_before(span.begin), counted.count_before(span.end)};
      RowIndex wanted = function == WindowFunction::kFirstValue ? numbers.begin : numbers.end - 1;
      if (function == WindowFunction::kShift)
        wanted = ahead < 0 ? counted.count_before(place.row) + ahead : counted.count_before(place.row + 1) + ahead - 1;
      if (wanted >= numbers.begin && wanted < numbers.end) {
        results.add(reader.operand(counted.row_with(wanted), *call_.argument));
      } else if (call_.fallback) {
        results.add(reader.operand(place.row, *call_.fallback));
      } else {
        results.add_null();
      }
    }
  }

 private:
  const WindowNode& node_;
  const WindowNode::Call& call_;
  std::vector<RowIndex> before_;
};

}  // namespace

std::unique_ptr<WindowCall> make_window_call(const WindowNode& node, const WindowNode::Call& call) {
  switch (call.asked.function) {
    case WindowFunction::kShift:
    case WindowFunction::kFirstValue:
    case WindowFunction::kLastValue: return std::make_unique<OtherRow>(node, call);
    case WindowFunction::kCount:
    case WindowFunction::kSum:
    case WindowFunction::kMin:
    case WindowFunction::kMax: return make_frame_aggregate(node, call);
    case WindowFunction::kCollectList:
    case WindowFunction::kCollectSet: return make_frame_list(node, call);
    default: return std::make_unique<Ranking>(call);
  }
}

}  // namespace saltjoin
