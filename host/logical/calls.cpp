#include "logical/calls.hpp"

#include <algorithm>
#include <array>

#include "row/value.hpp"

namespace saltjoin {

Term decimal_term(Decimal number, Type type) {
  std::array<char, kLongDecimalBytes> cell{};
  return {constant_of(type, std::string(text_of(write_decimal(number, cell.data()))))};
}

Term safe_operation(const Typer& typer, Op op, Type type, Term first, Term second) {
  Term result = operation(typer, op, type, std::move(first), std::move(second));
  result.value.never_fails = !is_constant(result.value);
  return result;
}

Term chosen(const Typer& typer, Term condition, Term if_true, Term otherwise) {
  const std::string_view text = if_true.text;
  Expression choice = typer.choose(terms_of(std::move(condition)), terms_of(std::move(if_true), std::move(otherwise)));
  fold_choice(choice);
  return {std::move(choice), text};
}

Term or_else(const Typer& typer, Term value, Term if_null) {
  const std::string_view text = value.text;
  Terms terms = terms_of(std::move(value), std::move(if_null));
  const Type type = typer.unify(terms);
  Expression choice = typer.make(Op::kCoalesce, type, std::move(terms));
  fold_choice(choice);
  return {std::move(choice), text};
}

// Halves keep the tree low, however many texts there are.
Term concatenated(const Typer& typer, std::span<Term> texts) {
  if (texts.size() == 1) return std::move(texts[0]);
  const std::size_t half = texts.size() / 2;
  Term front = concatenated(typer, texts.first(half));
  return operation(typer, Op::kConcat, Type::kText, std::move(front), concatenated(typer, texts.subspan(half)));
}

Term with_type(Term term, ColumnType type) {
  term.value.column_type = std::make_shared<const ColumnType>(std::move(type));
  return term;
}

std::vector<std::string_view> words_of(std::string_view words) {
  std::vector<std::string_view> list;
  for (; !words.empty(); words.remove_prefix(std::min(list.back().size() + 1, words.size())))
    list.push_back(words.substr(0, words.find(' ')));
  return list;
}

bool has_word(std::string_view words, std::string_view word) {
  return words.find(word) != std::string_view::npos && std::ranges::count(words_of(words), word) != 0;
}

std::optional<std::int64_t> constant_count(const Term& term) {
  if (!term.value.constant || term.value.type != Type::kDecimal) return std::nullopt;
  std::int64_t count = 0;
  const bool is_whole = read_whole(load_value(cell_of(*term.value.constant), Type::kDecimal), count);
  return is_whole ? std::optional(count) : std::nullopt;
}

}  // namespace saltjoin
