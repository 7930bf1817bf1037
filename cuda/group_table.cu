// One lane's groups: a hash table with linear probing, whose entries lead to slots. Slots are numbered as keys come.
//
//   an entry   | 32 bits of the key's hash | whether the key is new: 1 bit | a number, from 1: 31 bits |
//
// While a key is new, the number is that of a row of the batch that has it, since its slot may not exist yet. The host
// learns how many keys are new, makes room for them, and a second kernel puts the slots' numbers in.
#include <algorithm>
#include <utility>

#include "cuda/algorithms.hpp"
#include "cuda/slots.hpp"
#include "cuda/stages.hpp"

namespace saltjoin::gpu {
namespace {

constexpr std::uint32_t kNewKeyBit = 1U << 31;
constexpr std::uint64_t kMostGroups = 1U << 30;

struct Entry {
  std::uint64_t word;  // 0 if it is free.

  [[nodiscard]] SJ_DEVICE static Entry of(std::uint32_t tag, std::uint32_t number, std::uint32_t flags = 0) {
    return {std::uint64_t{tag} << 32 | flags | (number + 1)};
  }
  [[nodiscard]] SJ_DEVICE std::uint32_t tag() const { return static_cast<std::uint32_t>(word >> 32); }
  [[nodiscard]] SJ_DEVICE bool is_new() const { return (word & kNewKeyBit) != 0; }
  [[nodiscard]] SJ_DEVICE std::uint32_t number() const { return (static_cast<std::uint32_t>(word) & ~kNewKeyBit) - 1; }
};

// At least a third of its entries are free.
struct Directory {
  Span<std::uint64_t> entries;

  // Gives the place of the entry with the same tag for which is_same() holds, or else puts `own` in a free place.
  template <typename IsSame>
  SJ_DEVICE std::uint32_t find_or_put(Entry own, bool& is_put, IsSame is_same) const {
    const auto size = static_cast<std::uint32_t>(entries.size());
    for (auto place = static_cast<std::uint32_t>(std::uint64_t{own.tag()} * size >> 32);;
         place = place + 1 == size ? 0 : place + 1) {
      const Atomic<std::uint64_t> word(entries[place]);
      is_put = word.load() == 0 && word.replace(0, own.word);
      if (const Entry seen{word.load()}; is_put || (seen.tag() == own.tag() && is_same(seen))) return place;
    }
  }
};

void copy_entries(Work work, Directory from, Directory to) {
  for_each(work, from.entries.size(), [=] SJ_DEVICE(std::uint32_t place) {
    bool is_put = false;
    if (from.entries[place] != 0) to.find_or_put({from.entries[place]}, is_put, [](Entry /*seen*/) { return false; });
  });
}

struct NewKeys {
  std::uint64_t count;
  std::uint64_t text_bytes;  // That their slots will take for them.
};

// Where each row's key has its entry. A row that has put one there also has the number of the key's slot.
struct Lookups {
  Span<std::uint32_t> places;
  Span<std::uint32_t> new_slots;
};

// Waits.
NewKeys look_up(Work work, Directory directory, Slots slots, const Values& values, KeyPlan key, Lookups lookups,
                std::uint32_t used_slots) {
  NewKeys* const tally = work.take_zeros<NewKeys>(1).data();
  for_each(work, lookups.places.size(), [=] SJ_DEVICE(std::uint32_t row) {
    const RowKey own{values.from, row};
    const std::uint64_t hash = hash_key(own, key);
    const auto is_same = [&](Entry seen) {
      return (seen.is_new() ? compare_keys(RowKey{values.from, seen.number()}, own, key.parts)
                            : compare_keys(RecordKey{Choice{slots.at(seen.number())}.address()}, own, key.parts)) == 0;
    };
    bool is_put = false;
    const auto tag = static_cast<std::uint32_t>(hash ^ hash >> 32);
    lookups.places[row] = directory.find_or_put(Entry::of(tag, row, kNewKeyBit), is_put, is_same);
    if (!is_put) return;
    lookups.new_slots[row] = used_slots + static_cast<std::uint32_t>(Atomic(tally->count).add(1));
    Atomic(tally->text_bytes).add(Choice::first_room(key_size(values, row)));
  });
  const NewKeys found = work.fetch(tally);
  require(found.count <= lookups.places.size() && found.count + used_slots != 0 && found.text_bytes >= found.count &&
              found.text_bytes < kImpossibleBytes,
          "an aggregation's new groups are miscounted");
  return found;
}

Span<std::uint32_t> claim_by_entry(Work work, Directory directory, Slots slots, const Values& values, Lookups lookups) {
  return tabulate<std::uint32_t>(work, lookups.places.size(), [=] SJ_DEVICE(std::uint32_t row) {
    const Atomic<std::uint64_t> word(directory.entries[lookups.places[row]]);
    const Entry entry{word.load()};
    const std::uint32_t number = entry.is_new() ? lookups.new_slots[entry.number()] : entry.number();
    if (entry.is_new() && entry.number() == row) word.store(Entry::of(entry.tag(), number).word);
    slots.contest_claims(values, row, number);
    return number;
  });
}

void find_stray_rows(Work work, Slots slots, const Values& values, Span<const std::uint32_t> numbers) {
  for_each(work, numbers.size(), [=] SJ_DEVICE(std::uint32_t row) {
    const RecordKey stored{Choice{slots.at(numbers[row])}.address()};
    if (compare_keys(stored, RowKey{values.from, row}, values.parts) != 0) values.findings.stray_rows().add(1);
  });
}

class GroupTable final : public Combiner {
 public:
  GroupTable(Work work, std::shared_ptr<DeviceMemory> memory, GroupPlan plan)
      : work_(work),
        memory_(std::move(memory)),
        plan_(std::move(plan)),
        has_extremes_(std::ranges::any_of(plan_.measures, is_extreme, &Measure::function)),
        table_(*memory_, plan_) {}

  Combined add_rows(const Batch& rows) override { return add(rows, Source::kRows); }
  void add_partials(const Batch& partials) override { add(partials, Source::kPartials); }

  // While an array doubles, it is there three times. The entries for a batch's own rows count as the lane's memory.
  [[nodiscard]] std::uint64_t bytes() const override {
    const std::uint64_t arrays = table_.groups * (table_.array.slot_bytes() + 2 * sizeof(Entry));
    return (3 * arrays + table_.array.text_bytes()) / 8 * 9;
  }

  void drain(std::uint32_t slice_rows, const std::function<void(const Batch&)>& take) override {
    const Table table = std::exchange(table_, Table(*memory_, plan_));
    for (std::uint32_t first = 0; first < table.groups; first += lesser(slice_rows, table.groups - first)) {
      const Arena::Scope scope(work_.arena());
      take(table.array.partials(work_, first, lesser(slice_rows, table.groups - first)));
    }
  }

 private:
  struct Table {
    Table(DeviceMemory& memory, const GroupPlan& plan) : array(memory, plan), directory_arena(memory.arena()) {}

    SlotArray array;
    Arena directory_arena;
    Directory directory;
    std::uint32_t groups = 0;
  };

  Combined add(const Batch& rows, Source source) {
    const StageRange range("combine");
    const Arena::Scope scope(work_.arena());
    const Values values(work_, rows, source, plan_);
    SlotArray& array = table_.array;
    reserve_entries(std::uint64_t{table_.groups} + rows.count);
    const Lookups lookups{work_.take<std::uint32_t>(rows.count), work_.take<std::uint32_t>(rows.count)};
    const NewKeys added = look_up(work_, table_.directory, array.slots(), values, plan_.key, lookups, table_.groups);
    table_.groups += static_cast<std::uint32_t>(added.count);
    if (table_.groups > array.capacity())
      array.grow(work_, greater<std::uint64_t>(table_.groups, 2 * array.capacity()));
    const Span<std::uint32_t> numbers = claim_by_entry(work_, table_.directory, array.slots(), values, lookups);
    array.add(work_, values, numbers,
              has_extremes_ ? array.weigh_claims(work_, values, numbers).text_bytes : added.text_bytes);
    find_stray_rows(work_, array.slots(), values, numbers);
    return values.findings.fetch(work_, rows.count);
  }

  void reserve_entries(std::uint64_t keys) {
    const std::uint64_t needed = keys + keys / 2 + 1;
    const std::size_t size = table_.directory.entries.size();
    if (needed <= size) return;
    if (keys > kMostGroups) throw GpuFull("one lane of the GPU has too many groups; lower --gpu-memory");
    Arena arena = memory_->arena();
    const Arena::Scope waits(work_.arena());
    const Directory grown{work_.in(arena).take_zeros<std::uint64_t>(greater(needed + needed / 4, 2 * size))};
    copy_entries(work_, table_.directory, grown);
    work_.wait();
    std::swap(arena, table_.directory_arena);
    table_.directory = grown;
  }

  Work work_;
  std::shared_ptr<DeviceMemory> memory_;
  GroupPlan plan_;
  bool has_extremes_;
  Table table_;
};

}  // namespace

std::unique_ptr<Combiner> make_combiner(Work work, std::shared_ptr<DeviceMemory> memory, const GroupPlan& plan) {
  return std::make_unique<GroupTable>(work, std::move(memory), plan);
}

}  // namespace saltjoin::gpu
