#include "driver/older_table.hpp"

#include <fmt/format.h>

#include "io/fs/extensions.hpp"
#include "job/message.hpp"
#include "job/option_text.hpp"
#include "runtime/budget.hpp"
#include "tables/listing.hpp"
#include "typed/arrow_module.hpp"

namespace saltjoin {
namespace {

std::vector<InputFile> older_files_of(const Job& job) {
  try {
    return job.output.overwrite_partitions ? list_files(job.output.path, transfer_budget(job))
                                           : std::vector<InputFile>();
  } catch (const Error&) {
    return {};  // There is no table yet. Any other cause stops the job when it stages its output.
  }
}

}  // namespace

OlderTable::OlderTable(const Job& job) : OlderTable(job, older_files_of(job)) {}

OlderTable::OlderTable(const Job& job, const std::vector<InputFile>& files) {
  const auto file = std::ranges::find_if(files, [](const InputFile& own) { return own.size != 0U; });
  if (file == files.end()) return;
  path_ = file->path;
  const FileFormat content = format_of_content(*file);
  const FileFormat format = is_typed(content) ? content : format_of(path_);
  if (format != format_of(job.output.path, job.output.format)) {
    fail_usage(fmt::format(
        "{}: the table has files of another format; give --out-format {}, or --overwrite to replace all of it",
        printable(path_), traits_of(format).keyword));
  }
  if (is_typed(content)) columns_ = arrow_module(path_, format).open(format, open_file(*file), path_)->columns;
}

// Null unless the result's column is text, and the table has it.
const ColumnType* OlderTable::type_for(const logical::Plan& plan, std::size_t column) const {
  const logical::Output& result = plan.result;
  const auto older = std::ranges::find(columns_, loose_name(result.names[column]),
                                       [](const NamedColumn& own) { return loose_name(own.name); });
  const bool is_text = plan.columns[result.columns[column]].type.kind == ColumnType::Kind::kUntyped;
  return older != columns_.end() && is_text && column >= result.partition_columns ? &older->type : nullptr;
}

void OlderTable::lend_types(logical::Plan& plan) const {
  for (std::size_t column = 0; column < plan.result.columns.size(); ++column) {
    const ColumnType* const type = type_for(plan, column);
    if (type == nullptr) continue;
    const ColumnId id = plan.result.columns[column];
    // A computed number has no other types than these two.
    const unsigned possible = plan.columns[id].value_type == Type::kDecimal
                                  ? FittingTypes::kLongDecimal | FittingTypes::kFloat64
                                  : +FittingTypes::kAll;
    if (type->is_text() && possible == FittingTypes::kAll) plan.columns.refit(id, {});
    for (std::uint16_t bit = 1; bit < FittingTypes::kAll; bit <<= 1) {
      const FittingTypes fitting{bit, static_cast<std::uint8_t>(type->scale)};
      if ((bit & possible) != 0 && fitting.best().name() == type->name()) plan.columns.refit(id, fitting);
    }
  }
}

void OlderTable::check_types(const logical::Plan& plan) const {
  for (std::size_t column = 0; column < plan.result.columns.size(); ++column) {
    const ColumnType* const type = type_for(plan, column);
    if (type == nullptr || plan.columns[plan.result.columns[column]].profile.fitting.best().name() == type->name())
      continue;
    fail(
        fmt::format("{}: the table's column {} is {}, and the new values are not written as that; --types converts "
                    "them, and --overwrite replaces the whole table",
                    printable(path_), shown(plan.result.names[column]), type->name()));
  }
}

}  // namespace saltjoin
