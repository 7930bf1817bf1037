// Applies a conversion to a column. A thread converts each row, in a buffer of the row's own. Only the buffers of texts
// differ in size, and need a scan.
#include "cuda/algorithms.hpp"
#include "cuda/stages.hpp"

namespace saltjoin::gpu {

Converted convert_column(Work work, Column values, std::uint32_t count, const Conversion& conversion) {
  const Conversion how = conversion;
  const Span<const Cell> from(values, count);
  const bool may_lose_digits = how.kind == Conversion::Kind::kTotal || how.kind == Conversion::Kind::kCast;
  const std::uint64_t fixed_bytes = may_lose_digits || is_held_as_decimal(how.type) ? conversion_bytes({}, how) : 0;
  const auto bytes_of = [=] SJ_DEVICE(std::uint32_t row) { return conversion_bytes(from[row], how); };
  const Span<std::uint64_t> starts =
      fixed_bytes != 0 ? Span<std::uint64_t>() : starts_of<std::uint64_t>(work, count, bytes_of);
  const Span<char> buffers =
      work.take<char>(fixed_bytes != 0 ? count * fixed_bytes : fetch_total(work, starts, kImpossibleBytes));
  const Span<Cell> cells = work.take<Cell>(count);
  const auto convert_row = [=] SJ_DEVICE(std::uint32_t row) {
    char* buffer = buffers.data() + (fixed_bytes != 0 ? row * fixed_bytes : starts[row]);
    Precision precision = Precision::kAsAsked;
    cells[row] = convert(from[row], how, buffer, precision);
    return Sums<2>{{precision == Precision::kRounded ? 1U : 0U, precision == Precision::kOverflow ? 1U : 0U}};
  };
  Sums<2>* const inexact = (may_lose_digits ? work.take_zeros<Sums<2>>(1) : work.take<Sums<2>>(1)).data();
  launch_sum(work.stream(), count, convert_row, inexact);
  const Sums<2> found = may_lose_digits ? work.fetch(inexact) : Sums<2>{};
  return {cells.data(), found.of[0] != 0, found.of[1] != 0};
}

}  // namespace saltjoin::gpu
