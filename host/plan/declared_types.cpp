#include "plan/declared_types.hpp"

#include <algorithm>

#include "job/declarations.hpp"

namespace saltjoin {

void bind_declared_types(const Job& job, Catalog& catalog, Query& query) {
  const auto takes = [&](std::uint32_t input, const Declaration& declaration) {
    const std::optional<InputColumn> column = catalog.look_up(declaration.column, {input});
    const std::vector<Declaration> own = split_declarations(job.inputs[input].types);
    const auto is_same = [&](const Declaration& other) { return other.column.typed == declaration.column.typed; };
    const std::vector<ColumnType>& types = catalog.schema(input).types;
    return column && std::ranges::any_of(own, is_same) && (types.empty() || types[column->index].is_text());
  };
  for (std::uint32_t input = 0; input < job.inputs.size(); ++input) {
    for (const Declaration& declaration : split_declarations(job.inputs[input].types)) {
      // Without a letter, all inputs get the same list, and each takes from it the columns that it has.
      bool is_taken = false;
      for (std::uint32_t other = 0; other < job.inputs.size(); ++other) is_taken |= takes(other, declaration);
      if (is_taken && !takes(input, declaration)) continue;
      const InputColumn column = catalog.find(declaration.column, {input});
      if (!query.declared.insert(column).second) refuse_name(declaration.column, "is given a type twice");
      if (const ColumnType own = query.column_type(column); !own.is_text()) {
        refuse_name(declaration.column, "is " + own.name() + " in its file, and only text can be given a type");
      }
      query.column_types[column] = declaration.type;
    }
  }
}

}  // namespace saltjoin
