// Lets the command line see a result that goes to a terminal: it may take the rows for a table, and it must take its
// progress bar away before any row is written.
#pragma once

#include <vector>

#include "driver/prepared_job.hpp"
#include "exec/sink.hpp"
#include "job/column_type.hpp"

namespace saltjoin {

class ResultViewer {
 public:
  virtual ~ResultViewer() = default;
  // Gives the target that takes the result's lines, without a header, in place of standard output; or null. It is
  // called again if the job starts again. A column of text has the type that a typed output would give it.
  virtual Target* take_result(std::vector<NamedColumn> columns) = 0;
  // Comes before each block that goes to standard output, one call at a time.
  virtual void before_output() = 0;
};

// Without a viewer in the job's RunOptions, it passes everything on.
class ViewedTargets final : public Targets, Target {
 public:
  ViewedTargets(const PreparedJob& prepared, Targets& files) : prepared_(prepared), files_(files) {}

  Target& open(const OutputPlan& output, const std::string& header) override;
  // Call this before the files are finished, which may write a header or the last rows.
  void finish() override;

 private:
  std::string_view encode(std::string_view text, std::string& buffer) const override {
    return result_->encode(text, buffer);
  }
  void append(std::string_view encoded) override;

  const PreparedJob& prepared_;
  Targets& files_;
  Target* result_ = nullptr;
};

}  // namespace saltjoin
