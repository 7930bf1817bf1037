// The small pieces from which the binders of functions build their expressions.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "logical/constants.hpp"
#include "logical/typer.hpp"
#include "row/number/decimal.hpp"

namespace saltjoin {

// `Number` may be an enum.
template <typename Number>
Term whole_term(Number number) {
  return {whole_constant(static_cast<std::int64_t>(number))};
}
Term decimal_term(Decimal number, Type type = Type::kDecimal);
inline Term text_term(std::string text) { return {constant_of(Type::kText, std::move(text))}; }
inline Term truth_term(bool is_true) { return {constant_of(Type::kBool, is_true ? "true" : "false")}; }

// A constant with the bytes of a struct, for a rule that needs more than three operands can say.
template <typename Plain>
Term bytes_term(const Plain& plain) {
  return text_term({reinterpret_cast<const char*>(&plain), sizeof plain});
}

// An operation on terms that have the types that it takes. It stands where its first operand was typed.
template <typename... Others>
Term operation(const Typer& typer, Op op, Type type, Term first, Others&&... others) {
  const std::string_view text = first.text;
  return {typer.make(op, type, terms_of(std::move(first), std::forward<Others>(others)...)), text};
}

// The same for arithmetic whose operands are known to be too small for an overflow.
Term safe_operation(const Typer& typer, Op op, Type type, Term first, Term second);

// These two give a constant where their operands decide that.
Term chosen(const Typer& typer, Term condition, Term if_true, Term otherwise);
Term or_else(const Typer& typer, Term value, Term if_null);

// There is at least one text.
Term concatenated(const Typer& typer, std::span<Term> texts);

Term with_type(Term term, ColumnType type);
inline Expression as_int32(Term whole) { return with_type(std::move(whole), integer_type(32)).value; }

// These two take words with single spaces between them.
std::vector<std::string_view> words_of(std::string_view words);
bool has_word(std::string_view words, std::string_view word);

// None unless it is a constant whole number. A huge one is clamped.
std::optional<std::int64_t> constant_count(const Term& term);

}  // namespace saltjoin
