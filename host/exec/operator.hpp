// Rows that are pulled: whoever takes them names the columns, and only those are ever made.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "plan/query.hpp"
#include "runtime/worker_pool.hpp"

namespace saltjoin {

// Something that can be made from a row of one input.
struct ColumnRef {
  std::uint32_t input = 0;
  Projection projection;

  friend bool operator<(const ColumnRef& a, const ColumnRef& b);
};

// The first of these slots whose input has a row.
using OutputColumn = std::vector<ColumnRef>;

OutputColumn wanted_as(Role role, const Choices& choices, Format format = {});
OutputColumn position_in(std::uint32_t input);
std::vector<OutputColumn> positions_in(const std::vector<std::uint32_t>& inputs);
std::vector<OutputColumn> left_key(const Query& query, std::size_t step);
std::vector<OutputColumn> right_key(const Query& query, std::size_t step);

// Columns to pull, each once.
class ColumnSet {
 public:
  ColumnSet() = default;
  // These keep their places, even if they repeat.
  explicit ColumnSet(const std::vector<OutputColumn>& leading);

  std::uint32_t add(const OutputColumn& column);
  std::vector<std::uint32_t> add(const std::vector<OutputColumn>& columns);
  [[nodiscard]] const std::vector<OutputColumn>& columns() const { return columns_; }
  [[nodiscard]] std::uint32_t width() const { return static_cast<std::uint32_t>(columns_.size()); }

 private:
  std::vector<OutputColumn> columns_;
  std::map<OutputColumn, std::uint32_t> places_;
};

// Never gets zero rows. They last until it returns.
using Consumer = std::function<void(Task&, const Rows&)>;

class Operator {
 public:
  virtual ~Operator() = default;

  // Whether rows come in the order of their positions, batch_index by batch_index.
  [[nodiscard]] virtual bool is_in_order() const = 0;
  // Hands all rows to the consumer, from all workers. A stream can be pulled once.
  void pull(const std::vector<OutputColumn>& columns, std::size_t batch_bytes, const Consumer& consumer);

 protected:
  virtual void produce(const std::vector<ColumnRef>& slots, std::size_t batch_bytes, const Consumer& consumer) = 0;
};

}  // namespace saltjoin
