#include "data-gen/datasets.hpp"
#include "data-gen/random.hpp"
#include "data-gen/words.hpp"

namespace saltjoin::gen {

std::vector<Table> tables(const Cities& cities) {
  constexpr std::uint64_t kLongestVisitSeconds = 1800;
  const auto visit = [cities, other_rank = Zipf(kCityCount - 1, 1), city_of_rank = Shuffle(kCityCount, cities.seed)](
                         std::uint64_t row, RowWriter& out) {
    Random random(cities.seed, row);
    out.number(row + 1).end_field();
    add_city(out, city_of_rank(random.fraction() < cities.hot ? 0 : 1 + other_rank(random))).end_field();
    out.number(1 + random.below(kLongestVisitSeconds)).end_field();
  };
  return {{"visits", Format::kTsv, {"visit_id", "city", "seconds"}, cities.rows, visit}};
}

}  // namespace saltjoin::gen
