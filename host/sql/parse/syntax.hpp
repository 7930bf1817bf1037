// A query as it is written. Each `text` is a view of the script, for messages and for the names of columns.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/column_type.hpp"
#include "logical/join_type.hpp"

namespace saltjoin::sql {

struct Name {
  std::string word;  // Without its quotes.
  std::string_view text;
};
using Names = std::vector<Name>;

struct Query;
struct CallClauses;

struct Interval {
  std::int64_t months = 0;
  std::int64_t micros = 0;
  bool has_time = false;  // A unit is less than a day, so a date becomes a timestamp.
};

// An expression.
struct Syntax {
  enum class Kind : std::uint8_t {
    kName,  // Of a column, in `parts`.
    kStar,  // Those of the table in `parts`, if any, except the names among its operands.
    kNumber,
    kText,
    kDoubleQuoted,  // A text, unless a column has that name.
    kKeyword,       // null, true or false.
    kParameter,
    kInterval,
    kOperator,  // `word` is its sign, or such as "and", "between" and "is null".
    kCall,
    kCase,   // A condition and a result for each `when`, and the `else`. If `word` is "of", a tested value comes first.
    kCast,   // `word` is "cast", "try_cast", or "literal" for such as DATE '2024-02-29'.
    kRow,    // (a, b)
    kField,  // The field of its operand that `word` names, as it is typed.
    kSubquery,
    kExists,
    kInSubquery,
  };

  Kind kind = Kind::kKeyword;
  std::string_view text;
  std::string word;  // In lower case, unless it is a text's value or a parameter's name.
  std::vector<Syntax> operands;
  Names parts;
  Interval interval;
  std::shared_ptr<const ColumnType> type;
  std::shared_ptr<const Query> query;
  std::shared_ptr<const CallClauses> clauses;  // Every call has them.
  std::size_t height = 1;
};

struct SortItem {
  Syntax value;
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct FrameEnd {
  enum class Kind : std::uint8_t { kFirstRow, kPreceding, kCurrentRow, kFollowing, kLastRow };
  Kind kind = Kind::kCurrentRow;
  Syntax offset;
};

struct Frame {
  bool counts_rows = false;  // Otherwise it is a RANGE.
  std::array<FrameEnd, 2> ends;
  std::string_view text;
};

struct WindowSpec {
  std::optional<Name> base;  // A window that it adds to.
  std::vector<Syntax> partition;
  std::vector<SortItem> order;
  std::optional<Frame> frame;
};

struct CallClauses {
  bool is_distinct = false;
  bool ignores_nulls = false;
  std::optional<Syntax> filter;
  std::optional<WindowSpec> window;
};

// An item of FROM.
struct From {
  enum class Kind : std::uint8_t { kTable, kPath, kQuery, kJoin, kGenerator };

  Kind kind = Kind::kTable;
  std::string_view text;
  Names parts;  // Of a table's name. A path is one part.
  std::shared_ptr<const Query> query;
  std::optional<Name> alias;
  Names column_aliases;

  std::vector<From> inputs;
  JoinType type = JoinType::kInner;
  bool is_natural = false;
  Names shared_columns;  // USING
  // Of a generator, this is its call, for each row of its input if it has one. A left join keeps rows without items.
  std::optional<Syntax> on;
};

using GroupingSets = std::vector<std::vector<std::size_t>>;

struct Select {
  struct Item {
    Syntax value;
    std::optional<Name> alias;
    Names aliases;  // Of a generator: AS (pos, item).
  };

  bool is_distinct = false;
  std::vector<Item> items;
  std::optional<From> from;
  std::optional<Syntax> where;
  std::vector<Syntax> groups;
  GroupingSets sets;  // Indices into `groups`. A plain GROUP BY has one set.
  bool groups_by_all = false;
  std::optional<Syntax> having;
  std::optional<Syntax> qualify;
  std::vector<std::pair<Name, WindowSpec>> windows;
};

// A query of WITH, or a view.
struct NamedQuery {
  Name name;
  Names columns;
  std::shared_ptr<const Query> query;
};

struct Query {
  enum class Kind : std::uint8_t { kSelect, kValues, kNested, kUnion, kIntersect, kExcept };

  Kind kind = Kind::kSelect;
  std::string_view text;
  std::vector<NamedQuery> with;
  std::shared_ptr<const Select> select;
  std::vector<Syntax> rows;  // Each is a kRow.
  Names column_names;        // Of those rows, if they are given.
  std::vector<Query> inputs;
  bool keeps_duplicates = false;  // ALL
  std::vector<SortItem> order;
  std::optional<Syntax> limit;
  std::optional<Syntax> offset;
};

// Calls `visit` for each expression right inside this one. Those of a subquery are not among them.
template <typename Visit>
void for_each_part(const WindowSpec& window, const Visit& visit) {
  for (const Syntax& part : window.partition) visit(part);
  for (const SortItem& item : window.order) visit(item.value);
  if (!window.frame) return;
  for (const FrameEnd& end : window.frame->ends) visit(end.offset);
}
template <typename Visit>
void for_each_part(const Syntax& syntax, const Visit& visit) {
  for (const Syntax& operand : syntax.operands) visit(operand);
  if (syntax.clauses != nullptr && syntax.clauses->filter) visit(*syntax.clauses->filter);
  if (syntax.clauses != nullptr && syntax.clauses->window) for_each_part(*syntax.clauses->window, visit);
}

}  // namespace saltjoin::sql
