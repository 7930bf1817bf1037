// For EXPLAIN ANALYZE: passes on the rows of another operator, and notes how many there were and when they ended.
#pragma once

#include <chrono>

#include "exec/operator.hpp"

namespace saltjoin {

struct Measurement {
  std::uint64_t rows = 0;
  std::optional<std::chrono::steady_clock::time_point> end;  // None if it never ran.
};

class Measured final : public Operator {
 public:
  Measured(Operator& input, Measurement& measurement) : input_(input), measurement_(measurement) {}

 private:
  RowTraits prepare() override { return input_.open(); }
  void produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) override {
    const auto note_end = [this] { measurement_.end = std::chrono::steady_clock::now(); };
    try {
      const Consumer count_cells = [&](Task& task, const Batch& rows) {
        add_shared(measurement_.rows, rows.count);
        consumer(task, rows);
      };
      input_.run(columns, hints, count_cells, [&](Task& task, const ViewBatch& rows) {
        add_shared(measurement_.rows, rows.count);
        give_views(task, rows, consumer);
        return true;
      });
    } catch (const EnoughRows&) {
      note_end();
      throw;
    }
    note_end();
  }

  Operator& input_;
  Measurement& measurement_;
};

}  // namespace saltjoin
