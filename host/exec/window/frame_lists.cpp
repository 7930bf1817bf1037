// `collect_list` and `collect_set` over the frames of a window. The arguments are JSON already, and nulls are left out.
#include <fmt/format.h>

#include <unordered_set>

#include "exec/window/frames.hpp"
#include "exec/window/window_calls.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

// Of the lists of one block together. A list must lie in memory whole, so this is the one thing here that cannot spill.
constexpr std::size_t kMostCollectedBytes = 256 << 20;

class FrameList final : public WindowCall {
 public:
  FrameList(const WindowNode& node, const WindowNode::Call& call) : node_(node), call_(call) {}

  void evaluate(BlockReader& reader, std::span<const RowPlace> rows, CellList& results) const override {
    FrameFinder frames(node_, call_, reader);
    List list;
    std::size_t bytes = 0;
    for (const RowPlace& place : rows) {
      if (call_.asked.is_once_for_partition && place.row != place.partition.begin) {
        results.add_null();
        continue;
      }
      // While the frames begin at one row, each list goes on from the one before it.
      const RowSpan frame = frames.frame_of(place);
      if (frame.begin != list.rows.begin || frame.end < list.rows.end) list = {.rows = {frame.begin, frame.begin}};
      extend(list, reader, frame.end);
      check_size(bytes += list.json.size());
      results.add(cell_of(list.json += ']'));
      list.json.pop_back();
    }
  }

 private:
  struct List {
    RowSpan rows;
    std::string json = "[";
    std::unordered_set<std::string> seen;
  };

  void extend(List& list, BlockReader& reader, RowIndex end) const {
    const bool is_set = call_.asked.function == logical::WindowFunction::kCollectSet;
    for (; list.rows.end < end; ++list.rows.end) {
      const Cell item = reader.operand(list.rows.end, *call_.argument);
      if (is_null(item) || (is_set && !list.seen.emplace(text_of(item)).second)) continue;
      list.json.append(list.json.size() == 1 ? "" : ",").append(text_of(item));
      check_size(list.json.size());
    }
  }

  void check_size(std::size_t bytes) const {
    if (bytes <= kMostCollectedBytes) return;
    fail(fmt::format("the lists of {} are over the limit of {} for neighbouring rows", node_.description,
                     size_text(kMostCollectedBytes)));
  }

  const WindowNode& node_;
  const WindowNode::Call& call_;
};

}  // namespace

std::unique_ptr<WindowCall> make_frame_list(const WindowNode& node, const WindowNode::Call& call) {
  return std::make_unique<FrameList>(node, call);
}

}  // namespace saltjoin
