// One worker's groups. A group is its hash, its first place, a state for each measure, and its key as a record.
#include <cmath>
#include <deque>
#include <limits>

#include "cpu/buckets.hpp"
#include "cpu/cells.hpp"
#include "cpu/found.hpp"
#include "cpu/short_number.hpp"
#include "cpu/stages.hpp"

namespace saltjoin::cpu {
namespace {

constexpr std::uint32_t kSliceRows = 1024;  // So that a slice's groups stay in cache from one measure to the next.
constexpr std::size_t kPlaceOffset = sizeof(std::uint64_t);

// Its place follows it.
struct Extreme {
  char* text;
  std::uint32_t size;  // 0: no value yet.
  std::uint32_t capacity;
  double rank;
};

// Numbers of up to 15 digits have distinct doubles, in their order. Others get NaN.
double rank_of(Cell value, char point) {
  ShortNumber number{};
  if (!read_short_number(value, point, number) || std::abs(number.units) >= 1'000'000'000'000'000) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  return static_cast<double>(number.units) / static_cast<double>(kPowersOfTen[number.scale]);
}

template <typename T>
T& member(char* group, std::size_t offset) {
  return *reinterpret_cast<T*>(group + offset);
}

// The positions of one row, to compare with those of a group.
struct RowPlace {
  const Column* positions;
  std::uint32_t count;
  std::uint32_t row;

  [[nodiscard]] bool is_before(const std::uint64_t* place) const {
    for (std::uint32_t input = 0; input < count; ++input) {
      const std::uint64_t position = position_of(positions[input][row]);
      if (position != place[input]) return position < place[input];
    }
    return false;
  }
  void store(std::uint64_t* place) const {
    for (std::uint32_t input = 0; input < count; ++input) place[input] = position_of(positions[input][row]);
  }
};

class GroupTable final : public Combiner {
 public:
  GroupTable(Arena& scratch, GroupPlan plan) : scratch_(scratch), plan_(std::move(plan)) {
    key_offset_ = kPlaceOffset + place_bytes();
    for (const Measure& measure : plan_.measures) {
      offsets_.push_back(key_offset_);
      key_offset_ += is_extreme(measure.function) ? sizeof(Extreme) + place_bytes() : sizeof(Total);
    }
  }

  Combined add_rows(const Rows& rows) override {
    Combined combined{.scales = std::vector<std::uint32_t>(plan_.measures.size())};
    add(rows, [&](std::uint32_t measure, std::uint32_t first, std::span<char* const> groups) {
      Slice slice{rows, first, groups, measure, combined};
      const Function function = plan_.measures[measure].function;
      is_extreme(function) ? add_extremes(slice) : adds_numbers(function) ? add_numbers(slice) : add_counts(slice);
    });
    return combined;
  }

  void add_partials(const Rows& partials) override {
    Combined unused;
    add(partials, [&](std::uint32_t measure, std::uint32_t first, std::span<char* const> groups) {
      if (is_extreme(plan_.measures[measure].function)) return add_extremes({partials, first, groups, measure, unused});
      const Column totals = partials.columns[plan_.measures[measure].column] + first;
      for (std::size_t row = 0; row < groups.size(); ++row) {
        add_total(member<Total>(groups[row], offsets_[measure]), totals[row], WideOf{&memory_->wides});
      }
    });
  }

  // A table that has just grown is half full.
  [[nodiscard]] std::uint64_t bytes() const override {
    return memory_->group_bytes + memory_->wides.size() * sizeof(Wide) +
           memory_->groups.size() * (sizeof(char*) + 2 * sizeof(Bucket) / Buckets::kWordsPerBucket);
  }

  void drain(std::uint32_t slice_rows, const std::function<void(const Rows&)>& take) override {
    const std::unique_ptr<Memory> memory = std::exchange(memory_, std::make_unique<Memory>());
    memory->bucket_block.reset();
    for (std::size_t first = 0; first < memory->groups.size(); first += slice_rows) {
      const Arena::Scope scope(scratch_);
      const std::size_t count = std::min<std::size_t>(slice_rows, memory->groups.size() - first);
      take(partials(*memory, first, static_cast<std::uint32_t>(count)));
    }
  }

 private:
  struct Memory {
    Arena arena{allocate_host, std::size_t{4} << 20};
    TextPool pool{arena};
    std::uint64_t group_bytes = 0;
    std::deque<char*> groups;
    std::deque<Wide> wides;
    Block bucket_block;
    Buckets buckets;
    std::uint64_t capacity = 0;
  };

  struct WideOf {
    std::deque<Wide>* wides;

    Wide& operator()(Total& total) const {
      if (total.wide == 0) {
        wides->emplace_back();
        total.wide = static_cast<std::uint32_t>(wides->size());
      }
      return (*wides)[total.wide - 1];
    }
  };

  struct Slice {
    const Rows& rows;
    std::uint32_t first;
    std::span<char* const> groups;
    std::uint32_t measure;
    Combined& combined;
  };

  [[nodiscard]] std::size_t place_bytes() const { return plan_.places * sizeof(std::uint64_t); }
  [[nodiscard]] RowPlace place_of(const Rows& rows, std::uint32_t column, std::uint32_t row) const {
    return {rows.columns.data() + column, plan_.places, row};
  }

  char* take(std::size_t bytes) {
    bytes = (bytes + 7) / 8 * 8;
    memory_->group_bytes += bytes;
    return memory_->pool.take(bytes);
  }

  template <typename AddMeasure>
  void add(const Rows& rows, AddMeasure add_measure) {
    const Arena::Scope scope(scratch_);
    auto* hashes = scratch_.take<std::uint64_t>(rows.count);
    hash_keys(rows, plan_.key, hashes);
    std::array<char*, kSliceRows> slice_groups;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::uint32_t first = 0; first < rows.count; first += kSliceRows) {
      const std::span groups(slice_groups.data(), lesser(kSliceRows, rows.count - first));
      reserve(memory_->groups.size() + groups.size());
      find_groups(rows, hashes, first, groups);
      for (std::uint32_t measure = 0; measure < plan_.measures.size(); ++measure) add_measure(measure, first, groups);
    }
  }

  void reserve(std::uint64_t groups) {
    Memory& memory = *memory_;
    if (groups <= memory.capacity) return;
    memory.capacity = std::max(2 * memory.capacity, groups);
    const std::uint64_t count = Buckets::buckets_for(memory.capacity);
    memory.bucket_block.reset();
    memory.bucket_block = allocate_host(count * sizeof(Bucket));
    memory.buckets = {reinterpret_cast<Bucket*>(memory.bucket_block.get()), count};
    memory.buckets.clear();
    for (std::size_t group = 0, all = memory.groups.size(); group < all; ++group) {
      memory.buckets.prefetch(member<std::uint64_t>(memory.groups[lesser(group + kLookAhead, all - 1)], 0));
      memory.buckets.add(member<std::uint64_t>(memory.groups[group], 0), Found::word_of(memory.groups[group]));
    }
  }

  static char* group_at(const std::uint64_t* word) { return const_cast<char*>(Found(*word).address()); }

  void find_groups(const Rows& rows, const std::uint64_t* hashes, std::uint32_t first, std::span<char*> groups) {
    const Buckets buckets = memory_->buckets;
    const std::size_t key_offset = key_offset_;
    const std::size_t reach = reach_of(memory_->group_bytes, memory_->groups.size());
    const std::uint32_t parts = plan_.key.parts;
    const Column* key = rows.columns.data();
    const auto count = static_cast<std::uint32_t>(groups.size());
    for (std::uint32_t lead = 0; lead < count + 2 * kLookAhead; ++lead) {
      if (lead < count) buckets.prefetch(hashes[first + lead]);
      if (const std::uint32_t at = lead - kLookAhead; at < count) {
        const std::uint64_t hash = hashes[first + at];
        const std::uint64_t* guess = Buckets::guess(buckets.home(hash), hash, [=](const std::uint64_t* word) {
          prefetch_record(group_at(word) + kPlaceOffset, reach);
        });
        groups[at] = guess == nullptr ? nullptr : group_at(guess);
      }
      if (const std::uint32_t at = lead - 2 * kLookAhead; at < count) {
        const std::uint32_t row = first + at;
        if (groups[at] == nullptr || !record_has_key(groups[at] + key_offset, key, parts, row)) {
          groups[at] = find_or_add(rows, row, hashes[row]);
        }
        const RowPlace place = place_of(rows, parts, row);
        if (auto* earliest = &member<std::uint64_t>(groups[at], kPlaceOffset); place.is_before(earliest)) {
          place.store(earliest);
        }
      }
    }
  }

  [[gnu::noinline]] char* find_or_add(const Rows& rows, std::uint32_t row, std::uint64_t hash) {
    const std::span key(rows.columns.data(), plan_.key.parts);
    const std::uint64_t* word = memory_->buckets.find(hash, [&](const std::uint64_t* candidate) {
      return record_has_key(group_at(candidate) + key_offset_, key.data(), plan_.key.parts, row);
    });
    if (word != nullptr) return group_at(word);
    std::size_t size = key_offset_;
    for (const Column part : key) size += packed_size(part[row]);
    char* group = take(size);
    std::fill_n(group, key_offset_, 0);
    member<std::uint64_t>(group, 0) = hash;
    place_of(rows, plan_.key.parts, row).store(&member<std::uint64_t>(group, kPlaceOffset));
    char* to = group + key_offset_;
    for (const Column part : key) to = copy_cell(write_cell_head(to, part[row]), part[row]);
    memory_->groups.push_back(group);
    memory_->buckets.add(hash, Found::word_of(group));
    return group;
  }

  // Notes a value that is neither good nor null.
  bool is_good(const Slice& slice, std::uint32_t row, Number& number) const {
    const Measure& measure = plan_.measures[slice.measure];
    const ValueKind kind = read_value(slice.rows.columns[measure.column][row], measure.function, plan_.point, number);
    if (kind == ValueKind::kGood || kind == ValueKind::kNull) return kind == ValueKind::kGood;
    std::optional<BadValue>& bad = slice.combined.bad_value;
    if (kind == ValueKind::kNotANumber && plan_.bad_numbers_are_null) {
      slice.combined.bad_numbers += measure.counts_bad_numbers ? 1 : 0;
      return false;
    }
    std::vector<std::uint64_t> earliest(plan_.places);
    if (bad) place_of(slice.rows, plan_.key.parts, bad->row).store(earliest.data());
    if (!bad || place_of(slice.rows, plan_.key.parts, row).is_before(earliest.data())) bad = {row, slice.measure, kind};
    return false;
  }

  void add_counts(const Slice& slice) const {
    const bool all = plan_.measures[slice.measure].function == Function::kCountRows;
    const Column values = slice.rows.columns[plan_.measures[slice.measure].column] + slice.first;
    const std::size_t offset = offsets_[slice.measure];
    for (std::size_t at = 0; at < slice.groups.size(); ++at) {
      member<Total>(slice.groups[at], offset).count += all || trimmed(values[at]).size != 0 ? 1 : 0;
    }
  }

  void add_numbers(const Slice& slice) {
    const Column values = slice.rows.columns[plan_.measures[slice.measure].column] + slice.first;
    const std::size_t offset = offsets_[slice.measure];
    const WideOf wide_of{&memory_->wides};
    const char point = plan_.point;
    std::uint32_t scale = slice.combined.scales[slice.measure];
    for (std::uint32_t at = 0; at < slice.groups.size(); ++at) {
      auto& total = member<Total>(slice.groups[at], offset);
      if (ShortNumber quick{}; read_short_number(values[at], point, quick)) [[likely]] {
        add_small(total, quick.units, quick.scale, wide_of);
        ++total.count;
      } else if (Number number{}; is_good(slice, slice.first + at, number)) {
        add_number(total, number, wide_of);
      }
      scale = greater(scale, total.scale);
    }
    slice.combined.scales[slice.measure] = scale;
  }

  void add_extremes(const Slice& slice) {
    const Measure measure = plan_.measures[slice.measure];
    const std::size_t offset = offsets_[slice.measure];
    for (std::uint32_t at = 0; at < slice.groups.size(); ++at) {
      const std::uint32_t row = slice.first + at;
      const Cell value = slice.rows.columns[measure.column][row];
      const double rank = rank_of(reads_numbers(measure.function) ? value : kMissingCell, plan_.point);
      if (Number number{}; std::isnan(rank) && !is_good(slice, row, number)) continue;
      auto& best = member<Extreme>(slice.groups[at], offset);
      auto* best_place = &member<std::uint64_t>(slice.groups[at], offset + sizeof(Extreme));
      const RowPlace place = place_of(slice.rows, measure.column + 1, row);
      if (best.size != 0) {
        const double order = std::isunordered(rank, best.rank)
                                 ? compare_extremes(value, {best.text, best.size, 0}, measure.function, plan_.point)
                                 : (rank - best.rank) * (measure.function == Function::kMin ? 1 : -1);
        if (order > 0 || (order == 0 && !place.is_before(best_place))) continue;
      }
      if (value.size > best.capacity) {
        best.capacity = value.size + value.size / 2;
        best.text = take(best.capacity);
      }
      copy_cell(best.text, value);
      best.size = value.size;
      best.rank = rank;
      place.store(best_place);
    }
  }

  Rows partials(Memory& memory, std::size_t first, std::uint32_t count) {
    std::vector<Cell*> columns(plan_.width());
    for (Cell*& column : columns) column = scratch_.take<Cell>(count);
    TextPool pool(scratch_);
    for (std::uint32_t row = 0; row < count; ++row) {
      char* group = memory.groups[first + row];
      auto column = columns.begin();
      const auto add_place = [&](std::size_t offset) {
        for (std::uint64_t& position : std::span(&member<std::uint64_t>(group, offset), plan_.places)) {
          position = position_word(position);  // The group is not used again.
          (*column++)[row] = {reinterpret_cast<const char*>(&position), kPositionBytes, 0};
        }
      };
      const char* key = group + key_offset_;
      for (std::uint32_t part = 0; part < plan_.key.parts; ++part) (*column++)[row] = read_cell(key);
      add_place(kPlaceOffset);
      for (std::size_t measure = 0; measure < plan_.measures.size(); ++measure) {
        if (is_extreme(plan_.measures[measure].function)) {
          const auto& best = member<Extreme>(group, offsets_[measure]);
          (*column++)[row] = best.size == 0 ? kMissingCell : Cell{best.text, best.size, 0};
          add_place(offsets_[measure] + sizeof(Extreme));
        } else {
          auto& total = member<Total>(group, offsets_[measure]);
          (*column++)[row] = write_total(total, pool.take(total_cell_size(total)), WideOf{&memory.wides});
        }
      }
    }
    return {count, {columns.begin(), columns.end()}};
  }

  Arena& scratch_;
  GroupPlan plan_;
  std::vector<std::size_t> offsets_;  // Of each measure's state.
  std::size_t key_offset_;
  std::unique_ptr<Memory> memory_ = std::make_unique<Memory>();
};

}  // namespace

std::unique_ptr<Combiner> make_combiner(Arena& scratch, const GroupPlan& plan) {
  return std::make_unique<GroupTable>(scratch, plan);
}

}  // namespace saltjoin::cpu
