#include "exec/sort/sort.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <unordered_set>

#include "exec/horizon.hpp"
#include "exec/sort/device_sort.hpp"

namespace saltjoin {
namespace {

// As write_sortable(), but without a branch on each byte, since a number's has many zeros.
char* write_key_part(char* to, Cell text) {
  if (text.size == 0) return write_sortable(to, text);
  for (const unsigned char byte : text_of(text)) {
    const int is_low = byte < 2 ? 1 : 0;
    *to = 1;
    to += is_low;
    *to++ = static_cast<char>(byte + is_low);
  }
  *to++ = 0;
  return to;
}

// For cells that lie on the host: writes the entries straight into the sort's buffer, up to the first that may be long.
// Gives their number.
std::uint32_t add_short_entries(Task& task, const Batch& rows, std::uint32_t first, std::size_t key_parts,
                                std::size_t key_columns, ExternalSort& sort) {
  constexpr std::size_t kMostBytes = kShortEntryHeadBytes + 2 * kLongEntryByte + kSlackBytes;
  const std::span<const Column> columns = rows.columns;
  const std::span<char> space = sort.entry_space(task, kMostBytes);
  char* to = space.data();
  std::uint32_t row = first;
  for (; row < rows.count && to + kMostBytes <= space.data() + space.size(); ++row) {
    std::size_t most_key = (key_columns - key_parts) * kMostSortablePositionBytes;
    std::size_t payload = 0;
    for (const Column column : columns.first(key_parts)) most_key += 2 * std::size_t{column[row].size} + 2;
    for (const Column column : columns.subspan(key_columns)) payload += packed_size(column[row]);
    if (entry_head_size(most_key, payload) != kShortEntryHeadBytes) break;
    char* const head = std::exchange(to, to + kShortEntryHeadBytes);
    for (const Column column : columns.first(key_parts)) to = write_key_part(to, column[row]);
    for (const Column column : columns.first(key_columns).subspan(key_parts))
      to = write_sortable_position(to, column[row]);
    write_entry_head(head, static_cast<std::uint32_t>(to - head - kShortEntryHeadBytes),
                     static_cast<std::uint32_t>(payload));
    for (const Column column : columns.subspan(key_columns))
      to = copy_over(write_cell_head(to, column[row]), column[row]);
  }
  sort.commit(task.worker, to - space.data());
  return row - first;
}

}  // namespace

void add_entries(Runtime& runtime, Task& task, const Batch& rows, std::size_t key_parts, std::size_t positions,
                 ExternalSort& sort) {
  const std::size_t key_columns = key_parts + positions;
  std::uint32_t first = 0;
  while (first < rows.count && !runtime.engine.device_bytes()) {
    const std::uint32_t added = add_short_entries(task, rows, first, key_parts, key_columns, sort);
    if (added == 0) break;
    first += added;
  }
  std::string key;
  for_each_on_host(runtime.budget, task.worker, rows.slice(first, rows.count), [&](const HostRow& row) {
    key.clear();
    for (const Cell part : row.cells.first(key_parts)) append_sortable(key, part);
    append_row_id(key, row.cells.first(key_columns).subspan(key_parts));
    const Cell last_key = row.cells[key_columns - 1];
    sort.add(task, key, {last_key.data + last_key.size, row.record.end()});
  });
}

void append_row_id(std::string& key, std::span<const Cell> positions) {
  for (const Cell position : positions) {
    std::array<char, kMostSortablePositionBytes> bytes{};
    key.append(bytes.data(), write_sortable_position(bytes.data(), position));
  }
}

// Each part of a key ends at its first zero byte.
std::string_view leading_parts(std::string_view key, std::size_t parts) {
  std::size_t size = 0;
  for (; parts != 0; --parts) size = key.find('\0', size) + 1;
  return key.substr(0, size);
}

void emit_sorted(ExternalSort& sort, std::uint32_t width, const std::vector<std::uint32_t>& picks,
                 std::size_t batch_bytes, const Consumer& consumer, std::size_t distinct_parts) {
  sort.close();
  sort.merge(ExternalSort::Workers::kWithLanes, [&](Task& task, const SortedRange& range) {
    const auto timing = task.time(Stage::kSort);
    for (std::size_t next = 0; next < range.size();) {
      std::vector<std::string_view> records;
      for (std::size_t bytes = 0; next < range.size() && bytes < batch_bytes; ++next) {
        range.prefetch_after(next);
        const std::optional<Entry> before = next == 0 ? range.previous : range[next - 1];
        if (distinct_parts != 0 && before &&
            before->key().starts_with(leading_parts(range[next].key(), distinct_parts)))
          continue;
        records.push_back(range[next].payload());
        bytes += records.back().size() + sizeof(Cell);
      }
      if (records.empty()) continue;
      const Arena::Scope scope(task.lane().arena());
      const RowPage page = make_page(records, task.worker.input);
      consumer(task, task.lane().load({&page, 1}, width).pick(picks));
    }
  });
}

RowTraits Sort::prepare() {
  input_traits_ = input_.open();
  const bool restores_order = node_.keys.empty() && (!node_.in_any_order || input_traits_.is_in_order);
  return {restores_order || streams_distinct_rows(), input_traits_.order, input_traits_.memory_claims};
}

bool Sort::streams_distinct_rows() const {
  return node_.distinct_keys != 0 && node_.stops_early && input_traits_.is_in_order;
}

bool Sort::has_horizon() const {
  constexpr std::uint64_t kLeastBytes = 1 << 20;
  return node_.stops_early && node_.keys.empty() && node_.limit &&
         *node_.limit <= std::max(runtime_.budget.sort_index_bytes, kLeastBytes) / Horizon::kBytesPerRow;
}

// The limit above ends the reading, which keeps the set of values small. Tasks take turns at it, in input order.
void Sort::pass_distinct_rows(const ColumnSet& payload, const std::vector<std::uint32_t>& picks, ScanHints hints,
                              const Consumer& consumer) {
  ColumnIds wanted = sources_of(node_.keys);
  wanted.insert(wanted.end(), payload.columns().begin(), payload.columns().end());
  std::unordered_set<std::string> seen;
  Buffer buffer(runtime_.engine);  // The worker's own still holds the batch.
  input_.run(wanted, {hints.batch_bytes}, [&](Task& task, const Batch& rows) {
    task.wait_for_earlier_tasks();
    const Arena::Scope scope(task.lane().arena());
    std::vector<std::string> firsts;
    for_each_on_host(runtime_.budget, task.worker, converted(task, rows, node_.keys), [&](const HostRow& row) {
      std::string key;
      for (const Cell part : row.cells.first(node_.keys.size())) append_sortable(key, part);
      const Cell last_key = row.cells[node_.keys.size() - 1];
      if (seen.insert(std::move(key)).second) firsts.emplace_back(last_key.data + last_key.size, row.record.end());
    });
    if (firsts.empty()) return;
    const RowPage page = make_page(std::vector<std::string_view>(firsts.begin(), firsts.end()), buffer);
    consumer(task, task.lane().load({&page, 1}, payload.width()).pick(picks));
  });
}

// Only the earliest task that is still running knows how many rows are left, so the others wait for it.
void Sort::pass_first_rows(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  std::atomic<std::uint64_t> left = node_.limit.value_or(0);
  // Under --order any this one is never known. It only makes a range join begin with a few rows, and not a whole batch.
  const Horizon horizon(input_traits_.order[0], left);
  const bool has_ranges = node_.stops_early && input_traits_.is_nearly_in_order;
  try {
    input_.run(columns, {hints.batch_bytes, nullptr, has_ranges ? &horizon : nullptr},
               [&](Task& task, const Batch& rows) {
                 if (left != 0) task.wait_for_earlier_tasks();
                 const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(rows.count, left));
                 if (count != 0) consumer(task, rows.slice(0, count));
                 if ((left -= count) == 0 && node_.stops_early) throw EnoughRows();
               });
  } catch (const EnoughRows&) {
    // The rest of the input stays unread.
  }
}

void Sort::produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  if (node_.limit == 0U && node_.stops_early) return;
  ColumnSet payload;
  const std::vector<std::uint32_t> picks = payload.add(columns);
  if (streams_distinct_rows()) return pass_distinct_rows(payload, picks, hints, consumer);
  if (!must_sort(node_, input_traits_)) {
    return node_.limit ? pass_first_rows(payload.columns(), hints, consumer)
                       : input_.run(payload.columns(), hints, consumer);
  }

  ColumnIds wanted = sources_of(node_.keys);
  wanted.insert(wanted.end(), input_traits_.order.begin(), input_traits_.order.end());
  wanted.insert(wanted.end(), payload.columns().begin(), payload.columns().end());
  ExternalSort sort(runtime_, node_.limit);
  const Consumer add_on_host = [&](Task& task, const Batch& rows) {
    add_entries(runtime_, task, rows, node_.keys.size(), input_traits_.order.size(), sort);
  };
  std::optional<DeviceSort> on_device;
  if (runtime_.engine.device_bytes() && node_.distinct_keys == 0) {
    const SortKey key{static_cast<std::uint32_t>(node_.keys.size()),
                      static_cast<std::uint32_t>(input_traits_.order.size())};
    on_device.emplace(runtime_, key, wanted.size(), node_.limit, add_on_host);
  }
  const std::unique_ptr<Horizon> horizon =
      has_horizon() ? std::make_unique<Horizon>(input_traits_.order[0], *node_.limit) : nullptr;
  input_.run(wanted, {runtime_.budget.batch_bytes, nullptr, horizon.get()}, [&](Task& task, const Batch& rows) {
    const auto timing = task.time(Stage::kSort);
    const Arena::Scope scope(task.lane().arena());
    if (horizon != nullptr) {
      const std::vector<std::uint64_t> positions =
          positions_on_host(runtime_.budget, task, rows.columns[0], rows.count);
      if (horizon->is_beyond(std::ranges::min(positions))) return;
      horizon->note(positions);
    }
    const Batch keyed = converted(task, rows, node_.keys);
    on_device ? on_device->add(task, keyed) : add_on_host(task, keyed);
  });
  if (on_device && on_device->close()) {
    return on_device->read([&](Task& task, const Batch& rows) { consumer(task, rows.pick(picks)); });
  }
  emit_sorted(sort, payload.width(), picks, hints.batch_bytes, consumer, node_.distinct_keys);
}

}  // namespace saltjoin
