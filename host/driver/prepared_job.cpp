#include "driver/prepared_job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "delta/listing.hpp"
#include "driver/declared_files.hpp"
#include "flags/checks.hpp"
#include "flags/declarations.hpp"
#include "flags/diff_lowering.hpp"
#include "flags/lowering.hpp"
#include "flags/multiplied_totals.hpp"
#include "io/fs/extensions.hpp"
#include "job/file_format.hpp"
#include "job/message.hpp"
#include "job/unknown_column.hpp"
#include "sql/lowering.hpp"
#include "sql/partition_pruning.hpp"
#include "tables/listing.hpp"
#include "tables/partitions.hpp"

namespace saltjoin {
namespace {

// Wrong usage is told before a missing file, unless the file's name promises a format that makes it right.
std::vector<InputFile> list_input(const Job& job, const InputOptions& input, const Warn& warn) {
  if (input.declared != nullptr) return list_declared_files(input, transfer_budget(job), warn);
  try {
    return list_table_files(input, transfer_budget(job));
  } catch (const SystemError&) {
    if (format_of(input.path) == FileFormat::kText) check_header_is_known(job);
    throw;
  }
}

unsigned count_typed_outputs(const Job& job) {
  const auto has_typed_file = [](const auto& options) { return is_typed(format_of(options.unmatched)); };
  return (is_typed(format_of(job.output.path, job.output.format)) ? 1 : 0) +
         static_cast<unsigned>(std::ranges::count_if(job.inputs, has_typed_file) +
                               std::ranges::count_if(job.steps, has_typed_file));
}

// Counting distinct values groups by them first.
bool has_many_groups(const logical::Node* node) {
  const logical::Aggregate& aggregate = *node->as<logical::Aggregate>();
  return !aggregate.groups.empty() || std::ranges::any_of(aggregate.calls, &logical::Aggregate::Call::distinct);
}

void refuse_text_options(const Job& job) {
  for (const InputOptions& input : job.inputs) {
    if (format_of(input.rejects) != FileFormat::kText) fail_usage(printable(input.rejects) + ": --rejects writes CSV");
  }
  const OutputOptions& output = job.output;
  const FileFormat format = format_of(output.path, output.format);
  if (format == FileFormat::kText ||
      !(output.delimiter || output.quote != Quoting::kAuto || output.escape != Escape::kNone || output.null))
    return;
  fail_usage(fmt::format("--out-delimiter, --out-quote, --out-escape and --out-null are for text, and the output is {}",
                         format_name(format)));
}

}  // namespace

std::string temp_dir_of(const Execution& execution) {
  if (!execution.temp_dir.empty()) return execution.temp_dir;
  const char* usual = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing here sets variables.
  return usual != nullptr && *usual != '\0' ? usual : "/tmp";
}

PreparedJob::PreparedJob(const Job& its_job, const RunOptions& its_options,
                         const std::vector<std::vector<InputFile>>& listed, const std::vector<FileFormat>& formats)
    : job(its_job),
      options(its_options),
      temp_dir(temp_dir_of(job.execution)),
      warnings([this](const std::string& text) {
        const std::lock_guard lock(callback_mutex_);
        if (options.warn) options.warn(text);
      }) {
  check_job(job);
  check_memory(job.execution);
  refuse_text_options(job);
  header_requests(job);  // Wrong usage is told before a missing file.
  const auto is_stream = [&](std::size_t input) {
    return options.streams != nullptr && options.streams->inputs.contains(input);
  };
  std::vector<std::vector<InputFile>> files = listed;
  std::vector<std::vector<std::string>> partitions;
  for (std::size_t input = 0; input < job.inputs.size(); ++input) {
    if (listed.empty())
      files.push_back(is_stream(input) ? std::vector<InputFile>()
                                       : list_input(job, job.inputs[input], warnings.adder()));
    partitions.push_back(partition_names(files[input]));
  }
  if (listed.empty()) check_versions_asked(job.inputs, files);
  const std::vector<HeaderRequest> requests = header_requests(job, partitions);
  for (std::size_t input = 0; input < requests.size(); ++input) {
    if (is_stream(input)) {
      inputs.push_back(std::make_unique<TypedSource>(job.inputs[input].path, options.streams->inputs.at(input),
                                                     warnings.adder(), [this] { show_progress(); }));
    } else {
      const FileFormat format = formats.empty() ? format_of_input(files[input]) : formats[input];
      inputs.push_back(source_for(input, requests[input], std::move(files[input]), format));
    }
    sources.push_back(inputs.back().get());
  }
}

std::unique_ptr<FileSource> PreparedJob::source_for(std::size_t input, const HeaderRequest& request,
                                                    std::vector<InputFile> files, FileFormat format) {
  const auto on_progress = [this] { show_progress(); };
  if (traits_of(format).is_in_arrow_module)
    return std::make_unique<TypedSource>(job.inputs[input].path, std::move(files), warnings.adder(), on_progress);
  return std::make_unique<TextSource>(job.inputs[input], request, std::move(files), warnings.adder(), on_progress);
}

// A plan that is made from their declarations alone shows which partitions of these inputs the query needs.
void PreparedJob::prune_partitions(const std::map<std::uint32_t, SourceInfo>& outlines) {
  std::vector<SourceInfo> tables;
  for (std::uint32_t input = 0; input < inputs.size(); ++input)
    tables.push_back(outlines.contains(input) ? outlines.at(input) : inputs[input]->info());
  logical::Plan draft;
  try {
    draft = sql::lower_query(job, std::move(tables),
                             [](auto... /*wanted*/) { return std::map<std::uint32_t, NumberRange>(); });
  } catch (const Error&) {
    return;  // The files may show more, and otherwise the real plan meets the same fault.
  }
  for (const auto& [input, outline] : outlines) {
    std::vector<InputFile> files = inputs[input]->files();
    sql::prune_partitions(draft, input, *job.inputs[input].declared, files);
    if (files.size() == inputs[input]->files().size()) continue;
    if (files.empty()) files.push_back(empty_file(job.inputs[input].path));
    const FileFormat format = format_of_input(files);
    const std::lock_guard lock(inputs_mutex_);
    inputs[input] = source_for(input, header_requests(job)[input], std::move(files), format);
    sources[input] = inputs[input].get();
  }
}

void PreparedJob::spool_pipes() {
  for (const auto& source : inputs) source->spool(temp_dir);
}

void PreparedJob::sniff() {
  std::map<std::uint32_t, SourceInfo> outlines;
  for (std::uint32_t input = 0; input < inputs.size(); ++input) {
    if (std::optional<SourceInfo> outline = sql::outline_of(job.inputs[input])) {
      outlines[input] = std::move(*outline);
    } else {
      inputs[input]->sniff(rules_of(input));
    }
  }
  if (!outlines.empty()) prune_partitions(outlines);
  for (const auto& [input, outline] : outlines) inputs[input]->sniff(rules_of(input));
  const Schema first = inputs.empty() ? Schema() : inputs[0]->info().schema;
  if (first.width != 0 && !first.has_names && !first.begins_with_data) check_header_is_known(job);
  lower_with_late_columns();
  if (const std::uint64_t limit = job.execution.memory;
      workload().needs_arrow() && limit != 0 && limit < kLeastTypedMemory) {
    warnings.add(fmt::format("a job with Parquet, ORC or Arrow files may take up to {}, which is more than --memory",
                             size_text(kLeastTypedMemory)));
  }
  warn_of_omitted_partitions(job, plan.tables, warnings);
}

void PreparedJob::adopt(const std::vector<SniffedFormat>& formats, std::vector<SourceInfo> tables) {
  adopted_tables_ = std::move(tables);
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (!traits_of(formats[input].schema.format).is_in_arrow_module) {
      text_input(input).input().adopt(formats[input]);
    } else {
      typed_input(input).input().adopt(formats[input].schema);
    }
  }
  lower();
}

ValueRules PreparedJob::rules_of(std::size_t input) const {
  return value_rules_of(job.inputs[input], job.aggregation.decimal);
}

void PreparedJob::lower_with_late_columns() {
  for (;;) {
    try {
      return lower();
    } catch (const UnknownColumn& unknown) {
      const auto has_it = [&](std::uint32_t table) {
        auto* const text = dynamic_cast<TextSource*>(inputs[table].get());
        return text != nullptr && text->input().find_column(unknown.name, rules_of(table), temp_dir);
      };
      if (std::ranges::none_of(unknown.tables, has_it)) throw;
    }
  }
}

bool PreparedJob::add_late_keys(std::size_t input) {
  const std::uint32_t width = plan.tables[input].schema.width;
  for (const auto& source : inputs) source->state().abandoned = options.stop.stop_requested();
  text_input(input).input().find_all_columns(rules_of(input));
  lower_with_late_columns();
  return plan.tables[input].schema.width != width;
}

void PreparedJob::lower() {
  std::vector<SourceInfo> tables = adopted_tables_;
  while (tables.size() < inputs.size()) tables.push_back(inputs[tables.size()]->info());
  const auto find_ranges = [this](std::uint32_t input, const std::set<std::uint32_t>& columns) {
    return adopted_tables_.empty() ? inputs[input]->ranges_of(columns) : adopted_tables_[input].ranges;
  };
  if (job.diff) {
    std::tie(plan, diff) = lower_diff(job, std::move(tables));
  } else if (job.query != nullptr) {
    plan = sql::lower_query(job, std::move(tables), find_ranges);
  } else {
    plan = lower_job(job, std::move(tables));
  }
  if (const auto& rewrite = hooks_of(options).rewrite_plan) rewrite(plan);
  total_bytes_ = stored_bytes().value_or(0);
}

Workload PreparedJob::workload() const {
  Workload workload{plan.joins != 0, std::ranges::any_of(plan.nodes<logical::Aggregate>(), has_many_groups), 0,
                    job.output.part_size, transfer_budget(job).total_bytes};
  workload.typed_outputs = count_typed_outputs(job);
  workload.has_partitioned_result = !job.output.partition_by.empty();
  workload.has_codecs = job.output.compress.value_or(Compression::kNone) != Compression::kNone ||
                        without_codec_extension(job.output.path) != job.output.path;
  for (const auto& source : inputs) {
    auto* const text = dynamic_cast<TextSource*>(source.get());
    workload.has_codecs |= text != nullptr && text->input().is_compressed();
  }
  for (const SourceInfo& info : plan.tables) {
    workload.has_typed_inputs |= traits_of(info.schema.format).is_in_arrow_module;
    const bool is_known = workload.input_bytes && info.expected_bytes;
    workload.input_bytes = is_known ? std::optional(*workload.input_bytes + *info.expected_bytes) : std::nullopt;
  }
  return workload;
}

Locate PreparedJob::locator_for(const OutputPlan& output) const {
  return [this, tables = output.position_tables](std::uint32_t number, std::uint64_t position) {
    return sources[tables[number]]->locate(position);
  };
}

void PreparedJob::show_progress() {
  if (!options.progress) return;
  const std::lock_guard lock(callback_mutex_);
  std::uint64_t done = 0;
  for (const auto& source : inputs) done += source->state().bytes;
  options.progress(total_bytes_ == 0 ? done : std::min(done, total_bytes_), total_bytes_);
}

void PreparedJob::reset(Counters& counters) {
  counters = {.device = counters.device};
  // Until there is a plan, the flags tell how many joins it will have.
  counters.steps.resize(std::max<std::size_t>(plan.tables.empty() ? job.steps.size() : 0, plan.joins));
  for (const logical::Node* node : plan.nodes<logical::Join>()) {
    const logical::Join& join = *node->as<logical::Join>();
    counters.steps[join.number].left_name = join.sides[logical::kLeft].alias;
    counters.steps[join.number].right_name = join.sides[logical::kRight].alias;
  }
  for (const auto& source : inputs) {
    const std::size_t input = counters.inputs.size();
    counters.inputs.push_back(source->fresh_counters());
    if (job.query != nullptr) counters.inputs[input].alias = job.query->tables[input].names.back();
    source->state().bytes = 0;
    source->state().abandoned = options.stop.stop_requested();
  }
}

void PreparedJob::check_inputs_at_end(const Counters& counters) {
  for (const auto& source : inputs) source->check_unchanged(warnings.adder());
  std::vector<std::string> first_bad_rows;
  for (const auto& source : inputs) first_bad_rows.push_back(source->first_bad_row());
  for (const std::string& warning : dropped_data_warnings(job, counters, first_bad_rows)) warnings.add(warning);
  for (const std::string& warning : multiplied_total_warnings(job, plan, counters)) warnings.add(warning);
}

std::vector<std::string> dropped_data_warnings(const Job& job, const Counters& counters,
                                               const std::vector<std::string>& first_bad_rows) {
  std::vector<std::string> warnings;
  for (std::size_t input = 0; input < job.inputs.size(); ++input) {
    const InputOptions& options = job.inputs[input];
    if (const std::uint64_t rows = counters.inputs[input].bad_rows; rows != 0) {
      warnings.push_back(fmt::format(
          "{}: {} skipped{}; the first is {}", printable(options.path), counted(rows, "bad row"),
          options.rejects.empty() ? "" : " and kept in " + printable(options.rejects), first_bad_rows[input]));
    }
  }
  if (counters.bad_numbers != 0) {
    warnings.push_back(fmt::format("--bad-numbers null has ignored {}", counted(counters.bad_numbers, "non-number")));
  }
  return warnings;
}

void PreparedJob::abandon_reading() {
  const std::lock_guard lock(inputs_mutex_);
  for (const auto& source : inputs) source->state().abandoned = true;
}

std::vector<std::vector<InputFile>> PreparedJob::files() const {
  std::vector<std::vector<InputFile>> files;
  for (const auto& source : inputs) files.push_back(source->files());
  return files;
}

std::optional<std::uint64_t> PreparedJob::stored_bytes() const {
  std::uint64_t total = 0;
  for (const auto& source : inputs) {
    const std::optional<std::uint64_t> bytes = source->stored_bytes();
    if (!bytes) return std::nullopt;
    total += *bytes;
  }
  return total;
}

}  // namespace saltjoin
