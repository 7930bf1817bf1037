#include "exec/unnest.hpp"

#include <functional>
#include <optional>

#include "exec/column_set.hpp"
#include "json/tokens.hpp"
#include "row/number/decimal.hpp"
#include "row/record.hpp"

namespace saltjoin {
namespace {

// Gathers records, and hands them on when they fill a batch. Each has the position, the index, the key and the item,
// and then the carried columns.
class ItemRecords {
 public:
  using Flush = std::function<void(std::span<const std::string_view>)>;

  ItemRecords(std::size_t batch_bytes, Flush flush) : batch_bytes_(batch_bytes), flush_(std::move(flush)) {}

  // A row without items has no index.
  void add(std::optional<std::uint64_t> index, Cell key, Cell item, std::string_view carried) {
    std::uint64_t word = 0;
    std::array<char, kLongDecimalBytes> number{};
    append(position_cell(index.value_or(0), word));
    append(index ? write_decimal({*index, 0}, number.data()) : as_null({}));
    append(key);
    append(item);
    ends_.push_back((bytes_ += carried).size());
    if (bytes_.size() + ends_.size() * sizeof(Cell) >= batch_bytes_) flush();
  }

  void flush() {
    std::vector<std::string_view> records;
    records.reserve(ends_.size());
    for (std::size_t start = 0; const std::size_t end : ends_)
      records.emplace_back(bytes_.data() + std::exchange(start, end), bytes_.data() + end);
    if (!records.empty()) flush_(records);
    bytes_.clear();
    ends_.clear();
  }

 private:
  void append(Cell cell) {
    cell.flags &= kNull;  // The scanner's own flag is dropped.
    const std::size_t start = bytes_.size();
    bytes_.resize(start + packed_size(cell));
    copy_cell(write_cell_head(&bytes_[start], cell), cell);
  }

  std::size_t batch_bytes_;
  Flush flush_;
  std::string bytes_;
  std::vector<std::size_t> ends_;
};

}  // namespace

RowTraits Unnest::prepare() {
  RowTraits traits = input_.open();
  traits.order.push_back(node_.position);
  traits.lookups.clear();
  return traits;
}

void Unnest::produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  ColumnSet made({node_.position, node_.index, node_.key, node_.item});
  const std::uint32_t own_columns = made.width();
  const std::vector<std::uint32_t> picks = made.add(columns);
  ColumnIds wanted{node_.source};
  wanted.insert(wanted.end(), made.columns().begin() + own_columns, made.columns().end());
  // A worker's own buffers still hold the batch that it has been given.
  std::vector<Buffer> pages;
  for (unsigned worker = 0; worker < runtime_.pool.threads(); ++worker) pages.emplace_back(runtime_.engine);

  input_.run(wanted, hints, [&](Task& task, const Batch& rows) {
    const auto timing = task.time(Stage::kEvaluate);
    std::string copied;
    std::vector<std::size_t> ends;
    for_each_on_host(runtime_.budget, task.worker, rows,
                     [&](const HostRow& row) { ends.push_back((copied += row.record).size()); });
    copied.append(kSlackBytes, '\n');

    ItemRecords records(runtime_.budget.batch_bytes, [&](std::span<const std::string_view> full) {
      const Arena::Scope scope(task.lane().arena());
      const RowPage page = make_page(full, pages[task.worker.id]);
      consumer(task, task.lane().load({&page, 1}, made.width()).pick(picks));
    });
    for (std::size_t start = 0; const std::size_t end : ends) {
      const char* at = copied.data() + std::exchange(start, end);
      const Cell source = read_cell(at);
      const std::string_view carried(at, copied.data() + end - at);
      std::uint64_t count = 0;
      json::for_each_item(source, [&](Cell item) { records.add(count++, as_null({}), item, carried); });
      json::for_each_member(source, [&](Cell key, Cell value) { records.add(count++, key, value, carried); });
      if (count == 0 && node_.keeps_empty) records.add({}, as_null({}), as_null({}), carried);
    }
    records.flush();
  });
}

}  // namespace saltjoin
