#include "support/orders.hpp"

#include "support/sandbox.hpp"

namespace saltjoin::test {

Orders make_orders(std::size_t orders, std::size_t products, std::size_t hot_percent) {
  Orders tables;
  for (std::size_t i = 0; i < products; ++i) {
    tables.products += "p" + std::to_string(i) + ",item " + std::to_string(i) + "\n";
  }
  for (std::size_t i = 0; i < orders; ++i) {
    const std::string product = std::to_string(i % 100 < hot_percent ? 0 : i % products);
    const std::string row = "o" + std::to_string(i) + ",p" + product;
    tables.orders.append(row).append("\n");
    tables.joined.append(row).append(",item ").append(product).append("\n");
  }
  return tables;
}

Orders write_orders(std::size_t orders, std::size_t products, std::size_t hot_percent) {
  Orders tables = make_orders(orders, products, hot_percent);
  write_file("orders.csv", tables.orders);
  write_file("products.csv", tables.products);
  return tables;
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  for (std::size_t i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace saltjoin::test
