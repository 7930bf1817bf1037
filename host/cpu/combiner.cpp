// Finds each row's group: by the hash of its key, or in the slot of its position.
#include <deque>

#include "cpu/buckets.hpp"
#include "cpu/cells.hpp"
#include "cpu/found.hpp"
#include "cpu/groups.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/stages.hpp"

namespace saltjoin::cpu {
namespace {

inline void note_row_id(char* group, RowId row_id) {
  if (auto* earliest = &member<std::uint64_t>(group, kRowIdOffset); row_id.is_before(earliest)) row_id.store(earliest);
}

// A hashed group begins with its hash, and its key follows it. A slot begins with its key's address, or null if empty.
class GroupTable final : public DenseCombiner {
 public:
  GroupTable(Arena& scratch, GroupPlan plan, DenseGroupIds slots)
      : scratch_(scratch), plan_(std::move(plan)), dense_ids_(slots) {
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
    merge_dense(std::array<DenseCombiner*, 1>{this}, 0, dense_ids_.count, [&](const Rows& rows) {
      for (std::uint32_t first = 0; first < rows.count; first += slice_rows) take(rows.slice(first, slice_rows));
    });
    drop_dense();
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

  void merge_dense(std::span<DenseCombiner* const> all, std::uint64_t first, std::uint64_t end,
                   const std::function<void(const Rows&)>& take) override {
    for (; first < end; first += kPrefetchGroupRows) {
      const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(end - first, kPrefetchGroupRows));
      const Arena::Scope scope(scratch_);
      Groups merged(plan_);
      const std::size_t stride = merged.group_bytes();
      char* const groups = scratch_.take_bytes(count * stride);
      std::fill_n(groups, count * stride, 0);
      for (const DenseCombiner* combiner : all) {
        const auto& table = static_cast<const GroupTable&>(*combiner);
        for (std::size_t offset = 0; table.dense_ids_.count != 0 && offset < count * stride; offset += stride) {
          char* slot = table.memory_->slots.get() + first * stride + offset;
          if (key_of(slot) != nullptr) merged.merge(groups + offset, slot, table.memory_->groups);
        }
      }
      PrefetchGroup<Groups::Keyed> used;
      std::uint32_t used_count = 0;
      for (char* group = groups; group != groups + count * stride; group += stride) {
        if (key_of(group) == nullptr) continue;
        used[used_count++] = {group, key_of(group)};
        prefetch(key_of(group));
        prefetch(key_of(group) + 32);
      }
      if (used_count != 0) take(merged.partials(scratch_, std::span(used).first(used_count)));
    }
  }

  void drop_dense() override {
    dense_ids_ = {};
    memory_->slots.reset();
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

  [[nodiscard]] std::uint64_t slot_bytes() const { return dense_ids_.count * memory_->groups.group_bytes(); }

  static const char*& key_of(char* slot) { return member<const char*>(slot, 0); }

  template <typename AddSlice>
  void add(const Rows& rows, AddSlice add_slice) {
    PrefetchGroup<char*> groups;
    for (std::uint32_t first = 0; first < rows.count; first += kPrefetchGroupRows) {
      const Rows slice = rows.slice(first, kPrefetchGroupRows);
      reserve(memory_->hashed.size() + slice.count);
      dense_ids_.count == 0 ? find_hashed(slice, groups) : find_dense(slice, groups);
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
    constexpr std::size_t kLookAhead = 32;
    for (std::size_t group = 0, all = memory.hashed.size(); group < all; ++group) {
      memory.buckets.prefetch_home(member<std::uint64_t>(memory.hashed[lesser(group + kLookAhead, all - 1)], 0));
      memory.buckets.add(member<std::uint64_t>(memory.hashed[group], 0), Found::word_of(memory.hashed[group]));
    }
  }

  static char* group_at(const std::uint64_t* word) { return const_cast<char*>(Found(*word).address()); }

  void find_dense(const Rows& rows, PrefetchGroup<char*>& groups) {
    Groups& all = memory_->groups;
    const std::size_t stride = all.group_bytes();
    const std::uint32_t parts = plan_.key.parts;
    const std::uint32_t row_id_columns = plan_.row_id_columns;
    const std::uint32_t count = rows.count;
    const Column* key = rows.columns.data();
    const Column positions = key[parts + dense_ids_.row_id_column];
    const DenseGroupIds slots = dense_ids_;
    char* const first_slot = memory_->slots.get();
    char* const no_slot = first_slot + slots.count * stride;
    for (std::uint32_t row = 0; row < count; ++row) {
      groups[row] = first_slot + lesser(position_of(positions[row]), slots.count) * stride;
    }
    prefetch_all(std::span(groups.data(), count), stride - 1);
    for (std::uint32_t row = 0; row < count; ++row) {
      const RowId row_id{key + parts, row_id_columns, row};
      if (groups[row] == no_slot) {
        groups[row] = find_or_add(rows, row, hash_key(ColumnKey{key, row}, plan_.key));
      } else if (key_of(groups[row]) == nullptr) {
        key_of(groups[row]) = all.copy_key(rows, row, 0);
        row_id.store(&member<std::uint64_t>(groups[row], kRowIdOffset));
        continue;
      }
      note_row_id(groups[row], row_id);
    }
  }

  void find_hashed(const Rows& rows, PrefetchGroup<char*>& groups) {
    const std::uint32_t count = rows.count;
    PrefetchGroup<std::uint64_t> hashes;
    hash_keys(rows, plan_.key, hashes.data());
    PrefetchGroup<Bucket*> homes;
    const Buckets buckets = memory_->buckets;
    for (std::uint32_t row = 0; row < count; ++row) homes[row] = buckets.home(hashes[row]);
    prefetch_all(std::span(homes.data(), count));
    char* const no_group = reinterpret_cast<char*>(homes.data());
    for (std::uint32_t row = 0; row < count; ++row) {
      const std::uint64_t* guess =
          Buckets::guess(homes[row], hashes[row], [](const std::uint64_t* other) { prefetch(group_at(other)); });
      groups[row] = guess == nullptr ? no_group : group_at(guess);
    }
    prefetch_all(std::span(groups.data(), count), reach_of(memory_->groups.bytes(), memory_->hashed.size()));
    const std::size_t key_offset = memory_->groups.group_bytes();
    const std::uint32_t parts = plan_.key.parts;
    const Column* key = rows.columns.data();
    const std::uint32_t row_id_columns = plan_.row_id_columns;
    for (std::uint32_t row = 0; row < count; ++row) {
      if (groups[row] == no_group || !record_has_key(groups[row] + key_offset, key, parts, row)) {
        groups[row] = find_or_add(rows, row, hashes[row]);
      }
      note_row_id(groups[row], {key + parts, row_id_columns, row});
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
    all.row_id_of(rows, plan_.key.parts, row).store(&member<std::uint64_t>(group, kRowIdOffset));
    memory_->hashed.push_back(group);
    memory_->buckets.add(hash, Found::word_of(group));
    return group;
  }

  Arena& scratch_;
  GroupPlan plan_;
  DenseGroupIds dense_ids_;
  std::unique_ptr<Memory> memory_ = std::make_unique<Memory>(plan_);
};

}  // namespace

std::unique_ptr<DenseCombiner> make_combiner(Arena& scratch, const GroupPlan& plan, DenseGroupIds slots) {
  return std::make_unique<GroupTable>(scratch, plan, slots);
}

}  // namespace saltjoin::cpu
