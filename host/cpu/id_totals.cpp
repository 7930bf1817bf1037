#include "cpu/id_totals.hpp"

#include <atomic>
#include <bit>
#include <numeric>

#include "row/value.hpp"

namespace saltjoin::cpu {
namespace {

constexpr std::uint64_t kMostPlacesPerId = 2;
constexpr auto kRelaxed = std::memory_order_relaxed;

// Shorter texts come first, so 7 and 007 differ. The last digits are read as whole words, and the first take the rest.
std::uint64_t id_of_digits(Cell key) {
  constexpr std::uint32_t kMostDigits = 19;
  static constexpr auto kShorterTexts = [] {
    std::array<std::uint64_t, kMostDigits + 1> counts{};
    for (std::size_t size = 2; size <= kMostDigits; ++size) counts[size] = (counts[size - 1] + 1) * 10;
    return counts;
  }();
  if (key.size - 1 >= kMostDigits) return kNoId;
  const std::uint32_t leading = (key.size - 1) % 8 + 1;
  std::uint64_t word = (load_unaligned<std::uint64_t>(key.data) ^ kZeroDigits) << (64 - 8 * leading);
  std::uint64_t others = non_digits(word);
  std::uint64_t value = value_of_digits(word);
  for (std::uint32_t at = leading; at < key.size; at += 8) {
    word = load_unaligned<std::uint64_t>(key.data + at) ^ kZeroDigits;
    others |= non_digits(word);
    value = value * kPowersOfTen[8] + value_of_digits(word);
  }
  return others != 0 ? kNoId : kShorterTexts[key.size] + value;
}

// Each step can be undone, so no two ids have the same hash.
std::uint64_t hash_of_id(std::uint64_t id) {
  id = (id ^ id >> 32) * 0x9E3779B97F4A7C15U;
  id = (id ^ id >> 29) * 0xC2B2AE3D27D4EB4FU;
  return id ^ id >> 32;
}

void raise_to(std::uint64_t& shared, std::uint64_t value) {
  const std::atomic_ref word(shared);
  for (std::uint64_t seen = word.load(kRelaxed); seen < value && !word.compare_exchange_weak(seen, value, kRelaxed);) {
  }
}

template <typename Work>
void in_prefetch_groups(std::span<const std::uint64_t> ids, Work work) {
  for (std::size_t first = 0; first < ids.size(); first += kPrefetchGroupRows)
    work(ids.subspan(first, std::min<std::size_t>(kPrefetchGroupRows, ids.size() - first)));
}

}  // namespace

void ids_of_keys(std::span<const Cell> keys, Type type, std::uint64_t* ids) {
  if (is_textual(type)) {
    std::ranges::transform(keys, ids, [](Cell key) { return id_of_digits(key); });
  } else {
    std::ranges::transform(keys, ids, [](Cell key) { return WholeNumbers::id_of(key); });
  }
}

std::size_t IdTotals::stride_for(std::size_t sums) { return std::bit_ceil(kHeadWords + sums); }

std::uint64_t IdTotals::bytes_for(RowCount ids, std::size_t sums) {
  return ids * sizeof(std::uint64_t) * (kMostPlacesPerId * stride_for(sums) + 1);
}

IdTotals::IdTotals(std::size_t sums, unsigned workers) : sums_(sums), stride_(stride_for(sums)), own_slots_(workers) {}

std::unique_ptr<IdTotals> IdTotals::make(std::span<const std::vector<std::uint64_t>> lists, std::size_t sums,
                                         const Parallel& parallel) {
  auto totals = std::make_unique<IdTotals>(sums, parallel.width);
  IdRange range;
  for (const std::vector<std::uint64_t>& ids : lists) {
    for (const std::uint64_t id : ids) {
      if (id != kNoId) range.add({static_cast<std::int64_t>(id), static_cast<std::int64_t>(id), 1});
    }
  }
  if (range.ids == 0) return nullptr;
  totals->range_ = range;
  const bool is_filled = range.spread() < kMostPlacesPerId * range.ids ? totals->fill_by_range(lists, parallel)
                                                                       : totals->fill_by_hash(lists, parallel);
  return is_filled ? std::move(totals) : nullptr;
}

bool IdTotals::fill_by_range(std::span<const std::vector<std::uint64_t>> lists, const Parallel& parallel) {
  array_ = allocate_zeroed(range_.places() * stride_ * sizeof(std::uint64_t));
  std::atomic<bool> is_repeated = false;
  parallel.run(lists.size(), [&](std::size_t list) {
    in_prefetch_groups(lists[list], [&](std::span<const std::uint64_t> ids) {
      PrefetchGroup<std::uint64_t*> slots;
      find_slots(ids, slots);
      for (std::size_t row = 0; row < ids.size(); ++row) prefetch(slots[row]);
      for (std::size_t row = 0; row < ids.size(); ++row) {
        if (ids[row] != kNoId && std::atomic_ref(*slots[row]).exchange(ids[row] ^ kNoId, kRelaxed) != 0)
          is_repeated = true;
      }
    });
  });
  return !is_repeated;
}

bool IdTotals::fill_by_hash(std::span<const std::vector<std::uint64_t>> lists, const Parallel& parallel) {
  const std::size_t shards = PerfectHash::shards_for(range_.ids);
  std::vector<std::vector<std::uint64_t>> by_shard(shards);
  for (std::vector<std::uint64_t>& ids : by_shard) ids.reserve(range_.ids / shards * 9 / 8);
  for (const std::vector<std::uint64_t>& ids : lists) {
    for (const std::uint64_t id : ids) {
      if (id != kNoId) by_shard[shard_of(hash_of_id(id), shards)].push_back(id);
    }
  }
  std::vector<RowCount> sizes(shards);
  std::ranges::transform(by_shard, sizes.begin(), [](const std::vector<std::uint64_t>& ids) { return ids.size(); });
  function_ = PerfectHash::of(sizes);
  if (!function_) return false;
  const PerfectHash function = *function_;
  pilots_.resize(shards * function.buckets);
  array_ = allocate_zeroed(shards * function.slots * stride_ * sizeof(std::uint64_t));
  std::atomic<bool> has_failed = false;
  parallel.run(shards, [&](std::size_t shard) {
    const std::vector<std::uint64_t> ids = std::move(by_shard[shard]);
    std::vector<std::uint64_t> hashes(ids.size());
    std::ranges::transform(ids, hashes.begin(), hash_of_id);
    Pilot* const pilots = &pilots_[shard * function.buckets];
    if (has_failed || !find_pilots(function, hashes, pilots)) {
      has_failed = true;
      return;
    }
    std::uint64_t* const words = reinterpret_cast<std::uint64_t*>(array_.get()) + shard * function.slots * stride_;
    for (std::size_t row = 0; row < ids.size(); ++row)
      words[function.slot_of(hashes[row], pilots[function.bucket_of(hashes[row])]) * stride_] = ids[row] ^ kNoId;
  });
  return !has_failed;
}

void IdTotals::find_slots(std::span<const std::uint64_t> ids, PrefetchGroup<std::uint64_t*>& slots) const {
  const auto take = [&slots, words = reinterpret_cast<std::uint64_t*>(array_.get()), stride = stride_](
                        std::size_t row, std::uint64_t slot) { slots[row] = words + slot * stride; };
  if (!function_) {
    const IdRange range = range_;
    for (std::size_t row = 0; row < ids.size(); ++row) take(row, range.place_of(ids[row]));
    return;
  }
  function_->find_slots(
      ids.size(), pilots_.data(), [ids](std::size_t row) { return hash_of_id(ids[row]); }, take);
}

void IdTotals::empty(OwnSlots& own, std::size_t number) const {
  std::uint64_t* const home = std::exchange(own.homes[number], nullptr);
  const auto words = std::exchange(own.slots[number], {});
  if (home == nullptr || words[1] == 0) return;
  raise_to(home[1], words[1]);
  for (std::size_t word = kHeadWords; word < kHeadWords + sums_; ++word)
    std::atomic_ref(home[word]).fetch_add(words[word], kRelaxed);
}

// The first row's slot gets one of the worker's own, so an id that many rows have nearly always has one. A slot is
// changed a few rows after it was asked for.
template <std::size_t kSums>
void IdTotals::add_rows(OwnSlots& own, const Rows& rows) const {
  constexpr std::size_t kRowsUnderWay = 32;
  const auto [ids, positions, terms, are_added] = rows;
  const auto number_of = [shift = std::countr_zero(stride_ * sizeof(std::uint64_t))](const std::uint64_t* slot) {
    return (reinterpret_cast<std::uintptr_t>(slot) >> shift) % kOwnSlots;
  };
  if (ids.empty()) return;
  PrefetchGroup<std::uint64_t*> slots;
  find_slots(ids, slots);
  for (std::size_t row = 0; row < std::min(kRowsUnderWay, ids.size()); ++row) prefetch(slots[row]);
  if (const std::size_t number = number_of(slots[0]); own.homes[number] != slots[0]) {
    empty(own, number);
    own.homes[number] = slots[0];
    own.slots[number][0] = *slots[0];
  }
  for (std::size_t row = 0; row < ids.size(); ++row) {
    prefetch(slots[std::min(row + kRowsUnderWay, ids.size() - 1)]);
    const std::size_t number = number_of(slots[row]);
    const std::array<std::uint64_t*, 2> either{slots[row], own.slots[number].data()};
    std::uint64_t* const slot = either[own.homes[number] == slots[row] ? 1 : 0];
    if (are_added[row] == 0 || slot[0] != (ids[row] ^ kNoId) || ids[row] == kNoId) {
      are_added[row] = 0;
      continue;
    }
    raise_to(slot[1], ~positions[row]);
    for (std::size_t sum = 0; sum < kSums; ++sum)
      std::atomic_ref(slot[kHeadWords + sum]).fetch_add(terms[sum][row], kRelaxed);
  }
}

void IdTotals::add(unsigned worker, const Rows& rows) {
  static constexpr std::array kLoops{&IdTotals::add_rows<0>,        &IdTotals::add_rows<1>, &IdTotals::add_rows<2>,
                                     &IdTotals::add_rows<3>,        &IdTotals::add_rows<4>, &IdTotals::add_rows<5>,
                                     &IdTotals::add_rows<kMostSums>};
  (this->*kLoops[sums_])(own_slots_[worker], rows);
}

void IdTotals::close() {
  for (OwnSlots& own : own_slots_) {
    for (std::size_t number = 0; number < kOwnSlots; ++number) empty(own, number);
  }
}

void IdTotals::find(std::span<const std::uint64_t> ids, Found* found) const {
  PrefetchGroup<std::uint64_t*> slots;
  find_slots(ids, slots);
  prefetch_all(std::span(slots.data(), ids.size()));
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const std::uint64_t* const slot = slots[row];
    const bool has_rows = ids[row] != kNoId && slot[1] != 0;
    found[row] = {~slot[1], has_rows ? reinterpret_cast<const std::int64_t*>(slot + kHeadWords) : nullptr};
  }
}

}  // namespace saltjoin::cpu
