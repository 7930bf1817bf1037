#include "data-gen/datasets.hpp"
#include "data-gen/random.hpp"

namespace saltjoin::gen {
namespace {

// Ten years, of which each month has only its first 28 days.
constexpr std::uint64_t kDaySeconds = 86'400;
constexpr std::uint64_t kAllSeconds = kDaySeconds * 28 * 12 * 10;
constexpr std::uint64_t kMostPriceCents = 50'000;

RowWriter& add_time(RowWriter& out, std::uint64_t second) {
  const std::uint64_t day = second / kDaySeconds;
  out.number(2015 + day / 28 / 12).add("-").digits(1 + day / 28 % 12, 2).add("-").digits(1 + day % 28, 2).add("T");
  return out.digits(second / 3600 % 24, 2).add(":").digits(second / 60 % 60, 2).add(":").digits(second % 60, 2);
}

RowWriter& add_product(RowWriter& out, const Prices& prices, Random& random) {
  return out.number(1 + (random.fraction() < prices.hot ? 0 : random.below(prices.products)));
}

}  // namespace

std::vector<Table> tables(const Prices& prices) {
  const auto order = [prices](std::uint64_t row, RowWriter& out) {
    Random random(prices.seed, row);
    out.number(row + 1).end_field();
    add_product(out, prices, random).end_field();
    add_time(out, random.below(kAllSeconds)).end_field();
  };
  const auto price = [prices, second_of = Shuffle(kAllSeconds, prices.seed)](std::uint64_t row, RowWriter& out) {
    Random random(prices.seed, kMostRows + row);
    add_product(out, prices, random).end_field();
    add_time(out, second_of(row % kAllSeconds)).end_field();
    out.money(1 + random.below(kMostPriceCents)).end_field();
  };
  return {{"orders", Format::kTsv, {"order_id", "product_id", "time"}, prices.orders, order},
          {"prices", Format::kTsv, {"product_id", "valid_from", "price"}, prices.prices, price}};
}

}  // namespace saltjoin::gen
