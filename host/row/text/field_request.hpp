// Turns a row's fields into the cells that the job needs. All rules about text are applied here, once; later stages
// only move bytes.
#pragma once

#include "row/key/key.hpp"
#include "row/text/format.hpp"
#include "row/text/null_words.hpp"
#include "row/text/split.hpp"

namespace saltjoin {

// What a column is needed for, which decides the form of its cells.
enum class Form : std::uint8_t {
  kText,      // Fields `first` to `last` as the output will have them, with the delimiters between them.
  kKey,       // Decoded and normalized, or null. Equal values of any type are equal bytes.
  kValue,     // Decoded, or null.
  kStored,    // As a typed file holds it, on its way to a typed output.
  kPosition,  // The row's line number. The scan makes it after parsing, from no field.
};

struct FieldRequest {
  Form form = Form::kText;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  Format format;
  NullWords null_words = NullWords::kNone;
  bool counts_null_words = false;  // Set for just one of the keys and values that are made of a column.

  [[nodiscard]] SJ_HOST_DEVICE bool nulls_words() const {
    return null_words != NullWords::kNone && form != Form::kText;
  }
  [[nodiscard]] bool is_position() const { return form == Form::kPosition; }

  friend bool operator==(const FieldRequest&, const FieldRequest&) = default;
};

// Borrowed texts that lie end to end. Text i is [starts[i], starts[i + 1]).
struct TextsView {
  const char* bytes = nullptr;
  const std::uint32_t* starts = nullptr;
  std::uint32_t count = 0;

  SJ_HOST_DEVICE Cell operator[](std::uint32_t index) const {
    return {bytes + starts[index], starts[index + 1] - starts[index], 0};
  }
  [[nodiscard]] SJ_HOST_DEVICE bool contains(Cell text) const {
    for (std::uint32_t index = 0; index < count; ++index) {
      if ((*this)[index].size == text.size && compare_bytes((*this)[index], text) == 0) return true;
    }
    return false;
  }
};

// What an input's rows are held to, and what counts as null in them.
struct RowRules {
  Dialect dialect;
  std::uint32_t width = 0;  // Fields in a good row.
  KeyNormalization normalization;
  TextsView header;  // Empty if the input has none.
  TextsView key_nulls;
  TextsView value_nulls;
};

SJ_HOST_DEVICE inline bool starts_with_bom(Text text, std::uint32_t at) {
  return at + 3 <= text.size && text.data[at] == '\xEF' && text.data[at + 1] == '\xBB' && text.data[at + 2] == '\xBF';
}

// A cheap first test for a repeated header: it rules out most rows by looking at one byte.
SJ_HOST_DEVICE inline bool may_be_header(char first_byte, const RowRules& rules) {
  if (rules.header.count == 0) return false;
  const Cell name = rules.header[0];
  return first_byte == (name.size == 0 ? rules.dialect.delimiter : name.data[0]) || first_byte == rules.dialect.quote ||
         first_byte == '\xEF' || first_byte == rules.dialect.escape_byte() || rules.dialect.has_wide_gaps();
}

struct HeaderComparer {
  const char* text;
  const RowRules* rules;
  bool* same;

  SJ_HOST_DEVICE void operator()(std::uint32_t index, Field field) const {
    *same = *same && index < rules->header.count && field_equals(text, field, rules->dialect, rules->header[index]);
  }
};

// Files that were joined with `cat` repeat their header, each with its BOM.
template <typename Finder>
SJ_HOST_DEVICE bool repeats_header(RowSplitter<Finder>& splitter, Text text, std::uint32_t begin,
                                   const RowRules& rules) {
  bool same = true;
  if (starts_with_bom(text, begin)) begin += 3;
  const Split row = splitter.split(begin, HeaderComparer{text.data, &rules, &same});
  return same && row.verdict == Verdict::kGood && row.fields == rules.header.count;
}

struct KeepLastField {
  Field* last;

  SJ_HOST_DEVICE void operator()(std::uint32_t /*index*/, Field field) const { *last = field; }
};

// The verdict on a row that split well. `first` is its first field.
template <typename Finder>
SJ_HOST_DEVICE Verdict judge_row(RowSplitter<Finder>& splitter, Text text, std::uint32_t begin, std::uint32_t fields,
                                 Field first, const RowRules& rules) {
  if (may_be_header(text.data[begin], rules) &&
      (starts_with_bom(text, begin) || field_equals(text.data, first, rules.dialect, rules.header[0])) &&
      repeats_header(splitter, text, begin, rules)) {
    return Verdict::kRepeatsHeader;
  }
  if (fields == 0 || (fields < rules.width && rules.dialect.pads_short_rows)) return Verdict::kGood;
  if (fields > rules.width && rules.dialect.drops_extra_fields) return Verdict::kGood;
  if (fields != rules.width) return Verdict::kWrongWidth;
  Field last{};
  if (rules.dialect.ends_in_delimiter) splitter.split(begin, KeepLastField{&last});
  return last.begin == last.end ? Verdict::kGood : Verdict::kFilledLastField;
}

// Whether an output that marks its nulls has the marker for this field. An input that marks them too has said which of
// its fields are only empty, and those stay so.
SJ_OUT_OF_LINE SJ_HOST_DEVICE inline bool gets_null_marker(const char* text, Field field, const RowRules& rules,
                                                           NullWords words) {
  constexpr std::uint32_t kMostWordBytes = 32;
  const Dialect& dialect = rules.dialect;
  if (field.is_absent) return true;
  for (std::uint32_t null = 0; null < rules.value_nulls.count; ++null) {
    if (field_equals(text, field, dialect, rules.value_nulls[null])) return true;
  }
  if (char word[kMostWordBytes]; words != NullWords::kNone && field.end - field.begin <= kMostWordBytes) {
    if (is_null_word({word, decode_field(text, field, dialect, word), 0}, words)) return true;
  }
  if (dialect.escapes == EscapeRule::kAll) return is_null_marker(text, field, dialect);
  return field.begin == field.end && !is_empty_text(field, dialect);
}

SJ_HOST_DEVICE inline OutputField measure_for(const char* text, Field field, const RowRules& rules,
                                              const FieldRequest& run) {
  if (run.format.marks_nulls() && gets_null_marker(text, field, rules, run.null_words)) return null_marker(run.format);
  return measure_field(text, field, rules.dialect, run.format);
}

// Makes one cell of output text from neighbouring columns. If the input has just those bytes, the cell points there.
template <typename Allocate>
SJ_HOST_DEVICE Cell project_text(const char* text, const Field* fields, const FieldRequest& run, const RowRules& rules,
                                 Allocate allocate) {
  const OutputField first = measure_for(text, fields[run.first], rules, run);
  const std::uint32_t begin = first.begin_in_input(fields[run.first]);
  Cell cell{text + begin, first.size, first.flags};
  bool is_in_input = first.is_in_input;
  for (std::uint32_t index = run.first + 1; index <= run.last; ++index) {
    const OutputField output = measure_for(text, fields[index], rules, run);
    const std::uint32_t end = begin + cell.size;
    is_in_input = is_in_input && output.is_in_input && output.begin_in_input(fields[index]) == end + 1 &&
                  text[end] == run.format.delimiter;
    cell.size += 1 + output.size;
    cell.flags |= output.flags;
  }
  if (is_in_input) return cell;
  char* to = allocate(cell.size);
  if (to == nullptr) return {};
  cell.data = to;
  for (std::uint32_t index = run.first; index <= run.last; ++index) {
    if (index != run.first) *to++ = run.format.delimiter;
    const OutputField output = index == run.first ? first : measure_for(text, fields[index], rules, run);
    to = write_field(text, fields[index], rules.dialect, run.format, output, to);
  }
  return cell;
}

// Takes a field that is decoded already.
template <typename Allocate>
SJ_HOST_DEVICE Cell project_value(Cell value, Form form, const RowRules& rules, Allocate allocate) {
  if (form == Form::kKey && rules.normalization.any()) value = normalized(value, rules.normalization, allocate);
  const TextsView nulls = form == Form::kKey ? rules.key_nulls : rules.value_nulls;
  return value.size == 0 || nulls.contains(value) ? as_null(value) : value;
}

// `allocate(size)` gives a buffer for bytes that must change, or null if there is no space; the cell is then void.
// The null words of a key or a value are left to the caller, which counts them.
template <typename Allocate>
SJ_HOST_DEVICE Cell project(const char* text, const Field* fields, const FieldRequest& request, const RowRules& rules,
                            Allocate allocate) {
  if (request.form == Form::kText) return project_text(text, fields, request, rules, allocate);
  const Field field = fields[request.first];
  Cell value{text + field.begin, field.end - field.begin, 0};
  if (is_empty_text(field, rules.dialect)) return rules.value_nulls.contains(value) ? as_null(value) : value;
  if (field.special && (field.quoted || rules.dialect.escapes == EscapeRule::kAll)) {
    char* to = allocate(value.size);
    if (to == nullptr) return {};
    value = {to, decode_field(text, field, rules.dialect, to), 0};
  }
  return project_value(value, request.form, rules, allocate);
}

}  // namespace saltjoin
