// Text to cells. A batch whose stops repeat in one pattern is cut without looking at its rows; any other is split by
// the grammar, which jumps from stop to stop.
#include "cpu/cells.hpp"
#include "cpu/stages.hpp"
#include "cpu/stops.hpp"

namespace saltjoin::cpu {
namespace {

// The stops lie between two sentinels: the position before the text, and the text's size.
struct StopFinder {
  const std::uint32_t* stop;

  std::uint32_t operator()(std::uint32_t at) {
    if (stop[-1] + 1 > at) [[unlikely]] {
      while (stop[-1] + 1 > at) --stop;
    }
    while (*stop < at) ++stop;
    return *stop;
  }
};

class BatchParser {
 public:
  BatchParser(Arena& arena, Text text, const ParsePlan& plan, bool cr_ends_rows)
      : arena_(arena),
        pool_(arena),
        text_(text),
        plan_(plan),
        rules_(plan.rules(cr_ends_rows)),
        stops_(arena.take<std::uint32_t>(text.size + kSpareStops + 2) + 1),
        counts_(find_stops(text, plan.dialect.delimiter, plan.other_delimiters(), stops_)) {
    stops_[-1] = ~std::uint32_t{0};
    stops_[counts_.stops] = text.size;
  }

  Parsed parse() { return is_regular() ? cut_regular() : split_rows(); }

 private:
  [[nodiscard]] std::size_t stops_per_row() const { return plan_.width + (counts_.carriage_returns ? 1 : 0); }

  // Whether each line is a good row that ends like all the others, and has no other stops than its delimiters.
  [[nodiscard]] bool is_regular() const {
    const std::size_t stride = stops_per_row();
    if (counts_.irregular || counts_.line_feeds == 0 || counts_.stops != counts_.line_feeds * stride ||
        text_.data[text_.size - 1] != '\n') {
      return false;
    }
    RowSplitter splitter(text_, rules_.dialect, StopFinder{stops_});
    const char header_start = rules_.header.count == 0 ? ' ' : *rules_.header[0].data;
    for (const std::uint32_t* row = stops_; row != stops_ + counts_.stops; row += stride) {
      const std::uint32_t begin = row[-1] + 1;
      const std::uint32_t end = row[plan_.width - 1];
      if (text_.data[row[stride - 1]] != '\n' || end - begin > rules_.dialect.max_row_bytes) return false;
      if (counts_.carriage_returns && !ends_in_only_return(row)) return false;
      const char first = text_.data[begin];
      if (first != ' ' && first != '\xEF' && first != header_start && begin != row[0]) [[likely]]
        continue;
      const Field first_field{begin, row[0], false, false};
      if (splitter.is_blank(begin, end) ||
          judge_row(splitter, text_, begin, plan_.width, first_field, rules_) != Verdict::kGood) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool ends_in_only_return(const std::uint32_t* row) const {
    const std::uint32_t last = plan_.width - 1;
    bool good = text_.data[row[last]] == '\r' && row[last] + 1 == row[last + 1];
    for (std::uint32_t field = 0; field < last; ++field) good &= text_.data[row[field]] != '\r';
    return good;
  }

  Parsed cut_regular() {
    const std::uint32_t count = counts_.line_feeds;
    Parsed parsed{.rows = {count, {}}, .consumed = text_.size, .lines = count};
    const std::size_t stride = stops_per_row();
    for (const Projection& projection : plan_.projections) {
      Cell* __restrict cells = arena_.take<Cell>(count);
      const std::uint32_t* before = stops_ + projection.first - 1;
      const std::uint32_t* after = stops_ + projection.last;
      const char* text = text_.data;
      for (std::size_t row = 0; row < count; ++row) {
        const std::uint32_t begin = before[row * stride] + 1;
        cells[row] = {text + begin, after[row * stride] - begin, 0};
      }
      finish_regular({cells, count}, projection);
      parsed.rows.columns.push_back(Column{cells});
    }
    return parsed;
  }

  void finish_regular(std::span<Cell> cells, const Projection& projection) {
    if (projection.role != Role::kText) {
      const bool loosens = projection.role == Role::kKey && rules_.loosening.any();
      if (!loosens && rules_.value_nulls.count == 0) return;
      for (Cell& cell : cells) cell = project_value(cell, projection.role, rules_, Allocate{&pool_});
    } else if (projection.first != projection.last && projection.format.delimiter != rules_.dialect.delimiter) {
      for (Cell& cell : cells) {
        char* to = pool_.take(cell.size);
        std::replace_copy(cell.data, cell.data + cell.size, to, rules_.dialect.delimiter, projection.format.delimiter);
        cell.data = to;
      }
    } else if (projection.format.only_field) {
      for (Cell& cell : cells) {
        const Field field{0, cell.size, false, false};
        cell = project_text(cell.data, &field, {.format = projection.format}, kNoDelimiter, Allocate{&pool_});
      }
    }
  }

  Parsed split_rows() {
    std::size_t most_rows = (counts_.stops + 1) / plan_.width + 1;
    if (!rules_.dialect.cr_ends_rows) most_rows = std::min<std::size_t>(most_rows, counts_.line_feeds + 1);
    std::vector<Cell*> columns(plan_.projections.size());
    for (Cell*& column : columns) column = arena_.take<Cell>(most_rows);
    auto* row_lines = arena_.take<std::uint32_t>(most_rows);
    auto* fields = arena_.take<Field>(plan_.width + 1);
    const auto keep_field = [fields, width = plan_.width](std::uint32_t index, Field field) {
      fields[lesser(index, width)] = field;
    };

    Parsed parsed{.rows = {0, {columns.begin(), columns.end()}}, .row_lines = row_lines};
    RowSplitter splitter(text_, rules_.dialect, StopFinder{stops_});
    for (std::uint32_t quoted_until = 0; parsed.consumed < text_.size;) {
      const std::uint32_t begin = parsed.consumed;
      Split row = splitter.split(begin, keep_field, quoted_until);
      if (row.lines > 1 && quoted_until > begin) row = splitter.split(begin, keep_field);
      if (row.verdict == Verdict::kGood) row.verdict = judge_row(splitter, text_, begin, row.fields, fields[0], rules_);

      if (row.verdict == Verdict::kGood) [[likely]] {
        for (std::size_t column = 0; column < columns.size(); ++column) {
          columns[column][parsed.rows.count] = cell_for(fields, plan_.projections[column]);
        }
        row_lines[parsed.rows.count++] = parsed.lines;
      } else if (row.verdict == Verdict::kBlank) {
        ++parsed.blank_rows;
      } else if (row.verdict == Verdict::kIncomplete) {
        break;
      } else {
        parsed.bad_rows.push_back({begin, row.end, parsed.lines, row.fields, row.verdict});
        quoted_until = std::max(quoted_until, row.last_quoted_line);
        if (!plan_.skips_bad_rows) break;
      }
      parsed.consumed = row.next;
      parsed.lines += row.lines;
    }
    return parsed;
  }

  Cell cell_for(const Field* fields, const Projection& projection) {
    return project(text_.data, fields, projection, rules_, Allocate{&pool_});
  }

  struct Allocate {
    TextPool* pool;
    char* operator()(std::uint32_t size) const { return pool->take(size); }
  };

  Arena& arena_;
  TextPool pool_;
  Text text_;
  const ParsePlan& plan_;
  RowRules rules_;
  std::uint32_t* stops_;
  StopCounts counts_;
};

}  // namespace

Parsed parse(Arena& arena, Text text, const ParsePlan& plan, bool cr_ends_rows) {
  return BatchParser(arena, text, plan, cr_ends_rows).parse();
}

}  // namespace saltjoin::cpu
