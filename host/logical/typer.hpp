// Builds typed expressions from the bottom up. It inserts the conversions that untyped columns need, and works out what
// is constant. A front end walks its own syntax, and calls this and bind_function() for each node.
#pragma once

#include <chrono>
#include <span>
#include <string_view>
#include <vector>

#include "job/column_type.hpp"
#include "job/option_text.hpp"
#include "logical/expression.hpp"

namespace saltjoin {

// An expression, and where it was typed.
struct Term {
  Expression value;
  std::string_view text;
};
using Terms = std::vector<Term>;

// Unlike a braced list, this moves its terms.
template <typename... Parts>
Terms terms_of(Parts&&... parts) {
  Terms terms;
  (terms.push_back(std::forward<Parts>(parts)), ...);
  return terms;
}

// Each method throws a usage error that points at what cannot be typed.
class Typer {
 public:
  using Clock = std::chrono::system_clock;

  // The texts of all terms are views of `source`.
  Typer(OptionText source, char point, Clock::time_point now = Clock::now())
      : source_(source), point_(point), now_(now) {}

  [[nodiscard]] char point() const { return point_; }
  // The one instant that all of a query takes for the present.
  [[nodiscard]] Clock::time_point now() const { return now_; }

  // Reads an untyped value or a text in quotes as `type`. Anything else must have it, or widen to it.
  [[nodiscard]] Term as(Term term, Type type) const;
  [[nodiscard]] Term as_condition(Term term) const;
  // For arithmetic: an exact number, or a float64 if it is one or its column has numbers of over 38 digits.
  [[nodiscard]] Term as_number(Term term) const;
  // The same for a sum or a mean, which reads other untyped values and any float itself.
  [[nodiscard]] Term as_addend(Term term) const;
  // A number of days, characters or decimals.
  [[nodiscard]] Term as_count(Term term) const;
  // Reads a text as another type, or makes a number of a float or a date of a timestamp. A constant that cannot be read
  // is refused at once.
  [[nodiscard]] Term convert(Term term, Type type) const;
  // Gives the terms the one type that holds them all, and returns it.
  Type unify(std::span<Term> terms) const;

  // These three heed the kinds of text columns, and lie in kinds.cpp. The first gives the terms the one type in which
  // they are compared, and returns it.
  Type unify_compared(std::span<Term> terms, Comparison comparison) const;
  // If one side of a join's key is a column of times, and the other a typed date or timestamp, both become texts that
  // are equal where their instants are.
  void match_by_instant(std::span<Term, 2> sides) const;
  // What to sort by, for an order by this term.
  [[nodiscard]] Term sortable(Term term) const;

  // A float as an exact number that equals one of the type `beside` where their values are equal. See
  // row/number/exact_float.hpp.
  enum class Use : std::uint8_t { kKey, kValue };
  [[nodiscard]] Term to_exact(Term term, const ColumnType& beside, Use use) const;
  // `op` is kToWallClock or kFromWallClock.
  [[nodiscard]] Term shifted(Op op, Term time, const std::string& zone) const;
  // The text form of any value.
  [[nodiscard]] Term to_text(Term term) const;

  // An operation on terms that have the types that it takes.
  [[nodiscard]] Expression make(Op op, Type type, Terms terms, Comparison comparison = Comparison::kEqual) const;
  [[nodiscard]] Term compare(Term left, Comparison comparison, Term right) const;
  // With a float among the operands, the operation is `on_floats` and the result is a float64.
  [[nodiscard]] Expression calculate(Op op, Op on_floats, Terms terms) const;
  // A `case`. The last of the results is its `else`.
  [[nodiscard]] Expression choose(Terms conditions, Terms results) const;
  // For a term that stands twice in a tree. It counts the copies, and refuses too many.
  Term copy_of(const Term& term);

  [[noreturn]] void refuse(std::string_view part, const std::string& cause) const { source_.refuse(part, cause); }

 private:
  struct Compared;

  void to_finest_unit(std::span<Term> terms) const;
  void to_zone(std::span<Term> terms) const;
  [[nodiscard]] Term applied(Op op, Type type, Term term) const;
  [[nodiscard]] ColumnProfile profile_of_choice(const Expression& choice) const;

  void compare_with_typed(const Compared& terms, Comparison comparison) const;
  void match_times(const Compared& terms) const;
  void order_as_times(const Compared& terms) const;
  void order_as_numbers(const Compared& terms) const;

  OptionText source_;
  char point_;
  Clock::time_point now_;
  std::size_t copied_nodes_ = 0;
};

}  // namespace saltjoin
