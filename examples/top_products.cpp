// Prints the three products with the most orders in the tables of `saltjoin gen retail`.
#include <iostream>
#include <saltjoin/saltjoin.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: top_products ORDERS PRODUCTS\n";
    return 2;
  }
  const saltjoin::Job job{
      .inputs = {{.path = argv[1]}, {.path = argv[2]}},
      .steps = {{.on = "2=1"}},
      .aggregation = {.group_by = "b.2", .agg = "count:orders", .order_by = "orders:desc", .limit = 3}};
  try {
    const saltjoin::Counters counters = saltjoin::run(job);
    std::cerr << counters.steps[0].rows_joined << " orders joined on the " << counters.device << '\n';
    return 0;
  } catch (const saltjoin::Error& error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(error.status());
  }
}
