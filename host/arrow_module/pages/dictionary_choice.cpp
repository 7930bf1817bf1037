#include "arrow_module/pages/dictionary_choice.hpp"

#include <parquet/properties.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "row/key/key.hpp"

namespace saltjoin {

// A dictionary that outgrows its page is given up, and hashing its values was then in vain. The number of distinct
// values is estimated from those that a sample has once and twice, as Chao does.
bool dictionary_pays(std::span<const Cell> sample, bool has_texts) {
  constexpr std::uint64_t kMostCachedNumbers = 16 << 10;
  constexpr std::size_t kLeastRows = 256;
  if (sample.size() < kLeastRows) return true;
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t count = 0;
  };
  std::vector<Slot> slots(std::bit_ceil(2 * sample.size()));
  std::uint64_t bytes = 0;
  for (const Cell cell : sample) {
    const std::uint64_t hash = hash_part(0, cell);
    std::size_t at = scale_hash(hash, slots.size());
    while (slots[at].count != 0 && slots[at].hash != static_cast<std::uint32_t>(hash))
      at = (at + 1) & (slots.size() - 1);
    slots[at] = {static_cast<std::uint32_t>(hash), slots[at].count + 1};
    bytes += cell.size;
  }
  std::array<std::uint64_t, 4> seen{};  // The values that came never, once, twice and more often.
  for (const Slot slot : slots) ++seen[std::min(slot.count, 3U)];
  const std::uint64_t distinct = seen[1] + seen[2] + seen[3] + seen[1] * seen[1] / (2 * (seen[2] + 1));
  // With more values than the cache holds, looking up a number costs more than compressing it does.
  if (!has_texts && distinct > kMostCachedNumbers) return false;
  return distinct * (bytes / sample.size() + 4) < parquet::DEFAULT_DICTIONARY_PAGE_SIZE_LIMIT;
}

}  // namespace saltjoin
