// What stands between the operators of an expression: literals, names, calls, CASE, casts and parentheses.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "job/message.hpp"
#include "sql/parse/parser.hpp"

namespace saltjoin::sql {
namespace {

struct IntervalUnit {
  std::string_view name;
  std::int64_t months;
  std::int64_t micros;
};
constexpr std::int64_t kMicrosPerDay = 86'400'000'000;
constexpr std::array<IntervalUnit, 9> kIntervalUnits{{{"year", 12, 0},
                                                      {"month", 1, 0},
                                                      {"week", 0, 7 * kMicrosPerDay},
                                                      {"day", 0, kMicrosPerDay},
                                                      {"hour", 0, 3'600'000'000},
                                                      {"minute", 0, 60'000'000},
                                                      {"second", 0, 1'000'000},
                                                      {"millisecond", 0, 1000},
                                                      {"microsecond", 0, 1}}};

const IntervalUnit* unit_named(std::string_view typed) {
  std::string name = loose_name(typed);
  if (name.ends_with('s')) name.pop_back();
  const auto* unit = std::ranges::find(kIntervalUnits, name, &IntervalUnit::name);
  return unit == kIntervalUnits.end() ? nullptr : unit;
}

bool add_product(std::int64_t& sum, std::int64_t count, std::int64_t each) {
  constexpr std::int64_t kMost = std::int64_t{1} << 60;
  std::int64_t product = 0;
  return !__builtin_mul_overflow(count, each, &product) && !__builtin_add_overflow(sum, product, &sum) && sum < kMost &&
         sum > -kMost;
}

bool add_to(Interval& interval, std::string_view digits, const IntervalUnit* unit) {
  digits = trim_spaces(digits);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  if (unit == nullptr || error != std::errc() || end != digits.data() + digits.size()) return false;
  interval.has_time |= unit->micros % kMicrosPerDay != 0;
  return add_product(interval.months, count, unit->months) && add_product(interval.micros, count, unit->micros);
}

}  // namespace

Syntax Parser::primary() {
  const Token& token = tokens_.peek();
  if (tokens_.is_at("(")) return parenthesized();
  if (tokens_.accept(":"))
    return finish({.kind = Syntax::Kind::kParameter, .word = tokens_.take_name("a parameter's name").word}, token.text);
  if (tokens_.is_at("*") || token.kind == Token::Kind::kQuotedName || (tokens_.is_at_name() && tokens_.is_at(".", 1)))
    return name_or_star();
  if (token.kind != Token::Kind::kWord || tokens_.is_at_any({"null", "true", "false"})) return literal();
  if (tokens_.is_at_any({"select", "from", "where", "and", "or", "not", "when", "then", "else", "as", "on", "join",
                         "union", "having", "distinct"}) ||
      tokens_.is_at("by", 1)) {
    tokens_.refuse_next("an expression");
  }
  const Token::Kind next = tokens_.peek(1).kind;
  const bool has_text_next = next == Token::Kind::kText || next == Token::Kind::kDoubleQuoted;
  if (tokens_.is_at("case")) return case_expression();
  const bool has_count_next =
      next == Token::Kind::kNumber || (tokens_.is_at_any({"-", "+"}, 1) && unit_named(tokens_.peek(3).text) != nullptr);
  if (tokens_.is_at("interval") && (has_text_next || has_count_next)) return interval();
  if (has_text_next && tokens_.is_at_any({"date", "timestamp", "timestamp_ntz"})) {
    Syntax node{.kind = Syntax::Kind::kCast, .word = "literal", .type = type()};
    node.operands.push_back(literal());
    return finish(std::move(node), token.text);
  }
  if (tokens_.is_at("exists") && tokens_.is_at_subquery(1)) {
    tokens_.take();
    return finish({.kind = Syntax::Kind::kExists, .query = subquery()}, token.text);
  }
  if (!tokens_.is_at("(", 1)) return name_or_star();
  tokens_.refuse_unsupported({"any", "some", "all", "transform", "interval"});
  return tokens_.is_at_any({"cast", "try_cast"}) ? cast() : call();
}

Syntax Parser::parenthesized() {
  const std::string_view first = tokens_.peek().text;
  if (tokens_.is_at_subquery()) return finish({.kind = Syntax::Kind::kSubquery, .query = subquery()}, first);
  tokens_.expect("(");
  std::vector<Syntax> items = expressions();
  tokens_.expect(")");
  if (items.size() > 1) return finish({.kind = Syntax::Kind::kRow, .operands = std::move(items)}, first);
  items[0].text = tokens_.since(first);
  return std::move(items[0]);
}

Syntax Parser::literal() {
  const Token& token = tokens_.peek();
  if (token.kind == Token::Kind::kSign || token.kind == Token::Kind::kEnd) tokens_.refuse_next("an expression");
  tokens_.take();
  if (token.kind == Token::Kind::kWord) return {Syntax::Kind::kKeyword, token.text, loose_name(token.text)};
  if (token.kind == Token::Kind::kNumber) return {Syntax::Kind::kNumber, token.text, loose_name(token.text)};
  Syntax text{.kind = token.kind == Token::Kind::kText ? Syntax::Kind::kText : Syntax::Kind::kDoubleQuoted,
              .word = unquoted(token)};
  while (token.kind == Token::Kind::kText && tokens_.peek().kind == token.kind) text.word += unquoted(tokens_.take());
  return finish(std::move(text), token.text);
}

Syntax Parser::name_or_star() {
  const std::string_view first = tokens_.peek().text;
  Syntax node{.kind = Syntax::Kind::kName};
  do {
    if (tokens_.accept("*")) {
      node.kind = Syntax::Kind::kStar;
      break;
    }
    node.parts.push_back(tokens_.take_name("a name"));
  } while (tokens_.accept("."));
  if (node.kind == Syntax::Kind::kName) {
    column_names.insert(loose_name(node.parts.back().word));
  } else if (!tokens_.is_at_subquery(1) && tokens_.accept({"except", "("})) {
    node.operands = expressions();
    tokens_.expect(")");
  }
  return finish(std::move(node), first);
}

Syntax Parser::case_expression() {
  const std::string_view first = tokens_.take().text;
  Syntax node{.kind = Syntax::Kind::kCase};
  if (!tokens_.is_at("when")) {
    node.word = "of";
    node.operands.push_back(expression());
  }
  do {
    tokens_.expect("when");
    node.operands.push_back(expression());
    tokens_.expect("then");
    node.operands.push_back(expression());
  } while (tokens_.is_at("when"));
  node.operands.push_back(tokens_.accept("else") ? expression() : Syntax{Syntax::Kind::kKeyword, first, "null"});
  tokens_.expect("end");
  return finish(std::move(node), first);
}

Syntax Parser::cast() {
  const std::string_view first = tokens_.take().text;
  Syntax node{.kind = Syntax::Kind::kCast, .word = loose_name(first)};
  tokens_.expect("(");
  node.operands.push_back(expression());
  tokens_.expect("as");
  node.type = type();
  tokens_.expect(")");
  return finish(std::move(node), first);
}

std::uint32_t Parser::type_size(std::uint32_t least, std::uint32_t most) {
  const std::string_view digits = tokens_.peek().text;
  std::uint32_t size = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), size);
  if (error != std::errc() || end != digits.data() + digits.size() || size < least || size > most)
    tokens_.refuse_next(fmt::format("a number from {} to {}", least, most));
  tokens_.take();
  return size;
}

std::shared_ptr<const ColumnType> Parser::type() {
  using Kind = ColumnType::Kind;
  const auto is = [this](std::initializer_list<std::string_view> words) {
    return tokens_.is_at_any(words) && !tokens_.take().text.empty();
  };
  const auto of = [](ColumnType type) { return std::make_shared<const ColumnType>(std::move(type)); };
  if (is({"tinyint", "byte"})) return of(integer_type(8));
  if (is({"smallint", "short"})) return of(integer_type(16));
  if (is({"int", "integer"})) return of(integer_type(32));
  if (is({"bigint", "long"})) return of(integer_type(64));
  if (is({"float", "real"})) return of({.kind = Kind::kFloat, .bits = 32});
  if (tokens_.accept({"double", "precision"}) || is({"double"})) return of({.kind = Kind::kFloat, .bits = 64});
  if (is({"boolean"})) return of({.kind = Kind::kBool, .bits = 8});
  if (is({"date"})) return of({.kind = Kind::kDate, .bits = 32});
  if (is({"timestamp", "timestamp_ntz"})) return of({.kind = Kind::kTimestamp, .bits = 64, .scale = 6});
  const bool is_text = is({"string", "varchar", "char", "character", "text"});
  if (!is_text && !is({"decimal", "dec", "numeric"})) {
    if (tokens_.is_at_name())
      tokens_.refuse(tokens_.peek().text, "the type " + capitals(tokens_.peek().text) + " is not supported");
    tokens_.refuse_next("a type");
  }
  std::uint32_t precision = 10;
  std::uint32_t scale = 0;
  if (tokens_.accept("(")) {
    precision = type_size(1, is_text ? 1U << 30 : 38);
    if (!is_text && tokens_.accept(",")) scale = type_size(0, std::min(precision, 37U));
    tokens_.expect(")");
  }
  return of(is_text ? ColumnType{.kind = Kind::kText} : decimal_type(precision, static_cast<std::int32_t>(scale)));
}

Syntax Parser::interval() {
  const std::string_view first = tokens_.take().text;
  Syntax node{.kind = Syntax::Kind::kInterval};
  bool is_read = true;
  const auto has_unit_next = [&] {
    return unit_named(tokens_.peek(tokens_.is_at_any({"-", "+"}) ? 2 : 1).text) != nullptr;
  };
  if (!has_unit_next()) {
    std::istringstream words(literal().word);
    is_read = false;
    for (std::string count, unit; words >> count; unit.clear()) {
      words >> unit;
      is_read = add_to(node.interval, count, unit_named(unit));
      if (!is_read) break;
    }
  }
  while (is_read && has_unit_next() && (tokens_.peek().kind == Token::Kind::kNumber || tokens_.since(first) == first)) {
    const std::string sign = tokens_.is_at_any({"-", "+"}) ? std::string(tokens_.take().text) : "";
    const std::string count = literal().word;
    is_read = add_to(node.interval, sign + count, unit_named(tokens_.take().text));
  }
  if (!is_read || tokens_.is_at("to"))
    tokens_.refuse(first, "an INTERVAL is supported only as whole numbers with units, such as INTERVAL 3 DAYS");
  return finish(std::move(node), first);
}

// TRIM([BOTH|LEADING|TRAILING] [characters] FROM x), or a plain list.
void Parser::trim_arguments(Syntax& call) {
  const bool names_end = tokens_.is_at_any({"both", "leading", "trailing"}) && !tokens_.is_at_any({")", ",", "."}, 1);
  if (names_end) call.word = tokens_.is_at("both") ? "trim" : tokens_.is_at("leading") ? "ltrim" : "rtrim";
  if (names_end) tokens_.take();
  if (!tokens_.is_at_any({"from", ")"})) call.operands = expressions();
  if (!names_end && !tokens_.is_at("from")) return;
  tokens_.expect("from");
  call.operands.push_back(expression());
}

void Parser::arguments(Syntax& call) {
  if (call.word == "extract") {
    const Name field = tokens_.take_name("a field, such as YEAR");
    call.operands.push_back({Syntax::Kind::kText, field.text, field.word});
    tokens_.expect("from");
    return call.operands.push_back(expression());
  }
  if (call.word == "trim") return trim_arguments(call);
  if (tokens_.is_at(")")) return;
  call.operands = expressions();
  if (!call.word.starts_with("substr") || call.operands.size() != 1 || !tokens_.accept("from")) return;
  call.operands.push_back(expression());
  if (tokens_.accept("for")) call.operands.push_back(expression());
}

Syntax Parser::call() {
  const std::string_view first = tokens_.take().text;
  Syntax node{.kind = Syntax::Kind::kCall, .word = loose_name(first)};
  CallClauses clauses;
  const auto accept_null_rule = [&] {
    if (!tokens_.accept({"respect", "nulls"})) clauses.ignores_nulls |= tokens_.accept({"ignore", "nulls"});
  };
  tokens_.expect("(");
  if (!tokens_.accept("all")) clauses.is_distinct = tokens_.accept("distinct");
  arguments(node);
  accept_null_rule();
  tokens_.expect(")");
  if (tokens_.is_at("group", 1)) tokens_.refuse_unsupported({"within"});
  if (tokens_.accept({"filter", "(", "where"})) {
    clauses.filter = expression();
    tokens_.expect(")");
  }
  accept_null_rule();
  if (tokens_.accept("over")) clauses.window = window();
  node.clauses = std::make_shared<const CallClauses>(std::move(clauses));
  return finish(std::move(node), first);
}

WindowSpec Parser::window() {
  if (!tokens_.accept("(")) return {.base = tokens_.take_name("a window")};
  WindowSpec window;
  if (tokens_.is_at_name() && !tokens_.is_at("by", 1) && !tokens_.is_at_any({"rows", "range", "groups"}))
    window.base = tokens_.take_name("a window");
  if (tokens_.accept({"partition", "by"}) || tokens_.accept({"distribute", "by"})) window.partition = expressions();
  if (tokens_.accept({"order", "by"}) || tokens_.accept({"sort", "by"})) window.order = sort_items();
  if (tokens_.is_at_any({"rows", "range"})) {
    Frame& frame = window.frame.emplace(Frame{tokens_.is_at("rows")});
    const std::string_view first = tokens_.take().text;
    const bool has_both = tokens_.accept("between");
    frame.ends[0] = frame_end();
    if (has_both) {
      tokens_.expect("and");
      frame.ends[1] = frame_end();
    }
    frame.text = tokens_.since(first);
    if (frame.ends[0].kind > frame.ends[1].kind || frame.ends[0].kind == FrameEnd::Kind::kLastRow ||
        frame.ends[1].kind == FrameEnd::Kind::kFirstRow) {
      tokens_.refuse(first, "this frame ends before it begins");
    }
  }
  tokens_.refuse_unsupported({"groups", "exclude", "cluster"});
  tokens_.expect(")");
  return window;
}

FrameEnd Parser::frame_end() {
  if (tokens_.accept({"unbounded", "preceding"})) return {FrameEnd::Kind::kFirstRow};
  if (tokens_.accept({"unbounded", "following"})) return {FrameEnd::Kind::kLastRow};
  if (tokens_.accept({"current", "row"})) return {FrameEnd::Kind::kCurrentRow};
  Syntax offset = expression();
  if (!tokens_.is_at_any({"preceding", "following"})) tokens_.refuse_next("PRECEDING or FOLLOWING");
  const bool precedes = loose_name(tokens_.take().text) == "preceding";
  return {precedes ? FrameEnd::Kind::kPreceding : FrameEnd::Kind::kFollowing, std::move(offset)};
}

}  // namespace saltjoin::sql
