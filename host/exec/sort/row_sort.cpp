#include "exec/sort/row_sort.hpp"

#include <array>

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

RowSort::RowSort(Runtime& runtime, SortKey key, std::uint32_t payload_width, std::optional<std::uint64_t> limit)
    : runtime_(runtime), key_(key), payload_width_(payload_width), on_host_(runtime, limit) {
  if (!runtime.engine.device_bytes()) return;
  on_device_.emplace(runtime, key, key.texts + key.positions + payload_width, limit,
                     std::bind_front(&RowSort::add_on_host, this));
}

void RowSort::add(Task& task, const Batch& rows) { on_device_ ? on_device_->add(task, rows) : add_on_host(task, rows); }

void RowSort::add_on_host(Task& task, const Batch& rows) {
  const std::size_t key_columns = key_.texts + key_.positions;
  std::uint32_t first = 0;
  while (first < rows.count && !on_device_) {
    const std::uint32_t added = add_short_entries(task, rows, first, key_.texts, key_columns, on_host_);
    if (added == 0) break;
    first += added;
  }
  std::string key;
  for_each_on_host(runtime_.budget, task.worker, rows.slice(first, rows.count), [&](const HostRow& row) {
    key.clear();
    for (const Cell part : row.cells.first(key_.texts)) append_sortable(key, part);
    append_row_id(key, row.cells.first(key_columns).subspan(key_.texts));
    const Cell last_key = row.cells[key_columns - 1];
    on_host_.add(task, key, {last_key.data + last_key.size, row.record.end()});
  });
}

ExternalSort& RowSort::on_host() {
  if (on_device_) on_device_->give_up();
  return on_host_;
}

DeviceSort* RowSort::close_on_device() { return on_device_ && on_device_->close() ? &*on_device_ : nullptr; }

void RowSort::emit(const std::vector<std::uint32_t>& picks, std::size_t batch_bytes, const Consumer& consumer,
                   std::uint32_t distinct_parts) {
  DeviceSort* const sorted = close_on_device();
  if (sorted == nullptr) return emit_sorted(on_host_, payload_width_, picks, batch_bytes, consumer, distinct_parts);
  if (distinct_parts != 0) sorted->keep_distinct({distinct_parts});
  sorted->read([&](Task& task, const Batch& rows) { consumer(task, rows.pick(picks)); });
}

}  // namespace saltjoin
