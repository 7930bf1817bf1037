// What becomes of a result on standard output: on a terminal it is a table, and never binary.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "command.hpp"
#include "driver/viewed_targets.hpp"
#include "report/table.hpp"

namespace saltjoin {

// A table needs its last rows before it can be aligned. So it keeps just the rows that it shows, and is printed when
// the job has succeeded.
class Terminal final : public ResultViewer, Target {
 public:
  // Refuses what cannot be shown. For a table, it changes the job to write the text that is read here.
  Terminal(Job& job, const Arguments& arguments, const RunOptions& options);

  // Whether the job needs this as its viewer.
  [[nodiscard]] bool views_result() const { return is_table_ || is_terminal_; }
  void print_table();

  std::function<void()> on_output;

 private:
  Target* take_result(std::vector<NamedColumn> columns) override;
  void before_output() override { on_output(); }
  void append(std::string_view lines) override;

  int standard_output_;
  bool is_terminal_ = false;
  bool is_table_ = false;
  std::vector<NamedColumn> columns_;
  std::vector<Excerpt::Row> first_rows_;
  std::deque<Excerpt::Row> last_rows_;
  std::uint64_t rows_ = 0;
  std::string open_line_;
};

}  // namespace saltjoin
