#include "exec/operator.hpp"

#include <tuple>

namespace saltjoin {

bool operator<(const ColumnRef& a, const ColumnRef& b) {
  const auto members = [](const ColumnRef& slot) {
    const auto& [role, first, last, format] = slot.projection;
    return std::tuple(slot.input, role, first, last, format.delimiter, format.quotes, format.only_field);
  };
  return members(a) < members(b);
}

OutputColumn wanted_as(Role role, const Choices& choices, Format format) {
  OutputColumn wanted;
  for (const InputColumn column : choices) wanted.push_back({column.input, {role, column.index, column.index, format}});
  return wanted;
}

OutputColumn position_in(std::uint32_t input) { return {{input, {Role::kPosition}}}; }

std::vector<OutputColumn> positions_in(const std::vector<std::uint32_t>& inputs) {
  std::vector<OutputColumn> positions;
  positions.reserve(inputs.size());
  for (const std::uint32_t input : inputs) positions.push_back(position_in(input));
  return positions;
}

std::vector<OutputColumn> left_key(const Query& query, std::size_t step) {
  std::vector<OutputColumn> key;
  for (const Choices& part : query.steps[step].left) key.push_back(wanted_as(Role::kKey, part));
  return key;
}

std::vector<OutputColumn> right_key(const Query& query, std::size_t step) {
  std::vector<OutputColumn> key;
  for (const InputColumn part : query.steps[step].right) key.push_back(wanted_as(Role::kKey, {part}));
  return key;
}

ColumnSet::ColumnSet(const std::vector<OutputColumn>& leading) : columns_(leading) {
  for (std::uint32_t place = 0; place < width(); ++place) places_.emplace(leading[place], place);
}

std::uint32_t ColumnSet::add(const OutputColumn& column) {
  const auto [entry, is_new] = places_.emplace(column, width());
  if (is_new) columns_.push_back(column);
  return entry->second;
}

std::vector<std::uint32_t> ColumnSet::add(const std::vector<OutputColumn>& columns) {
  std::vector<std::uint32_t> places;
  places.reserve(columns.size());
  for (const OutputColumn& column : columns) places.push_back(add(column));
  return places;
}

void Operator::pull(const std::vector<OutputColumn>& columns, std::size_t batch_bytes, const Consumer& consumer) {
  std::vector<ColumnRef> slots;
  std::map<ColumnRef, std::uint32_t> places;
  std::vector<std::vector<std::uint32_t>> sources;
  for (const OutputColumn& column : columns) {
    std::vector<std::uint32_t>& choices = sources.emplace_back();
    for (const ColumnRef& slot : column) {
      const auto [entry, is_new] = places.emplace(slot, slots.size());
      if (is_new) slots.push_back(slot);
      choices.push_back(entry->second);
    }
  }
  produce(slots, batch_bytes, [&](Task& task, const Rows& made) {
    Rows rows{made.count, {}};
    rows.columns.reserve(sources.size());
    for (const std::vector<std::uint32_t>& choices : sources) {
      Column column = made.columns[choices[0]];
      for (const std::uint32_t other : std::span(choices).subspan(1)) {
        column = task.lane().coalesce(column, made.columns[other], made.count);
      }
      rows.columns.push_back(column);
    }
    consumer(task, rows);
  });
}

}  // namespace saltjoin
