#include "plan/output_planner.hpp"

#include "job/file_format.hpp"
#include "job/option_text.hpp"
#include "typed/stored_json.hpp"

namespace saltjoin {
namespace {

// Whether the column or the one before it may come from a folder's name, in a part that lacks it.
bool borders_partition_column(const Schema& schema, std::uint32_t index) {
  const auto is_partition = [&](std::uint32_t column) {
    return column < schema.names.size() &&
           std::ranges::count(schema.partition_names, loose_name(schema.names[column]), loose_name) != 0;
  };
  return is_partition(index - 1) || is_partition(index);
}

class OutputPlanner {
 public:
  OutputPlanner(const logical::Plan& plan, const logical::Output& output, ColumnForms& forms)
      : plan_(plan), columns_(plan.columns), output_(output), forms_(forms) {}

  OutputPlan plan_text() {
    OutputPlan planned{.header = output_.has_header ? output_.names : std::vector<std::string>{},
                       .format = output_.format,
                       .fill = output_.fill,
                       .part_bytes = output_.part_bytes};
    const ColumnIds& wanted = output_.columns;
    for (std::size_t at = 0; at < wanted.size(); at += planned.columns.back().fields) {
      const ColumnId column = wanted[at];
      std::uint32_t fields = 1;
      while (at + fields < wanted.size() && can_fuse(wanted[at + fields - 1], wanted[at + fields])) ++fields;
      if (fields > 1) {
        planned.columns.push_back({forms_.fused(column, fields, output_.format), {}, fields});
      } else if (is_printed_by_scan(column)) {
        planned.columns.push_back({forms_.in_form(column, Form::kText, output_.format)});
      } else {
        planned.columns.push_back({column, text_conversion(Conversion::Kind::kOutputText, column)});
      }
    }
    return planned;
  }

  OutputPlan plan_typed(const ColumnIds& row_id) {
    OutputPlan planned{.fill = output_.fill, .file_format = output_.file_format};
    std::set<std::string> taken;
    ColumnIds positions;
    for (std::size_t at = 0; at < output_.columns.size(); ++at) {
      const ColumnId column = output_.columns[at];
      const std::string& wanted = output_.names[at];
      RecordColumn& record = planned.record_columns.emplace_back(RecordColumn{{wanted, columns_[column].type}});
      auto& [name, type] = record.column;
      for (int number = 2; !taken.insert(name).second; ++number) name = wanted + "_" + std::to_string(number);
      record.is_json = stays_json(column);
      record.is_stored = record.is_json || stays_stored(column);
      if (const FittingTypes fitting = columns_[column].profile.fitting;
          type.kind == ColumnType::Kind::kUntyped && fitting.best_bit() != 0 && !record.is_json) {
        record.inferred = inferred_type(column, row_id, positions);
        type = fitting.best();
      }
      if (type.is_nested() && !record.is_stored) type = with_plain_leaves(type);
      record.has_open_scale = type.kind == ColumnType::Kind::kDecimal && type.precision == 0;
      if (record.has_open_scale) type.precision = kMostPrintedDigits;
      planned.columns.push_back({forms_.in_form(column, record.is_stored ? Form::kStored : Form::kValue)});
      if (type.is_text() && !columns_[column].is_field)
        planned.columns.back().conversion = text_conversion(Conversion::Kind::kTextForm, column);
    }
    for (const ColumnId position : positions) {
      planned.columns.push_back({position});
      planned.position_tables.push_back(*columns_[position].table);
    }
    return planned;
  }

 private:
  // Adds the positions that tell where its values come from to `positions`, unless they are there.
  [[nodiscard]] InferredType inferred_type(ColumnId column, const ColumnIds& row_id, ColumnIds& positions) const {
    const ColumnInfo& info = columns_[column];
    InferredType type{.column = static_cast<std::uint32_t>(column),
                      .fitting = info.profile.fitting,
                      .rules = {plan_.evaluation.point, info.thousands, info.profile.dates},
                      .is_computed = info.value_type == Type::kDecimal};
    for (const ColumnId position : info.blamed) {
      if (!columns_[position].table || std::ranges::count(row_id, position) == 0) continue;
      if (std::ranges::count(positions, position) == 0) positions.push_back(position);
      type.positions.push_back(static_cast<std::uint32_t>(std::ranges::find(positions, position) - positions.begin()));
    }
    return type;
  }

  // --fill stands for the fields of a missing side, and for the null group.
  [[nodiscard]] Conversion text_conversion(Conversion::Kind kind, ColumnId column) const {
    const ColumnInfo& info = columns_[column];
    const bool is_group = info.origin == Origin::kGroup;
    return {.kind = kind,
            .type = info.value_type,
            .point = plan_.evaluation.point,
            .format = output_.format,
            .fills_missing = is_group || info.is_field,
            .fills_null = is_group};
  }

  [[nodiscard]] bool is_uncast_field(ColumnId column) const {
    return columns_[column].is_field &&
           std::ranges::none_of(columns_.sources_of(column), [&](ColumnId field) { return columns_[field].is_cast; });
  }

  // A typed field travels as a value and is printed last, unless some of its values have only a text form.
  [[nodiscard]] bool is_printed_by_scan(ColumnId column) const {
    const ColumnType& type = columns_[columns_.sources_of(column)[0]].type;
    return is_uncast_field(column) &&
           (type.kind == ColumnType::Kind::kUntyped || type.kind == ColumnType::Kind::kDate ||
            type.precision > kMostPrintedDigits || type.scale < 0);
  }

  // Whether the two are neighbouring fields of one scan of a text input, so that they can travel as one cell.
  [[nodiscard]] bool can_fuse(ColumnId before, ColumnId after) const {
    const ColumnInfo& first = columns_[before];
    const ColumnInfo& second = columns_[after];
    if (first.origin != Origin::kField || second.origin != Origin::kField) return false;
    if (first.type.kind != ColumnType::Kind::kUntyped || second.type.kind != ColumnType::Kind::kUntyped) return false;
    if (output_.format.marks_nulls() && first.profile.has_null_words() != second.profile.has_null_words()) return false;
    const Schema& schema = plan_.tables[*first.table].schema;
    return first.blamed == second.blamed && first.index + 1 == second.index && schema.format == FileFormat::kText &&
           !borders_partition_column(schema, second.index);
  }

  // Each value keeps its own JSON type, unless --types has made the column text.
  [[nodiscard]] bool stays_json(ColumnId column) const {
    const auto is_json = [this](ColumnId source) {
      const ColumnInfo& field = columns_[source];
      return plan_.tables[*field.table].schema.format == FileFormat::kJsonLines && field.index < kPartitionColumns &&
             field.profile.kind != ColumnKind::kNone;
    };
    return output_.file_format == FileFormat::kJsonLines && is_uncast_field(column) &&
           std::ranges::all_of(columns_.sources_of(column), is_json);
  }

  // Whether the column can go from its file to the output untouched.
  [[nodiscard]] bool stays_stored(ColumnId column) const {
    const ColumnType& type = columns_[column].type;
    // A script may have declared a type for a field that is only text in its file.
    const auto is_stored_so = [&](ColumnId source) {
      const ColumnInfo& field = columns_[source];
      const std::vector<ColumnType>& stored = plan_.tables[*field.table].schema.types;
      return field.type == type && field.index < stored.size() &&
             stored[field.index].kind != ColumnType::Kind::kUntyped;
    };
    return is_uncast_field(column) && std::ranges::all_of(columns_.sources_of(column), is_stored_so);
  }

  const logical::Plan& plan_;
  const ColumnTable& columns_;
  const logical::Output& output_;
  ColumnForms& forms_;
};

}  // namespace

OutputPlan plan_output(const logical::Plan& plan, const logical::Output& output, const ColumnIds& row_id,
                       ColumnForms& forms) {
  const auto in_folders = static_cast<std::ptrdiff_t>(output.partition_columns);
  logical::Output in_files = output;
  in_files.columns.erase(in_files.columns.begin(), in_files.columns.begin() + in_folders);
  in_files.names.erase(in_files.names.begin(), in_files.names.begin() + in_folders);
  OutputPlanner planner(plan, in_files, forms);
  OutputPlan planned = takes_records(output.file_format) ? planner.plan_typed(row_id) : planner.plan_text();
  for (std::ptrdiff_t at = 0; at < in_folders; ++at) {
    const Conversion text{.kind = Conversion::Kind::kTextForm, .type = plan.columns[output.columns[at]].value_type};
    planned.columns.insert(planned.columns.begin() + at, {output.columns[at], text});
    planned.partition_names.push_back(output.names[at]);
  }
  return planned;
}

std::vector<GivenType> given_types(const OutputPlan& output) {
  std::vector<GivenType> types;
  for (const RecordColumn& record : output.record_columns) {
    if (record.inferred) types.push_back({record.column.name, record.column.type.name()});
  }
  return types;
}

}  // namespace saltjoin
