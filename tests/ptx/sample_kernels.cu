#include <cmath>
#include <cstring>

#include "ptx/sample_kernels.hpp"

#define EVERYWHERE __host__ __device__

namespace saltjoin::ptx {
namespace {

using U64 = std::uint64_t;
using U128 = unsigned __int128;

EVERYWHERE U128 widened(U64 high, U64 low) { return U128{high} << 64 | low; }
EVERYWHERE U64 folded(U128 value) { return static_cast<U64>(value) ^ 3 * static_cast<U64>(value >> 64); }

EVERYWHERE double as_double(U64 bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// All NaNs count as one.
EVERYWHERE U64 bits_of(double value) {
  U64 bits;
  memcpy(&bits, &value, sizeof bits);
  return value == value ? bits : 1;
}

EVERYWHERE U64 wide_products(U64 a, U64 b) {
  return folded(widened(a, b) * widened(b, ~a) + widened(b, a) - (widened(a, b) >> b % 128));
}

EVERYWHERE U64 wide_quotients(U64 a, U64 b) {
  const U128 divisor = widened(b, a) >> a % 128 | 2;
  const auto dividend = static_cast<__int128>(widened(a, b | 1));
  return folded(widened(a, b) / divisor) + 5 * folded(widened(a, b) % divisor) +
         7 * folded(dividend / static_cast<__int128>(divisor));
}

EVERYWHERE U64 narrow_integers(U64 a, U64 b) {
  const auto byte = static_cast<std::int8_t>(a);
  const auto half = static_cast<std::int16_t>(b >> 8);
  const auto word = static_cast<std::int32_t>(a >> 16);
  return static_cast<U64>(byte * half + half / (byte | 1)) ^ static_cast<U64>(word % 1000 >> b % 31) << 20 ^
         static_cast<U64>(static_cast<std::int64_t>(a) / 10) ^ a % (b | 1);
}

EVERYWHERE U64 float_arithmetic(U64 a, U64 b) {
  const double x = as_double(a);
  const double y = as_double(b);
  return bits_of(x / y) + 3 * bits_of(x * y + x) + 5 * bits_of(sqrt(x)) + 7 * bits_of(fmod(x, y)) + (x < y) +
         2 * (x != y) + 11 * bits_of(static_cast<float>(x) * static_cast<float>(y));
}

EVERYWHERE U64 conversions(U64 a, U64 b) {
  const double x = static_cast<double>(static_cast<std::int64_t>(a)) / 4096;
  const auto wide = static_cast<double>(static_cast<__int128>(widened(b, a)) / 4);
  return bits_of(round(x)) + 3 * bits_of(floor(x)) + 5 * bits_of(ceil(as_double(b))) + 7 * bits_of(wide) +
         11 * static_cast<std::int64_t>(x) + folded(static_cast<__int128>(wide)) + bits_of(ldexp(x, b % 64));
}

// CUDA's library promises these to a few last bits, so they are compared at a float's precision.
EVERYWHERE U64 library_functions(U64 a, U64 b) {
  const double x = static_cast<double>(a % 1000) / 7 + 0.3;
  const double y = static_cast<double>(b % 100) / 9;
  return bits_of(static_cast<float>(pow(x, y))) + 3 * bits_of(static_cast<float>(log(x) * exp(y)));
}

EVERYWHERE U64 local_bytes(U64 a, U64 b) {
  char digits[32] = {};
  unsigned count = 0;
  for (; a != 0; a /= 10) digits[count++] = static_cast<char>('0' + a % 10);
  U64 word;
  memcpy(&word, digits + b % (count + 1), sizeof word);
  return word;
}

struct Fraction {
  U64 above;
  U64 below;
  char depth;
};

__noinline__ EVERYWHERE Fraction reduced(Fraction fraction, U64* steps) {
  if (fraction.below == 0 || fraction.depth == 9) return fraction;
  ++*steps;
  const char depth = fraction.depth + 1;
  const Fraction rest = reduced({fraction.below, fraction.above % fraction.below, depth}, steps);
  return {rest.below + rest.above * 3, rest.above, rest.depth};
}

__noinline__ EVERYWHERE U64 sum_of(U64 a, U64 b) { return a + b; }
__noinline__ EVERYWHERE U64 product_of(U64 a, U64 b) { return a * b; }

EVERYWHERE U64 calls(U64 a, U64 b) {
  U64 steps = 0;
  const Fraction fraction = reduced({a, b, 0}, &steps);
  U64 (*volatile combine)(U64, U64) = a % 3 == 0 ? sum_of : product_of;
  return combine(fraction.above, fraction.below) + steps;
}

EVERYWHERE U64 switches_and_tables(U64 a, U64 b) {
  static const char* const kNames[] = {"zero", "one", "two"};
  for (U64 program = b; program != 0; program /= 8) {
    switch (program % 8) {
      case 0: a += kNames[a % 3][1]; break;
      case 1: a = a << 13 | a >> 51; break;
      case 2: a = (a & 0xFF) << 24 | (a & 0xFF00) << 8 | (a >> 8 & 0xFF00) | (a >> 24 & 0xFF) | (a >> 32 << 32); break;
      case 3: a *= 0x9E3779B97F4A7C15; break;
      case 4: a ^= b; break;
      case 5: a = a < b ? b - a : a / 3; break;
      case 6: continue;
      default: a = ~a;
    }
    ++a;
  }
  return a;
}

template <U64 (*kFunction)(U64, U64)>
__global__ void apply_to_pairs(const U64* values, U64* results) {
  results[blockIdx.x * blockDim.x + threadIdx.x] = kFunction(values[blockIdx.x], values[threadIdx.x]);
}

template <U64 (*kFunction)(U64, U64)>
Sample sample(const char* name) {
  return {name, kFunction, [](const U64* values, std::uint32_t count, U64* results, cudaStream_t stream) {
            apply_to_pairs<kFunction><<<count, count, 0, stream>>>(values, results);
          }};
}

__global__ void increment_word(std::uint32_t* word) { ++*word; }
__global__ void raise_event() { asm volatile("pmevent 1;"); }

}  // namespace

std::vector<Sample> samples() {
  return {sample<wide_products>("WideProducts"),
          sample<wide_quotients>("WideQuotients"),
          sample<narrow_integers>("NarrowIntegers"),
          sample<float_arithmetic>("FloatArithmetic"),
          sample<conversions>("Conversions"),
          sample<library_functions>("LibraryFunctions"),
          sample<local_bytes>("LocalBytes"),
          sample<calls>("Calls"),
          sample<switches_and_tables>("SwitchesAndTables")};
}

void launch_increment(std::uint32_t* word, cudaStream_t stream) { increment_word<<<1, 1, 0, stream>>>(word); }
void launch_unknown_instruction(cudaStream_t stream) { raise_event<<<1, 1, 0, stream>>>(); }

}  // namespace saltjoin::ptx
