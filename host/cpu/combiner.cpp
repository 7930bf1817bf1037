// Finds each row's group: by the hash of its key, or in the slot of its position.
#include <deque>

#include "cpu/buckets.hpp"
#include "cpu/cells.hpp"
#include "cpu/found.hpp"
#include "cpu/groups.hpp"
#include "cpu/stages.hpp"

namespace saltjoin::cpu {
namespace {

constexpr std::uint32_t kSliceRows = 1024;  // So that a slice's groups stay in cache from one measure to the next.

void note_place(char* group, RowPlace place) {
  if (auto* earliest = &member<std::uint64_t>(group, kPlaceOffset); place.is_before(earliest)) place.store(earliest);
}

// A hashed group begins with its hash, and its key follows it. A slot begins with its key's address, or null if empty.
class GroupTable final : public SlotCombiner {
 public:
  GroupTable(Arena& scratch, GroupPlan plan, Slots slots) : scratch_(scratch), plan_(std::move(plan)), slots_(slots) {
    if (slots.count != 0) memory_->slots = allocate_zeroed(slot_bytes());
  }

  Combined add_rows(const Rows& rows) override {
    Combined combined{.scales = std::vector<std::uint32_t>(plan_.measures.size())};
    add(rows, [&](std::uint32_t first, auto groups) { memory_->groups.add_rows(rows, first, groups, combined); });
    return combined;
  }

  void add_partials(const Rows& partials) override {
    add(partials, [&](std::uint32_t first, auto groups) { memory_->groups.add_partials(partials, first, groups); });
  }

  // A table that has just grown is half full.
  [[nodiscard]] std::uint64_t bytes() const override {
    return memory_->groups.bytes() + slot_bytes() +
           memory_->hashed.size() * (sizeof(char*) + 2 * sizeof(Bucket) / Buckets::kWordsPerBucket);
  }

  void drain(std::uint32_t slice_rows, const std::function<void(const Rows&)>& take) override {
    Memory& memory = *memory_;
    memory.bucket_block.reset();
    drain_slots(scratch_, slots_, slice_rows, take);
    slots_ = {};
    std::vector<Groups::Keyed> slice;
    for (auto next = memory.hashed.begin(); next != memory.hashed.end(); slice.clear()) {
      for (; next != memory.hashed.end() && slice.size() < slice_rows; ++next) {
        slice.push_back({*next, *next + memory.groups.group_bytes()});
      }
      const Arena::Scope scope(scratch_);
      take(memory.groups.partials(scratch_, slice));
    }
    memory_ = std::make_unique<Memory>(plan_);
  }

  void absorb(SlotCombiner& other) override {
    auto& table = static_cast<GroupTable&>(other);
    if (table.slots_.count == 0) return;
    table.drain_slots(scratch_, slots_, kSliceRows, [&](const Rows& rows) { add_partials(rows); });
  }

 private:
  struct Memory {
    explicit Memory(const GroupPlan& plan) : groups(plan) {}

    Groups groups;
    Block slots;
    std::deque<char*> hashed;
    Block bucket_block;
    Buckets buckets;
    std::uint64_t capacity = 0;
  };

  [[nodiscard]] std::uint64_t slot_bytes() const { return slots_.count * memory_->groups.group_bytes(); }

  void drain_slots(Arena& arena, Slots range, std::uint32_t slice_rows, const std::function<void(const Rows&)>& take) {
    const std::size_t stride = memory_->groups.group_bytes();
    std::vector<Groups::Keyed> slice;
    for (std::uint64_t next = range.first; next < range.first + range.count; slice.clear()) {
      for (; next < range.first + range.count && slice.size() < slice_rows; ++next) {
        char* group = memory_->slots.get() + (next - slots_.first) * stride;
        if (member<const char*>(group, 0) == nullptr) continue;
        slice.push_back({group, std::exchange(member<const char*>(group, 0), nullptr)});
        __builtin_prefetch(slice.back().key);
      }
      const Arena::Scope scope(arena);
      if (!slice.empty()) take(memory_->groups.partials(arena, slice));
    }
  }

  template <typename AddSlice>
  void add(const Rows& rows, AddSlice add_slice) {
    std::array<char*, kSliceRows> groups;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::uint32_t first = 0; first < rows.count; first += kSliceRows) {
      const Rows slice = rows.slice(first, kSliceRows);
      reserve(memory_->hashed.size() + slice.count);
      slots_.count == 0 ? find_hashed(slice, groups.data()) : find_slots(slice, groups.data());
      add_slice(first, std::span(groups.data(), slice.count));
    }
  }

  void reserve(std::uint64_t groups) {
    Memory& memory = *memory_;
    if (groups <= memory.capacity) return;
    memory.capacity = std::max(2 * memory.capacity, groups);
    const std::uint64_t count = Buckets::buckets_for(memory.capacity);
    memory.bucket_block.reset();
    memory.bucket_block = allocate_zeroed(count * sizeof(Bucket));
    memory.buckets = {reinterpret_cast<Bucket*>(memory.bucket_block.get()), count};
    for (std::size_t group = 0, all = memory.hashed.size(); group < all; ++group) {
      memory.buckets.prefetch(member<std::uint64_t>(memory.hashed[lesser(group + kLookAhead, all - 1)], 0));
      memory.buckets.add(member<std::uint64_t>(memory.hashed[group], 0), Found::word_of(memory.hashed[group]));
    }
  }

  static char* group_at(const std::uint64_t* word) { return const_cast<char*>(Found(*word).address()); }

  void find_slots(const Rows& rows, char** groups) {
    Groups& all = memory_->groups;
    const std::size_t stride = all.group_bytes();
    const std::uint32_t parts = plan_.key.parts;
    const Column positions = rows.columns[parts + slots_.place];
    const Slots slots = slots_;
    char* const first_slot = memory_->slots.get();
    for (std::uint32_t lead = 0, count = rows.count; lead < count + 2 * kLookAhead; ++lead) {
      if (lead < count) {
        const std::uint64_t slot = position_of(positions[lead]) - slots.first;
        groups[lead] = slot < slots.count ? first_slot + slot * stride : nullptr;
        if (slot < slots.count) prefetch_record(groups[lead], stride - 1);
      }
      const std::uint32_t row = lead - 2 * kLookAhead;
      if (row >= count) continue;
      if (groups[row] == nullptr) {
        std::uint64_t hash = 0;
        for (std::uint32_t part = 0; part < parts; ++part) hash = hash_part(hash, rows.columns[part][row]);
        groups[row] = find_or_add(rows, row, hash & plan_.key.hash_mask);
      } else if (auto& key = member<const char*>(groups[row], 0); key == nullptr) {
        key = all.copy_key(rows, row, 0);
        all.place_of(rows, parts, row).store(&member<std::uint64_t>(groups[row], kPlaceOffset));
      }
      note_place(groups[row], all.place_of(rows, parts, row));
    }
  }

  void find_hashed(const Rows& rows, char** groups) {
    std::array<std::uint64_t, kSliceRows> hashes;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    hash_keys(rows, plan_.key, hashes.data());
    const Buckets buckets = memory_->buckets;
    const std::size_t key_offset = memory_->groups.group_bytes();
    const std::size_t reach = reach_of(memory_->groups.bytes(), memory_->hashed.size());
    const std::uint32_t parts = plan_.key.parts;
    const Column* key = rows.columns.data();
    const std::uint32_t places = plan_.places;
    for (std::uint32_t lead = 0, count = rows.count; lead < count + 2 * kLookAhead; ++lead) {
      if (lead < count) buckets.prefetch(hashes[lead]);
      if (const std::uint32_t row = lead - kLookAhead; row < count) {
        const std::uint64_t* guess = Buckets::guess(buckets.home(hashes[row]), hashes[row], [=](std::uint64_t* word) {
          prefetch_record(group_at(word) + kPlaceOffset, reach - kPlaceOffset);
        });
        groups[row] = guess == nullptr ? nullptr : group_at(guess);
      }
      if (const std::uint32_t row = lead - 2 * kLookAhead; row < count) {
        if (groups[row] == nullptr || !record_has_key(groups[row] + key_offset, key, parts, row)) {
          groups[row] = find_or_add(rows, row, hashes[row]);
        }
        note_place(groups[row], {key + parts, places, row});
      }
    }
  }

  [[gnu::noinline]] char* find_or_add(const Rows& rows, std::uint32_t row, std::uint64_t hash) {
    Groups& all = memory_->groups;
    const std::uint64_t* word = memory_->buckets.find(hash, [&](const std::uint64_t* candidate) {
      return record_has_key(group_at(candidate) + all.group_bytes(), rows.columns.data(), plan_.key.parts, row);
    });
    if (word != nullptr) return group_at(word);
    char* group = all.copy_key(rows, row, all.group_bytes());
    std::fill_n(group, all.group_bytes(), 0);
    member<std::uint64_t>(group, 0) = hash;
    all.place_of(rows, plan_.key.parts, row).store(&member<std::uint64_t>(group, kPlaceOffset));
    memory_->hashed.push_back(group);
    memory_->buckets.add(hash, Found::word_of(group));
    return group;
  }

  Arena& scratch_;
  GroupPlan plan_;
  Slots slots_;
  std::unique_ptr<Memory> memory_ = std::make_unique<Memory>(plan_);
};

}  // namespace

std::unique_ptr<SlotCombiner> make_combiner(Arena& scratch, const GroupPlan& plan, Slots slots) {
  return std::make_unique<GroupTable>(scratch, plan, slots);
}

}  // namespace saltjoin::cpu
