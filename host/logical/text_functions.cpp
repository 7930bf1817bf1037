#include "logical/text_functions.hpp"

#include <fmt/format.h>

#include "host_rules/digests.hpp"
#include "host_rules/regex.hpp"
#include "job/message.hpp"
#include "logical/calls.hpp"
#include "logical/functions.hpp"
#include "logical/nested_functions.hpp"
#include "row/text/pieces.hpp"

namespace saltjoin {
namespace {

Term text_form_of(const Typer& typer, Term term) {
  return is_textual(term.value.type) ? std::move(term) : typer.to_text(std::move(term));
}

Term characters_from(Typer& typer, Term text, Term position) {
  return call_function(typer, "substr", terms_of(std::move(text), std::move(position)));
}

// As in Spark, the characters come before the text.
Expression trim_at(const Typer& typer, Terms terms, TextEnd ends) {
  Term characters = terms.size() == 1 ? text_term(" ") : std::move(terms[0]);
  return operation(typer, Op::kTrimOf, Type::kText, std::move(terms.back()), std::move(characters), whole_term(ends))
      .value;
}

Expression pad_by(const Typer& typer, Terms terms, Op op) {
  terms.resize(3, text_term(" "));
  return typer.make(op, Type::kText, std::move(terms));
}

}  // namespace

Term as_bytes(const Typer& typer, Term term) {
  const ColumnType* const type = known_type(term.value);
  if (type == nullptr || type->kind != ColumnType::Kind::kBinary) return text_form_of(typer, std::move(term));
  return operation(typer, Op::kFromHex, Type::kText, std::move(term));
}

Term as_regex(const Typer& typer, Term term) {
  term = text_form_of(typer, std::move(term));
  const std::string fault = term.value.constant ? fault_in_regex(*term.value.constant) : "";
  if (!fault.empty())
    typer.refuse(term.text, fmt::format("the pattern {} cannot be used: {}", shown(*term.value.constant), fault));
  return term;
}

Expression bind_concat(Typer& typer, Terms terms, std::string_view /*text*/) {
  for (Term& term : terms) {
    if (is_nested(term.value))
      typer.refuse(term.text, "concat of a list, a map or a struct is not supported; concat_ws joins a list's items");
    term = text_form_of(typer, std::move(term));
  }
  return terms.empty() ? text_term("").value : typer.to_text(concatenated(typer, terms)).value;
}

// Each part that is not null gets the separator before it, and the first separator is then cut off.
Expression bind_concat_ws(Typer& typer, Terms terms, std::string_view /*text*/) {
  Terms parts;
  for (Term& term : std::span(terms).subspan(1)) {
    Term separator = typer.copy_of(terms[0]);
    Term part =
        is_nested(term.value) || may_be_json(term.value)
            ? items_after_separators(typer, std::move(term), std::move(separator))
            : operation(typer, Op::kConcat, Type::kText, std::move(separator), text_form_of(typer, std::move(term)));
    parts.push_back(or_else(typer, std::move(part), text_term("")));
  }
  if (parts.empty()) parts.push_back(text_term(""));
  Term length = operation(typer, Op::kLength, Type::kDecimal, std::move(terms[0]));
  return characters_from(typer, concatenated(typer, parts),
                         safe_operation(typer, Op::kAdd, Type::kDecimal, std::move(length), whole_term(1)))
      .value;
}

// Spark counts a start of 0 as 1.
Expression bind_substring(Typer& typer, Terms terms, std::string_view text) {
  Term is_zero = typer.compare(typer.copy_of(terms[1]), Comparison::kEqual, whole_term(0));
  terms[1] = chosen(typer, std::move(is_zero), whole_term(1), std::move(terms[1]));
  return bind_function(typer, *function_named("substr"), std::move(terms), text);
}

Expression bind_left(Typer& typer, Terms terms, std::string_view /*text*/) {
  return operation(typer, Op::kSubstring, Type::kText, std::move(terms[0]), whole_term(1), std::move(terms[1])).value;
}

Expression bind_right(Typer& typer, Terms terms, std::string_view /*text*/) {
  Term from = operation(typer, Op::kNegate, Type::kDecimal, typer.copy_of(terms[1]));
  return operation(typer, Op::kSubstring, Type::kText, std::move(terms[0]), std::move(from), std::move(terms[1])).value;
}

Expression bind_trim(Typer& typer, Terms terms, std::string_view /*text*/) {
  if (terms.size() == 1) return typer.make(Op::kTrim, Type::kText, std::move(terms));
  return trim_at(typer, std::move(terms), TextEnd::kBoth);
}

Expression bind_ltrim(Typer& typer, Terms terms, std::string_view /*text*/) {
  return trim_at(typer, std::move(terms), TextEnd::kLeft);
}

Expression bind_rtrim(Typer& typer, Terms terms, std::string_view /*text*/) {
  return trim_at(typer, std::move(terms), TextEnd::kRight);
}

Expression bind_lpad(Typer& typer, Terms terms, std::string_view /*text*/) {
  return pad_by(typer, std::move(terms), Op::kPadLeft);
}

Expression bind_rpad(Typer& typer, Terms terms, std::string_view /*text*/) {
  return pad_by(typer, std::move(terms), Op::kPadRight);
}

Expression bind_space(Typer& typer, Terms terms, std::string_view /*text*/) {
  return operation(typer, Op::kRepeat, Type::kText, text_term(" "), std::move(terms[0])).value;
}

Expression bind_instr(Typer& typer, Terms terms, std::string_view /*text*/) {
  terms.push_back(whole_term(1));
  return as_int32({typer.make(Op::kLocate, Type::kDecimal, std::move(terms))});
}

// Spark gives 0 for a start that is null.
Expression bind_locate(Typer& typer, Terms terms, std::string_view /*text*/) {
  terms.resize(3, whole_term(1));
  std::swap(terms[0], terms[1]);
  Term has_no_start = operation(typer, Op::kIsNull, Type::kBool, typer.copy_of(terms[2]));
  Term position{typer.make(Op::kLocate, Type::kDecimal, std::move(terms))};
  if (has_no_start.value == truth_term(false).value) return as_int32(std::move(position));
  return as_int32(chosen(typer, std::move(has_no_start), whole_term(0), std::move(position)));
}

Expression bind_ilike(Typer& typer, Terms terms, std::string_view /*text*/) {
  for (Term& term : std::span(terms).first(2)) term = operation(typer, Op::kLower, Type::kText, std::move(term));
  const std::string_view name = terms.size() == 2 ? "like" : "like escape";
  return call_function(typer, name, std::move(terms)).value;
}

Expression bind_regexp_extract(Typer& typer, Terms terms, std::string_view text) {
  terms.resize(3, Term{whole_constant(1), text});
  const std::optional<std::int64_t> group = constant_count(terms[2]);
  const std::string fault =
      group && terms[1].value.constant ? fault_in_regex_group(*terms[1].value.constant, *group) : "";
  if (!fault.empty()) typer.refuse(terms[2].text, fault);
  return typer.make(Op::kRegexExtract, Type::kText, std::move(terms));
}

Expression bind_regexp_replace(Typer& typer, Terms terms, std::string_view /*text*/) {
  if (terms[1].value.constant && terms[2].value.constant) {
    const std::string fault = fault_in_replacement(*terms[1].value.constant, *terms[2].value.constant);
    if (!fault.empty()) typer.refuse(terms[2].text, fault);
  }
  const std::int64_t position = terms.size() == 3 ? 1 : constant_count(terms[3]).value_or(0);
  if (position < 1) typer.refuse(terms[3].text, "the position must be a constant of at least 1");
  terms.resize(3);
  if (position == 1) return typer.make(Op::kRegexReplace, Type::kText, std::move(terms));
  const Term whole = typer.copy_of(terms[0]);
  terms[0] = characters_from(typer, std::move(terms[0]), whole_term(position));
  Term is_short = typer.compare(typer.copy_of(terms[0]), Comparison::kEqual, text_term(""));
  Term rest =
      chosen(typer, std::move(is_short), text_term(""), {typer.make(Op::kRegexReplace, Type::kText, std::move(terms))});
  Term front = operation(typer, Op::kSubstring, Type::kText, whole, whole_term(1), whole_term(position - 1));
  return operation(typer, Op::kConcat, Type::kText, std::move(front), std::move(rest)).value;
}

Expression bind_crc32(Typer& typer, Terms terms, std::string_view /*text*/) {
  return with_type(operation(typer, Op::kCrc32, Type::kDecimal, std::move(terms[0])), integer_type(64)).value;
}

Expression bind_md5(Typer& typer, Terms terms, std::string_view /*text*/) {
  return operation(typer, Op::kDigest, Type::kText, std::move(terms[0]), whole_term(kMd5Bits)).value;
}

Expression bind_sha2(Typer& typer, Terms terms, std::string_view /*text*/) {
  Term is_md5 = typer.compare(typer.copy_of(terms[1]), Comparison::kEqual, whole_term(kMd5Bits));
  terms[1] = chosen(typer, std::move(is_md5), {constant_of(Type::kDecimal, {})}, std::move(terms[1]));
  return typer.make(Op::kDigest, Type::kText, std::move(terms));
}

}  // namespace saltjoin
