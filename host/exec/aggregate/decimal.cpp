#include "exec/aggregate/decimal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "engine/plans.hpp"

namespace saltjoin {
namespace {

std::uint32_t divide(Wide& wide, std::uint32_t divisor) {
  Uint128 rest = 0;
  for (int limb = Wide::kLimbs - 1; limb >= 0; --limb) {
    rest = rest << 64 | wide.limbs[limb];
    wide.limbs[limb] = static_cast<std::uint64_t>(rest / divisor);
    rest %= divisor;
  }
  return static_cast<std::uint32_t>(rest);
}

// Gives the digits of the sum in units of ten to the -scale, and whether it is negative.
bool sum_digits(Total total, Wide wide, std::uint32_t scale, std::string& digits) {
  if (total.wide == 0) {
    digits = fmt::format_int(std::abs(total.small)).c_str();
    digits.append(scale - total.scale, '0');
    return total.small < 0;
  }
  move_to_wide(total, total.small, total.scale, OwnWide{&wide});
  const bool negative = wide.limbs[Wide::kLimbs - 1] >> 63 != 0;
  if (negative) wide.negate();
  digits.clear();
  while (digits.size() <= kWideScale || std::ranges::count(wide.limbs, 0) != Wide::kLimbs) {
    digits.insert(0, fmt::format("{:09}", divide(wide, 1'000'000'000)));
  }
  digits.resize(digits.size() - (kWideScale - scale));
  return negative;
}

// Rounds half to even.
void divide_digits(std::string& digits, std::uint64_t divisor) {
  std::uint64_t rest = 0;
  for (char& digit : digits) {
    rest = rest * 10 + (digit - '0');
    digit = static_cast<char>('0' + rest / divisor);
    rest %= divisor;
  }
  if (2 * rest < divisor || (2 * rest == divisor && digits.back() % 2 == 0)) return;
  const std::size_t nines = digits.find_last_not_of('9') + 1;  // A quotient that is rounded does not start with one.
  std::fill(digits.begin() + static_cast<std::ptrdiff_t>(nines), digits.end(), '0');
  ++digits[nines - 1];
}

}  // namespace

bool print_total(Cell total, Function function, std::uint32_t scale, char point, std::string& text) {
  Total sum{};
  Wide wide{};
  add_total(sum, total, OwnWide{&wide});
  if (!adds_numbers(function) || sum.count == 0) {
    text = adds_numbers(function) ? "" : fmt::format_int(sum.count).c_str();
    return true;
  }
  const bool negative = sum_digits(sum, wide, scale, text);
  if (function == Function::kAvg) {
    scale += kMeanDecimals;
    divide_digits(text.append(kMeanDecimals, '0'), sum.count);
  }
  text.erase(0, text.find_first_not_of('0'));
  const bool is_zero = text.empty();
  if (text.size() <= scale) text.insert(0, scale + 1 - text.size(), '0');
  if (text.size() > kMostPrintedDigits) return false;
  if (scale != 0) text.insert(text.size() - scale, 1, point);
  if (negative && !is_zero) text.insert(0, 1, '-');
  return true;
}

void append_sortable_number(std::string& key, std::string_view text, char point) {
  Number number{};
  if (!read_number(cell_of(text), point, number)) return key.push_back('\0');
  key += static_cast<char>(2 + number.sign());
  if (number.sign() == 0) return;
  const std::size_t start = key.size();
  // Most magnitudes fit a byte; the others follow the least or the greatest byte in full.
  const std::int64_t small = std::clamp<std::int64_t>(number.magnitude, -128, 127);
  key += static_cast<char>(small + 128);
  if (small == -128 || small == 127) {
    for (int shift = 56; shift >= 0; shift -= 8) key += static_cast<char>(number.magnitude >> shift);
  }
  for (std::int64_t index = 0; index < number.digits(); index += 2) {
    key += static_cast<char>(1 + 10 * number.digit(index) + number.digit(index + 1));
  }
  key += '\0';
  if (number.negative) {
    for (char& byte : std::span(key).subspan(start)) byte = static_cast<char>(~byte);
  }
}

}  // namespace saltjoin
