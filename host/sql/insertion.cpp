#include "sql/insertion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/nested_functions.hpp"
#include "sql/bind/query_binder.hpp"
#include "sql/declared_columns.hpp"
#include "sql/types/casts.hpp"
#include "tables/partitions.hpp"
#include "typed/stored.hpp"

namespace saltjoin::sql {
namespace {

using Columns = std::vector<NamedColumn>;

std::size_t place_among(const Columns& columns, const std::string& name) {
  const auto found =
      std::ranges::find(columns, loose_name(name), [](const NamedColumn& column) { return loose_name(column.name); });
  return found - columns.begin();
}

// The values that PARTITION gives, one for each of the table's partition columns.
std::vector<std::optional<Value>> static_values(Typer& typer, const DeclaredTable& table, const InsertClause& clause) {
  std::vector<std::optional<Value>> values(table.partitions.size());
  std::set<std::size_t> named;
  for (const PartitionItem& item : clause.partition) {
    const std::size_t place = place_among(table.partitions, item.column.word);
    if (place == values.size())
      typer.refuse(item.column.text, fmt::format("this is no partition column of {}", shown(table.name)));
    if (!named.insert(place).second) typer.refuse(item.column.text, "PARTITION names this column twice");
    if (!item.is_static) continue;
    const bool is_null = !item.value || item.value == "" || item.value == kNullPartition;
    Value value{constant_of(Type::kText, is_null ? std::nullopt : item.value), item.column.text};
    const ColumnType& type = table.partitions[place].type;
    if (!type.is_text()) value = cast(typer, std::move(value), type);
    if (!is_constant(value.expression))
      typer.refuse(item.column.text, fmt::format("{} does not fit {}", shown(*item.value), type.name()));
    values[place] = std::move(value);
  }
  return values;
}

Format format_of_text(const TextLayout& text, std::size_t columns) {
  Format format{.delimiter = text.delimiter.empty() ? ',' : text.delimiter[0],
                .quotes = text.quote != Quoting::kNone,
                .only_field = columns == 1,
                .escapes = static_cast<EscapeRule>(text.escape),
                .has_null_text = true,
                .is_declared = text.kind != TextLayout::Kind::kDetected};
  for (const char byte : text.null.value_or("")) format.null_text.append(byte);
  return format;
}

class InsertionBinder {
 public:
  InsertionBinder(Context& context, const OutputOptions& output)
      : context_(context),
        plan_(context.plan),
        insertion_(*context.statement.insertion),
        table_(insertion_.table->declared),
        output_(output) {}

  void bind() {
    std::vector<logical::Relation> parts;
    for (const InsertClause& clause : insertion_.clauses) {
      Result result = bind_query(context_, *clause.query, nullptr);
      plan_.needs_order = result.keeps_order && insertion_.clauses.size() == 1;
      if (insertion_.defines_columns) {
        define_columns(result, clause);
      } else {
        fit_columns(result, clause);
      }
      ColumnIds columns = context_.compute(result);
      parts.push_back({std::move(result.rows), std::move(columns)});
    }
    logical::Relation all = parts.size() == 1 ? std::move(parts[0]) : union_all(plan_, std::move(parts));
    if (!insertion_.defines_columns) give_stored_types(all);
    plan_.root = std::move(all.rows);
    plan_.result = output_of(std::move(all.columns));
  }

 private:
  // The table's columns as a query has them: those of its files, and then those of its folders.
  [[nodiscard]] Columns all_columns() const {
    Columns all = output_.table->columns;
    all.insert(all.end(), table_.partitions.begin(), table_.partitions.end());
    return all;
  }

  // These two leave the result with the partition columns last.
  void define_columns(Result& result, const InsertClause& clause) {
    const ColumnIds ids = context_.compute(result);
    const bool is_directory = !clause.table && clause.overwrites;
    Columns columns;
    for (std::size_t at = 0; at < ids.size(); ++at) {
      const std::string& name = result.names[at];
      if (place_among(columns, name) != at && !(is_directory && table_.format == FileFormat::kText))
        context_.refuse(clause.text, fmt::format("the table would have two columns {}; AS renames one", shown(name)));
      const ColumnType& type = plan_.columns[ids[at]].type;
      if (type.is_nested() && table_.text.kind == TextLayout::Kind::kHive && table_.format == FileFormat::kText)
        context_.refuse(clause.text, fmt::format("{} is {}, which is not supported in text", shown(name), type.name()));
      columns.push_back({name, type.kind == ColumnType::Kind::kText ? ColumnType{type.kind}
                               : is_declarable(type)                ? type
                                                                    : ColumnType{}});
    }
    for (NamedColumn& partition : table_.partitions) {
      const auto place = static_cast<std::ptrdiff_t>(place_among(columns, partition.name));
      if (place == std::ssize(columns))
        context_.refuse(clause.text, fmt::format("the query has no column {} to partition by", shown(partition.name)));
      const auto value = result.values.begin() + place;
      if (partition.type.kind == ColumnType::Kind::kUntyped) {
        partition.type = columns[place].type;
      } else {
        *value = fitted(*value, partition, clause);
      }
      std::rotate(value, value + 1, result.values.end());
      columns.erase(columns.begin() + place);
    }
    if (columns.empty()) context_.refuse(clause.text, "PARTITIONED BY leaves no column for the files");
    table_.columns = std::move(columns);
  }

  void fit_columns(Result& result, const InsertClause& clause) {
    const Columns columns = all_columns();
    std::vector<std::optional<Value>> values(table_.columns.size());
    std::ranges::move(static_values(context_.typer, table_, clause), std::back_inserter(values));
    const std::vector<std::size_t> places = places_for(result, clause, columns, values);
    for (std::size_t at = 0; at < places.size(); ++at)
      values[places[at]] = fitted(std::move(result.values[at]), columns[places[at]], clause);
    result.values.clear();
    for (std::size_t at = 0; at < columns.size(); ++at) {
      const Value null{constant_of(Type::kText, {}), clause.text};
      result.values.push_back(values[at] ? *values[at] : fitted(null, columns[at], clause));
    }
  }

  // For each column of the query, the table's column that it fills. `given` has the values of PARTITION.
  [[nodiscard]] std::vector<std::size_t> places_for(const Result& result, const InsertClause& clause,
                                                    const Columns& columns,
                                                    const std::vector<std::optional<Value>>& given) const {
    Names names = clause.columns;
    for (const std::string& name : result.names) {
      if (clause.matches_by_name) names.push_back({name, clause.text});
    }
    std::vector<std::size_t> places;
    for (const Name& name : names) {
      const std::size_t place = place_among(columns, name.word);
      if (place == columns.size())
        context_.refuse(name.text, fmt::format("{} has no column {}", shown(table_.name), shown(name.word)));
      if (given[place] || std::ranges::count(places, place) != 0)
        context_.refuse(name.text, fmt::format("the column {} gets two values", shown(name.word)));
      places.push_back(place);
    }
    // After a list of names, Hive takes the dynamic partition columns from the end of the query.
    const bool takes_more = names.empty() || (!clause.partition.empty() && names.size() < result.values.size());
    for (std::size_t place = names.empty() ? 0 : table_.columns.size(); takes_more && place < columns.size(); ++place) {
      if (!given[place] && std::ranges::count(places, place) == 0) places.push_back(place);
    }
    if (places.size() == result.values.size()) return places;
    std::vector<std::string> wanted;
    wanted.reserve(places.size());
    for (const std::size_t place : places) wanted.push_back(columns[place].name);
    context_.refuse(clause.text, fmt::format("the query has {}, and {} takes {} here: {}",
                                             counted(result.values.size(), "column"), shown(table_.name), places.size(),
                                             brief(printable(fmt::to_string(fmt::join(wanted, ", "))))));
  }

  [[nodiscard]] Value fitted(Value value, const NamedColumn& column, const InsertClause& clause) const {
    ColumnType type = column.type;
    if (type.kind == ColumnType::Kind::kUntyped) {
      // The parts of a multi-insert must agree.
      return insertion_.clauses.size() == 1 ? value : cast(context_.typer, std::move(value), {ColumnType::Kind::kText});
    }
    const ColumnType own = plan_.columns.computed(value.expression).type;
    if (is_always_null(value.expression)) return {constant_of(value_type(type), {}), value.text, NumberType::of(type)};
    if (value.expression.op == Op::kColumn && is_same_type(plan_.columns[value.expression.column].type, type))
      return value;
    type.zone.clear();
    const bool is_plain = is_declarable(type) || type.kind == ColumnType::Kind::kTimestamp;
    if (is_plain && !own.is_nested()) return cast(context_.typer, std::move(value), type);
    if (is_same_type(own, type)) return value;
    // A column of nulls is a text.
    if (own.is_nested() ? nests_alike(own, type) : own.is_text() && type.is_nested())
      return value_of(as_declared(context_.typer, value.term(), type));
    context_.refuse(value.text.empty() ? clause.text : value.text,
                    fmt::format("this is {}, and the column {} is {}", own.name(), shown(column.name), type.name()));
  }

  // A value of the right kind may still be described otherwise than the table's files have it.
  void give_stored_types(logical::Relation& rows) {
    logical::Project project;
    for (std::size_t at = 0; at < output_.table->columns.size(); ++at) {
      const ColumnType& type = output_.table->columns[at].type;
      if (type.kind == ColumnType::Kind::kUntyped || is_same_type(plan_.columns[rows.columns[at]].type, type)) continue;
      Expression value = plan_.columns.value_of(rows.columns[at]);
      value.text = plan_.columns[rows.columns[at]].name;
      ColumnInfo column = plan_.columns.computed(value);
      column.type = type;
      rows.columns[at] = plan_.columns.add(std::move(column));
      project.items.push_back({rows.columns[at], std::move(value)});
    }
    rows.rows = above(std::move(rows.rows), std::move(project));
  }

  [[nodiscard]] logical::Output output_of(ColumnIds columns) const {
    const std::size_t in_files = table_.columns.size();
    std::rotate(columns.begin(), columns.begin() + static_cast<std::ptrdiff_t>(in_files), columns.end());
    logical::Output output{.path = output_.path,
                           .columns = std::move(columns),
                           .has_header = output_.header,
                           .file_format = *table_.format,
                           .partition_columns = table_.partitions.size()};
    for (const NamedColumn& column : table_.partitions) output.names.push_back(column.name);
    for (const NamedColumn& column : table_.columns) output.names.push_back(column.name);
    if (output.file_format == FileFormat::kText) output.format = format_of_text(table_.text, in_files);
    return output;
  }

  Context& context_;
  logical::Plan& plan_;
  const Insertion& insertion_;
  DeclaredTable& table_;
  const OutputOptions& output_;
};

}  // namespace

void bind_insertion(Context& context, const OutputOptions& output) { InsertionBinder(context, output).bind(); }

std::vector<std::string> named_partitions(const Statement& statement) {
  const DeclaredTable& table = statement.insertion->table->declared;
  Typer typer(statement.script->source(), '.');
  std::vector<std::string> named;
  for (const InsertClause& clause : statement.insertion->clauses) {
    const std::vector<std::optional<Value>> values = static_values(typer, table, clause);
    if (values.empty() || !std::ranges::all_of(values, &std::optional<Value>::has_value)) continue;
    std::string& folders = named.emplace_back();
    for (std::size_t at = 0; at < values.size(); ++at) {
      folders += partition_prefix(table.partitions[at].name);
      append_partition_value(folders, typer.to_text(values[at]->term()).value.constant.value_or(""));
      folders += '/';
    }
  }
  return named;
}

}  // namespace saltjoin::sql
