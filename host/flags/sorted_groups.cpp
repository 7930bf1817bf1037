#include "flags/sorted_groups.hpp"

#include <algorithm>

#include "job/message.hpp"
#include "logical/building.hpp"

namespace saltjoin {

ColumnId SortedGroups::over_partition(PartitionCall call, std::string_view text) {
  logical::Window wanted;
  for (const logical::Aggregate::Group& group : query_.aggregate->groups) wanted.partition.push_back(group.source);
  for (PartitionCall::Key& key : call.order)
    wanted.order.push_back({rows_.column_for(std::move(key.value), query_.aggregated), key.descending});
  const auto sorts_alike = [&](const logical::Window& other) {
    return std::ranges::equal(other.order, wanted.order, [](logical::OrderKey a, logical::OrderKey b) {
      return a.column == b.column && a.descending == b.descending;
    });
  };
  auto window = std::ranges::find_if(query_.windows, sorts_alike);
  if (window == query_.windows.end()) window = query_.windows.insert(window, wanted);
  std::optional<ColumnId> argument;
  if (call.argument) argument = rows_.column_for(*call.argument, query_.aggregated);
  return window->calls.emplace_back(window_call_for(query_.columns, call, argument, printable(text))).result;
}

ColumnId SortedGroups::least(Term value, std::string_view text) {
  const Function function = is_held_as_decimal(value.value.type) ? Function::kMin : Function::kMinText;
  const logical::Aggregate::Call call{
      .function = function, .argument = rows_.column_for(std::move(value), query_.picked), .text = printable(text)};
  return logical::add_call(query_.columns, *query_.aggregate, call, call.text);
}

}  // namespace saltjoin
