#include "job_options.hpp"

#include <fmt/format.h>

#include "config_file.hpp"
#include "input_options.hpp"
#include "job/file_format.hpp"
#include "job/message.hpp"
#include "values.hpp"

namespace saltjoin {
namespace {

// Each in the order of its enum.
constexpr const char* kHows = "inner|left|right|full|semi|anti|asof|asof-left";
constexpr const char* kNullKeys = "keep|drop|match";
constexpr const char* kOrders = "input|key|any";
constexpr const char* kCompressions = "none|gz|zst|snappy";
constexpr const char* kDevices = "auto|gpu|cpu";
constexpr const char* kStrategies = "auto|broadcast|repartition";
constexpr const char* kBadNumbers = "error|null";

std::string format_keywords() {
  std::string keywords;
  for (const FormatTraits& traits : all_formats()) keywords.append(keywords.empty() ? "" : "|").append(traits.keyword);
  return keywords;
}

constexpr std::uint64_t kMostPartitions = 65536;

// These give a parser for read().
template <typename Enum>
auto choice(std::string choices) {
  return [choices = std::move(choices)](const std::string& option, const std::string& text) {
    return static_cast<Enum>(parse_choice(option, text, choices));
  };
}

auto from_one_to(std::uint64_t most) {
  return [most](const std::string& option, const std::string& text) {
    return static_cast<std::uint32_t>(parse_count(option, text, 1, most));
  };
}

std::uint64_t any_count(const std::string& option, const std::string& text) { return parse_count(option, text); }
std::uint64_t any_size(const std::string& option, const std::string& text) { return parse_size(option, text); }

std::uint32_t parse_salts(const std::string& option, const std::string& text) {
  if (text == "auto") return 0;
  return text == "off" ? 1 : from_one_to(kMostPartitions)(option, text);
}

char parse_decimal(const std::string& option, const std::string& text) {
  if (text != "." && text != ",") refuse_value(option, text, "a point or a comma");
  return text[0];
}

// Leaves `member` at its default if the option was not given.
template <typename Member, typename Parse>
void read(const Arguments& arguments, const std::string& option, Member& member, Parse parse) {
  if (const auto text = arguments.one(option)) member = parse(option, *text);
}

std::vector<std::string> read_texts(const Arguments& arguments, const std::string& option) {
  std::vector<std::string> texts = arguments.all(option);
  for (const std::string& text : texts) parse_text(option, text);
  return texts;
}

// Reads the values of the form `a-c=VALUE`, which concern the step that joins input c.
template <typename Member, typename Parse>
void read_step_guard(const Arguments& arguments, const std::string& option, std::vector<Step>& steps,
                     Member Step::*member, Parse parse) {
  for (const std::string& text : arguments.all(option)) {
    if (!names_a_step(text)) continue;
    const auto input = static_cast<std::size_t>(text[2] - 'a');
    if (text[0] != 'a' || input == 0 || input > steps.size()) {
      refuse_value(option, text,
                   fmt::format("a, a dash and a later input's letter, up to a-{}=", input_letter(steps.size())));
    }
    steps[input - 1].*member = parse(option, text.substr(4));
  }
}

std::vector<Step> read_steps(const Arguments& arguments) {
  const std::vector<std::string> hows = arguments.all("--how");
  std::vector<Step> steps;
  for (const std::string& on : arguments.all("--on")) steps.push_back({parse_text("--on", on)});
  if (hows.size() > 1 && hows.size() != steps.size()) {
    fail_usage(fmt::format("--how is given {} times; give it once, or once for each --on", hows.size()));
  }
  for (std::size_t at = 0; !hows.empty() && at < steps.size(); ++at) {
    steps[at].how = choice<How>(kHows)("--how", hows[hows.size() == 1 ? 0 : at]);
  }
  read_step_guard(arguments, "--unmatched", steps, &Step::unmatched, parse_text);
  read_step_guard(arguments, "--max-unmatched", steps, &Step::max_unmatched, parse_row_limit);
  return steps;
}

// A lone input needs no letter, so there `x=1` is a comparison.
void read_filters(const Arguments& arguments, std::vector<InputOptions>& inputs) {
  for (const std::string& text : read_texts(arguments, "--filter")) {
    const auto input = static_cast<std::size_t>(text[0] - 'a');
    if (text.size() >= 2 && text[1] == '=' && input < inputs.size()) {
      inputs[input].filters.push_back(parse_text("--filter", text.substr(2)));
    } else if (inputs.size() == 1) {
      inputs[0].filters.push_back(text);
    } else {
      fail_usage(fmt::format("--filter: {} needs the letter of an input, from a= to {}=; --where filters joined rows",
                             shown(text), input_letter(inputs.size() - 1)));
    }
  }
}

KeyMatch read_key_match(const Arguments& arguments) {
  KeyMatch match;
  if (!arguments.has("--key-match")) return match;
  bool* const normalizations[] = {&match.trim, &match.nocase, &match.numeric, &match.unicode};
  for (const std::string& word : split(read_list(arguments, "--key-match"), ',')) {
    *normalizations[parse_choice("--key-match", word, "trim|nocase|numeric|unicode")] = true;
  }
  return match;
}

Aggregation read_aggregation(const Arguments& arguments) {
  Aggregation aggregation{.group_by = read_list(arguments, "--group-by"), .agg = read_list(arguments, "--agg")};
  read(arguments, "--order-by", aggregation.order_by, parse_text);
  read(arguments, "--limit", aggregation.limit, any_count);
  read(arguments, "--decimal", aggregation.decimal, parse_decimal);
  read(arguments, "--bad-numbers", aggregation.bad_numbers_are_null, choice<bool>(kBadNumbers));
  aggregation.having = read_texts(arguments, "--having");
  return aggregation;
}

OutputOptions read_output(const Arguments& arguments) {
  OutputOptions output{.overwrite = arguments.has("--overwrite"),
                       .sync = arguments.has("--sync"),
                       .header = !arguments.has("--no-out-header"),
                       .null = arguments.one("--out-null")};
  read(arguments, "--output", output.path, parse_text);
  if (output.path == "-") output.path.clear();
  read(arguments, "--out-delimiter", output.delimiter, parse_delimiter);
  read(arguments, "--out-quote", output.quote, parse_quote);
  read(arguments, "--out-escape", output.escape, parse_escape);
  read(arguments, "--compress", output.compress, choice<Compression>(kCompressions));
  if (arguments.one("--out-format") != "table")
    read(arguments, "--out-format", output.format, choice<FileFormat>(format_keywords() + "|table"));
  read(arguments, "--part-size", output.part_size, any_size);
  output.partition_by = read_list(arguments, "--partition-by");
  output.overwrite_partitions = arguments.has("--overwrite-partitions");
  read(arguments, "--max-partitions", output.max_partitions, any_count);
  return output;
}

Execution read_execution(const Arguments& arguments) {
  Execution execution{.verify = arguments.has("--verify")};
  read(arguments, "--device", execution.device, choice<Device>(kDevices));
  read(arguments, "--strategy", execution.strategy, choice<Strategy>(kStrategies));
  read(arguments, "--threads", execution.threads, from_one_to(kMostThreads));
  read(arguments, "--memory", execution.memory, any_size);
  read(arguments, "--gpu-memory", execution.gpu_memory, any_size);
  read(arguments, "--temp-dir", execution.temp_dir, parse_text);
  read(arguments, "--partitions", execution.partitions, from_one_to(kMostPartitions));
  read(arguments, "--salts", execution.salts, parse_salts);
  read(arguments, "--batch-size", execution.batch_size, any_size);
  return execution;
}

}  // namespace

std::vector<Option> step_options() {
  return under(
      "Joining",
      {{"--on", "L=R[,L=R...]",
        "The key, once for each input after the first; K means K=K. A column is a position or a name, with its "
        "input's letter where needed: 3, amount, b.2, b.name, b.[price, net]. Either side may be an expression, and "
        "further parts may compare with <, <=, >, >= or <>",
        Repeat::kMany},
       {"--how", kHows,
        "The kind of join, once for all or once for each --on (default inner); asof takes the nearest match by one "
        "inequality",
        Repeat::kMany}});
}

std::vector<Option> key_options() {
  return {{"--key-match", "trim,nocase,numeric,unicode",
           "Compare keys without outer spaces or case, as numbers, or with accents composed", Repeat::kMany},
          {"--null-keys", kNullKeys, "Rows with a null key match nothing (default), are removed, or match each other"}};
}

std::vector<Option> number_options() {
  return {
      {"--decimal", ".|,", "The decimal mark of numbers, read and written (default .)"},
      {"--bad-numbers", kBadNumbers, "Stop at a bad number or date, or a division by zero (default), or make it null"}};
}

std::vector<Option> row_options() {
  return under(
      "Filtering and ordering",
      concatenate({{{.name = "--filter",
                     .value = "b=EXPR",
                     .help = "Keep only these rows of an input, before it is joined",
                     .repeat = Repeat::kMany,
                     .is_per_input = true},
                    {"--where", "EXPR", "Keep only the rows for which this is true, after joining and before grouping",
                     Repeat::kMany},
                    {"--order-by", "K[:desc],...",
                     "Order the result by output names, columns or expressions; text sorts as bytes"},
                    {"--distinct-on", "COLS", "Keep the first row of each value, in the result's order", Repeat::kMany},
                    {"--limit", "N", "Keep the first N rows of the result"}},
                   number_options()}));
}

std::vector<Option> aggregation_options() {
  return under("Grouping and totals",
               {{"--group-by", "COLS", "Write one row for each distinct value of these columns", Repeat::kMany},
                {"--agg", "LIST",
                 "Any of count, count(C), count(distinct C), sum(C), min(C), max(C), avg(C), mintext(C), maxtext(C), "
                 "and expressions of them; :name renames",
                 Repeat::kMany},
                {"--having", "EXPR", "Keep only the groups for which this is true", Repeat::kMany}});
}

std::vector<Option> output_options() {
  return under(
      "Output",
      {{"--output", "FILE",
        "Write a file, such as .csv, .tsv.gz, .jsonl or .parquet, or parts in DIR/ (default: standard output)",
        Repeat::kOnce, "-o"},
       {"--out-format", format_keywords() + "|table",
        "The format, if the output's name does not give it (default: text, and table on a terminal)"},
       {"--overwrite", "", "Replace an existing output"},
       {"--partition-by", "COLS",
        "Write a folder such as day=2024-03-01/ in DIR/ for each value of these result columns", Repeat::kMany},
       {"--overwrite-partitions", "", "Replace only the partitions that are written, and keep the others"},
       {"--max-partitions", "N", "Refuse a result with more partitions (default 100,000)"},
       {"--sync", "", "Put the output on disk before the job ends"},
       {"--order", kOrders, "Rows in the inputs' order (default), by key, or in whatever order is fastest"},
       {"--fill", "TEXT", "Write this for a missing side's fields and for the null group"},
       {"--out-null", "TEXT", "Write this for every null, and for a missing side unless --fill is given"},
       {"--out-delimiter", "BYTE", "Default: that of the output's extension, else of the first input"},
       {"--out-quote", "none|\"", "Never quote, or quote the fields that need it"},
       {"--out-escape", kEscapes,
        "Escape with backslashes: inside quotes (Spark), or instead of them (PostgreSQL, MySQL)"},
       {"--no-out-header", "", "Write no header"},
       {"--compress", kCompressions, "Compress the result, or each of its parts (default for Parquet: snappy)"},
       {"--part-size", "SIZE", "Begin a new part after about this many bytes (default 256M)"},
       {"--verify", "", "Run the job again on the CPU, and compare all output before it is published"},
       {"--strict", "", "Make every warning a failure"},
       config_option(),
       {"--explain", "", "Print the plan, from the start of each input alone, and do nothing else"},
       {"--report", "FILE", "Write every counter and each stage's time as JSON, also if the job fails"}});
}

std::vector<Option> execution_options() {
  return under("Execution",
               {{"--device", kDevices, "Where to run (default: the faster one for the job)"},
                {"--threads", "N", "Workers (default: chosen from the cores)"},
                {"--memory", "SIZE", "Keep within this much host memory, such as 8G, and spill the rest"},
                {"--gpu-memory", "SIZE", "Keep within this much GPU memory"},
                {"--temp-dir", "DIR", "Where to spill"},
                {"--strategy", kStrategies, "Index one side whole, or partition both by key"},
                {"--partitions", "N", "Partitions of a repartition"},
                {"--salts", "auto|off|N", "Spread hot keys over partitions; with N, every repeated key over N salts"},
                {"--batch-size", "SIZE", "Bytes of input that a worker takes at a time"},
                {"--quiet", "", "No progress bar and no summary; warnings remain"}});
}

std::vector<Option> concatenate(std::initializer_list<std::vector<Option>> groups) {
  std::vector<Option> options;
  for (const std::vector<Option>& group : groups) options.insert(options.end(), group.begin(), group.end());
  return options;
}

std::string read_list(const Arguments& arguments, const std::string& option) {
  std::string list;
  for (const std::string& text : arguments.all(option)) list += (list.empty() ? "" : ",") + parse_text(option, text);
  return list;
}

Job read_job(const Arguments& arguments) { return read_job_with(arguments, read_inputs(arguments)); }

Job read_job_with(const Arguments& arguments, std::vector<InputOptions> inputs) {
  Job job{.inputs = std::move(inputs),
          .steps = read_steps(arguments),
          .key_match = read_key_match(arguments),
          .select = read_list(arguments, "--select"),
          .fill = arguments.one("--fill").value_or(""),
          .aggregation = read_aggregation(arguments),
          .output = read_output(arguments),
          .execution = read_execution(arguments),
          .where = read_texts(arguments, "--where"),
          .distinct_on = read_list(arguments, "--distinct-on")};
  job.strict = arguments.has("--strict");
  read_filters(arguments, job.inputs);
  read(arguments, "--null-keys", job.null_keys, choice<NullKeys>(kNullKeys));
  read(arguments, "--order", job.order, choice<Order>(kOrders));
  read(arguments, "--max-rows", job.max_rows, any_count);
  return job;
}

Job read_join(const Arguments& arguments) {
  // With one input the job would be an aggregation.
  if (arguments.all("INPUT").size() < 2) fail_usage("join needs at least two inputs: saltjoin join A B --on L=R");
  return read_job(arguments);
}

Job read_aggregate(const Arguments& arguments) {
  Job job = read_job(arguments);
  if (!arguments.has("--group-by") && !arguments.has("--agg")) {
    fail_usage("aggregate needs --group-by or --agg; 'saltjoin select' keeps rows without grouping them");
  }
  return job;
}

}  // namespace saltjoin
