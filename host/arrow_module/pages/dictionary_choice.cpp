#include "arrow_module/pages/dictionary_choice.hpp"

#include <parquet/properties.h>

#include <algorithm>
#include <array>
#include <vector>

#include "row/key/key.hpp"

namespace saltjoin {

// A dictionary that outgrows its page is given up, and hashing its values was then in vain. The number of distinct
// values is estimated from those that a sample has once and twice, as Chao does.
bool dictionary_pays(std::span<const Cell> sample, bool has_texts) {
  constexpr std::uint64_t kMostCachedNumbers = 16 << 10;
  constexpr std::size_t kLeastRows = 256;
  if (sample.size() < kLeastRows) return true;
  std::vector<std::uint64_t> hashes;
  std::uint64_t bytes = 0;
  for (const Cell cell : sample) {
    hashes.push_back(hash_part(0, cell));
    bytes += cell.size;
  }
  std::ranges::sort(hashes);
  std::array<std::uint64_t, 4> seen{};  // The values that came once, twice and more often.
  for (auto run = hashes.begin(), end = run; run != hashes.end(); run = end) {
    end = std::find_if(run, hashes.end(), [&](std::uint64_t hash) { return hash != *run; });
    ++seen[std::min<std::ptrdiff_t>(end - run, 3)];
  }
  const std::uint64_t distinct = seen[1] + seen[2] + seen[3] + seen[1] * seen[1] / (2 * (seen[2] + 1));
  // With more values than the cache holds, looking up a number costs more than compressing it does.
  if (!has_texts && distinct > kMostCachedNumbers) return false;
  return distinct * (bytes / sample.size() + 4) < parquet::DEFAULT_DICTIONARY_PAGE_SIZE_LIMIT;
}

}  // namespace saltjoin
