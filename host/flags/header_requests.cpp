// Whether an input has a header follows from how the options name its columns. That is decided before the input is
// read, when it is still open whether `unit-price` is one name or two.
#include <algorithm>
#include <iterator>

#include "flags/checks.hpp"
#include "flags/declarations.hpp"
#include "flags/diff_lowering.hpp"
#include "flags/parser.hpp"
#include "flags/sql_spellings.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

// The columns that some options give of one input.
class Mentions {
 public:
  explicit Mentions(std::size_t inputs) : inputs_(inputs) {}

  [[nodiscard]] bool is_empty() const { return !has_position_ && wanted_.empty() && constants_.empty(); }

  [[nodiscard]] std::vector<HeaderRequest::Wanted> wanted() const {
    return wanted_.empty() && !has_position_ ? constants_ : wanted_;
  }

  [[nodiscard]] bool has_position() const { return has_position_; }
  [[nodiscard]] const std::vector<ColumnName>& columns() const { return columns_; }

  // A column or an expression. Without `groups_or_joins`, one that reads no column is taken for a constant.
  void add_item(OptionText source, std::string_view item, bool groups_or_joins) {
    const ColumnName whole = parse_column(source, item, inputs_);
    has_position_ |= whole.position || trim_spaces(item).empty();  // The binder refuses an empty item.
    if (whole.position) columns_.push_back(whole);
    if (!whole.is_name() || trim_spaces(item).empty()) return;
    const std::optional<Syntax> syntax = try_parse(source, item, inputs_);
    if (!syntax) columns_.push_back(whole);
    if (!syntax) return wanted_.push_back({whole.name, {whole.name}});
    if (!nodes_of(*syntax, Syntax::Kind::kName).empty()) {
      if (const std::vector<std::string> parts = names_in(source, *syntax); !parts.empty())
        wanted_.push_back({whole.name, parts});
    } else if (groups_or_joins) {
      // Such as 2020-2021 is a name. A text or a call is one only if nothing else could be a column.
      (item.find_first_of("'(") == std::string_view::npos ? wanted_ : constants_).push_back({whole.name, {whole.name}});
    }
  }

  // For an item that is a part of `whole`, unless that is the name of a column.
  void add_part_of(std::string_view whole, OptionText source, std::string_view item, bool groups_or_joins) {
    const std::size_t before = wanted_.size();
    add_item(source, item, groups_or_joins);
    if (wanted_.size() != before) wanted_.back().whole = parse_column(source, whole, inputs_).name;
  }

  void add_filters(std::string_view option, const std::vector<std::string>& filters) {
    for (const std::string& text : filters) {
      for (const std::string& name : names_in({option, text}, parse_expression({option, text}, text, inputs_))) {
        wanted_.push_back({name, {name}});
      }
    }
  }

  void add_call(OptionText source, const Call& call) {
    if (call.aggregate == AggregateName::kOther) {
      // A share or a truth after the first argument is no column.
      const std::vector<std::string_view> arguments = call.arguments();
      if (!arguments.empty()) add_item(source, arguments[0], true);
      if (arguments.size() > 1 && loose_name(call.text.substr(0, call.text.find('('))).ends_with("_by"))
        add_item(source, arguments[1], true);
      return;
    }
    if (call.argument) add_item(source, after_distinct(*call.argument).value_or(*call.argument), true);
  }

  // Outside its aggregates, such an expression names only results.
  void add_calls_in(OptionText source, std::string_view item) {
    const Syntax syntax = parse_expression(source, item, inputs_);
    for (const Syntax* node : nodes_of(syntax, Syntax::Kind::kAggregate)) add_call(source, *call_of(*node));
  }

  // From now on these names mean results, and say nothing about the input.
  void hide(const std::string& name) { hidden_.push_back(loose_name(name)); }
  [[nodiscard]] bool is_hidden(std::string_view name) const {
    return std::ranges::count(hidden_, loose_name(name)) != 0;
  }

 private:
  std::vector<std::string> names_in(OptionText source, const Syntax& syntax) {
    std::vector<std::string> names;
    for (const Syntax* node : nodes_of(syntax, Syntax::Kind::kName)) {
      const ColumnName column = column_of(source, *node, inputs_);
      has_position_ |= !column.is_name();
      columns_.push_back(column);
      if (column.is_name() && (column.input || !is_hidden(column.name))) names.push_back(column.name);
    }
    return names;
  }

  std::size_t inputs_;
  bool has_position_ = false;
  std::vector<HeaderRequest::Wanted> wanted_;
  std::vector<HeaderRequest::Wanted> constants_;
  std::vector<std::string> hidden_;
  std::vector<ColumnName> columns_;
};

// The nested reading, unless only the plain one makes sense of it.
std::vector<AggregateItem> aggregate_items(OptionText source, std::size_t inputs) {
  try {
    return split_aggregates(source, inputs);
  } catch (const Error&) {
    if (std::optional<std::vector<AggregateItem>> calls = split_calls(source.text)) return *calls;
    throw;
  }
}

// Conditions may stand either way round, so they count only where the key is given by positions.
Mentions mentions_in_key(const Job& job, std::size_t input, Reading reading) {
  const OptionText source{"--on", job.steps[input == 0 ? 0 : input - 1].on};
  std::vector<KeyPart> parts;
  std::vector<KeyPart> wholes;  // For each part, how its item reads if `and` belongs to a name.
  for (const KeyPart& item : split_key_parts(source, reading, job.inputs.size())) {
    std::ranges::copy(
        reading == Reading::kNested ? conjuncts_of_part(source, item, job.inputs.size()) : std::vector{item},
        std::back_inserter(parts));
    wholes.resize(parts.size(), item);
  }
  if (reading == Reading::kNested && std::ranges::count(parts, "=", &KeyPart::sign) == 0) {
    return mentions_in_key(job, input, Reading::kPlain);
  }
  Mentions mentions(job.inputs.size());
  const auto own_side = input == 0 ? &KeyPart::left : &KeyPart::right;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (parts[at].sign == "=") mentions.add_part_of(wholes[at].*own_side, source, parts[at].*own_side, true);
  }
  if (!mentions.wanted().empty()) return mentions;
  for (const KeyPart& part : parts) {
    const bool is_mirrored =
        trim_spaces(part.right).starts_with("a.") ||
        trim_spaces(part.left).starts_with(std::string{input_letter(std::max<std::size_t>(input, 1)), '.'});
    if (part.sign != "=") mentions.add_item(source, (input == 0) != is_mirrored ? part.left : part.right, false);
  }
  return mentions;
}

void add_aggregation(const Job& job, Mentions& mentions) {
  const Aggregation& aggregation = job.aggregation;
  for (const Pick& pick : split_picks(aggregation.group_by, Reading::kNested)) {
    mentions.add_part_of(pick.item, {"--group-by", aggregation.group_by}, with_alias(pick).item, true);
  }
  const OptionText agg{"--agg", aggregation.agg};
  for (const AggregateItem& item : aggregate_items(agg, job.inputs.size())) {
    item.call ? mentions.add_call(agg, *item.call) : mentions.add_calls_in(agg, item.pick.item);
  }
}

Mentions mentions_in_lone_input(const Job& job) {
  constexpr Reading kReading = Reading::kNested;
  const Aggregation& aggregation = job.aggregation;
  Mentions mentions(1);
  mentions.add_filters("--filter", job.inputs[0].filters);
  mentions.add_filters("--where", job.where);
  for (const Declaration& declaration : split_declarations(job.inputs[0].types)) {
    mentions.add_item(declaration.column.source, declaration.column.typed, true);
  }
  add_aggregation(job, mentions);
  for (const std::string& text : aggregation.having) mentions.add_calls_in({"--having", text}, text);
  if (has_aggregation(job)) return mentions;

  const std::vector<Pick> picks = split_picks(job.select, kReading);
  for (const Pick& pick : picks) {
    if (trim_spaces(pick.item) != "*")
      mentions.add_part_of(pick.item, {"--select", job.select}, with_alias(pick).item, false);
  }
  for (const Pick& pick : picks) {
    mentions.hide(with_alias(pick).rename.value_or(std::string(pick.item)));
    if (!pick.rename) mentions.hide(std::string(pick.item));
  }
  for (const OptionText source :
       {OptionText{"--order-by", aggregation.order_by}, OptionText{"--distinct-on", job.distinct_on},
        OptionText{"--partition-by", job.output.partition_by}}) {
    for (const std::string_view key : split_list(source.text, kReading)) {
      const SortPick whole = split_direction(key);
      const std::string_view item = with_sql_direction(whole).item;
      if (!mentions.is_hidden(whole.item) && !mentions.is_hidden(item))
        mentions.add_part_of(whole.item, source, item, false);
    }
  }
  return mentions;
}

// The columns that a join names after the key by which the input comes in.
std::vector<ColumnName> later_columns(const Job& job, std::size_t input) {
  Mentions mentions(job.inputs.size());
  for (std::size_t step = std::max<std::size_t>(input, 1); step < job.steps.size(); ++step) {
    const OptionText source{"--on", job.steps[step].on};
    for (const KeyPart& part : split_key_parts(source, Reading::kNested, job.inputs.size())) {
      mentions.add_item(source, part.left, false);
    }
  }
  add_aggregation(job, mentions);
  return mentions.columns();
}

// The name of a partition column does not show whether the files have a header. Another column must.
void allow_for_partitions(const Job& job, std::size_t input, const std::vector<std::string>& partitions,
                          bool has_position, HeaderRequest& request) {
  const auto is_partition = [&](const std::string& name) {
    return std::ranges::count(partitions, loose_name(name), loose_name) != 0;
  };
  for (HeaderRequest::Wanted& item : request.wanted) {
    if (is_partition(item.whole)) item.parts = {item.whole};
    std::ranges::copy_if(item.parts, std::back_inserter(request.possible_names), is_partition);
    std::erase_if(item.parts, is_partition);
  }
  std::erase_if(request.wanted, [](const HeaderRequest::Wanted& item) { return item.parts.empty(); });
  if (request.possible_names.empty() || !request.wanted.empty() || job.inputs[input].header) return;
  request.is_decided = has_position;
  if (has_position || job.steps.empty()) return;
  for (const ColumnName& column : later_columns(job, input)) {
    const bool is_own = column.input.value_or(column.position ? 0 : job.inputs.size()) == input;
    if (column.is_name() && is_own && !is_partition(column.name))
      request.wanted.push_back({column.name, {column.name}});
    if (column.is_name() && !column.input) request.possible_names.push_back(column.name);
    request.is_decided |= is_own && column.position;
  }
}

}  // namespace

void check_header_is_known(const Job& job) {
  if (job.query != nullptr) return;
  const InputOptions& options = job.inputs[0];
  if (!job.steps.empty() || !has_aggregation(job) || options.header || !options.columns.empty()) return;
  if (!mentions_in_lone_input(job).is_empty()) return;
  fail_usage(printable(options.path) +
             ": no column is named, so --header or --columns must say whether it has a header");
}

std::vector<HeaderRequest> header_requests(const Job& job, const std::vector<std::vector<std::string>>& partitions) {
  if (job.diff) return diff_header_requests(job);
  std::vector<HeaderRequest> requests(job.inputs.size());
  for (std::size_t input = 0; input < requests.size(); ++input) {
    const InputOptions& options = job.inputs[input];
    if (job.query != nullptr) {
      requests[input] = {.has_header = options.header.value_or(false), .is_usual = true};
      continue;
    }
    const Mentions mentions =
        job.steps.empty() ? mentions_in_lone_input(job) : mentions_in_key(job, input, Reading::kNested);
    HeaderRequest& request = requests[input];
    if (options.columns.empty() && options.header != false) request.wanted = mentions.wanted();
    if (!partitions.empty()) allow_for_partitions(job, input, partitions[input], mentions.has_position(), request);
    if (requests.size() > 1) request.letter = input_letter(input);
    request.has_header = options.header.value_or(!request.wanted.empty());
  }
  return requests;
}

}  // namespace saltjoin
