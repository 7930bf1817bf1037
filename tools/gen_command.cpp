#include <fmt/format.h>

#include <thread>

#include "command.hpp"
#include "data-gen/datasets.hpp"
#include "data-gen/files.hpp"
#include "job/message.hpp"
#include "values.hpp"

namespace saltjoin {
namespace {

constexpr std::uint64_t kMostExtraColumns = 100'000;
constexpr double kSteepestZipf = 10;
constexpr const char* kKeyShapes = "digits|sparse|uuid|text";  // In the order of gen::Keys.
constexpr const char* kFormats = "tsv|csv";

// These leave `value` at its default if the option was not given.
void read_count(const Arguments& arguments, const std::string& option, std::uint64_t& value, std::uint64_t least = 0,
                std::uint64_t most = gen::kMostRows) {
  if (const auto text = arguments.one(option)) value = parse_count(option, *text, least, most);
}

void read_real(const Arguments& arguments, const std::string& option, double& value, double most = 1) {
  if (const auto text = arguments.one(option)) value = parse_real(option, *text, 0, most);
}

gen::Retail read_retail(const Arguments& arguments) {
  gen::Retail retail;
  read_count(arguments, "--orders", retail.orders);
  read_count(arguments, "--products", retail.products, 1);
  read_count(arguments, "--users", retail.users);
  read_count(arguments, "--duplicates", retail.duplicates, 1);
  read_count(arguments, "--extra-columns", retail.extra_columns, 0, kMostExtraColumns);
  read_real(arguments, "--hot", retail.hot);
  read_real(arguments, "--missing", retail.missing);
  read_real(arguments, "--null-keys", retail.null_keys);
  read_real(arguments, "--zipf", retail.zipf, kSteepestZipf);
  if (const auto keys = arguments.one("--keys")) {
    retail.keys = static_cast<gen::Keys>(parse_choice("--keys", *keys, kKeyShapes));
  }
  if (const auto format = arguments.one("--format")) {
    retail.format = parse_choice("--format", *format, kFormats) == 0 ? gen::Format::kTsv : gen::Format::kQuotedCsv;
  }
  return retail;
}

gen::Cities read_cities(const Arguments& arguments) {
  gen::Cities cities;
  read_count(arguments, "--rows", cities.rows);
  read_real(arguments, "--hot", cities.hot);
  return cities;
}

gen::Prices read_prices(const Arguments& arguments) {
  gen::Prices prices;
  read_count(arguments, "--orders", prices.orders);
  read_count(arguments, "--prices", prices.prices);
  read_count(arguments, "--products", prices.products, 1);
  read_real(arguments, "--hot", prices.hot);
  return prices;
}

gen::DbBench read_dbbench(const Arguments& arguments) {
  gen::DbBench bench;
  read_count(arguments, "--rows", bench.rows, 1);
  return bench;
}

gen::Destination read_destination(const Arguments& arguments) {
  std::uint64_t threads = std::thread::hardware_concurrency();
  read_count(arguments, "--threads", threads, 1, kMostThreads);
  const std::string directory = arguments.one("--output").value_or(".");
  if (directory.empty() || directory == "-") fail_usage("--output: gen writes files, so it needs a directory");
  return {directory, arguments.has("--overwrite"), static_cast<unsigned>(threads)};
}

// Adds what all data sets have in common.
template <typename DataSet>
Command data_set_command(Command command, DataSet (*read)(const Arguments&)) {
  command.options.insert(
      command.options.end(),
      {{"--seed", "N", "Chooses the data; one seed gives the same bytes anywhere (default 1)"},
       {"--output", "DIR", "Where to write the files (default: the current directory)", Repeat::kOnce, "-o"},
       {"--overwrite", "", "Replace files that exist"},
       {"--threads", "N", "Threads that make rows (default: one for each core)"},
       {"--quiet", "", "Do not list the files written"}});
  command.run = [read](const Arguments& arguments, const RunOptions&, std::ostream& messages) {
    DataSet data_set = read(arguments);
    read_count(arguments, "--seed", data_set.seed, 0, kNoMaximum);
    const auto files = gen::write_files(gen::tables(data_set), read_destination(arguments));
    if (arguments.has("--quiet")) return;
    for (const gen::WrittenFile& file : files) {
      messages << fmt::format("{}: {}, {}\n", printable(file.path.native()), counted(file.rows, "row"),
                              size_text(file.bytes));
    }
  };
  return command;
}

Command retail_command() {
  return data_set_command(
      {"retail",
       "Write orders.tsv (id, product id, amount) and products.tsv (id, name, price)",
       {"saltjoin gen retail --orders 200M --products 10M --hot 0.3 -o data/",
        "saltjoin gen retail --users 10K --keys uuid --format csv -o data/"},
       {{"--orders", "N", "Rows of orders (default 1M)"},
        {"--products", "N", "Distinct products (default 50K)"},
        {"--users", "N", "Also write users.tsv (id, name, city), and a user id in each order"},
        {"--hot", "SHARE", "Share of the orders, from 0 to 1, that name one product"},
        {"--missing", "SHARE", "Share of the orders that name a product that does not exist"},
        {"--null-keys", "SHARE", "Share of the orders with an empty product id"},
        {"--zipf", "S", "Spread the other orders by Zipf's law with exponent S (default 0: evenly)"},
        {"--duplicates", "N", "Rows of products for each id (default 1)"},
        {"--keys", kKeyShapes, "The shape of product and user ids (default digits)"},
        {"--extra-columns", "N", "Add N columns to each order"},
        {"--format", kFormats, "csv has headers, and quotes keys and text (default tsv)"}}},
      read_retail);
}

Command cities_command() {
  return data_set_command({"cities",
                           "Write visits.tsv (id, city, seconds), a skewed log",
                           {"saltjoin gen cities --rows 40M --hot 0.4 -o data/"},
                           {{"--rows", "N", "Visits (default 1M)"},
                            {"--hot", "SHARE", "Share of the visits, from 0 to 1, in one city (default 0.4)"}}},
                          read_cities);
}

Command prices_command() {
  return data_set_command({"prices",
                           "Write orders.tsv (id, product id, time) and prices.tsv (product id, valid from, price)",
                           {"saltjoin gen prices --orders 20M --prices 2M --products 100K -o data/"},
                           {{"--orders", "N", "Rows of orders (default 1M)"},
                            {"--prices", "N", "Rows of prices (default 100K)"},
                            {"--products", "N", "Distinct products (default 5K)"},
                            {"--hot", "SHARE", "Share of the rows of both files, from 0 to 1, that name one product"}}},
                          read_prices);
}

Command dbbench_command() {
  return data_set_command({"dbbench",
                           "Write the db-benchmark join tables: x.csv, small.csv, medium.csv and big.csv",
                           {"saltjoin gen dbbench --rows 100M -o data/"},
                           {{"--rows", "N", "Rows of x and of big (default 10M)"}}},
                          read_dbbench);
}

}  // namespace

Command gen_command() {
  return {.name = "gen",
          .summary = "Write test data",
          .examples = {"saltjoin gen retail --orders 200M --products 10M --hot 0.3 -o data/"},
          .subcommands = {retail_command(), cities_command(), prices_command(), dbbench_command()}};
}

}  // namespace saltjoin
