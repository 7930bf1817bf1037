// Makes views of texts: of the fields that have a declared type, and of untyped ones that an operator parses or groups.
#pragma once

#include <optional>
#include <span>

#include "engine/arena.hpp"
#include "exec/views/view_batch.hpp"
#include "logical/expression.hpp"
#include "row/column_view.hpp"
#include "row/convert.hpp"

namespace saltjoin {

// `how` is a cast. None if its type has no layout, or if a field does not fit that or the type.
std::optional<ColumnView> view_of_fields(std::span<const Cell> fields, const Conversion& how, Arena& arena);

// Whether parse_once() takes this node: a text column that is read as numbers, dates or timestamps.
bool is_parsed_column(const Expression& node);
bool has_parsed_column(const Expression& expression);

// A column of texts as units, which are added to the rows unless they have them. There are none unless each text is
// null or of a plain form. Numbers must also have one scale, since a result keeps the decimals of its own row.
std::optional<ColumnView> parse_once(ViewBatch& rows, std::uint32_t column, Op conversion, char point, Arena& arena);

// For a sum of all these rows, which has the most decimals of any. None unless each is null or of a plain form.
std::optional<ColumnView> numbers_at_finest_scale(std::span<const Cell> texts, char point, Arena& arena);

// A column of texts as codes. None if they have many values, or long ones.
std::optional<ColumnView> codes_of_texts(std::span<const Cell> texts, Arena& arena);

}  // namespace saltjoin
