// Gives any text to the SQL front end. It must be refused with its line and column, or else bind and be planned, and
// each operator of the plan must find the columns that it reads.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "plan/planner.hpp"
#include "plan/program.hpp"
#include "saltjoin/error.hpp"
#include "sql/insertion.hpp"
#include "sql/lowering.hpp"

namespace saltjoin::test {
namespace {

SourceInfo table_at(const std::string& path) {
  using Kind = ColumnType::Kind;
  SourceInfo table{{path, {"a", "b", "s", "m", "d", "f", "ts", "ok"}, true, 8}, ',', 1 << 20, path != "pipe"};
  if (path == "empty") return {{path}, std::nullopt, 0, true};
  if (path == "typed") {
    table.schema.format = FileFormat::kParquet;
    table.schema.types = {integer_type(32),
                          integer_type(64),
                          {Kind::kText},
                          decimal_type(9, 2),
                          {Kind::kDate, 32},
                          {Kind::kFloat, 64},
                          {.kind = Kind::kTimestamp, .bits = 64, .scale = 6},
                          {Kind::kBool, 8}};
    table.rows = 1'000'000;
    return table;
  }
  for (const ColumnKind kind : {ColumnKind::kNumbers, ColumnKind::kNumbers, ColumnKind::kText, ColumnKind::kNumbers,
                                ColumnKind::kTimes, ColumnKind::kEmpty, ColumnKind::kTimes, ColumnKind::kText}) {
    table.schema.profiles.push_back({kind, kind});
  }
  return table;
}

SourceInfo table_as_declared(const DeclaredTable& table) {
  Schema schema{.path = table.path, .has_names = true, .width = static_cast<std::uint32_t>(table.columns.size())};
  for (const NamedColumn& column : table.columns) schema.names.push_back(column.name);
  for (const NamedColumn& column : table.partitions) schema.partition_names.push_back(column.name);
  return {schema, '\x01', 1 << 20, true};
}

void require_offered(const PlanNode& node, const ColumnIds& columns) {
  if (!std::ranges::all_of(columns, [&](ColumnId column) { return node.columns.contains(column); })) std::abort();
}

void check(const PlanNode& node) {
  if (const auto* filter = std::get_if<FilterNode>(&node.op))
    require_offered(node.inputs[0], compile_filter(filter->conjuncts, {}).columns);
  if (const auto* aggregate = std::get_if<AggregateNode>(&node.op))
    require_offered(node.inputs[0],
                    {aggregate->columns.begin(), aggregate->columns.begin() + aggregate->groups.key.parts});
  if (const auto* sort = std::get_if<SortNode>(&node.op)) require_offered(node.inputs[0], sources_of(sort->keys));
  if (const auto* window = std::get_if<WindowNode>(&node.op)) {
    require_offered(node.inputs[0], sources_of(window->keys));
    require_offered(node.inputs[0], sources_of(window->operands));
  }
  if (const auto* join = std::get_if<JoinNode>(&node.op)) {
    for (const Side side : {kProbe, kBuild}) require_offered(node.inputs[side], join->sides[side].key);
  }
  if (const auto* compute = std::get_if<ComputeNode>(&node.op)) {
    for (const auto& [id, column] : compute->columns) {
      if (node.columns.contains(id)) require_offered(node.inputs[0], compile({&column.expression, 1}, {}).columns);
    }
  }
}

void try_script(std::string text) {
  sql::Script script{.text = std::move(text),
                     .tables = {{"t", "text"}, {"p", "typed"}, {"e", "empty"}, {"i", "pipe"}},
                     .streams = {"pipe"},
                     .parameters = {{"n", {"3", integer_type(64)}}, {"w", {"it's"}}},
                     .variables = {{"v", "1"}, {"q", "a'\\`\""}},
                     .scratch_folder = [] { return "scratch"; }};
  for (const auto& statement : sql::read_script(std::move(script))) {
    Job job{.query = statement};
    std::vector<SourceInfo> tables;
    for (const sql::TableUse& use : statement->tables) {
      job.inputs.push_back({use.path});
      const bool has_columns = use.table != nullptr && !use.table->declared.columns.empty();
      if (has_columns) job.inputs.back().declared = std::make_shared<const DeclaredTable>(use.table->declared);
      tables.push_back(has_columns ? table_as_declared(use.table->declared) : table_at(use.path));
    }
    if (statement->insertion) {
      // The driver would ask the files for what the script leaves open.
      DeclaredTable& table = statement->insertion->table->declared;
      if (table.columns.empty() && !statement->insertion->defines_columns) continue;
      table.format = table.format.value_or(FileFormat::kParquet);
      job.output.table = std::make_shared<const TableWrite>(TableWrite{.columns = table.columns});
      sql::named_partitions(*statement);
    }
    const auto find_ranges = [](std::uint32_t /*input*/, const std::set<std::uint32_t>& /*columns*/) {
      return std::map<std::uint32_t, NumberRange>{{0, {1, 100}}};
    };
    const Plan plan = make_plan(sql::lower_query(job, std::move(tables), find_ranges), {});
    for_each_node_of(plan, check);
    require_offered(plan.root, sources_of(plan.result.columns));
  }
}

}  // namespace
}  // namespace saltjoin::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    saltjoin::test::try_script({data, data + size});
  } catch (const saltjoin::Error& error) {
    const std::string_view message = error.what();
    const bool is_expected = message.starts_with("line ") || message.starts_with("the query is too large") ||
                             message.find("--dates") != std::string_view::npos;
    if (!is_expected) std::abort();
  }
  return 0;
}
