#include "driver/script_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/table_survey.hpp"
#include "job/file_format.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"
#include "job/warnings.hpp"
#include "output/object_partitions.hpp"
#include "sql/insertion.hpp"
#include "sql/table_formats.hpp"
#include "tables/partitions.hpp"

namespace saltjoin {
namespace {

using Replaces = TableWrite::Replaces;

bool has_partition(TableSurvey& survey, const TableWrite& write) {
  const std::string wanted = partition_identity(write.named_partitions[0], write.partitions);
  return std::ranges::any_of(survey.files(), [&](const InputFile& file) {
    return partition_identity(file.folders, write.partitions) == wanted;
  });
}

std::optional<TableWrite> write_of(const sql::Statement& statement, TableSurvey& survey) {
  const sql::Insertion& insertion = *statement.insertion;
  const sql::InsertClause& first = insertion.clauses[0];
  const DeclaredTable& table = insertion.table->declared;
  const OptionText source = statement.script->source();
  if (!insertion.defines_columns) survey.settle_columns();
  if (const std::string reason = sql::reason_against_writing(table); !reason.empty())
    source.refuse(first.text, fmt::format("writing a table with {} is not supported", reason));
  if (insertion.needs_empty_place && survey.has_bytes()) {
    if (first.skips_existing) return std::nullopt;
    source.refuse(first.text, fmt::format("{} has files; a DROP before this statement lets it replace them",
                                          printable(table.path)));
  }
  TableWrite write = insertion.write;
  if (write.replaces == Replaces::kWrittenPartitions && table.partitions.empty()) write.replaces = Replaces::kAll;
  write.columns = write.replaces == Replaces::kAll ? table.columns : survey.columns_beside_older_files();
  write.partitions = table.partitions;
  write.has_typed_files = is_typed(*table.format) && !write.makes_anew;
  write.warehouse = statement.script->warehouse;
  write.parts_have_extension = table.format != FileFormat::kText || table.text.kind != TextLayout::Kind::kHive;
  const std::vector<std::string> named = sql::named_partitions(statement);
  if (write.replaces == Replaces::kWrittenPartitions) write.named_partitions = named;
  if (first.skips_existing && !write.named_partitions.empty() && has_partition(survey, write)) return std::nullopt;
  return write;
}

// The command line's options for an output's place and spelling concern only the rows that are shown.
bool complete_output(Job& job) {
  constexpr std::uint64_t kEndlessPart = std::uint64_t{1} << 50;
  const sql::Insertion& insertion = *job.query->insertion;
  const DeclaredTable& table = insertion.table->declared;
  TableSurvey survey(*insertion.table, job, insertion.write.makes_anew && !insertion.needs_empty_place);
  const std::optional<TableWrite> write = write_of(*job.query, survey);
  if (!write) return false;
  const bool is_file = !insertion.defines_columns && survey.is_one_file();
  if (is_file && (write->replaces != Replaces::kAll || !table.partitions.empty())) {
    job.query->script->source().refuse(
        insertion.clauses[0].text,
        fmt::format("{} is one file, and rows are added only to a table that is a folder", printable(table.path)));
  }
  const OutputOptions& given = job.output;
  job.output = {.path = is_file ? table.path : path_in(table.path, ""),
                .overwrite = given.overwrite,
                .sync = given.sync,
                .header = table.text.has_header == true || table.text.skipped_lines != 0,
                // One rename adds one file, so a partition gets all of its new rows or none.
                .part_size = write->replaces == Replaces::kNothing ? kEndlessPart : given.part_size,
                .format = table.format,
                .max_partitions = given.max_partitions,
                .table = std::make_shared<const TableWrite>(*write)};
  if (table.compression && can_be_compressed(*table.format, *table.compression))
    job.output.compress = table.compression;
  for (const NamedColumn& column : table.partitions)
    job.output.partition_by += (job.output.partition_by.empty() ? "" : ",") + column.name;
  return true;
}

// Runs the first job, and those of its multi-insert while it waits to be published.
void run_together(std::span<const Job> jobs, const RunOptions& options, const RunJob& run_job) {
  if (jobs.empty()) return;
  bool has_run_rest = false;
  RunOptions own = options;
  own.before_publishing = [&](const Counters& counters) {
    if (options.before_publishing) options.before_publishing(counters);
    check_strict(jobs[0].strict, counters.warnings);
    has_run_rest = true;
    run_together(jobs.subspan(1), options, run_job);
  };
  if (const std::optional<Job> job = completed_job(jobs[0])) run_job(*job, jobs.size() == 1 ? options : own);
  if (!has_run_rest) run_together(jobs.subspan(1), options, run_job);
}

}  // namespace

void complete_inputs(Job& job) {
  for (std::size_t input = 0; input < job.inputs.size(); ++input) {
    const sql::TableUse& use = job.query->tables[input];
    if (use.table == nullptr) continue;
    TableSurvey(*use.table, job, use.hides_files).settle_format();
    DeclaredTable table = use.table->declared;
    table.hides_files = use.hides_files;
    job.inputs[input] = options_for(table, std::move(job.inputs[input]));
  }
}

std::optional<Job> completed_job(Job job) {
  complete_inputs(job);
  if (job.query->insertion && !complete_output(job)) return std::nullopt;
  return job;
}

void run_script(std::span<const Job> jobs, const RunOptions& options, const RunJob& run_job) {
  const auto ends_statement = [](const Job& job) {
    return !job.query->insertion || !job.query->insertion->goes_with_next;
  };
  while (!jobs.empty()) {
    const std::size_t count = std::ranges::find_if(jobs, ends_statement) - jobs.begin() + 1;
    run_together(jobs.first(count), options, run_job);
    jobs = jobs.subspan(count);
  }
}

void repair_tables(std::span<const Job> jobs) {
  std::set<std::string> paths;
  for (const Job& job : jobs) {
    if (!job.query->writes_table()) continue;
    const DeclaredTable& table = job.query->insertion->table->declared;
    if (is_object_url(table.path) && paths.insert(table.path).second)
      out::finish_killed_job(table.path, table.partitions);
  }
}

}  // namespace saltjoin
