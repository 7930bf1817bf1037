#include "diff/changes.hpp"

#include "diff/tolerance.hpp"
#include "exec/sort/row_sort.hpp"
#include "job/invariant.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kFirstRowsKept = 20;
constexpr std::size_t kLongestKeptValue = 200;
constexpr Cell kNoValue{"", 0, kNull};

std::vector<std::optional<std::string>> values_of(const std::string& record) {
  std::vector<std::optional<std::string>> values;
  for (const char* at = record.data(); at != record.data() + record.size();) {
    const Cell cell = read_cell(at);
    std::optional<std::string>& value = values.emplace_back();
    if (!is_null(cell))
      value = std::string(text_of(cell).substr(0, kLongestKeptValue)) + (cell.size > kLongestKeptValue ? "..." : "");
  }
  return values;
}

}  // namespace

Target& DiffSpools::open(const OutputPlan& output, const std::string& header) {
  if (output.record_columns.empty()) return others_.open(output, header);
  BlockSpool& spool = sides[output.side_file.empty() ? logical::kLeft : logical::kRight];
  spool.clear();
  return spool;
}

class Changes::ChangesScan final : public Scan {
 public:
  ChangesScan(Changes& changes, const ScanNode& node) : changes_(changes), node_(node) {}

 private:
  RowTraits prepare() override { return {true, {node_.position}}; }

  void produce(const ColumnIds& wanted, ScanHints hints, const Consumer& consumer) override {
    std::vector<std::uint32_t> picks;
    for (const FieldRequest& request : node_.requests_for(wanted)) {
      SJ_ASSERT(request.form == Form::kValue || request.form == Form::kStored, "the differences are only texts");
      picks.push_back(request.first);
    }
    emit_sorted(changes_.sorted_, changes_.info().schema.width, picks, hints.batch_bytes, consumer, 0);
  }

  Changes& changes_;
  const ScanNode& node_;
};

Changes::Changes(Runtime& runtime, const logical::Plan& whole, const logical::Diff& diff, DiffSpools& spools, Rows rows)
    : runtime_(runtime),
      diff_(diff),
      point_(whole.evaluation.point),
      records_(diff_records(whole, diff)),
      sorted_(runtime),
      counted_{.columns_only_a = diff.lone_columns[0], .columns_only_b = diff.lone_columns[1]} {
  for (const logical::Node* scan : whole.nodes<logical::Scan>())
    thousands_[scan->as<logical::Scan>()->table] = scan->as<logical::Scan>()->thousands;
  const auto read = std::bind_front(rows == Rows::kAll ? &Changes::cancel_equal_rows : &Changes::read_spools, this);
  if (diff.key_parts == 0) {
    std::mutex mutex;
    read(spools, [&](Task& task, const DiffRow& row) {
      const std::lock_guard lock(mutex);
      add_pair(task, row.side == 0 ? &row : nullptr, row.side == 0 ? nullptr : &row);
    });
    return;
  }
  for (const logical::Diff::Column& column : std::span(diff.columns).subspan(diff.key_parts))
    counted_.columns.push_back({column.name});
  const auto are_equal = [this](const DiffRow& a, const DiffRow& b) {
    unpack(a);
    unpack(b);
    for (std::size_t column = diff_.key_parts; column < diff_.columns.size(); ++column) {
      if (differs_in(column)) return false;
    }
    return true;
  };
  Pairing by_key(runtime, diff.key_parts);
  read(spools, std::bind_front(&Pairing::add, &by_key));
  by_key.finish(std::bind_front(&Changes::add_pair, this), diff.tolerance ? Pairing::IsBetterPair(are_equal) : nullptr);
}

// A row's position is its place in its spool.
void Changes::read_spools(DiffSpools& spools, const TakeRow& take) const {
  for (const std::size_t side : {logical::kLeft, logical::kRight}) {
    BlockSpool& spool = spools.sides[side];
    Executor(runtime_.pool).for_each_on_host(spool.blocks(), [&](Task& task, std::size_t block) {
      std::string buffer;
      const std::string_view read = spool.read(block, buffer);
      const std::string records = std::string(read).append(kSlackBytes, '\0');
      std::uint64_t position = std::uint64_t{block} << 32;
      for (const char* at = records.data(); at != records.data() + read.size();) {
        const char* const first = at;
        for (std::size_t cell = 0; cell < records_[side].width; ++cell) read_cell(at);
        take(task, {side, position++, {first, at}});
      }
    });
    spool.clear();
  }
}

void Changes::cancel_equal_rows(DiffSpools& spools, const TakeRow& take) const {
  Pairing equal_rows(runtime_, diff_.columns.size());
  read_spools(spools, std::bind_front(&Pairing::add, &equal_rows));
  equal_rows.finish([&](Task& task, const DiffRow* a, const DiffRow* b) {
    if (a == nullptr || b == nullptr) take(task, a != nullptr ? *a : *b);
  });
}

void Changes::unpack(const DiffRow& row) {
  cells_[row.side].resize(records_[row.side].width);
  for (const char* at = row.record.data(); Cell & cell : cells_[row.side]) cell = read_cell(at);
}

bool Changes::differs_in(std::size_t column) const {
  const Cell a = cells_[0][column];
  const Cell b = cells_[1][column];
  if (is_null(a) || is_null(b)) return is_null(a) != is_null(b);
  if (text_of(a) == text_of(b)) return false;
  if (!diff_.tolerance || !diff_.columns[column].takes_tolerance) return true;
  Number first{};
  Number second{};
  return !read_number(text_in(0, column), point_, first, thousands_[0]) ||
         !read_number(text_in(1, column), point_, second, thousands_[1]) || !are_close(first, second, *diff_.tolerance);
}

void Changes::add_pair(Task& task, const DiffRow* a, const DiffRow* b) {
  const DiffRow& first = a != nullptr ? *a : *b;
  const bool is_lone = a == nullptr || b == nullptr;
  unpack(first);
  written_ = {cell_of(!is_lone ? "changed" : a != nullptr ? "only_a" : "only_b")};
  for (std::size_t column = 0; column < (diff_.key_parts == 0 ? diff_.columns.size() : diff_.key_parts); ++column)
    written_.push_back(text_in(first.side, column));
  if (diff_.key_parts != 0) written_.insert(written_.end(), 3, kNoValue);
  if (is_lone) {
    ++(a != nullptr ? counted_.only_a : counted_.only_b);
    return add_row(task, first, 0);
  }
  unpack(*b);
  bool is_changed = false;
  for (std::size_t column = diff_.key_parts; column < diff_.columns.size(); ++column) {
    if (!differs_in(column)) continue;
    is_changed = true;
    ++counted_.columns[column - diff_.key_parts].changes;
    std::ranges::copy(std::array{cell_of(diff_.columns[column].name), text_in(0, column), text_in(1, column)},
                      written_.end() - 3);
    add_row(task, first, column);
  }
  counted_.changed += is_changed ? 1 : 0;
}

// Its cells are `written_`.
void Changes::add_row(Task& task, const DiffRow& row, std::size_t column) {
  std::string key(1, static_cast<char>(row.side));
  append_sortable_count(key, row.position);
  append_sortable_count(key, column);
  std::string record = make_record(written_);
  sorted_.add(task, key, record);
  if (first_records_.size() == kFirstRowsKept && key > first_records_.rbegin()->first) return;
  first_records_.emplace(std::move(key), std::move(record));
  if (first_records_.size() > kFirstRowsKept) first_records_.erase(std::prev(first_records_.end()));
}

DiffCounters Changes::counters(std::uint64_t rows_of_a) const {
  DiffCounters all = counted_;
  all.equal = rows_of_a - all.changed - all.only_a;
  const std::vector<std::string>& names = diff_.changes.result.names;
  all.first_rows.emplace_back(names.begin(), names.end());
  for (const auto& [key, record] : first_records_) all.first_rows.push_back(values_of(record));
  return all;
}

std::unique_ptr<Scan> Changes::scan(Runtime& /*runtime*/, const ScanNode& node, InputCounters& /*counters*/,
                                    Target* /*rejects*/) {
  return std::make_unique<ChangesScan>(*this, node);
}

}  // namespace saltjoin
