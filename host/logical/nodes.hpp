// The nodes of a logical plan, which say which rows are wanted, but not how they are made. Any node can be the input of
// any other. A front end fills in their first members, and the optimiser those that are marked as its own.
//
// Each row has a row id: its positions in the scans that it comes from. Row ids are unique, and sorting by them gives
// the input order. A side that has no row has a missing position, which comes last.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "logical/columns.hpp"
#include "logical/join_type.hpp"
#include "row/text/format.hpp"

namespace saltjoin::logical {

// The result, or a side file.
struct Output {
  std::string path;  // Empty: standard output.
  ColumnIds columns;
  std::vector<std::string> names;  // A text without a header may have none.
  bool has_header = false;
  FileFormat file_format = FileFormat::kText;
  Format format;  // Of a text.
  std::string fill;
  // If not 0, it is a directory, whose parts may be written side by side. They should have about so many bytes.
  std::uint64_t part_bytes = 0;
  std::size_t partition_columns = 0;  // So many first columns name folders, and are not in the files.
};

// Reads a table.
struct Scan {
  std::uint32_t table = 0;
  ColumnId position{};
  std::set<ColumnId> fields;
  char thousands = 0;
  std::string rejects;             // The file for its bad rows, if any.
  bool limits_bad_rows = false;    // So many of them fail the job.
  bool takes_all_columns = false;  // The job wants even those that JSON Lines show only later.
};

// Rows of constants.
struct Values {
  ColumnId position{};
  ColumnIds columns;
  std::vector<std::vector<Expression>> rows;
};

// Keeps the rows for which all conjuncts are true. Each is evaluated only where those before it are.
struct Filter {
  std::vector<Expression> conjuncts;
  std::optional<std::uint32_t> counted_table;  // The rows that it drops count as filtered out of this table.

  // The optimiser's.
  bool is_shortcut = false;  // A later filter repeats it, so it lets a batch with a fault pass.
};

// Adds columns. Only those that are used are evaluated.
struct Project {
  struct Item {
    ColumnId column{};
    Expression value;
  };
  std::vector<Item> items;
};

// These number the inputs of a join, and the arrays that have something for each.
constexpr std::size_t kLeft = 0;
constexpr std::size_t kRight = 1;

struct JoinInput {
  ColumnIds key;
  std::string name;                          // For messages, such as its path.
  std::string alias;                         // Such as "b", or "a-c" for the result of joining those.
  Duplicates duplicates = Duplicates::kAll;  // Any other rule needs rows of one scan.
  std::optional<Output> unmatched;
  std::optional<RowLimit> max_unmatched;
};

// A pair of rows matches only if `left comparison right` holds.
template <typename Value>
struct Inequality {
  std::array<Value, 2> sides{};
  Comparison comparison = Comparison::kLess;
  // How the sides compare: kDecimal by value, kUntyped by compare_untyped() in row/compare.hpp, the rest as bytes.
  Type type = Type::kUntyped;
  std::string text;  // As typed.
};

struct Join {
  std::uint32_t number = 0;  // Of its counters.
  JoinType type = JoinType::kInner;
  std::array<JoinInput, 2> sides;
  // For each part of the key. Those held as decimals match by value; all others by the bytes of their text forms.
  std::vector<Type> key_types;
  std::vector<Inequality<ColumnId>> conditions;  // An as-of join has exactly one, and it is no `<>`.
  NullKeys null_keys = NullKeys::kKeep;
  ColumnIds merged;                       // The columns of Origin::kMerged that it makes.
  std::optional<std::uint64_t> max_rows;  // A run of its own counts them first.
  // An open join has only the conjuncts that a pair must meet, and close_joins() turns them into a key and conditions.
  std::vector<Expression> on;

  // The optimiser's. A filter above repeats the shortcuts, so the join may let any pair pass. A row on which one of its
  // side's checks fails must keep all of its pairs.
  std::vector<Inequality<Expression>> shortcuts;
  std::array<std::vector<Expression>, 2> shortcut_checks;
  bool follows_early_filter = false;  // Rows that would have matched may have been dropped before it.
  bool stops_early = false;           // A limit above it ends the reading of its left side.
  bool indexes_left = false;
  bool filters_by_left_keys = false;  // They are read first, to drop the right rows that cannot match.
  bool filters_probe_scan = false;    // It hands a summary of its indexed keys to the scan of its other side.

  // Whether an option holds at this very join, so that it must stay where it is written.
  [[nodiscard]] bool is_pinned() const {
    return is_guarded() || sides[kLeft].duplicates != Duplicates::kAll || sides[kRight].duplicates != Duplicates::kAll;
  }
  // Whether a side file or a limit watches its unmatched rows.
  [[nodiscard]] bool is_guarded() const {
    return sides[kLeft].unmatched || sides[kLeft].max_unmatched || sides[kRight].unmatched ||
           sides[kRight].max_unmatched;
  }
};

// A promise about an aggregation's rows: those with the same value in this position are in one group.
struct GroupedByLookup {
  ColumnId position{};
  bool has_whole_key = false;  // Rows that joined another key of that table are in another group.
};

// Gives a row for each group, or one row in all if it has no group columns. A group has the row id of its first row.
struct Aggregate {
  struct Group {
    ColumnId source{};
    ColumnId result{};
  };
  struct Call {
    Function function = Function::kCountRows;
    std::optional<ColumnId> argument;
    bool distinct = false;  // Only for Function::kCount.
    ColumnId result{};
    std::string text;  // As a message about one of its values shows it.
  };
  std::vector<Group> groups;
  std::vector<Call> calls;
  NullKeys null_keys = NullKeys::kKeep;  // Under kDrop, no group has a null.

  std::vector<GroupedByLookup> lookups;  // The optimiser's.
};

// Text sorts by its bytes. Typer::sortable() makes the column for an order by value.
struct OrderKey {
  ColumnId column{};
  bool descending = false;
  bool as_join_key = false;  // It is compared in the form in which a join matches it.
};

// Sorts by its keys, and ties by row id. The order lasts through filters, projections and limits.
struct Sort {
  std::vector<OrderKey> keys;
  std::string description;

  std::optional<std::uint64_t> limit;  // The optimiser's.
};

// Keeps one row for each value of its columns: the first by `order`, and then by row id.
struct Distinct {
  ColumnIds columns;
  std::vector<OrderKey> order;
  std::string description;

  bool stops_early = false;  // The optimiser's.
};

struct Limit {
  std::uint64_t rows = 0;
  bool takes_first = false;  // It keeps the first rows in input order, even if the plan asks for no order.

  bool stops_early = false;  // The optimiser's. Its input need not be read beyond those rows.
};

enum class WindowFunction : std::uint8_t {
  kRowNumber,
  kRank,
  kDenseRank,
  kPercentRank,
  kCumeDist,
  kNtile,
  kShift,  // `lag` and `lead`.
  // The rest have a frame.
  kFirstValue,
  kLastValue,
  kCount,
  kSum,
  kMin,
  kMax,
  kCollectList,  // These two make a list of their arguments, which are the JSON of its items.
  kCollectSet,
};

// One end of a window's frame.
struct FrameBound {
  enum class Kind : std::uint8_t {
    kPartition,  // Where the partition begins or ends.
    kRows,       // So many `rows` after the current one, or before it if that is negative.
    kPeers,      // Where the rows that tie with the current one begin or end.
    kValue,      // Where the last key of the order reaches the current row's `value`.
  };
  Kind kind = Kind::kPartition;
  std::int64_t rows = 0;
  ColumnId value{};
};

// Adds columns that depend on the other rows of a row's partition. Rows that tie in its order go by row id.
struct Window {
  struct Call {
    WindowFunction function = WindowFunction::kRowNumber;
    std::optional<ColumnId> argument;
    std::optional<ColumnId> fallback;  // What a shift gives beyond the partition.
    std::optional<ColumnId> sort_key;  // What a minimum or a maximum is chosen by.
    std::int64_t count = 0;            // The tiles, or how many rows a shift looks ahead.
    bool ignores_nulls = false;
    bool is_once_for_partition = false;  // A list is made for the first row alone, and the others get null.
    std::array<FrameBound, 2> frame;
    ColumnId result{};
  };
  ColumnIds partition;
  std::vector<OrderKey> order;
  bool nulls_come_first = true;  // In the last key of the order.
  std::vector<Call> calls;
};

// Gives each row once for each item of a list or a map, which is JSON. The item's position ends the row id.
struct Unnest {
  ColumnId source{};
  bool keeps_empty = false;  // A row without items comes once, with nulls.
  ColumnId position{};
  ColumnId index{};  // From 0.
  ColumnId key{};    // These two are JSON. The items of a list have a null for their key.
  ColumnId item{};
};

// Adds a float from 0 up to 1, which is a hash of the row id. No rewrite takes a join through this node, so each of
// its rows has one draw.
struct Random {
  std::int64_t seed = 0;
  ColumnId result{};
};

// The rows of all inputs, one input after another. The row id is the input's number, and then those of all inputs.
struct UnionAll {
  ColumnId position{};
  ColumnIds columns;  // Each has a choice in each input.
};

// The rows of a shared result, under ids of their own. Each has that result's column as its one choice.
struct Reference {
  std::size_t result = 0;  // An index into Plan::shared.
  ColumnIds row_id;
  ColumnIds columns;
};

struct Node {
  std::variant<Scan, Values, Filter, Project, Join, Aggregate, Sort, Distinct, Limit, Window, Unnest, Random, UnionAll,
               Reference>
      op;
  std::vector<Node> inputs;
  bool needs_order = false;             // The optimiser's. Its parent wants its rows in input order.
  std::optional<double> expected_rows;  // The optimiser's.

  // Null if it is another kind of node.
  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&op);
  }
  template <typename Kind>
  [[nodiscard]] Kind* as() {
    return std::get_if<Kind>(&op);
  }
};

}  // namespace saltjoin::logical
