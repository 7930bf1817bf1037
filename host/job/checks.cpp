#include "job/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "job/syntax.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kMostInputs = 26;
constexpr std::uint64_t kMostRowBytes = std::uint64_t{1} << 30;

void require(bool holds, const std::string& message) {
  if (!holds) fail_usage(message);
}

void check_delimiter(std::optional<char> delimiter, Quoting quote, const std::string& option) {
  require(!delimiter || (*delimiter != '\n' && *delimiter != '\r'), option + " cannot be a line end");
  require(delimiter != '"' || quote == Quoting::kNone, option + " can be a quote only where quoting is off");
}

void check_input(const InputOptions& input, bool is_joined) {
  check_delimiter(input.delimiter, input.quote, "--delimiter");
  require(input.max_row_size >= 1 && input.max_row_size <= kMostRowBytes, "--max-row-size is from 1 to 1G");
  require(is_joined || (input.duplicates == Duplicates::kAll && input.unmatched.empty() && !input.max_unmatched),
          "--duplicates, --unmatched and --max-unmatched need a join");
}

// The columns that decide whether an input has a header.
std::vector<ColumnName> first_columns(const Job& job, std::size_t input) {
  const std::size_t inputs = job.inputs.size();
  std::vector<ColumnName> columns;
  if (job.steps.empty()) {
    for (const Pick& pick : parse_picks("--group-by", job.aggregation.group_by, inputs)) columns.push_back(pick.column);
    for (const Call& call : parse_calls(job.aggregation.agg, inputs)) {
      if (call.column) columns.push_back(*call.column);
    }
    return columns;
  }
  for (const KeyPair& pair : parse_key_pairs(job.steps[input == 0 ? 0 : input - 1].on, inputs)) {
    columns.push_back(input == 0 ? pair.left : pair.right);
  }
  return columns;
}

}  // namespace

void check_job(const Job& job) {
  const std::size_t inputs = job.inputs.size();
  const Aggregation& aggregation = job.aggregation;
  const bool aggregates = !aggregation.group_by.empty() || !aggregation.agg.empty();
  require(inputs >= 1 && inputs <= kMostInputs, fmt::format("a job takes from 1 to {} inputs", kMostInputs));
  require(job.steps.size() + 1 == inputs,
          fmt::format("{} need {} --on, not {}", counted(inputs, "input"), inputs - 1, job.steps.size()));
  require(aggregates || inputs > 1, "give --group-by or --agg, or a second input and --on");
  require(!aggregates || job.select.empty(), "--select cannot go with --group-by or --agg, which name the columns");
  require(aggregates || (aggregation.order_by.empty() && !aggregation.limit),
          "--order-by and --limit need --group-by or --agg");
  require(inputs > 1 || !job.max_rows, "--max-rows needs a join");
  require(aggregation.decimal == '.' || aggregation.decimal == ',', "--decimal is a point or a comma");
  require(std::ranges::count(job.inputs, "-", &InputOptions::path) <= 1,
          "standard input can be only one of the inputs");
  for (const InputOptions& input : job.inputs) check_input(input, inputs > 1);
  check_delimiter(job.output.delimiter, job.output.quote, "--out-delimiter");
  for (const Step& step : job.steps) parse_key_pairs(step.on, inputs);
  parse_picks("--select", job.select, inputs);
  parse_calls(aggregation.agg, inputs);
}

std::vector<HeaderRequest> header_requests(const Job& job) {
  std::vector<HeaderRequest> requests(job.inputs.size());
  for (std::size_t input = 0; input < requests.size(); ++input) {
    const InputOptions& options = job.inputs[input];
    const std::vector<ColumnName> columns = first_columns(job, input);
    require(
        !columns.empty() || options.header || !options.columns.empty(),
        printable(options.path) + ": no column is named, so --header or --columns must say whether it has a header");
    HeaderRequest& request = requests[input];
    for (const ColumnName& column : columns) {
      if (column.is_name() && options.columns.empty() && options.header != false) request.names.push_back(column.name);
    }
    request.has_header = options.header.value_or(!request.names.empty());
  }
  return requests;
}

}  // namespace saltjoin
