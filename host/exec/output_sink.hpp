// Writes rows as lines of delimited text, or as flat rows or records for a typed file. It sorts them first if that is
// asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "exec/sink.hpp"
#include "exec/sort/device_sort.hpp"
#include "exec/sort/external_sort.hpp"
#include "job/warnings.hpp"
#include "saltjoin/counters.hpp"

namespace saltjoin {

class TypedTarget;

class OutputSink final : public Sink, RangeSink {
 public:
  // Opens the target. It adds what it writes to `counters`, unless that is null.
  OutputSink(Runtime& runtime, const OutputPlan& output, Targets& targets, Warnings& warnings, Counters* counters);

  void sort_by(const SortNode& order, const ColumnIds& positions) override;
  [[nodiscard]] ColumnIds columns() const override { return sources_of(columns_); }
  RangeSink* ranges() override { return writes_parts() && !sort_ ? this : nullptr; }
  void take(Task& task, const Batch& rows) override;
  // As a ViewConsumer.
  bool take_views(Task& task, const ViewBatch& rows);
  void finish() override;
  [[nodiscard]] std::size_t best_batch_bytes() const;

 private:
  [[nodiscard]] std::uint64_t best_range_bytes() const override { return output_.part_bytes; }
  void begin_ranges(std::size_t count) override { range_parts_ = target_.split(count); }
  void end_range(Task& task) override;
  void end_ranges() override { range_parts_.clear(); }

  [[nodiscard]] bool writes_parts() const {
    return output_.part_bytes != 0 && target_.can_split() && runtime_.pool.threads() > 1;
  }
  [[nodiscard]] std::string header_line() const;
  void add_text_fills();
  void add_record_fills();
  std::span<char> output_space(Task& task, std::size_t least);
  void count(Task& task, std::uint64_t rows, std::uint64_t bytes) const;
  [[nodiscard]] const TypedTarget* flat_target();
  void write_flat_rows(Task& task, const ViewBatch& stored, const TypedTarget& target);
  void write_rows(Task& task, const Batch& texts);
  void write_in_parts(std::size_t parts, bool uses_engine, const Executor::Work& write_part);
  [[nodiscard]] std::size_t parts_for(std::uint64_t sorted_bytes) const;
  void write_from_device(const DeviceSort& sorted);
  void write_from_host(ExternalSort& sort);
  void write_lines(Task& task, SortedRange lines);

  Runtime& runtime_;
  const OutputPlan& output_;
  Warnings& warnings_;
  Counters* counters_;
  Target& target_;
  std::vector<ConvertedColumn> columns_;  // The sort keys, if any, come first.
  Layout layout_;
  bool has_limit_ = false;
  std::optional<ExternalSort> sort_;
  std::optional<DeviceSort> device_sort_;  // It passes on to `sort_` what does not fit.
  std::vector<Target*> range_parts_;
  std::once_flag has_asked_for_flat_rows_;
  const TypedTarget* flat_target_ = nullptr;
  std::once_flag has_worker_parts_;
  std::vector<Target*> worker_parts_;  // In any order, each worker writes parts of its own.
};

}  // namespace saltjoin
