// A hash table of groups, with open addressing.
#include <deque>

#include "cpu/buckets.hpp"
#include "cpu/cells.hpp"
#include "cpu/few_groups.hpp"
#include "cpu/found.hpp"
#include "cpu/groups.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/rising_keys.hpp"
#include "cpu/stages.hpp"

namespace saltjoin::cpu {
namespace {

// A group here begins with its hash, or with its id for as long as the keys rise. Its key follows it.
class GroupTable final : public Combiner, HostGroups {
 public:
  explicit GroupTable(GroupPlan plan) : plan_(std::move(plan)) {}

  Combined add_rows(const Batch& rows) override {
    Combined combined{.scales = std::vector<std::uint32_t>(plan_.measures.size())};
    add(rows, [&](std::uint32_t first, auto groups) { memory_->groups.add_rows(rows, first, groups, combined); });
    return combined;
  }

  void add_partials(const Batch& partials) override {
    add(partials, [&](std::uint32_t first, auto groups) { memory_->groups.add_partials(partials, first, groups); });
  }

  // The estimate allows for a hash table that has just grown, and so is half full.
  [[nodiscard]] std::uint64_t bytes() const override {
    return memory_->groups.bytes() + memory_->wides.bytes() +
           memory_->listed.size() * (sizeof(char*) + 2 * sizeof(Bucket) / Buckets::kWordsPerBucket);
  }

  void drain(std::uint32_t slice_rows, const std::function<void(const Batch&)>& take) override {
    Memory& memory = *memory_;
    memory.bucket_block.reset();
    Arena scratch(allocate_host, std::size_t{1} << 20);
    std::vector<Groups::Keyed> slice;
    for (auto next = memory.listed.begin(); next != memory.listed.end(); slice.clear()) {
      for (; next != memory.listed.end() && slice.size() < slice_rows; ++next) {
        slice.push_back({*next, *next + memory.groups.group_bytes()});
      }
      const Arena::Scope scope(scratch);
      take(memory.groups.partials(scratch, slice));
    }
    memory_ = std::make_unique<Memory>(plan_);
  }

  HostGroups* as_host_groups() override { return this; }

 private:
  [[nodiscard]] std::uint64_t count() const override { return memory_->listed.size(); }

  [[nodiscard]] bool is_in_key_order() const override { return memory_->keys_rise; }

  void hash_groups() override {
    Memory& memory = *memory_;
    if (!std::exchange(memory.keys_rise, false)) return;
    for (char* const group : memory.listed)
      member<std::uint64_t>(group, 0) = hash_key(RecordKey{group + memory.groups.group_bytes()}, plan_.key);
    reserve(memory.listed.size());
  }

  void merge_into(HostGroups& earlier, std::uint64_t first, std::uint64_t end) override {
    Memory& own = *memory_;
    Memory& other = *static_cast<GroupTable&>(earlier).memory_;
    if (other.listed.empty()) return;
    const std::size_t key_offset = own.groups.group_bytes();
    const auto is_same = [&](const char* group, const char* rival) {
      return same_key(RecordKey{group + key_offset}, RecordKey{rival + key_offset}, plan_.key.parts);
    };
    if (own.keys_rise) {
      const auto id_of = [](char* group) { return member<std::int64_t>(group - (is_moved(group) ? 1 : 0), 0); };
      return for_each_shared_id(own.listed.begin() + static_cast<std::ptrdiff_t>(first),
                                own.listed.begin() + static_cast<std::ptrdiff_t>(end), other.listed.begin(),
                                other.listed.end(), id_of, [&](char*& group, char* rival) {
                                  if (!is_moved(group) && !is_moved(rival) && is_same(group, rival))
                                    other.groups.merge(rival, group++, own.wides);
                                });
    }
    PrefetchGroup<char**> places;
    PrefetchGroup<Bucket*> homes;
    while (first < end) {
      std::size_t count = 0;
      for (; first < end && count < places.size(); ++first) {
        places[count] = &own.listed[first];
        if (is_moved(*places[count])) continue;
        homes[count] = other.buckets.home(member<std::uint64_t>(*places[count], 0));
        ++count;
      }
      prefetch_all(std::span(homes.data(), count));
      const auto fetch = [&](const std::uint64_t* word) {
        prefetch(group_at(word));
        prefetch(group_at(word) + key_offset);
      };
      for (std::size_t at = 0; at < count; ++at) {
        if (const std::uint64_t* guess = Buckets::guess(homes[at], member<std::uint64_t>(*places[at], 0), fetch))
          fetch(guess);
      }
      for (char** const place : std::span(places).first(count)) {
        const std::uint64_t* word =
            other.buckets.find(member<std::uint64_t>(*place, 0),
                               [&](const std::uint64_t* rival) { return is_same(*place, group_at(rival)); });
        if (word != nullptr) other.groups.merge(group_at(word), (*place)++, own.wides);
      }
    }
  }

  void read(Arena& arena, std::uint64_t first, std::uint64_t end,
            const std::function<void(const Batch&)>& take) override {
    const Arena::Scope scope(arena);
    auto* const left = arena.take<Groups::Keyed>(end - first);
    std::size_t count = 0;
    for (; first < end; ++first) {
      if (char* const group = memory_->listed[first]; !is_moved(group))
        left[count++] = {group, group + memory_->groups.group_bytes()};
    }
    if (count != 0) take(memory_->groups.partials(arena, {left, count}));
  }

  struct Memory {
    explicit Memory(const GroupPlan& plan) : groups(plan, wides), keys_rise(plan.key.parts == 1) {}

    WideTotals wides;
    Groups groups;
    std::deque<char*> listed;  // A group that has moved to another table leaves an odd address: its own, plus one.
    bool keys_rise;
    std::int64_t last_id = std::numeric_limits<std::int64_t>::min();
    Block bucket_block;
    Buckets buckets;
    std::uint64_t capacity = 0;
    RowCount rows = 0;
    std::unique_ptr<FewGroups> few;
  };

  template <typename AddSlice>
  void add(const Batch& rows, AddSlice add_slice) {
    PrefetchGroup<char*> groups;
    for (std::uint32_t first = 0; first < rows.count; first += kPrefetchGroupRows) {
      const Batch slice = rows.slice(first, kPrefetchGroupRows);
      if (!memory_->keys_rise || !find_rising_groups(slice, groups)) {
        hash_groups();
        reserve(memory_->listed.size() + slice.count);
        has_few_groups(slice.count) ? find_few_groups(slice, groups) : find_groups(slice, groups);
      }
      note_row_ids({groups.data(), slice.count}, slice.columns.data() + plan_.key.parts, plan_.row_id_columns, 0);
      add_slice(first, std::span(groups.data(), slice.count));
    }
  }

  void reserve(std::uint64_t groups) {
    Memory& memory = *memory_;
    if (groups <= memory.capacity) return;
    constexpr std::uint64_t kSmallCapacity = 1 << 15;  // Below it, growing faster costs little memory.
    memory.capacity = std::max((memory.capacity < kSmallCapacity ? 4 : 2) * memory.capacity, groups);
    const std::uint64_t count = Buckets::buckets_for(memory.capacity);
    memory.bucket_block.reset();
    memory.bucket_block = allocate_zeroed(count * sizeof(Bucket));
    memory.buckets = {reinterpret_cast<Bucket*>(memory.bucket_block.get()), count};
    constexpr std::size_t kLookAhead = 32;
    for (std::size_t group = 0, all = memory.listed.size(); group < all; ++group) {
      prefetch(memory.listed[lesser(group + 2 * kLookAhead, all - 1)]);
      memory.buckets.prefetch_home(member<std::uint64_t>(memory.listed[lesser(group + kLookAhead, all - 1)], 0));
      memory.buckets.add(member<std::uint64_t>(memory.listed[group], 0), Found::word_of(memory.listed[group]));
    }
  }

  static char* group_at(const std::uint64_t* word) { return const_cast<char*>(Found(*word).address()); }

  static bool is_moved(const char* group) { return reinterpret_cast<std::uintptr_t>(group) % 2 != 0; }

  // False at the first key that does not rise. The groups that it has begun by then have no rows yet.
  [[gnu::flatten]] bool find_rising_groups(const Batch& rows, PrefetchGroup<char*>& groups) {
    Memory& memory = *memory_;
    const Column keys = rows.columns[0];
    char* group = memory.listed.empty() ? nullptr : memory.listed.back();
    for (std::uint32_t row = 0, count = rows.count; row < count; groups[row++] = group) {
      if (const std::int64_t id = rising_id(keys[row]); id > memory.last_id) {
        group = begin_group(rows, row, memory.last_id = id);
      } else if (group == nullptr || !record_has_key(group + memory.groups.group_bytes(), &keys, 1, row)) {
        return false;
      }
    }
    return true;
  }

  // Only a table that has taken many more rows than it has groups is worth the memory.
  bool has_few_groups(std::uint32_t more_rows) {
    constexpr RowCount kLeastRows = 4 * FewGroups::kMostGroups;
    Memory& memory = *memory_;
    memory.rows += more_rows;
    if (plan_.key.parts != 1 || memory.rows < kLeastRows || memory.listed.size() >= FewGroups::kMostGroups) {
      memory.few.reset();
    } else if (memory.few == nullptr) {
      memory.few = std::make_unique<FewGroups>();
    }
    return memory.few != nullptr;
  }

  [[gnu::flatten]] void find_few_groups(const Batch& rows, PrefetchGroup<char*>& groups) {
    const Column keys = rows.columns[0];
    FewGroups& few = *memory_->few;
    for (std::uint32_t row = 0, count = rows.count; row < count; ++row) {
      groups[row] = few.find(
          keys[row], [&] { return find_or_add(rows, row, hash_key(CellsKey{keys + row}, one_part(plan_.key))); });
    }
  }

  [[gnu::flatten]] void find_groups(const Batch& rows, PrefetchGroup<char*>& groups) {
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
    prefetch_all(std::span(groups.data(), count), reach_of(memory_->groups.bytes(), memory_->listed.size()));
    const std::size_t key_offset = memory_->groups.group_bytes();
    const std::uint32_t parts = plan_.key.parts;
    const Column* key = rows.columns.data();
    for (std::uint32_t row = 0; row < count; ++row) {
      if (groups[row] == no_group || !record_has_key(groups[row] + key_offset, key, parts, row)) {
        groups[row] = find_or_add(rows, row, hashes[row]);
      }
    }
  }

  [[gnu::noinline]] char* find_or_add(const Batch& rows, std::uint32_t row, std::uint64_t hash) {
    const Groups& all = memory_->groups;
    const std::uint64_t* word = memory_->buckets.find(hash, [&](const std::uint64_t* candidate) {
      return record_has_key(group_at(candidate) + all.group_bytes(), rows.columns.data(), plan_.key.parts, row);
    });
    if (word != nullptr) return group_at(word);
    char* const group = begin_group(rows, row, hash);
    memory_->buckets.add(hash, Found::word_of(group));
    return group;
  }

  char* begin_group(const Batch& rows, std::uint32_t row, std::uint64_t first_word) {
    Groups& all = memory_->groups;
    char* const group = all.copy_key(rows, row, all.group_bytes());
    std::fill_n(group, all.group_bytes(), 0);
    member<std::uint64_t>(group, 0) = first_word;
    all.row_id_of(rows, plan_.key.parts, row).store(&member<std::uint64_t>(group, kRowIdOffset));
    memory_->listed.push_back(group);
    return group;
  }

  GroupPlan plan_;
  std::unique_ptr<Memory> memory_ = std::make_unique<Memory>(plan_);
};

}  // namespace

std::unique_ptr<Combiner> make_combiner(const GroupPlan& plan) { return std::make_unique<GroupTable>(plan); }

}  // namespace saltjoin::cpu
