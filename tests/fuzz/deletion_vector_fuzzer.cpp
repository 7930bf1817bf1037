// Gives any bytes to the decoders of deletion vectors. They must be refused, or give ranges that rise and lie apart.
#include <cstdint>
#include <cstdlib>

#include "delta/deletion_vector.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace saltjoin;
  using namespace saltjoin::delta;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (const auto decoded = decode_z85(bytes); decoded && decoded->size() * 5 != size * 4) std::abort();

  const std::optional<RowRanges> ranges = decode_deletion_vector(bytes);
  if (!ranges || ranges->empty()) return 0;
  for (std::size_t at = 0; at < ranges->size(); ++at) {
    const RowRange range = (*ranges)[at];
    if (range.begin >= range.end || (at != 0 && range.begin <= (*ranges)[at - 1].end)) std::abort();
  }
  const std::uint64_t end = ranges->back().end;
  const std::uint64_t cut = ranges->front().begin + (end - ranges->front().begin + 1) / 2;
  const std::uint64_t after = cut == end ? 0 : count_rows(overlap(*ranges, {cut, end}));
  if (count_rows(overlap(*ranges, {0, cut})) + after != count_rows(*ranges)) std::abort();
  return 0;
}
