// A join of any size whose result is known without joining: order i is for product i mod the number of products.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace saltjoin::test {

struct Orders {
  std::string orders = "order,product\n";
  std::string products = "product,name\n";
  std::string joined = "order,product,name\n";
};

inline constexpr const char* kJoinOrders = "join orders.csv products.csv --on product";

// Of every hundred orders, the first `hot_percent` are for product p0 instead.
Orders make_orders(std::size_t orders, std::size_t products, std::size_t hot_percent = 0);

// Also writes orders.csv and products.csv.
Orders write_orders(std::size_t orders, std::size_t products, std::size_t hot_percent = 0);

std::string repeated(std::string_view text, std::size_t times);

}  // namespace saltjoin::test
