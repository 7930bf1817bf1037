// A physical plan says how a job's rows are made: a tree of operators, as plain data. It is made from a logical plan,
// without an engine. One machine runs it whole, a cluster runs it in fragments, and --explain prints it.
//
// Each form of a logical column, such as a field as a key or as output text, has an id of its own here. The id of its
// value is the logical one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "engine/plans.hpp"
#include "engine/program.hpp"
#include "logical/plan.hpp"
#include "row/convert.hpp"
#include "typed/record_column.hpp"

namespace saltjoin {

// A column, and what must still be done to it, such as making output text or a sort key of it.
struct ConvertedColumn {
  ColumnId source{};
  std::optional<Conversion> conversion;
  std::uint32_t fields = 1;  // Of an output. Neighbouring fields of a text input travel as one column.
};

inline ColumnIds sources_of(const std::vector<ConvertedColumn>& columns) {
  ColumnIds sources;
  sources.reserve(columns.size());
  for (const ConvertedColumn& column : columns) sources.push_back(column.source);
  return sources;
}

// The result, or a file of unmatched rows.
struct OutputPlan {
  std::string side_file;            // Its path; empty for the result.
  std::vector<std::string> header;  // Empty if it has none.
  Format format;
  std::string fill;
  // Fields of an input arrive as finished text, and neighbouring ones as a single column. All else is converted.
  std::vector<ConvertedColumn> columns;
  bool in_any_order = false;
  // If not 0, it is a directory, whose parts may be written side by side. They should have about so many bytes.
  std::uint64_t part_bytes = 0;
  // Rows go to any file but a delimited one as records, with a cell for each of `record_columns`.
  FileFormat file_format = FileFormat::kText;
  std::vector<RecordColumn> record_columns;
  // If a type is inferred, the last of `columns` are positions in these tables, for a message. They are not written.
  std::vector<std::uint32_t> position_tables;
  // The first of `columns` are the texts of these, and the members above tell of the rest. All rows are then records.
  std::vector<std::string> partition_names;
};

// Reads an input.
struct ScanNode {
  std::uint32_t table = 0;
  ColumnId position{};
  std::map<ColumnId, FieldRequest> fields;     // Its position too.
  std::map<std::uint32_t, std::string> names;  // Of the fields, by index.
  KeyNormalization normalization;
  std::string rejects;  // The file for its bad rows, if any.
  // The conjuncts that its rows meet first. It may leave out rows that it knows they will drop.
  std::vector<Expression> filters;
  // If a filter stands right above it, the scan may apply so many of those conjuncts to single rows.
  struct RowFilter {
    std::size_t conjuncts = 0;
    EvaluationSettings evaluation;
    bool is_counted = false;  // The rows that it drops count as filtered out of this input.
  } row_filter;
  std::map<std::uint32_t, ColumnType> retyped;  // By index: the binaries that --types calls texts, and the reverse.
  bool takes_all_columns = false;

  [[nodiscard]] std::vector<FieldRequest> requests_for(const ColumnIds& columns) const {
    std::vector<FieldRequest> requests;
    requests.reserve(columns.size());
    for (const ColumnId column : columns) requests.push_back(fields.at(column));
    return requests;
  }
};

// Gives rows of constants.
struct ValuesNode {
  logical::Values values;
};

// Reads the text columns that --types names as values of their types.
struct CastNode {
  struct Cast {
    ColumnId text{};
    bool as_key = false;
    DateOrder dates = DateOrder::kUnknown;
  };
  ColumnId position{};
  std::map<ColumnId, Cast> columns;
  char point = '.';
  char thousands = 0;
};

// Keeps the rows for which all conjuncts are true.
struct FilterNode {
  std::vector<Expression> conjuncts;
  ColumnIds row_id;
  EvaluationSettings evaluation;
  std::optional<std::uint32_t> counted_table;  // The rows that it drops count as filtered out of this input.
  bool is_shortcut = false;                    // A later filter repeats it, so it lets a batch with a fault pass.
};

struct ComputedColumn {
  Expression expression;
  std::optional<Conversion> conversion;
};

// Offers more columns, and evaluates those that are asked for.
struct ComputeNode {
  std::map<ColumnId, ComputedColumn> columns;
  ColumnIds row_id;
  EvaluationSettings evaluation;
  // For a join's shortcuts, it raises no fault. If a batch has one in a column or in `checks`, its columns are missing.
  bool is_shortcut = false;
  std::vector<Expression> checks;
};

// For each column that a node makes, the columns that it takes its cells from.
using ChoicesByColumn = std::map<ColumnId, ColumnIds>;

// Offers more columns. In each row, such a column is the first of its choices that is not missing.
struct CoalesceNode {
  ChoicesByColumn columns;
};

// Keeps one row for each key, as --duplicates asks. Its rows come from one scan.
struct DeduplicateNode {
  std::uint32_t table = 0;
  ColumnId position{};
  Duplicates rule = Duplicates::kFirst;
  ColumnIds key;
  bool nulls_match = false;
  std::vector<Type> key_types;
  std::string alias;  // As in logical::JoinInput.
};

// Numbers rows that come in order.
struct RowNumberNode {
  ColumnId position{};
};

// A join indexes the rows of its build side, and looks up those of its probe side.
enum Side : std::uint8_t { kProbe, kBuild };

inline Side other_side(Side side) { return side == kProbe ? kBuild : kProbe; }

struct JoinSide {
  bool is_left = false;  // In the job's words. The left is usually the probe side.
  std::string name;      // These two are as in logical::JoinInput.
  std::string alias;
  ColumnIds row_id;
  ColumnIds key;
  std::optional<std::uint64_t> expected_bytes;
  std::optional<std::uint64_t> most_rows;

  bool keeps_matched = false;  // Once each, as a semi join does.
  bool keeps_unmatched = false;
  std::optional<OutputPlan> unmatched;
  std::optional<RowLimit> max_unmatched;
};

// A pair of rows matches only if `probe value comparison build value` holds. The left is then the probe side, unless
// all of the join's conditions are shortcuts.
struct JoinCondition {
  std::array<ColumnId, 2> values{};  // By Side.
  std::array<char, 2> thousands{};
  Comparison comparison = Comparison::kLess;
  Type type = Type::kUntyped;  // As in logical::Inequality.
  std::string text;
  bool is_shortcut = false;  // A filter after the joins repeats it, so the join may let any pair pass.
};

// Its inputs are the probe side, the build side and, if the probe side is small, a second reading of that. The keys of
// the third then drop the build rows that cannot match.
struct JoinNode {
  std::uint32_t number = 0;  // Of its counters.
  JoinType type = JoinType::kInner;
  bool makes_pairs = true;
  std::vector<JoinSide> sides;  // By Side.
  std::vector<Type> key_types;
  std::string key_description;  // For --explain.
  std::vector<JoinCondition> conditions;
  ColumnId build_position{};  // With conditions: one column that sorts the build rows as their row id does.
  EvaluationSettings evaluation;
  NullKeys null_keys = NullKeys::kKeep;
  Strategy strategy = Strategy::kAuto;  // As asked for. If it is kAuto, the size of the build side decides.
  std::uint32_t partitions = 0;
  std::uint32_t salts = 0;
  bool shares_memory = false;             // With the indexes of other joins.
  bool follows_early_filter = false;      // A part of --where may have dropped the rows that would have matched.
  bool filters_probe_scan = false;        // Nothing shows of the probe rows without a match, so they need not be read.
  std::optional<std::uint64_t> max_rows;  // Beyond so many, it throws TooManyRows.
  bool only_counts = false;               // It gives no rows.

  [[nodiscard]] bool is_asof() const { return saltjoin::is_asof(type); }
  [[nodiscard]] bool has_own_conditions() const {
    return !std::ranges::all_of(conditions, &JoinCondition::is_shortcut);
  }
  [[nodiscard]] Side left_side() const { return sides[kProbe].is_left ? kProbe : kBuild; }
  [[nodiscard]] bool gives_rows_of(Side side) const { return makes_pairs || sides[side].is_left; }
  // A semi or anti join must settle each probe row in one partition, so it cannot copy them for a hot build key.
  // With conditions, no partition would know whether a copied row has a match.
  [[nodiscard]] bool may_salt(Side side) const {
    return salts != 1 && conditions.empty() && (side == kProbe || makes_pairs);
  }
};

// Groups rows. A group has the row id of its first row.
struct AggregateNode {
  enum class Phase : std::uint8_t {
    kComplete,
    kPartial,  // It gives the `partials`.
    kFinal,    // It takes them.
  };
  // Where a column that it makes is found.
  struct Result {
    bool is_measure = false;
    std::uint32_t index = 0;  // Of a measure, or of a part of the key.
  };

  GroupPlan groups;
  std::vector<Type> group_types;
  ColumnIds columns;   // What it takes, as `groups` lays it out.
  ColumnIds partials;  // Its partial results, in the same layout.
  ColumnIds row_id;
  std::vector<std::string> measure_names;
  std::map<ColumnId, Result> results;
  // The measures that count distinct values. Each has its column as one more part at the end of the key.
  std::vector<std::uint32_t> distinct_measures;
  bool drops_null_groups = false;
  std::vector<logical::GroupedByLookup> lookups;
  std::string description;  // For --explain.
  Phase phase = Phase::kComplete;
  std::vector<std::uint32_t> scales;  // For kFinal: the most decimals that any partial phase saw, for each call.

  [[nodiscard]] std::uint32_t group_columns() const {
    return groups.key.parts - static_cast<std::uint32_t>(distinct_measures.size());
  }
};

// Sorts by its keys, and ties by row id. Without keys it restores the input order, and does nothing if that is intact.
struct SortNode {
  std::vector<ConvertedColumn> keys;
  std::optional<std::uint64_t> limit;
  std::string description;  // For --explain.
  // If not 0, only the first row for each value of so many leading keys stays, and the order means nothing.
  std::size_t distinct_keys = 0;
  bool in_any_order = false;  // Any rows will do for the limit.
  bool stops_early = false;   // Its input need not be read beyond the limit.
};

// Drops rows early that cannot be among the first `limit` of a sort whose first key is this column.
struct TopFilterNode {
  ColumnId column{};
  Type type = Type::kUntyped;
  bool descending = false;
  std::uint64_t limit = 1;
};

// Sorts its rows by partition and order, and adds the columns of its calls.
struct WindowNode {
  // Its numbers are indices into `operands`.
  struct Call {
    logical::Window::Call asked;
    Type type = Type::kUntyped;  // Of the argument.
    std::optional<std::uint32_t> argument;
    std::optional<std::uint32_t> fallback;
    std::uint32_t sort_key = 0;             // Of the argument of a minimum or a maximum.
    std::array<std::uint32_t, 2> bounds{};  // The sort keys of the values at which the frame begins and ends.
  };

  std::vector<ConvertedColumn> keys;  // Those of the partition, and then those of the order.
  std::size_t partition_keys = 0;
  std::vector<ConvertedColumn> operands;
  std::uint32_t last_key = 0;  // If a frame goes by value: the last column of the order, and after it its sort key.
  bool nulls_come_first = true;
  std::vector<Call> calls;
  std::string description;             // For --explain.
  bool gives_only_first_rows = false;  // Its one call is row_number(), and the filter above it keeps only 1.
};

// Gives a row for each item of a list or a map.
struct UnnestNode {
  logical::Unnest asked;
};

// Gives the rows of its inputs, one input after another. Its position is the number of a row's input.
struct UnionNode {
  ColumnId position{};
  std::vector<ColumnIds> row_ids;  // Of each input. Those of the other inputs are missing.
  ChoicesByColumn columns;         // Each has a choice in each input.
};

// Gives the rows of a shared result.
struct ReferenceNode {
  std::size_t result = 0;
  ColumnIds row_id;
  ChoicesByColumn columns;  // Each has one choice. The row id is among them.
};

struct PlanNode {
  std::variant<ScanNode, ValuesNode, CastNode, FilterNode, ComputeNode, CoalesceNode, DeduplicateNode, RowNumberNode,
               JoinNode, AggregateNode, SortNode, TopFilterNode, WindowNode, UnnestNode, UnionNode, ReferenceNode>
      op;
  std::vector<PlanNode> inputs;
  // All that later operators may ask of it; they may also ask for its row id. A join keeps only these of its build
  // side.
  std::set<ColumnId> columns;
  std::optional<double> expected_rows;
};

struct Plan {
  ColumnTable columns;
  PlanNode root;
  std::vector<PlanNode> shared;
  OutputPlan result;
  bool stops_early = false;  // No fault after the rows of --limit may fail the job.
};

}  // namespace saltjoin
