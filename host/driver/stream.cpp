#include "driver/stream.hpp"

#include <tuple>

namespace saltjoin {

bool operator<(const Slot& a, const Slot& b) {
  const auto members = [](const Slot& slot) {
    const auto& [role, first, last, format] = slot.projection;
    return std::tuple(slot.input, role, first, last, format.delimiter, format.quotes, format.only_field);
  };
  return members(a) < members(b);
}

Wanted wanted_as(Role role, const Choices& choices, Format format) {
  Wanted wanted;
  for (const InputColumn column : choices) wanted.push_back({column.input, {role, column.index, column.index, format}});
  return wanted;
}

Wanted position_in(std::uint32_t input) { return {{input, {Role::kPosition}}}; }

std::vector<Wanted> positions_in(const std::vector<std::uint32_t>& inputs) {
  std::vector<Wanted> positions;
  positions.reserve(inputs.size());
  for (const std::uint32_t input : inputs) positions.push_back(position_in(input));
  return positions;
}

std::vector<Wanted> left_key(const Query& query, std::size_t step) {
  std::vector<Wanted> key;
  for (const Choices& part : query.steps[step].left) key.push_back(wanted_as(Role::kKey, part));
  return key;
}

std::vector<Wanted> right_key(const Query& query, std::size_t step) {
  std::vector<Wanted> key;
  for (const std::uint32_t part : query.steps[step].right) {
    key.push_back(wanted_as(Role::kKey, {{static_cast<std::uint32_t>(step + 1), part}}));
  }
  return key;
}

ColumnSet::ColumnSet(const std::vector<Wanted>& leading) : columns_(leading) {
  for (std::uint32_t place = 0; place < width(); ++place) places_.emplace(leading[place], place);
}

std::uint32_t ColumnSet::add(const Wanted& column) {
  const auto [entry, is_new] = places_.emplace(column, width());
  if (is_new) columns_.push_back(column);
  return entry->second;
}

std::vector<std::uint32_t> ColumnSet::add(const std::vector<Wanted>& columns) {
  std::vector<std::uint32_t> places;
  places.reserve(columns.size());
  for (const Wanted& column : columns) places.push_back(add(column));
  return places;
}

void Stream::pull(const std::vector<Wanted>& columns, std::size_t batch_bytes, const Consumer& consumer) {
  std::vector<Slot> slots;
  std::map<Slot, std::uint32_t> places;
  std::vector<std::vector<std::uint32_t>> sources;
  for (const Wanted& column : columns) {
    std::vector<std::uint32_t>& choices = sources.emplace_back();
    for (const Slot& slot : column) {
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
