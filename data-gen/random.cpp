#include "data-gen/random.hpp"

#include <cmath>

namespace saltjoin::gen {
namespace {

// std::pow differs between C libraries in its last bit. Products and square roots do not.
double power(double base, double exponent) {
  constexpr int kFractionBits = 32;
  const auto fixed = static_cast<std::uint64_t>(exponent * 0x1p32);
  double result = 1;
  for (std::uint64_t whole = fixed >> kFractionBits; whole > 0; --whole) result *= base;
  for (int bit = kFractionBits - 1; bit >= 0; --bit) {
    base = std::sqrt(base);
    if ((fixed >> bit & 1) != 0) result *= base;
  }
  return result;
}

}  // namespace

Zipf::Zipf(std::uint64_t count, double exponent) {
  // No weight is above 1, so with this unit their sum fits in 63 bits.
  const double unit = 0x1p62 / static_cast<double>(std::bit_ceil(count));
  std::uint64_t total = 0;
  for (std::uint64_t first = 0; first < count;) {
    const std::uint64_t width = std::clamp<std::uint64_t>(first / 256, 1, count - first);
    const double middle = static_cast<double>(2 * first + width + 1) / 2;
    total += static_cast<std::uint64_t>(unit * static_cast<double>(width) / power(middle, exponent));
    first_ranks_.push_back(first);
    running_weights_.push_back(total);
    first += width;
  }
  first_ranks_.push_back(count);
}

}  // namespace saltjoin::gen
