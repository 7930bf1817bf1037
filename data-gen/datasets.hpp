// The data sets of `saltjoin gen`. Each member is the flag of the same name: see docs/generator.md.
#pragma once

#include <cstdint>
#include <vector>

#include "data-gen/table.hpp"

namespace saltjoin::gen {

constexpr std::uint64_t kMostRows = 1'000'000'000'000;  // In one table.

enum class Keys : std::uint8_t { kDigits, kSparse, kUuid, kText };

struct Retail {
  std::uint64_t orders = 1'000'000;
  std::uint64_t products = 50'000;  // At least 1.
  std::uint64_t users = 0;
  double hot = 0;
  double missing = 0;
  double null_keys = 0;
  double zipf = 0;
  std::uint64_t duplicates = 1;  // At least 1.
  Keys keys = Keys::kDigits;
  std::uint64_t extra_columns = 0;
  Format format = Format::kTsv;  // Or kQuotedCsv.
  std::uint64_t seed = 1;
};

struct Cities {
  std::uint64_t rows = 1'000'000;
  double hot = 0.4;
  std::uint64_t seed = 1;
};

struct Prices {
  std::uint64_t orders = 1'000'000;
  std::uint64_t prices = 100'000;
  std::uint64_t products = 5'000;  // At least 1.
  double hot = 0;
  std::uint64_t seed = 1;
};

struct DbBench {
  std::uint64_t rows = 10'000'000;  // At least 1.
  std::uint64_t seed = 1;
};

// Throws a usage error if options contradict each other.
std::vector<Table> tables(const Retail& retail);
std::vector<Table> tables(const Cities& cities);
std::vector<Table> tables(const Prices& prices);
std::vector<Table> tables(const DbBench& bench);

}  // namespace saltjoin::gen
