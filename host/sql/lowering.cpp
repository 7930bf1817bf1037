#include "sql/lowering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "flags/binder.hpp"
#include "flags/catalog.hpp"
#include "flags/declared_types.hpp"
#include "flags/outputs.hpp"
#include "job/message.hpp"
#include "logical/properties.hpp"
#include "logical/rewriting.hpp"
#include "optimize/optimizer.hpp"
#include "sql/bind/query_binder.hpp"
#include "sql/declared_columns.hpp"
#include "sql/insertion.hpp"

namespace saltjoin::sql {
namespace {

// Inputs get their columns and their side files just as they do for the flags, which the options of both describe.
class TableMaker {
 public:
  TableMaker(const Job& job, logical::Plan& plan)
      : job_(job), plan_(plan), catalog_(schemas_of(job, plan.tables), inputs_) {}

  std::vector<Table> make() {
    for (std::uint32_t input = 0; input < job_.inputs.size(); ++input) {
      inputs_.scans.push_back(scan_of_input(job_.inputs[input], input, inputs_.columns));
      // A key that JSON Lines show only later could change what a `*` or a name means.
      inputs_.scans.back().takes_all_columns = declaration_of(input) == nullptr;
    }
    bind_declared_types(job_, catalog_);
    std::vector<Table> tables;
    for (std::uint32_t input = 0; input < job_.inputs.size(); ++input) tables.push_back(make_table(input));
    plan_.columns = std::move(inputs_.columns);
    return tables;
  }

 private:
  // Null unless the script has declared the input's columns.
  [[nodiscard]] const DeclaredTable* declaration_of(std::uint32_t input) const {
    const DeclaredTable* table = job_.inputs[input].declared.get();
    return table == nullptr || table->columns.empty() ? nullptr : table;
  }

  static std::vector<Schema> schemas_of(const Job& job, const std::vector<SourceInfo>& sources) {
    std::vector<Schema> schemas;
    for (const SourceInfo& source : sources) {
      Schema& schema = schemas.emplace_back(source.schema);
      if (schema.width == 0) schema.names.assign(job.query->column_names.begin(), job.query->column_names.end());
      schema.names.resize(std::max<std::size_t>(schema.names.size(), schema.width));
      for (std::size_t index = 0; index < schema.names.size(); ++index) {
        if (schema.names[index].empty() || (index == 0 && schema.first_is_unnamed))
          schema.names[index] = fmt::format("_c{}", index);
      }
      schema.first_is_unnamed = false;
    }
    return schemas;
  }

  ColumnId add_column(Table& table, InputColumn column, const std::string& name) {
    const ColumnId id = catalog_.id_of(column);
    ColumnInfo info = inputs_.columns[id];
    info.name = printable(name);
    inputs_.columns.replace(id, info);
    // A column that cannot be read is refused only where it is used.
    table.result.values.push_back({{.op = Op::kColumn, .column = id}, {}, NumberType::of(info.type)});
    table.result.names.push_back(name);
    return id;
  }

  void add_own_columns(Table& table, std::uint32_t input) {
    const Schema& schema = catalog_.schema(input);
    table.has_any_column = schema.width == 0;
    ColumnIds& own = inputs_.unmatched_columns[input];
    for (std::uint32_t index = 0; index < schema.names.size(); ++index) {
      const ColumnId id = add_column(table, {input, index}, schema.names[index]);
      if (index < schema.width) own.push_back(id);
    }
    for (std::uint32_t index = 0; index < schema.partition_names.size(); ++index) {
      const std::string& name = schema.partition_names[index];
      if (schema.width == 0 || std::ranges::count(schema.names, loose_name(name), loose_name) == 0)
        add_column(table, {input, kPartitionColumns + index}, name);
    }
  }

  Table make_table(std::uint32_t input) {
    const InputOptions& options = job_.inputs[input];
    Table table{.guards = {.duplicates = options.duplicates, .max_unmatched = options.max_unmatched}};
    const DeclaredTable* declared = declaration_of(input);
    if (declared == nullptr) {
      add_own_columns(table, input);
    } else {
      Typer typer(job_.query->script->source(), plan_.evaluation.point);
      table.result = bind_declared_columns(*declared, input, catalog_, inputs_.columns, typer,
                                           plan_.evaluation.bad_numbers_are_null);
      inputs_.unmatched_columns[input].resize(table.result.names.size());  // The join fills them in.
    }
    if (!options.unmatched.empty()) {
      table.guards.unmatched = unmatched_output_of_input(job_, inputs_, plan_.tables, input);
      if (declared != nullptr) table.guards.unmatched->names = table.result.names;
    }
    const logical::Scan& scan = inputs_.scans[input];
    // Plans and reports find a table's alias as the name of its position.
    ColumnInfo position = inputs_.columns[scan.position];
    position.name = printable(job_.query->tables[input].names.back());
    inputs_.columns.replace(scan.position, std::move(position));
    table.result.rows = {scan};
    table.result.keeps_order = true;
    return table;
  }

  const Job& job_;
  logical::Plan& plan_;
  saltjoin::Query inputs_;
  Catalog catalog_;
};

void refuse_unused_guards(const Context& context) {
  for (std::size_t input = 0; input < context.tables.size(); ++input) {
    const Table& table = context.tables[input];
    if (table.is_joined || !logical::Join{.sides = {table.guards}}.is_pinned()) continue;
    fail_usage(fmt::format("--duplicates, --unmatched and --max-unmatched need a join, and {} is written in none",
                           shown(context.statement.tables[input].names.back())));
  }
}

// The other commands carry a null as it was spelled. In a query's result all nulls look alike.
Job with_one_null(Job job) {
  if (!job.output.null && job.output.escape != Escape::kAll) job.output.null = "";
  return job;
}

void bind_shown_rows(Context& context, const Job& job) {
  logical::Plan& plan = context.plan;
  Result result = bind_query(context, *context.statement.query, nullptr);
  saltjoin::Query output{.result = {context.compute(result), result.names}, .has_header = job.output.header};
  plan.result = result_output(with_one_null(job), output, plan.tables);
  plan.root = std::move(result.rows);
  plan.needs_order = result.keeps_order;
}

// Only joins are worth a look into the footers, and only for the columns that conditions and groups read.
void add_ranges(logical::Plan& plan, const RangeFinder& find_ranges) {
  if (plan.joins == 0) return;
  std::map<std::uint32_t, std::set<std::uint32_t>> wanted;
  for_each_node_of(plan, [&](const Node& node) {
    for (ColumnId column : read_by(node)) {
      while (!plan.columns[column].choices.empty()) column = plan.columns[column].choices[0];
      if (const ColumnInfo& info = plan.columns[column]; info.origin == Origin::kField)
        wanted[*info.table].insert(info.index);
    }
  });
  for (const auto& [table, columns] : wanted) plan.tables[table].ranges = find_ranges(table, columns);
}

}  // namespace

logical::Plan lower_query(const Job& job, std::vector<SourceInfo> tables, const RangeFinder& find_ranges) {
  const Statement& statement = *job.query;
  const char point = job.aggregation.decimal;
  logical::Plan plan{.tables = std::move(tables),
                     .evaluation = {point, job.aggregation.bad_numbers_are_null},
                     .key_normalization = {.point = point},
                     .skipped_passes = statement.skipped_passes};
  Context context{statement, plan, Typer(statement.script->source(), point), TableMaker(job, plan).make()};
  for (const auto& view : statement.views) bind_named_query(context, *view, nullptr);
  if (statement.insertion) {
    bind_insertion(context, job.output);
  } else {
    bind_shown_rows(context, job);
  }
  refuse_unused_guards(context);
  plan.needs_order &= job.order != Order::kAny;
  add_ranges(plan, find_ranges);
  close_joins(plan);
  return plan;
}

}  // namespace saltjoin::sql
