// Random expressions, each as it is typed and as a tree for the naive reference, and random tables for them to read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "naive/expression.hpp"
#include "random/dice.hpp"

namespace saltjoin::test {

// The columns of each table, in this order.
enum class Content : std::uint8_t { kId, kKey, kWhole, kNumber, kDate, kWords };

struct TableShape {
  std::size_t rows = 0;
  std::size_t keys = 1;
  std::size_t hot_percent = 0;
  std::size_t bad_percent = 0;  // Of the numbers and dates, those that are none.
};

// Its columns are called a_id, a_key and so on.
naive::Table draw_typed_table(Dice& dice, char letter, const TableShape& shape);

struct Drawn {
  naive::Expression tree;
  std::string text;
  int binding = 0;  // How tightly its outermost operator binds. Parentheses are written only where this asks for them.
};

class ExpressionAuthor {
 public:
  // Its expressions read the tables of these inputs.
  ExpressionAuthor(Dice& dice, std::vector<std::size_t> inputs) : dice_(dice), inputs_(std::move(inputs)) {}

  Drawn column(Content content);
  Drawn typed(naive::Type type, std::size_t depth);
  Drawn any(std::size_t depth);
  // An aggregate, or an expression of some.
  Drawn total(std::size_t depth);
  Drawn condition_on_totals();

  Drawn infix(const std::string& op, naive::Type type, Drawn left, Drawn right);
  Drawn call(const std::string& name, naive::Type type, std::vector<Drawn> arguments);

 private:
  Drawn constant(naive::Type type);
  Drawn whole(long long least, long long most);
  Drawn loose(naive::Type type, std::size_t depth);
  Drawn number(std::size_t depth);
  Drawn text(std::size_t depth);
  Drawn date(std::size_t depth);
  Drawn condition(std::size_t depth);
  Drawn comparison(std::size_t depth);
  Drawn predicate(std::size_t depth);
  Drawn choice(naive::Type type, std::size_t depth);
  Drawn aggregate(bool is_number);
  Drawn prefix(const std::string& op, naive::Type type, Drawn operand);
  naive::Type value_type();
  std::string keyword(std::string word);

  Dice& dice_;
  std::vector<std::size_t> inputs_;
};

}  // namespace saltjoin::test
