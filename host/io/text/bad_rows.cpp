#include "io/text/bad_rows.hpp"

#include <fmt/format.h>

#include "io/text/lines.hpp"
#include "io/text/sniffer.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

Split split_with(std::string_view text, Dialect dialect, QuoteRule quotes) {
  dialect.quotes = quotes;
  return splitter_of(text, dialect, true).split(0, IgnoreField{});
}

std::string likeliest_cause(const RowFault& fault, const SniffedFormat& shape) {
  const Dialect dialect = shape.dialect;
  if (fault.verdict == Verdict::kRepeatsHeader) return "files that were joined end to end can be given as a directory";
  if (fault.text.find('\0') != std::string_view::npos) return "it holds NUL bytes: --encoding names the encoding";
  const auto opens_quote = [&](std::string_view line) {
    return split_with(line, dialect, QuoteRule::kRfc4180).verdict == Verdict::kOpenQuote;
  };
  const auto fits = [&](QuoteRule quotes) {
    const Split row = split_with(fault.text, dialect, quotes);
    return row.verdict == Verdict::kGood && row.fields == shape.schema.width;
  };
  if (dialect.quotes != QuoteRule::kRfc4180 &&
      (opens_quote(fault.text) || opens_quote(fault.line_before) || fits(QuoteRule::kRfc4180))) {
    return "if quoted fields hold line breaks or delimiters, give --quote '\"'";
  }
  if (dialect.quotes != QuoteRule::kNone && fits(QuoteRule::kNone)) {
    return "if quotes are ordinary characters here, give --quote none";
  }
  if (fault.follows_good_row) return "";
  if (!shape.preamble_hint.empty() && fault.line <= shape.preamble_lines + 1) return shape.preamble_hint;
  if (fault.fields == 1 && dialect.delimiter == kNoDelimiter) return "--delimiter names what separates its fields";
  std::string hint = fault.fields == 1 && fault.text.find_first_of(",; ") != std::string_view::npos
                         ? "if another byte separates its fields, give --delimiter; "
                         : "";
  return hint +
         fmt::format("if the table starts further down, give --skip {}", fault.line - (shape.has_header ? 1 : 0));
}

}  // namespace

std::string cause_of(Verdict verdict, std::uint32_t fields, std::uint32_t width) {
  switch (verdict) {
    case Verdict::kWrongWidth: return fmt::format("{} field{}, expected {}", fields, fields == 1 ? "" : "s", width);
    case Verdict::kRepeatsHeader: return "repeats the header";
    case Verdict::kTextAfterQuote: return "text after a closing quote";
    default: return "a quote that never closes";
  }
}

void fail_bad_row(const RowFault& fault, const SniffedFormat& shape) {
  const std::string hint = likeliest_cause(fault, shape);
  fail(fmt::format("{}:{}: {}: {}; {}{}--bad-rows skip leaves such rows out, and --rejects FILE keeps them",
                   printable(fault.file), fault.line, cause_of(fault.verdict, fault.fields, shape.schema.width),
                   shown(fault.text), hint, hint.empty() ? "" : "; "));
}

void fail_too_long(std::string_view file, std::uint64_t line, std::uint64_t most_bytes) {
  fail(fmt::format("{}:{}: longer than --max-row-size ({})", printable(file), line, size_text(most_bytes)));
}

}  // namespace saltjoin
