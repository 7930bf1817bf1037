#include "exec/join/hot_keys.hpp"

#include <algorithm>

#include "row/record.hpp"

namespace saltjoin {
namespace {

// For each partition: a hot key has a 32nd of its mean load, and the sample is fine enough to see one 16 times.
constexpr RowCount kHotShare = 32;
constexpr RowCount kSamples = 16 * kHotShare;
constexpr std::size_t kCandidates = 4 * kHotShare;
constexpr std::uint32_t kMostTunedPartitions = 1024;
constexpr std::uint32_t kLeastHits = 8;
constexpr RowCount kLeastHotRows = 128;
constexpr std::size_t kBytesPerKey = 128;  // Beside its text.

// Unlike a packed record, this does not tell a missing part from an empty one.
void write_record(std::span<const Cell> parts, std::string& record) {
  record.clear();
  for (Cell part : parts) {
    if (is_null(part)) part = as_null(part);
    record.resize(record.size() + packed_size(part));
    copy_cell(write_cell_head(record.data() + record.size() - packed_size(part), part), part);
  }
}

}  // namespace

bool is_hot(RowCount key_rows, RowCount side_rows, std::uint32_t partitions) {
  return partitions > 1 && key_rows >= std::max(side_rows / (kHotShare * partitions), kLeastHotRows);
}

HotKeys::HotKeys(Run& run, KeyPlan key, Spread spread)
    : run_(run),
      key_(key),
      spread_(spread),
      takes_every_repeat_(run.job.execution.salts > 1),
      bytes_left_(std::max<std::uint64_t>(run.budget.host_shelf_bytes / 8, 1 << 20)) {}

RowCount HotKeys::weigh(const std::string& key, std::uint64_t hash, RowCount weight, Side side) {
  SideState& state = sides_[side];
  if (takes_every_repeat_) {
    if (state.seen.erase(key) != 0) return 2;
    bytes_left_ -= key.size() + kBytesPerKey;
    state.seen.insert(key);
    return 0;
  }
  state.candidates.resize(kCandidates * std::min(spread_.partitions, kMostTunedPartitions));
  Candidate& candidate = state.candidates[scale_hash(scramble(hash), state.candidates.size())];
  if (candidate.key != key) {
    if (candidate.weight > weight) {
      candidate.weight -= weight;
      return 0;
    }
    bytes_left_ += candidate.key.size() - key.size();
    candidate = {key};
  }
  candidate.weight += weight;
  // The bar rises with each claim, or sorted input would make every key hot while few rows have been seen. The right
  // must clear a higher one: its claim has the left's rows copied, however many those turn out to be.
  const RowCount least = kLeastHotRows + state.claimed.size() + (side == kRight ? kLeastHotRows * spread_.salts : 0);
  if (++candidate.hits < kLeastHits || candidate.weight < least ||
      !is_hot(candidate.weight, state.rows, spread_.partitions)) {
    return 0;
  }
  bytes_left_ -= kBytesPerKey;
  return std::exchange(candidate, {}).weight;
}

HotKeys::Advice HotKeys::observe(Task& task, const Rows& rows, Side side, bool may_claim) {
  SideState& state = sides_[side];
  std::unique_lock lock(mutex_);
  state.rows += rows.count;
  const RowCount samples = kSamples * std::min(spread_.partitions, kMostTunedPartitions);
  const RowCount stride = takes_every_repeat_ ? 1 : state.rows / samples | 1;
  const RowCount first = scramble(state.rows) % stride;
  if (first >= rows.count || !may_claim) return {state.table};
  lock.unlock();

  const Arena::Scope scope(task.lane().arena());
  Rows sample = rows.first_columns(key_.parts);
  auto row = static_cast<std::uint32_t>(first);
  const auto step = static_cast<std::uint32_t>(std::min<RowCount>(stride, rows.count));
  if (stride > 1) sample = task.lane().every(sample, row, step);
  Advice advice;
  std::string key;
  lock.lock();
  for_each_on_host(run_.budget, task.worker, sample, [&](const HostRow& sampled) {
    const std::uint32_t at = std::exchange(row, row + step);
    if (is_null_key(CellsKey{sampled.cells.data()}, key_)) return;
    write_record(sampled.cells, key);
    if (const auto claim = claims_.find(key); claim != claims_.end()) {
      claim->second.rows[side] += stride;
      return;
    }
    const std::uint64_t hash = hash_key(CellsKey{sampled.cells.data()}, key_);
    const RowCount weight = key.size() + kBytesPerKey <= bytes_left_ ? weigh(key, hash, stride, side) : 0;
    if (weight == 0) return;
    const auto claim = claims_.emplace(key, Claim{hash}).first;
    claim->second.rows[side] = weight;
    state.claimed.push_back(&claim->first);
    advice.anchors.push_back(at);
  });
  // A large table waits for many new keys, or rebuilding it would take quadratic time.
  constexpr std::size_t kSmallTable = 4096;
  const std::size_t published = state.table == nullptr ? 0 : state.table->keys.rows;
  if (state.claimed.size() > published + (published < kSmallTable ? 0 : published / 4)) publish(task, state);
  advice.table = state.table;
  return advice;
}

void HotKeys::publish(Task& task, SideState& state) {
  auto table = std::make_shared<HotTable>(
      HotTable{.bytes = Buffer(run_.engine), .homes = std::vector<bool>(spread_.partitions)});
  std::vector<std::string_view> records;
  for (const std::string* key : state.claimed) {
    records.emplace_back(*key);
    table->homes[spread_.home(claims_.at(*key).hash)] = true;
  }
  table->keys = make_page(records, table->bytes);
  table->index = Executor(task).index(run_.engine, {&table->keys, 1}, key_.parts, key_);
  state.table = table;
}

void HotKeys::report(StepCounters& counters) const {
  constexpr std::size_t kMostNamed = 10;
  std::vector<std::pair<RowCount, const std::string*>> salted;
  for (const SideState& state : sides_) {
    for (const std::string* key : std::span(state.claimed).first(state.table == nullptr ? 0 : state.table->keys.rows)) {
      salted.emplace_back(claims_.at(*key).rows[kLeft] + claims_.at(*key).rows[kRight], key);
    }
  }
  counters.salted_keys = salted.size();
  std::ranges::stable_sort(salted, std::greater(), [](const auto& entry) { return entry.first; });
  for (const auto& [rows, key] : std::span(salted).first(std::min(salted.size(), kMostNamed))) {
    HotKey hot{{}, claims_.at(*key).rows[kLeft], claims_.at(*key).rows[kRight], spread_.salts};
    for (const char* at = key->data(); hot.key.size() < key_.parts;) hot.key.emplace_back(text_of(read_cell(at)));
    counters.hot_keys.push_back(hot);
  }
}

}  // namespace saltjoin
