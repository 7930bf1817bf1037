#include "exec/text/partition_cells.hpp"

#include <deque>

#include "io/fs/partitions.hpp"

namespace saltjoin {

Column partition_column(Lane& lane, const TextInput& input, std::size_t file, const Projection& projection,
                        const ParsePlan& plan, std::uint32_t rows) {
  // The values become the unquoted fields of a row.
  std::string row;
  std::vector<Field> fields;
  for (std::uint32_t column = projection.first; column <= projection.last; ++column) {
    const std::string& name = input.shape().schema.partition_names[column - kPartitionColumns];
    const auto begin = static_cast<std::uint32_t>(row.size());
    row += partition_value(input.files()[file], name).value_or("");
    fields.push_back({begin, static_cast<std::uint32_t>(row.size()), false, true});
    row += projection.format.delimiter;
  }
  row.append(kSlackBytes, '\0');
  RowRules rules = plan.rules(false);
  rules.dialect = {};
  std::deque<std::string> buffers;
  const auto allocate = [&](std::uint32_t size) { return buffers.emplace_back(size + kSlackBytes, '\0').data(); };
  const Projection of_row{projection.role, 0, projection.last - projection.first, projection.format};
  return lane.repeat(project(row.data(), fields.data(), of_row, rules, allocate), rows);
}

}  // namespace saltjoin
