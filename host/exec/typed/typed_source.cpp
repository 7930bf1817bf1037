#include "exec/typed/typed_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <deque>

#include "exec/typed/part_reader.hpp"
#include "exec/views/view_filter.hpp"
#include "job/file_format.hpp"
#include "job/message.hpp"
#include "tables/listing.hpp"
#include "typed/decode_ahead.hpp"
#include "typed/logged_file.hpp"
#include "typed/stored.hpp"

namespace saltjoin {

class TypedSource::TypedScan final : public Scan {
 public:
  TypedScan(TypedSource& source, Runtime& runtime, const ScanNode& node, InputCounters& counters)
      : source_(source),
        input_(source.input_),
        runtime_(runtime),
        node_(node),
        counters_(counters),
        all_rows_(input_.rows()) {}

  [[nodiscard]] std::optional<double> growth() const override {
    if (!all_rows_) return std::nullopt;
    return std::max(static_cast<double>(*all_rows_) / static_cast<double>(next_position_ + 1), 1.0);
  }

  [[nodiscard]] std::optional<DenseLookup> as_lookup() const override {
    return DenseLookup{next_position_, counters_.bytes_read};
  }

  // Summing up many keys would cost more than it could save.
  [[nodiscard]] bool takes_key_filter(ColumnId column, std::uint64_t keys) const override {
    constexpr std::uint64_t kLeastRowsPerKey = 4;
    return node_.fields.contains(column) && all_rows_ >= keys * kLeastRowsPerKey;
  }

  void add_key_filter(KeyFilter&& filter) override { key_filters_.push_back(std::move(filter)); }

 private:
  struct GroupPlace {
    std::size_t part;
    std::size_t group;
  };
  struct OpenPart {
    std::once_flag is_open;
    std::shared_ptr<const PartReader> reader;
  };
  struct Claimed {
    std::shared_ptr<const PartReader> reader;
    std::unique_ptr<TypedBatch> batch;
    std::uint64_t first_position = 0;
  };

  using PassOn = std::function<void(Task&, Claimed)>;

  RowTraits prepare() override { return {true, {node_.position}}; }

  void produce(const ColumnIds& wanted, ScanHints hints, const Consumer& consumer) override {
    constexpr std::uint64_t kBestQueueBytes = 12 << 20;
    const std::vector<FieldRequest> columns = node_.requests_for(wanted);
    list_row_groups();
    source_.part_starts_.clear();
    source_.state_.bytes = 0;
    const unsigned decoders = decoders_within(runtime_.budget.typed, columns.size());
    // Each column of each batch has a price, so the batches of a wide table are as large as the budget allows.
    constexpr std::size_t kBestBytesPerColumn = 1 << 10;
    const std::size_t batch_bytes =
        std::max(hints.batch_bytes, std::min(columns.size() * kBestBytesPerColumn, runtime_.budget.wide_batch_bytes));
    const bool reads_whole_groups = hints.allows_long_tasks && suits_whole_groups(decoders);
    const ReadLimits limits{batch_bytes, runtime_.budget.typed.read_bytes / (decoders + 1), reads_whole_groups};
    std::deque<OpenPart> parts(input_.parts().size());
    const DecodeAhead::Open open = [&](std::size_t number) {
      const GroupPlace place = groups_[number];
      OpenPart& part = parts[place.part];
      std::call_once(part.is_open, [&] {
        part.reader = std::make_shared<PartReader>(input_, place.part, node_, columns, key_filters_);
      });
      return part.reader->read(input_.parts()[place.part].file.portion.first_row_group + place.group,
                               for_few_kept(limits), runtime_.temp_dir);
    };
    if (!runtime_.engine.device_bytes()) {
      filter_.emplace(std::span(node_.filters).first(node_.row_filter.conjuncts), node_.row_filter.evaluation,
                      key_filters_, wanted);
    }
    const PassOn pass = [&](Task& task, Claimed claimed) { pass_on(task, std::move(claimed), columns, consumer); };
    try {
      if (reads_whole_groups) return read_whole_groups(parts, open, pass);
      DecodeAhead decoded(groups_.size(), decoders, (decoders + 1) * std::min(limits.memory_bytes / 4, kBestQueueBytes),
                          open);
      std::vector<Claimed> claimed(runtime_.pool.lanes());
      const std::uint64_t most_batches =
          all_rows_ ? *all_rows_ / kCachedRows + input_.decoded_bytes() / hints.batch_bytes + 1 : claimed.size();
      runtime_.pool.run({most_batches, [&](Worker& worker) { return claim(decoded, parts, claimed[worker.id]); },
                         [&](Task& task) { pass(task, std::move(claimed[task.worker.id])); }});
    } catch (const TooLittleMemory& refusal) {
      if (refusal.bytes <= limits.memory_bytes) fail(fmt::format("{}; raise --memory", refusal.what()));
      fail(fmt::format("{}; raise --memory to {}M", refusal.what(), memory_for(*refusal.bytes, columns.size()) >> 20));
    }
  }

  // Each batch has a price in every operator above, so batches grow where the filter leaves little of them.
  [[nodiscard]] ReadLimits for_few_kept(ReadLimits limits) const {
    constexpr std::size_t kGrowth = 4;
    if (filter_ && filter_->share_kept() * kGrowth < 1) {
      limits.batch_bytes =
          std::max(limits.batch_bytes, std::min(kGrowth * limits.batch_bytes, runtime_.budget.wide_batch_bytes));
    }
    return limits;
  }

  void list_row_groups() {
    source_.input_.replace_outlines(
        [this](std::size_t part) { return !PartReader::is_ruled_out_unopened(input_, part, node_); });
    for (std::size_t part = 0; part < input_.parts().size(); ++part) {
      for (std::size_t group = 0; group < input_.parts()[part].row_groups.size(); ++group)
        groups_.push_back({part, group});
    }
  }

  // Every worker needs the memory of a decoder, and several row groups, so that all end at about the same time.
  [[nodiscard]] bool suits_whole_groups(unsigned decoders) const {
    constexpr std::size_t kLeastGroupsPerLane = 3;
    const unsigned lanes = runtime_.pool.lanes();
    return all_rows_ && input_.stream() == nullptr && !runtime_.engine.device_bytes() && decoders + 1 >= lanes &&
           groups_.size() >= kLeastGroupsPerLane * lanes;
  }

  // Each task decodes a row group itself, so a batch is used while it is still in that core's cache.
  void read_whole_groups(std::deque<OpenPart>& parts, const DecodeAhead::Open& open, const PassOn& pass) {
    std::vector<std::uint64_t> first_positions;
    std::vector<std::atomic<std::size_t>> ended_groups(parts.size());
    for (const GroupPlace place : groups_) {
      note_start(place);
      first_positions.push_back(source_.first_position() + next_position_.fetch_add(rows_in(place)));
    }
    Executor(runtime_.pool).for_each(groups_.size(), [&](Task& task, std::size_t number) {
      const auto timing = task.time(Stage::kParse);
      const GroupPlace place = groups_[number];
      std::unique_ptr<BatchReader> reader = open(number);
      if (reader == nullptr) task.worker.count_later(counters_.pruned_rows, rows_in(place));
      for (std::uint64_t position = first_positions[number]; reader != nullptr; task.check()) {
        std::unique_ptr<TypedBatch> batch = reader->next();
        if (batch == nullptr) break;
        task.worker.count_later(counters_.rows_read, batch->rows - count_rows(batch->ruled_out));
        task.worker.count_later(counters_.bytes_read, batch->bytes);
        const std::uint64_t first = std::exchange(position, position + batch->rows);
        const Arena::Scope scope(task.lane().arena());
        pass(task, {parts[place.part].reader, std::move(batch), first});
      }
      reader.reset();
      if (++ended_groups[place.part] == input_.parts()[place.part].row_groups.size()) parts[place.part].reader.reset();
      note_end(place);
    });
  }

  [[nodiscard]] std::uint64_t rows_in(GroupPlace place) const {
    return input_.parts()[place.part].row_groups[place.group].rows.value_or(0);
  }

  void note_start(GroupPlace place) {
    if (place.group != 0) return;
    const std::lock_guard lock(source_.mutex_);
    source_.part_starts_.resize(place.part + 1, source_.first_position() + next_position_);
  }

  void note_end(GroupPlace place) {
    const TypedInput::Part& listed = input_.parts()[place.part];
    const std::lock_guard lock(progress_mutex_);
    source_.state_.bytes += listed.file.size.value_or(0) / listed.row_groups.size();
    source_.on_progress_();
  }

  // A decoder holds a dictionary and a page of each column, so there are fewer of them for a wide table.
  [[nodiscard]] unsigned decoders_within(TypedBudget budget, std::size_t columns) const {
    constexpr std::uint64_t kUsualBytesPerColumn = 2 << 20;
    std::uint64_t group_bytes = 0;
    for (const GroupPlace place : groups_)
      group_bytes = std::max(group_bytes, input_.parts()[place.part].row_groups[place.group].bytes);
    const std::uint64_t shares = budget.read_bytes / (std::min(4 * group_bytes, columns * kUsualBytesPerColumn) + 1);
    return static_cast<unsigned>(
        std::clamp<std::uint64_t>(std::min(shares, groups_.size() + 1), 2, budget.decoders + 1) - 1);
  }

  // A value of --memory that gives each decoder so many bytes.
  [[nodiscard]] std::uint64_t memory_for(std::uint64_t decoder_bytes, std::size_t columns) const {
    Execution execution;
    execution.threads = runtime_.budget.typed.encoders;
    Workload workload{};
    workload.has_typed_inputs = true;
    for (execution.memory = kLeastTypedMemory;; execution.memory += std::bit_floor(execution.memory) / 4) {
      const TypedBudget budget = typed_budget(execution, workload);
      if (budget.read_bytes / (decoders_within(budget, columns) + 1) >= decoder_bytes) return execution.memory;
    }
  }

  bool claim(DecodeAhead& decoded, std::deque<OpenPart>& parts, Claimed& claimed) {
    while (std::optional<DecodeAhead::Piece> piece = decoded.next()) {
      const GroupPlace place = groups_[piece->group];
      note_start(place);
      if (piece->batch != nullptr) {
        counters_.rows_read += piece->batch->rows - count_rows(piece->batch->ruled_out);
        counters_.bytes_read += piece->batch->bytes;
        const std::uint64_t first = source_.first_position() + next_position_.fetch_add(piece->batch->rows);
        claimed = {parts[place.part].reader, std::move(piece->batch), first};
        return true;
      }
      const std::uint64_t skipped = piece->was_skipped ? rows_in(place) : 0;
      add_shared(counters_.pruned_rows, skipped);
      next_position_ += skipped;
      if (place.group + 1 == input_.parts()[place.part].row_groups.size()) parts[place.part].reader.reset();
      note_end(place);
    }
    return false;
  }

  void drop_ruled_out(Task& task, const TypedBatch& batch, LazyRows& rows, Arena& arena) {
    if (batch.ruled_out.empty()) return;
    task.worker.count_later(counters_.pruned_rows, count_rows(batch.ruled_out));
    auto* const mask = arena.take<std::uint8_t>(batch.rows);
    std::fill_n(mask, batch.rows, 1);
    for (const auto [begin, end] : batch.ruled_out) std::fill(mask + begin, mask + end, 0);
    rows.keep(mask);
    if (rows.count() != 0) rows.settle();
  }

  // Gives whether that was all the work of the filter above.
  bool drop_filtered(Task& task, LazyRows& rows) {
    const std::uint32_t given = rows.count();
    const auto timing = task.time(Stage::kEvaluate);
    const ViewFilter::Outcome outcome = filter_->apply(task.lane(), rows);
    task.worker.count_later(counters_.filtered_rows,
                            node_.row_filter.is_counted ? given - rows.count() : outcome.dropped_by_keys);
    return outcome.is_final && node_.row_filter.conjuncts != 0;
  }

  // Constants lie in the engine's memory, and all else in the arena.
  ViewBatch views_of(Task& task, const Claimed& claimed, std::span<const FieldRequest> columns, Arena& arena) {
    const PartReader& reader = *claimed.reader;
    const TypedBatch& batch = *claimed.batch;
    const auto make = [&](std::size_t column, RowList kept) -> ColumnView {
      if (columns[column].is_position())
        return {
            .layout = ColumnView::Layout::kPositions, .words = kept.data(), .first_position = claimed.first_position};
      if (!reader.is_constant(column)) return reader.view_of(column, batch, kept, arena);
      return view_of_cells(reader.constant_column(column, task.lane(), kept.empty() ? batch.rows : kept.size()));
    };
    LazyRows rows(batch.rows, columns.size(), make, arena);
    drop_ruled_out(task, batch, rows, arena);
    try {
      // A value that lacks its form is an error even in a row that the filter drops, so that both engines agree.
      for (std::size_t column = 0; column < columns.size() && rows.count() != 0; ++column) {
        if (reader.can_refuse(column)) rows.need(column);
      }
      const bool is_filtered = filter_ && drop_filtered(task, rows);
      ViewBatch views = rows.count() != 0 ? rows.finish() : ViewBatch{};
      views.is_filtered = is_filtered;
      return views;
    } catch (const CastError& error) {
      fail(source_.locate(claimed.first_position + error.row) + ": " + error.cause);
    }
  }

  // The constants are on the device already.
  static Batch upload(Task& task, const PartReader& reader, const ViewBatch& rows) {
    std::vector<std::uint32_t> sent;
    Batch all{rows.count, {}};
    for (std::uint32_t column = 0; column < rows.columns.size(); ++column) {
      all.columns.push_back(rows.columns[column].cells);
      if (!reader.is_constant(column)) sent.push_back(column);
    }
    const Batch arrived = rows.pick(sent).cells(task.lane());
    for (std::size_t at = 0; at < sent.size(); ++at) all.columns[sent[at]] = arrived.columns[at];
    return all;
  }

  void pass_on(Task& task, Claimed claimed, std::span<const FieldRequest> columns, const Consumer& consumer) {
    const auto timing = task.time(Stage::kParse);
    if (!runtime_.engine.device_bytes()) {
      const ViewBatch rows = views_of(task, claimed, columns, task.lane().arena());
      if (rows.count != 0) give_views(task, rows, consumer);
      return;
    }
    Batch on_device;
    {
      const Arena::Scope scope(task.worker.host_arena());
      const ViewBatch rows = views_of(task, claimed, columns, task.worker.host_arena());
      if (rows.count == 0) return;
      on_device = upload(task, *claimed.reader, rows);
    }
    claimed.batch.reset();
    consumer(task, on_device);
  }

  TypedSource& source_;
  const TypedInput& input_;
  Runtime& runtime_;
  const ScanNode& node_;
  InputCounters& counters_;
  const std::optional<std::uint64_t> all_rows_;
  std::vector<GroupPlace> groups_;
  std::optional<ViewFilter> filter_;
  std::vector<KeyFilter> key_filters_;
  std::mutex progress_mutex_;
  std::atomic<std::uint64_t> next_position_ = 0;
};

void TypedSource::spool(const std::string& temp_dir) {
  if (input_.stream() != nullptr) input_.stream()->spool(temp_dir, state_);
}

std::optional<std::uint64_t> TypedSource::stored_bytes() const {
  if (input_.stream() == nullptr) return input_.stored_bytes();
  return input_.stream()->can_read_twice() ? std::optional(input_.decoded_bytes()) : std::nullopt;
}

void TypedSource::sniff(const ValueRules& rules) {
  if (const std::string warning = repeated_files_warning(files_); !warning.empty()) warn_(warning);
  input_.read_footers(rules);
  if (const std::string warning = empty_parts_warning(files_, input_.schema().format); !warning.empty()) warn_(warning);
}

// Encoded values may take less than a bit, so each is given the bytes of a short field too.
SourceInfo TypedSource::info() const {
  constexpr std::uint64_t kBytesPerValue = 4;
  if (!stored_bytes()) return {input_.schema()};
  const std::optional<std::uint64_t> rows = input_.rows();
  return {input_.schema(), std::nullopt,
          input_.decoded_bytes() + rows.value_or(0) * input_.schema().width * kBytesPerValue, true, rows};
}

std::unique_ptr<Scan> TypedSource::scan(Runtime& runtime, const ScanNode& node, InputCounters& counters,
                                        Target* /*rejects*/) {
  return std::make_unique<TypedScan>(*this, runtime, node, counters);
}

std::string TypedSource::locate(std::uint64_t position) const {
  const std::lock_guard lock(mutex_);
  if (part_starts_.empty()) return printable(input_.schema().path);
  const auto part = std::ranges::upper_bound(part_starts_, position) - part_starts_.begin() - 1;
  const InputFile& file = input_.parts()[part].file;
  return fmt::format("{}: row {}", printable(file.path), file.portion.first_row + position - part_starts_[part] + 1);
}

InputCounters TypedSource::fresh_counters() const {
  const Schema& schema = input_.schema();
  const LoggedFile* const logged = files_.empty() ? nullptr : files_[0].logged.get();
  return {.path = schema.path,
          .files = files_.size(),
          .header = true,
          .width = schema.width,
          .format = std::string(logged != nullptr ? "delta" : traits_of(schema.format).keyword),
          .version = logged != nullptr ? std::optional(logged->version()) : std::nullopt};
}

void TypedSource::check_unchanged(const Warn& /*warn*/) const {
  const std::vector<Change> changes = check_versions(files_);
  for (std::size_t at = 0; at < files_.size(); ++at) {
    if (changes[at] != Change::kNone) fail(printable(files_[at].path) + ": the file grew while the job was reading it");
  }
}

}  // namespace saltjoin
