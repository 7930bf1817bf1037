// The first rows of a file, as any dialect would split them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/file_text.hpp"
#include "row/split.hpp"

namespace saltjoin {

constexpr std::size_t kFirstRows = 100;

// A row that is not blank.
struct HeadRow {
  std::uint32_t begin = 0;
  Split split{};
  std::uint64_t line = 0;  // From 1.
  std::uint32_t filled_fields = 0;
  std::uint32_t blank_rows_above = 0;

  [[nodiscard]] bool is_good() const { return split.verdict == Verdict::kGood; }
};

// A file from where its data starts.
struct Body {
  FileText file;
  bool cr_ends_rows = false;
  std::uint64_t lines_above = 0;
  std::uint64_t blank_rows_above = 0;
  std::uint64_t bytes_above = 0;
};

class Head {
 public:
  // Passes over `skip` lines, which `dialect` tells how to end.
  Head(FileText file, std::string name, std::uint64_t skip, Dialect dialect);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_compressed() const { return file_.is_compressed; }
  [[nodiscard]] bool is_whole() const { return file_.text->has_ended(); }

  // Fewer than `most` if the file ends, or if the rows are megabytes long.
  std::vector<HeadRow> rows(Dialect dialect, std::size_t most);
  [[nodiscard]] std::string_view text_of(const HeadRow& row) const;
  [[nodiscard]] std::vector<std::string> fields_of(const HeadRow& row, Dialect dialect) const;

  // What follows `header`, or else all of the text.
  Body into_body(Dialect dialect, const std::optional<HeadRow>& header) &&;

 private:
  bool ends_rows_in_cr(Dialect dialect);
  void skip_lines(std::uint64_t count, bool cr_ends_rows);
  void read_more();

  FileText file_;
  std::string name_;
  std::string_view text_;
  std::uint64_t skipped_lines_ = 0;
  std::uint64_t first_offset_;
  std::optional<bool> skipped_lines_end_in_cr_;
};

}  // namespace saltjoin
