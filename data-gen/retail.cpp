#include <fmt/format.h>

#include <optional>

#include "data-gen/datasets.hpp"
#include "data-gen/random.hpp"
#include "data-gen/words.hpp"
#include "job/message.hpp"

namespace saltjoin::gen {
namespace {

// Each use of the seed has a sequence of its own, so that one option leaves the other columns as they were.
enum class Use : std::uint8_t { kOrder, kChoice, kRanking, kProduct, kProductOrder, kUser, kUserOrder, kExtra };

std::uint64_t seed_for(const Retail& retail, Use use) { return mix(retail.seed) + static_cast<std::uint64_t>(use); }

// Version 4 in form. All 64 bits of mix(id) are in it, so no two ids share one.
void add_uuid(RowWriter& out, std::uint64_t id) {
  const std::uint64_t unique = mix(id + 1);
  const std::uint64_t filler = mix(unique);
  out.digits<16>(unique >> 32, 8).add("-").digits<16>(unique >> 16, 4).add("-4").digits<16>(filler >> 52, 3).add("-");
  out.digits<16>(0x8000 | (filler >> 32 & 0x3FFF), 4).add("-").digits<16>(unique, 4).digits<16>(filler, 8);
}

// Each step permutes the numbers below 2^63, so no two ids share one, and all fit a signed word.
std::uint64_t sparse_id(std::uint64_t id) {
  constexpr std::uint64_t kMask = ~std::uint64_t{0} >> 1;
  const std::uint64_t spread = (id + 1) * 0xBF58476D1CE4E5B9 & kMask;
  return (spread ^ spread >> 29) * 0x94D049BB133111EB & kMask;
}

void write_key(RowWriter& out, Keys keys, std::uint64_t id) {
  out.quote();
  if (keys == Keys::kUuid) {
    add_uuid(out, id);
  } else if (keys == Keys::kText) {
    Random random(0, id);
    out.add(random.pick(kCityStems)).add("-");
    out.add(random.pick(kThings)).add("-").number(id + 1);
  } else {
    out.number(keys == Keys::kSparse ? sparse_id(id) : id + 1);
  }
  out.quote().end_field();
}

// Counts, words and dates in turn.
void write_extra_columns(const Retail& retail, std::uint64_t row, RowWriter& out) {
  Random random(seed_for(retail, Use::kExtra), row);
  for (std::uint64_t column = 0; column < retail.extra_columns; ++column) {
    if (column % 3 == 0) {
      out.number(random.below(100'000));
    } else if (column % 3 == 1) {
      out.quote().add(random.pick(kVariants)).quote();
    } else {
      const std::uint64_t day = random.below(std::uint64_t{10} * 12 * 28);
      out.number(2015 + day / 28 / 12).add("-").digits(1 + day / 28 % 12, 2).add("-").digits(1 + day % 28, 2);
    }
    out.end_field();
  }
}

// Which product an order names. Ids from `products` on are those that no product has.
class ProductChoice {
 public:
  explicit ProductChoice(const Retail& retail)
      : retail_(retail),
        hot_ranks_(retail.hot > 0 && retail.products > 1 ? 1 : 0),
        zipf_(retail.products - hot_ranks_, retail.zipf),
        id_of_rank_(retail.products, seed_for(retail, Use::kRanking)) {}

  std::optional<std::uint64_t> operator()(std::uint64_t row) const {
    Random random(seed_for(retail_, Use::kChoice), row);
    const double draw = random.fraction();
    if (draw < retail_.hot) return id_of_rank_(0);
    if (draw < retail_.hot + retail_.null_keys) return std::nullopt;
    if (draw < retail_.hot + retail_.null_keys + retail_.missing) {
      return retail_.products + random.below(retail_.products);
    }
    return id_of_rank_(hot_ranks_ + (retail_.zipf > 0 ? zipf_(random) : random.below(retail_.products - hot_ranks_)));
  }

 private:
  Retail retail_;
  std::uint64_t hot_ranks_;  // The hot product gets its share and no more, unless it is the only one.
  Zipf zipf_;
  Shuffle id_of_rank_;
};

Table orders(const Retail& retail) {
  std::vector<std::string> columns = {"order_id", "product_id", "amount"};
  if (retail.users > 0) columns.emplace_back("user_id");
  for (std::uint64_t extra = 1; extra <= retail.extra_columns; ++extra)
    columns.push_back(fmt::format("extra{}", extra));
  const auto order = [retail, product_of = ProductChoice(retail)](std::uint64_t row, RowWriter& out) {
    Random random(seed_for(retail, Use::kOrder), row);
    out.number(row + 1).end_field();
    if (const auto product = product_of(row)) {
      write_key(out, retail.keys, *product);
    } else {
      out.end_field();
    }
    out.money(100 + random.below(49'900)).end_field();
    if (retail.users > 0) write_key(out, retail.keys, random.below(retail.users));
    write_extra_columns(retail, row, out);
  };
  return {"orders", retail.format, columns, retail.orders, order};
}

Table products(const Retail& retail) {
  const std::uint64_t rows = retail.products * retail.duplicates;
  const Shuffle place_of_row(rows, seed_for(retail, Use::kProductOrder));
  const auto product = [retail, place_of_row](std::uint64_t row, RowWriter& out) {
    const std::uint64_t place = place_of_row(row);
    Random random(seed_for(retail, Use::kProduct), place);
    write_key(out, retail.keys, place % retail.products);
    out.quote().add(random.pick(kMaterials)).add(" ");
    out.add(random.pick(kThings)).add(" ");
    out.number(1 + random.below(9'999));
    const std::uint64_t form = random.below(16);
    if (form == 0 && retail.format == Format::kQuotedCsv) out.add("\"\"");  // Inches.
    if (form >= 14) out.add(", ").add(random.pick(kVariants));
    out.quote().end_field();
    out.money(100 + random.below(9'900)).end_field();
  };
  return {"products", retail.format, {"id", "name", "price"}, rows, product};
}

Table users(const Retail& retail) {
  const Shuffle id_of_row(retail.users, seed_for(retail, Use::kUserOrder));
  const auto user = [retail, id_of_row](std::uint64_t row, RowWriter& out) {
    Random random(seed_for(retail, Use::kUser), row);
    write_key(out, retail.keys, id_of_row(row));
    out.quote().add(random.pick(kGivenNames)).add(" ");
    out.add(random.pick(kFamilyNames)).quote().end_field();
    add_city(out.quote(), random.below(kCityCount)).quote().end_field();
  };
  return {"users", retail.format, {"id", "name", "city"}, retail.users, user};
}

}  // namespace

std::vector<Table> tables(const Retail& retail) {
  constexpr double kRounding = 1e-9;  // Shares such as 0.1 are not exact in binary.
  if (const double shares = retail.hot + retail.missing + retail.null_keys; shares > 1 + kRounding) {
    fail_usage(fmt::format("--hot, --missing and --null-keys are shares of all orders, but add up to {:g}", shares));
  }
  if (retail.duplicates > kMostRows / retail.products) {
    fail_usage("--products times --duplicates is more than " + counted(kMostRows, "row"));
  }
  std::vector<Table> all = {orders(retail), products(retail)};
  if (retail.users > 0) all.push_back(users(retail));
  return all;
}

}  // namespace saltjoin::gen
