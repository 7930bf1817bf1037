// One array of groups that all workers add to, indexed by the position of a lookup row.
//
// A worker locks the slots of a few hundred rows, adds those rows a measure at a time, and unlocks the slots. It never
// waits: if another worker holds a slot, the row goes to a side slot of its own, which is merged into the array later.
// So a hot group soon has a side slot in each worker, and its cache line is left alone.
//
// A slot is a group as cpu/groups.hpp lays it out. Its first word is:
//
//   | the number of the worker that holds it, from 1: 16 bits | the address of its key, or 0 if it is unused: 48 bits |
#include <atomic>
#include <bit>
#include <deque>

#include "cpu/cells.hpp"
#include "cpu/groups.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/stages.hpp"

namespace saltjoin::cpu {
namespace {

constexpr int kAddressBits = 48;
constexpr std::uint64_t kAddressMask = (std::uint64_t{1} << kAddressBits) - 1;

std::atomic_ref<std::uint64_t> head_of(char* slot) { return std::atomic_ref(member<std::uint64_t>(slot, 0)); }

void unlock_slot(char* slot) {
  head_of(slot).store(head_of(slot).load(std::memory_order_relaxed) & kAddressMask, std::memory_order_release);
}

// What one worker keeps: the texts that it has put into slots, and its side slots.
class alignas(64) SlotWriter {
 public:
  SlotWriter(const GroupPlan& plan, DenseGroupIds ids, unsigned worker, WideTotals& wides)
      : plan_(plan),
        ids_(ids),
        holder_(std::uint64_t{worker + 1} << kAddressBits),
        wides_(wides),
        groups_(plan, wides),
        stride_(groups_.group_bytes() <= kLineBytes ? std::bit_ceil(groups_.group_bytes()) : groups_.group_bytes()),
        discarded_(stride_ / sizeof(std::uint64_t)) {}

  [[nodiscard]] const Groups& groups() const { return groups_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }

  // Calls add(groups, first row, slots) for each slice of the rows, and gives the rows that have no position.
  template <typename AddSlice>
  std::vector<std::uint32_t> add(char* array, const Batch& rows, AddSlice add_slice) {
    std::vector<std::uint32_t> others;
    PrefetchGroup<char*> slots;
    PrefetchGroup<char*> locked;
    for (std::uint32_t first = 0; first < rows.count; first += kPrefetchGroupRows) {
      const std::span slice(slots.data(), std::min(kPrefetchGroupRows, rows.count - first));
      const std::size_t held = lock_slots(array, rows, first, slice, locked, others);
      add_slice(groups_, first, slice);
      for (char* slot : std::span(locked).first(held)) unlock_slot(slot);
      if (side_slots_.size() >= kMostSideSlots) merge_side_slots();
    }
    return others;
  }

  // Those whose slots are held stay.
  void merge_side_slots() {
    cache_.fill({});
    std::erase_if(side_slots_, [&](SideSlot& side) {
      std::uint64_t head = head_of(side.slot).load(std::memory_order_relaxed) & kAddressMask;
      if (!head_of(side.slot).compare_exchange_strong(head, head | holder_, std::memory_order_acquire)) return false;
      groups_.merge(side.slot, side.group(), wides_);
      unlock_slot(side.slot);
      return true;
    });
  }

 private:
  static constexpr std::size_t kMostSideSlots = 1024;

  struct SideSlot {
    char* slot;
    std::vector<std::uint64_t> words;

    char* group() { return reinterpret_cast<char*>(words.data()); }
  };
  struct Cached {
    const char* slot = nullptr;
    char* group = nullptr;
  };

  std::size_t lock_slots(char* const array, const Batch& rows, std::uint32_t first, std::span<char*> slots,
                         PrefetchGroup<char*>& locked, std::vector<std::uint32_t>& others) {
    const Column* const row_ids = rows.columns.data() + plan_.key.parts;
    const std::uint32_t row_id_columns = plan_.row_id_columns;
    const Column positions = row_ids[ids_.row_id_column] + first;
    const std::uint64_t count = ids_.count;
    const std::uint64_t holder = holder_;
    const std::size_t stride = stride_;
    for (std::size_t at = 0; at < slots.size(); ++at)
      slots[at] = array + lesser(position_of(positions[at]), count) * stride;
    stride <= kLineBytes ? prefetch_all(slots) : prefetch_all(slots, stride - 1);
    std::size_t held = 0;
    for (std::uint32_t at = 0; at < slots.size(); ++at) {
      char*& slot = slots[at];
      const RowId row_id{row_ids, row_id_columns, first + at};
      if (slot == array + count * stride) {
        others.push_back(first + at);
        slot = reinterpret_cast<char*>(discarded_.data());
        continue;
      }
      if (const Cached& cached = cached_for(slot); cached.slot == slot) {
        note_row_id(slot = cached.group, row_id);
        continue;
      }
      std::uint64_t head = head_of(slot).load(std::memory_order_relaxed);
      if (head <= kAddressMask &&
          head_of(slot).compare_exchange_strong(head, head | holder, std::memory_order_acquire)) {
        locked[held++] = slot;
      } else if ((head & ~kAddressMask) != holder) {
        slot = new_side_slot(slot, row_id);
        continue;
      }
      if (head != 0) {
        note_row_id(slot, row_id);
        continue;
      }
      head_of(slot).store(reinterpret_cast<std::uint64_t>(groups_.copy_key(rows, first + at, 0)) | holder,
                          std::memory_order_relaxed);
      row_id.store(&member<std::uint64_t>(slot, kRowIdOffset));
    }
    return held;
  }

  Cached& cached_for(const char* slot) { return cache_[reinterpret_cast<std::uintptr_t>(slot) / 32 % cache_.size()]; }

  // It needs no key, since whoever holds the slot gives that one.
  [[gnu::noinline]] char* new_side_slot(char* slot, RowId row_id) {
    side_slots_.push_back({slot, std::vector<std::uint64_t>(discarded_.size())});
    char* group = side_slots_.back().group();
    row_id.store(&member<std::uint64_t>(group, kRowIdOffset));
    cached_for(slot) = {slot, group};
    return group;
  }

  const GroupPlan& plan_;
  DenseGroupIds ids_;
  std::uint64_t holder_;
  WideTotals& wides_;
  Groups groups_;
  std::size_t stride_;                    // A small slot is padded, so that it lies on one cache line.
  std::vector<std::uint64_t> discarded_;  // Rows without a position are added here, so that their values are checked.
  std::vector<SideSlot> side_slots_;
  std::array<Cached, 256> cache_{};
};

class SharedArray final : public DenseGroups {
 public:
  SharedArray(const GroupPlan& plan, DenseGroupIds ids, unsigned workers) : plan_(plan), ids_(ids) {
    for (unsigned worker = 0; worker < workers; ++worker) writers_.emplace_back(plan, ids, worker, wides_);
    // Its pages take no memory before they are written.
    array_ = allocate_zeroed(ids.count * stride());
  }

  Combined add_rows(Lane& /*lane*/, unsigned worker, const Batch& rows, Combiner& others) override {
    Combined combined{.scales = std::vector<std::uint32_t>(plan_.measures.size())};
    const auto add = [&](Groups& groups, std::uint32_t first, auto slots) {
      groups.add_rows(rows, first, slots, combined);
    };
    with_rows(rows, writers_[worker].add(array_.get(), rows, add), [&](const Batch& rest) { others.add_rows(rest); });
    return combined;
  }

  void add_partials(Lane& /*lane*/, unsigned worker, const Batch& partials, Combiner& others) override {
    const auto add = [&](Groups& groups, std::uint32_t first, auto slots) {
      groups.add_partials(partials, first, slots);
    };
    with_rows(partials, writers_[worker].add(array_.get(), partials, add),
              [&](const Batch& rest) { others.add_partials(rest); });
  }

  [[nodiscard]] std::uint64_t text_bytes(unsigned worker) const override {
    return writers_[worker].groups().bytes() + wides_.bytes() / writers_.size();
  }

  void close() override {
    for (SlotWriter& writer : writers_) writer.merge_side_slots();
  }

  void read(Lane& lane, std::uint64_t first, std::uint64_t end,
            const std::function<void(const Batch&)>& take) override {
    Arena& arena = lane.arena();
    Groups groups(plan_, wides_);
    PrefetchGroup<Groups::Keyed> used;
    while (first < end) {
      std::uint32_t count = 0;
      for (; first < end && count < used.size(); ++first) {
        char* slot = array_.get() + first * stride();
        const char* key = member<const char*>(slot, 0);
        if (key == nullptr) continue;
        used[count++] = {slot, key};
        prefetch(key);
        prefetch(key + 32);
      }
      const Arena::Scope scope(arena);
      if (count != 0) take(groups.partials(arena, std::span(used).first(count)));
    }
  }

 private:
  [[nodiscard]] std::size_t stride() const { return writers_.front().stride(); }

  template <typename Take>
  static void with_rows(const Batch& rows, const std::vector<std::uint32_t>& wanted, Take take) {
    if (wanted.empty()) return;
    std::vector<Cell> cells;
    cells.reserve(wanted.size() * rows.width());
    Batch picked{static_cast<std::uint32_t>(wanted.size()), {}};
    for (const Column column : rows.columns) {
      picked.columns.push_back(cells.data() + cells.size());
      for (const std::uint32_t row : wanted) cells.push_back(column[row]);
    }
    take(picked);
  }

  const GroupPlan& plan_;
  DenseGroupIds ids_;
  WideTotals wides_;
  std::deque<SlotWriter> writers_;
  Block array_;
};

}  // namespace

std::unique_ptr<DenseGroups> make_dense_groups(const GroupPlan& plan, DenseGroupIds ids, unsigned workers) {
  return std::make_unique<SharedArray>(plan, ids, workers);
}

}  // namespace saltjoin::cpu
