// Turns a row's fields into cells. All rules about text are applied here, once; later stages only move bytes.
#pragma once

#include "row/format.hpp"
#include "row/key.hpp"
#include "row/split.hpp"

namespace saltjoin {

enum class Role : std::uint8_t {
  kText,      // Fields `first` to `last`, ready to be written.
  kKey,       // Unquoted and normalized, or null.
  kValue,     // Unquoted, or null.
  kPosition,  // The row's line. Not a projection: it is known only after parsing.
};

struct Projection {
  Role role = Role::kText;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  Format format;

  friend bool operator==(const Projection&, const Projection&) = default;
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

struct RowRules {
  Dialect dialect;
  std::uint32_t width = 0;
  KeyNormalization normalization;
  TextsView header;  // Empty if the input has none.
  TextsView key_nulls;
  TextsView value_nulls;
};

SJ_HOST_DEVICE inline bool starts_with_bom(Text text, std::uint32_t at) {
  return at + 3 <= text.size && text.data[at] == '\xEF' && text.data[at + 1] == '\xBB' && text.data[at + 2] == '\xBF';
}

// False for most rows that are not the header, at the cost of one byte.
SJ_HOST_DEVICE inline bool may_be_header(char first_byte, const RowRules& rules) {
  if (rules.header.count == 0) return false;
  const Cell name = rules.header[0];
  return first_byte == (name.size == 0 ? rules.dialect.delimiter : name.data[0]) || first_byte == '"' ||
         first_byte == '\xEF';
}

struct HeaderComparer {
  const char* text;
  TextsView header;
  bool* same;

  SJ_HOST_DEVICE void operator()(std::uint32_t index, Field field) const {
    *same = *same && index < header.count && field_equals(text, field, header[index]);
  }
};

// Files that were joined with `cat` repeat their header, each with its BOM.
template <typename Finder>
SJ_HOST_DEVICE bool repeats_header(RowSplitter<Finder>& splitter, Text text, std::uint32_t begin, TextsView header) {
  bool same = true;
  if (starts_with_bom(text, begin)) begin += 3;
  const Split row = splitter.split(begin, HeaderComparer{text.data, header, &same});
  return same && row.verdict == Verdict::kGood && row.fields == header.count;
}

// The verdict on a row that split well. `first` is its first field.
template <typename Finder>
SJ_HOST_DEVICE Verdict judge_row(RowSplitter<Finder>& splitter, Text text, std::uint32_t begin, std::uint32_t fields,
                                 Field first, const RowRules& rules) {
  if (may_be_header(text.data[begin], rules) &&
      (starts_with_bom(text, begin) || field_equals(text.data, first, rules.header[0])) &&
      repeats_header(splitter, text, begin, rules.header)) {
    return Verdict::kRepeatsHeader;
  }
  return fields == rules.width ? Verdict::kGood : Verdict::kWrongWidth;
}

template <typename Allocate>
SJ_HOST_DEVICE Cell project_text(const char* text, const Field* fields, Projection run, char delimiter,
                                 Allocate allocate) {
  Cell cell{nullptr, run.last - run.first, 0};
  bool as_it_came = delimiter == run.format.delimiter;
  for (std::uint32_t index = run.first; index <= run.last; ++index) {
    const FieldShape shape = shape_of(text, fields[index], run.format);
    if (run.first == run.last && shape.as_it_came) {
      return {text + fields[index].begin - (shape.quoted ? 1 : 0), shape.size, shape.flags};
    }
    cell.size += shape.size;
    cell.flags |= shape.flags;
    as_it_came = as_it_came && shape.as_it_came && shape.quoted == fields[index].quoted;
  }
  if (as_it_came) return {text + fields[run.first].begin - (fields[run.first].quoted ? 1 : 0), cell.size, cell.flags};
  char* to = allocate(cell.size);
  if (to == nullptr) return {};
  cell.data = to;
  for (std::uint32_t index = run.first; index <= run.last; ++index) {
    if (index != run.first) *to++ = run.format.delimiter;
    to = write_field(text, fields[index], shape_of(text, fields[index], run.format), to);
  }
  return cell;
}

// Takes a field that is unquoted already.
template <typename Allocate>
SJ_HOST_DEVICE Cell project_value(Cell value, Role role, const RowRules& rules, Allocate allocate) {
  if (role == Role::kKey && rules.normalization.any()) value = normalized(value, rules.normalization, allocate);
  const TextsView nulls = role == Role::kKey ? rules.key_nulls : rules.value_nulls;
  return value.size == 0 || nulls.contains(value) ? as_null(value) : value;
}

// `allocate` is as for normalized().
template <typename Allocate>
SJ_HOST_DEVICE Cell project(const char* text, const Field* fields, Projection projection, const RowRules& rules,
                            Allocate allocate) {
  if (projection.role == Role::kText) return project_text(text, fields, projection, rules.dialect.delimiter, allocate);
  const Field field = fields[projection.first];
  Cell value{text + field.begin, field.end - field.begin, 0};
  if (field.quoted && field.special) {
    char* to = allocate(value.size);
    if (to == nullptr) return {};
    value = {to, unquote(text, field, to), 0};
  }
  return project_value(value, projection.role, rules, allocate);
}

}  // namespace saltjoin
