// The part of the typer that heeds the kinds of text columns: how numbers and times in text are compared, sorted and
// matched with typed keys, and how a choice among them keeps its kind.
#include <fmt/format.h>

#include <algorithm>

#include "engine/plans.hpp"
#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/typer.hpp"
#include "row/value.hpp"
#include "text/column_tally.hpp"

namespace saltjoin {
namespace {

bool is_date_or_timestamp(Type type) { return type == Type::kDate || is_timestamp(type); }

bool is_column_of_times(const Term& term) {
  return term.value.type == Type::kUntyped && term.value.profile.kind == ColumnKind::kTimes;
}

}  // namespace

// The terms of a comparison. Nulls are in none of the three lists.
struct Typer::Compared {
  std::span<Term> all;
  std::vector<Term*> untyped;
  std::vector<Term*> quoted;
  std::vector<Term*> typed;
  ValueRules rules;  // Those of the first untyped term, by which the quoted ones are read.

  Compared(std::span<Term> terms, char point) : all(terms) {
    for (Term& term : terms) {
      if (is_always_null(term.value)) continue;
      (term.value.type == Type::kUntyped ? untyped : is_quoted_text(term.value) ? quoted : typed).push_back(&term);
    }
    if (untyped.empty()) return;
    rules = {point, untyped[0]->value.thousands, untyped[0]->value.profile.dates};
    for (Term* text : quoted) {
      const TextValue value = value_of(text);
      text->value.thousands = rules.thousands;
      text->value.profile.dates = rules.dates != DateOrder::kUnknown ? rules.dates : value.shown_order;
    }
  }

  [[nodiscard]] TextValue value_of(const Term* text) const {
    return read_text_value(cell_of(*text->value.constant), rules);
  }
  [[nodiscard]] std::size_t count_quoted(ValueClass wanted) const {
    return std::ranges::count_if(quoted, [&](const Term* text) { return value_of(text).value_class == wanted; });
  }
  [[nodiscard]] bool quotes_only(ValueClass wanted) const {
    return !quoted.empty() && count_quoted(wanted) == quoted.size();
  }
  [[nodiscard]] bool any_is_ordered_as(ColumnKind kind) const {
    return std::ranges::any_of(untyped, [kind](const Term* term) { return term->value.profile.ordered_as == kind; });
  }
  [[nodiscard]] bool any_typed_is(Type type) const {
    return std::ranges::any_of(typed, [type](const Term* term) { return term->value.type == type; });
  }
};

Type Typer::unify_compared(std::span<Term> terms, Comparison comparison) const {
  // Only arithmetic needs a number that is finite and has at most 38 digits.
  for (Term& term : terms) {
    if (term.value.op == Op::kToNumber && term.value.operands[0].type == Type::kUntyped)
      term.value.op = Op::kToOrderedNumber;
  }
  const auto is_ordered_as_nested = [](const Term& term) {
    return is_nested(term.value) || is_always_null(term.value);
  };
  if (is_ordering(comparison) && std::ranges::all_of(terms, is_ordered_as_nested)) {
    for (Term& term : terms) {
      if (is_nested(term.value)) term = sortable(std::move(term));
    }
  }
  const Compared compared(terms, point_);
  if (compared.untyped.empty() || compared.any_typed_is(Type::kText)) return unify(terms);
  if (!compared.typed.empty()) {
    compare_with_typed(compared, comparison);
  } else if (compared.any_is_ordered_as(ColumnKind::kNone)) {
    return unify(terms);
  } else if (!is_ordering(comparison)) {
    match_times(compared);
  } else if (compared.any_is_ordered_as(ColumnKind::kTimes) || compared.quotes_only(ValueClass::kTime)) {
    order_as_times(compared);
  } else if (compared.any_is_ordered_as(ColumnKind::kNumbers) || compared.any_is_ordered_as(ColumnKind::kEmpty)) {
    order_as_numbers(compared);
  }
  return unify(terms);
}

// A column of times is ordered against a date by its instants, but equals a date all through that day.
void Typer::compare_with_typed(const Compared& terms, Comparison comparison) const {
  const bool has_float = terms.any_typed_is(Type::kFloat32) || terms.any_typed_is(Type::kFloat64);
  const bool has_timestamp = terms.any_typed_is(Type::kTimestamp) || terms.any_typed_is(Type::kZonedTimestamp);
  for (Term* term : terms.untyped) {
    if (terms.any_typed_is(Type::kDecimal) && !has_float) {
      *term = applied(Op::kToOrderedNumber, Type::kDecimal, std::move(*term));
    } else if (terms.any_typed_is(Type::kDate) && !has_timestamp && is_ordering(comparison) &&
               is_column_of_times(*term)) {
      *term = convert(std::move(*term), Type::kZonedTimestamp);
    }
  }
}

// A text in quotes that is no time is equal only to the same bytes.
void Typer::match_times(const Compared& terms) const {
  const auto is_time = [&](const Term* text) {
    const TextValue value = terms.value_of(text);
    const bool is_unread = value.needs_date_order && terms.rules.dates == DateOrder::kUnknown &&
                           terms.untyped[0]->value.profile.needs_date_order;
    return value.value_class == ValueClass::kTime && !is_unread;
  };
  if (terms.untyped.size() != 1 || !is_column_of_times(*terms.untyped[0]) ||
      std::ranges::none_of(terms.quoted, is_time))
    return;
  for (Term& term : terms.all) {
    if (!is_always_null(term.value)) term = applied(Op::kTimeOrder, Type::kText, std::move(term));
  }
}

void Typer::order_as_times(const Compared& terms) const {
  for (const Term* text : terms.quoted) {
    if (terms.value_of(text).value_class != ValueClass::kTime) {
      refuse(text->text, fmt::format("{} is no time, and is ordered against times; text({}) compares bytes",
                                     printable(text->text), printable(terms.untyped[0]->text)));
    }
    if (text->value.profile.dates == DateOrder::kUnknown && terms.value_of(text).needs_date_order) {
      fail(fmt::format(
          "{} may have its day or its month first, and no date in {} shows which; give --dates dmy or --dates mdy",
          printable(text->text), printable(terms.untyped[0]->text)));
    }
  }
  for (Term& term : terms.all) term = as(std::move(term), Type::kZonedTimestamp);
}

// Beside a text in quotes that is no number, a column is bytes. A marked number, on either side, must not be.
void Typer::order_as_numbers(const Compared& terms) const {
  const bool has_marked =
      terms.count_quoted(ValueClass::kMarkedNumber) != 0 || std::ranges::any_of(terms.untyped, [](const Term* term) {
        const ColumnProfile& profile = term->value.profile;
        return profile.has_marked_numbers && profile.ordered_as == ColumnKind::kNumbers;
      });
  const bool are_numbers = terms.quotes_only(ValueClass::kNumber) || (terms.quoted.empty() && has_marked);
  if (!are_numbers && !has_marked) return;
  for (Term& term : terms.all) {
    if (is_always_null(term.value)) continue;
    term = are_numbers ? applied(Op::kToOrderedNumber, Type::kDecimal, std::move(term))
                       : applied(Op::kNumberOrder, Type::kText, std::move(term));
  }
}

void Typer::match_by_instant(std::span<Term, 2> sides) const {
  const auto is_typed_time = [](const Term& side) { return is_date_or_timestamp(side.value.type); };
  if (std::ranges::none_of(sides, is_column_of_times) || std::ranges::none_of(sides, is_typed_time)) return;
  for (Term& side : sides) side = applied(Op::kTimeOrder, Type::kText, std::move(side));
}

Term Typer::sortable(Term term) const {
  if (is_nested(term.value)) return applied(Op::kNestedOrder, Type::kText, std::move(term));
  if (term.value.type != Type::kUntyped) return term;
  switch (term.value.profile.ordered_as) {
    case ColumnKind::kNumbers: return applied(Op::kNumberOrder, Type::kText, std::move(term));
    case ColumnKind::kTimes: return applied(Op::kTimeOrder, Type::kText, std::move(term));
    case ColumnKind::kEmpty: return applied(Op::kValueOrder, Type::kText, std::move(term));
    default: return term;
  }
}

// A text in quotes counts as a column of that one value, and any other text as one without a kind.
ColumnProfile Typer::profile_of_choice(const Expression& choice) const {
  ColumnProfile profile{.kind = ColumnKind::kEmpty, .ordered_as = ColumnKind::kEmpty, .fitting = {FittingTypes::kAll}};
  bool has_column = false;
  for (const Expression* operand : value_operands(choice)) {
    has_column |= operand->type == Type::kUntyped;
    ColumnProfile own = operand->profile;
    if (is_quoted_text(*operand)) {
      ColumnTally tally;
      tally.add(cell_of(*operand->constant), {point_});
      own = tally.profile({point_});
    }
    profile = common_profile(profile, own);
  }
  return has_column ? profile : ColumnProfile{};
}

}  // namespace saltjoin
