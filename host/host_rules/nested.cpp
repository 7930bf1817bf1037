#include "host_rules/nested.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "host_rules/results.hpp"
#include "job/option_text.hpp"
#include "json/tokens.hpp"
#include "row/compare.hpp"
#include "row/key/text_order.hpp"
#include "row/text_form.hpp"

namespace saltjoin {
namespace {

ItemForm form_of(Value operand) { return load_unaligned<ItemForm>(operand.data); }

bool is_null_token(Cell token) { return token.data[0] == 'n'; }
bool is_nested_token(Cell token) { return token.data[0] == '[' || token.data[0] == '{'; }
Value without_flags(Cell token) { return {token.data, token.size, 0}; }

// The items of a list, or the values of a map or a struct.
std::vector<Cell> tokens_in(Cell nested) {
  std::vector<Cell> tokens;
  json::for_each_item(nested, [&](Cell item) { tokens.push_back(item); });
  json::for_each_member(nested, [&](Cell /*key*/, Cell value) { tokens.push_back(value); });
  return tokens;
}

Value text_of_token(Cell token, TextPool& pool) {
  if (!json::is_string(token)) return without_flags(token);
  const Cell inside{token.data + 1, token.size - 2, 0};
  if (text_of(inside).find('\\') == std::string_view::npos) return inside;
  char* const start = pool.take(token.size);
  char* const end = json::write_text(token, start);
  pool.keep_until(end);
  return {start, static_cast<std::uint32_t>(end - start), 0};
}

template <typename Float>
Value float_of_text(Cell text) {
  if (std::int64_t rank = 0; read_float_word(text, rank)) return short_number(rank);
  text = trimmed(text);
  Float number = 0;
  const auto [end, error] = std::from_chars(text.data, text.data + text.size, number);
  return error == std::errc() && end == text.data + text.size ? float_value(number) : faulty(FaultKind::kNotANumber);
}

// A number of JSON gets the job's decimal mark, as it does in a scan.
Value with_point(Cell number, char point, TextPool& pool) {
  char* const copy = pool.take(number.size);
  std::replace_copy(number.data, number.data + number.size, copy, '.', point);
  return {copy, number.size, 0};
}

// Bytes that sort as row/key/text_order.hpp says.
Value order_of_untyped(Value text, ItemForm form, TextPool& pool) {
  Number number{};
  Int128 nanos = 0;
  const bool is_number = read_ordered_number(text, form.point, number, form.thousands);
  char* const start = pool.take(kSortableNumberHeadBytes + kMostTimeOrderBytes + text.size);
  char* const end = is_number                                 ? write_sortable_number(start, number)
                    : read_timestamp(text, form.dates, nanos) ? write_time_order(start, nanos)
                                                              : write_other_value(start, text);
  pool.keep_until(end);
  return {start, static_cast<std::uint32_t>(end - start), 0};
}

// Appends bytes that sort as the token does among others of its type, which only the JSON shows. Each value begins
// with a mark, and the end of a list sorts before them all.
void append_order(std::string& key, Cell token, TextPool& pool) {
  enum Mark : char { kEnd, kOfNull, kOfLeastFloat, kOfNumber, kOfText, kOfNested };
  if (is_nested_token(token)) {
    key += kOfNested;
    for (const Cell inside : tokens_in(token)) append_order(key, inside, pool);
    key += kEnd;
  } else if (is_null_token(token) || text_of(token) == R"("-Infinity")") {
    key += is_null_token(token) ? kOfNull : kOfLeastFloat;
  } else if (Number number{}; json::is_number(token) && read_ordered_number(token, '.', number)) {
    char* const start = pool.take(kSortableNumberHeadBytes + token.size);
    (key += kOfNumber).append(start, write_sortable_number(start, number));
  } else {
    const Value text = text_of_token(token, pool);
    char* const start = pool.take(2 * std::size_t{text.size} + kSortableNumberHeadBytes);
    (key += kOfText).append(start, write_sortable(start, text));
  }
}

Value list_of(const std::vector<Cell>& tokens, TextPool& pool) {
  std::string list = "[";
  for (const Cell token : tokens) list.append(list.size() == 1 ? "" : ",").append(text_of(token));
  return text_result(list += ']', pool);
}

}  // namespace

Value read_token(Cell token, ItemForm form, TextPool& pool) {
  if (is_null_token(token)) return null_value();
  const bool is_string = json::is_string(token);
  const Value text = text_of_token(token, pool);
  switch (form.type) {
    case Type::kUntyped:
      return is_string || form.point == '.' || is_nested_token(token) ? text : with_point(text, form.point, pool);
    case Type::kText: return text;
    case Type::kBool: return to_bool(text);
    case Type::kDecimal: return is_string ? to_number(text, form.point, form.thousands) : to_number(text, '.', 0);
    case Type::kFloat32: return float_of_text<float>(text);
    case Type::kFloat64: return float_of_text<double>(text);
    default: break;
  }
  Date date{};
  TimeOfDay time;
  if (!read_date(text, form.dates, date, time)) return faulty(FaultKind::kNotADate);
  return form.type == Type::kDate ? date_value(date) : number_result({timestamp_of(date, time.nanos), 0}, pool);
}

Value find_member(Cell nested, Value wanted, ItemForm form, TextPool& pool) {
  Value found = null_value();
  json::for_each_member(nested, [&](Cell key, Cell value) {
    const Value own = read_token(key, form, pool);
    if (!is_null(own) && order_values(own, wanted, form.type) == 0) found = without_flags(value);
  });
  if (!is_null(found) || form.type != Type::kUntyped) return found;
  const std::string name = loose_name(text_of(wanted));
  json::for_each_member(nested, [&](Cell key, Cell value) {
    if (loose_name(text_of(text_of_token(key, pool))) == name) found = without_flags(value);
  });
  return found;
}

bool append_token(std::string& json, Value value, Type type) {
  std::array<char, kMostDecimalTextBytes> buffer{};
  Cell text = value;
  if (type == Type::kBool) text = word_of(is_true(value));
  if (type == Type::kDate) text = print_far_date(date_of(value), buffer.data());
  if (is_held_as_decimal(type)) {
    const Fitted number = decimal_of(value);
    if (number.precision == Precision::kOverflow) return false;
    text = text_form(number.value, type, '.', buffer.data());
  }
  // JSON has no number for NaN and the infinities.
  if (type == Type::kBool || ((type == Type::kDecimal || is_float(type)) && text.data[text.size - 1] <= '9')) {
    json += text_of(text);
  } else {
    json::append_string(json, text_of(text));
  }
  return true;
}

Value token_of_value(const Operands& operands, TextPool& pool) {
  std::string token;
  if (!append_token(token, operands[0], form_of(operands[1]).type)) return faulty(FaultKind::kTooManyDigits);
  return text_result(token, pool);
}

Value value_of_token(const Operands& operands, TextPool& pool) {
  return read_token(operands[0], form_of(operands[1]), pool);
}

Value count_of_items(const Operands& operands, TextPool& /*pool*/) {
  return short_number(std::ssize(tokens_in(operands[0])));
}

Value item_at_index(const Operands& operands, TextPool& /*pool*/) {
  std::int64_t index = 0;
  if (!read_whole(operands[1], index)) return faulty(FaultKind::kNotWhole);
  Value found = null_value();
  json::for_each_item(operands[0], [&](Cell item) {
    if (index-- == 0) found = without_flags(item);
  });
  return found;
}

Value member_at_key(const Operands& operands, TextPool& pool) {
  return find_member(operands[0], operands[1], form_of(operands[2]), pool);
}

Value member_of_each_item(const Operands& operands, TextPool& pool) {
  std::vector<Cell> tokens = tokens_in(operands[0]);
  for (Cell& token : tokens) {
    token = find_member(token, operands[1], {}, pool);
    if (is_null(token)) token = cell_of("null");
  }
  return list_of(tokens, pool);
}

Value list_contains(const Operands& operands, TextPool& pool) {
  const ItemForm form = form_of(operands[2]);
  Value result = truth(false);
  for (const Cell token : tokens_in(operands[0])) {
    const Value item = read_token(token, form, pool);
    if (fault_of(item) != FaultKind::kNone) return item;
    if (is_null(item)) {
      result = item;
    } else if (order_values(item, operands[1], form.type) == 0) {
      return truth(true);
    }
  }
  return result;
}

Value sorted_items(const Operands& operands, TextPool& pool) {
  struct Item {
    Cell token;
    Value key;
  };
  const ItemForm form = form_of(operands[2]);
  std::vector<Cell> tokens = tokens_in(operands[0]);
  const bool are_nested = std::ranges::any_of(tokens, is_nested_token);
  std::vector<Item> items;
  for (const Cell token : tokens) {
    Value key = read_token(token, form, pool);
    if (!is_null(key) && are_nested) key = order_of_nested({token}, pool);
    if (!is_null(key) && !are_nested && form.type == Type::kUntyped) key = order_of_untyped(key, form, pool);
    if (fault_of(key) != FaultKind::kNone) return key;
    items.push_back({token, key});
  }
  const int direction = is_true(operands[1]) ? 1 : -1;
  std::ranges::stable_sort(items, [&](const Item& a, const Item& b) {
    if (is_null(a.key) || is_null(b.key)) return direction * order_of(!is_null(a.key), !is_null(b.key)) < 0;
    return direction * order_values(a.key, b.key, form.type) < 0;
  });
  std::ranges::transform(items, tokens.begin(), &Item::token);
  return list_of(tokens, pool);
}

Value order_of_nested(const Operands& operands, TextPool& pool) {
  std::string key;
  append_order(key, operands[0], pool);
  return text_result(key, pool);
}

Value joined_items(const Operands& operands, TextPool& pool) {
  std::string text;
  json::for_each_item(operands[0], [&](Cell item) {
    if (!is_null_token(item) && text.size() <= kMostTextBytes)
      text.append(text_of(operands[1])).append(text_of(text_of_token(item, pool)));
  });
  return text_result(text, pool);
}

}  // namespace saltjoin
