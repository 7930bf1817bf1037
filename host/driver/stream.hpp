// Rows that are pulled: whoever takes them names the columns, and only those are ever made.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "driver/crew.hpp"
#include "job/query.hpp"

namespace saltjoin {

// Something that can be made from a row of one input.
struct Slot {
  std::uint32_t input = 0;
  Projection projection;

  friend bool operator<(const Slot& a, const Slot& b);
};

// The first of these slots whose input has a row.
using Wanted = std::vector<Slot>;

Wanted wanted_as(Role role, const Choices& choices, Format format = {});
Wanted position_in(std::uint32_t input);
std::vector<Wanted> positions_in(const std::vector<std::uint32_t>& inputs);
std::vector<Wanted> left_key(const Query& query, std::size_t step);
std::vector<Wanted> right_key(const Query& query, std::size_t step);

// Columns to pull, each once.
class ColumnSet {
 public:
  ColumnSet() = default;
  // These keep their places, even if they repeat.
  explicit ColumnSet(const std::vector<Wanted>& leading);

  std::uint32_t add(const Wanted& column);
  std::vector<std::uint32_t> add(const std::vector<Wanted>& columns);
  [[nodiscard]] const std::vector<Wanted>& columns() const { return columns_; }
  [[nodiscard]] std::uint32_t width() const { return static_cast<std::uint32_t>(columns_.size()); }

 private:
  std::vector<Wanted> columns_;
  std::map<Wanted, std::uint32_t> places_;
};

// Never gets zero rows. They last until it returns.
using Consumer = std::function<void(Task&, const Rows&)>;

class Stream {
 public:
  virtual ~Stream() = default;

  // Whether rows come in the order of their positions, ticket by ticket.
  [[nodiscard]] virtual bool is_in_order() const = 0;
  // Hands all rows to the consumer, from all workers. A stream can be pulled once.
  void pull(const std::vector<Wanted>& columns, std::size_t batch_bytes, const Consumer& consumer);

 protected:
  virtual void produce(const std::vector<Slot>& slots, std::size_t batch_bytes, const Consumer& consumer) = 0;
};

}  // namespace saltjoin
