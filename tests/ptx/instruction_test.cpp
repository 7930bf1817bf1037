// Single instructions on operands at the edges of their rules. The results were worked out from the PTX manual.
#include <gtest/gtest.h>

#include <bit>
#include <limits>

#include "ptx/snippet.hpp"

namespace saltjoin::ptx {
namespace {

constexpr std::uint64_t kOnes = ~std::uint64_t{0};
constexpr std::uint64_t kTopBit = std::uint64_t{1} << 63;

std::uint64_t bits(double value) { return std::bit_cast<std::uint64_t>(value); }

struct Example {
  const char* code;  // It leaves its result in one of %r, %w and %p, which start as 0.
  std::uint64_t result;
};

void expect_results(std::initializer_list<Example> examples) {
  for (const Example& example : examples) {
    const std::string code = "mov.b64 %r, 0; mov.b32 %w, 0; mov.pred %p, 0;" + std::string(example.code) +
                             "; cvt.u64.u32 %t0, %w; or.b64 %r, %r, %t0; @%p mov.b64 %r, 1;";
    EXPECT_EQ(run_snippet(code, 1)[0], example.result) << example.code;
  }
}

TEST(Instructions, DoIntegerArithmeticAtTheirWidth) {
  expect_results({{"add.s32 %w, 0x7FFFFFFF, 1", 0x80000000},
                  {"add.u32 %t1, 0xFFFFFFFF, 1; setp.eq.u32 %p, %t1, 0", 1},
                  {"sub.u16 %t1, 0, 1; cvt.u32.u16 %w, %t1", 0xFFFF},
                  {"abs.s32 %w, -2147483648", 0x80000000},
                  {"min.s32 %w, -1, 1", 0xFFFFFFFF},
                  {"min.u32 %w, -1, 1", 1},
                  {"sad.u32 %w, 3, 10, 100", 107},
                  {"mul.hi.u64 %r, -1, -1", kOnes - 1},
                  {"mul.hi.s64 %r, -1, 5", kOnes},
                  {"mul.hi.s32 %w, -65536, 65536", 0xFFFFFFFF},
                  {"mul.wide.s32 %r, -2, 3", kOnes - 5},
                  {"mul.wide.u32 %r, -1, 2", 0x1FFFFFFFE},
                  {"mul.wide.u16 %w, 0xFFFF, 0xFFFF", 0xFFFE0001},
                  {"mad.wide.s32 %r, -1, 1, 0x100000000", 0xFFFFFFFF},
                  {"mad.hi.u32 %w, 0x80000000, 4, 5", 7},
                  {"div.s32 %w, -7, 2", 0xFFFFFFFD},
                  {"rem.s32 %w, -7, 2", 0xFFFFFFFF},
                  {"div.s64 %r, 0x8000000000000000, -1", kTopBit},
                  {"div.u32 %w, 5, 0", 0xFFFFFFFF},
                  {"setp.lt.s16 %p, 0x8000, 0", 1},
                  {"setp.lo.u16 %p, 0x8000, 0", 0}});
}

TEST(Instructions, PassACarry) {
  expect_results({{"add.cc.u32 %t1, 0xFFFFFFFF, 1; addc.u32 %w, 10, 20", 31},
                  {"add.cc.s64 %t1, -1, 0; addc.s64 %r, 10, 20", 30},
                  {"add.cc.s64 %t1, -1, 1; addc.cc.s64 %t1, -1, 0; addc.s64 %r, 0, 0", 1},
                  {"add.cc.u32 %t1, -1, 1; addc.u32 %t1, 0, 0; addc.u32 %w, 0, 0", 1},
                  {"sub.cc.u64 %t1, 0, 1; subc.u64 %r, 10, 3", 6},
                  {"sub.cc.u32 %t1, 1, 1; subc.u32 %w, 10, 3", 7},
                  {"sub.cc.u32 %t1, 1, 1; addc.u32 %w, 0, 0", 1},
                  {"mad.lo.cc.u32 %t1, -1, -1, -1; madc.hi.u32 %w, -1, -1, 0", 0xFFFFFFFF}});
}

TEST(Instructions, ShiftAndPickBits) {
  expect_results({{"shl.b32 %w, 1, 32", 0},
                  {"shl.b64 %r, 1, 63", kTopBit},
                  {"shr.u64 %r, -1, 64", 0},
                  {"shr.s32 %w, -8, 100", 0xFFFFFFFF},
                  {"shr.b32 %w, -8, 28", 15},
                  {"shf.l.wrap.b32 %w, 0xAB000000, 0xCD, 40", 0xCDAB},
                  {"shf.r.clamp.b32 %w, 1, 2, 40", 2},
                  {"bfe.u32 %w, 0xABCD, 4, 8", 0xBC},
                  {"bfe.s32 %w, 0xABCD, 4, 8", 0xFFFFFFBC},
                  {"bfe.s32 %w, 0x80000000, 30, 8", 0xFFFFFFFE},
                  {"bfe.s32 %w, -1, 4, 0", 0},
                  {"bfi.b64 %r, 0xFF, 1, 60, 8", 0xF000000000000001},
                  {"bfi.b32 %w, 0xFF, 1, 32, 8", 1},
                  {"clz.b32 %w, 0", 32},
                  {"clz.b64 %w, 1", 63},
                  {"popc.b32 %w, -1", 32},
                  {"brev.b32 %w, 3", 0xC0000000},
                  {"bfind.u32 %w, 0", 0xFFFFFFFF},
                  {"bfind.s32 %w, -5", 2},
                  {"bfind.shiftamt.u64 %w, 1", 63},
                  {"prmt.b32 %w, 0x33221100, 0x776655F4, 0xC471", 0xFFF47711},
                  {"lop3.b32 %w, 0xF0, 0xCC, 0xAA, 0x96", 0x96},
                  {"not.pred %p, %p; not.pred %p, %p", 0},
                  {"mov.b64 %r, {0x11111111, -1}", 0xFFFFFFFF11111111},
                  {"mov.b64 {_, %w}, 0x1234567800000000", 0x12345678}});
}

TEST(Instructions, RoundAsTheyAreTold) {
  const double after_one = 1 + std::numeric_limits<double>::epsilon();
  expect_results({{"add.rn.f64 %r, 0d3FF0000000000000, 0d3000000000000000", bits(1)},
                  {"add.rp.f64 %r, 0d3FF0000000000000, 0d3000000000000000", bits(after_one)},
                  {"fma.rn.f64 %r, 0d3FF0000000000001, 0d3FF0000000000001, 0dBFF0000000000002", bits(0x1p-104)},
                  {"cvt.rn.f64.u64 %r, -1", bits(0x1p64)},
                  {"cvt.rz.f64.u64 %r, -1", bits(0x1p64) - 1},
                  {"cvt.rni.f64.f64 %r, 0d4004000000000000", bits(2)},  // The operand is 2.5, here and below.
                  {"cvt.rpi.s32.f64 %w, 0d4004000000000000", 3},
                  {"cvt.rmi.s64.f64 %r, 0dC004000000000000", kOnes - 2},
                  {"cvt.rzi.u32.f64 %w, 0dC004000000000000", 0},
                  {"cvt.rn.f32.f64 %w, 0d4004000000000000", 0x40200000},
                  {"cvt.sat.f32.f32 %w, 0f40200000", 0x3F800000},
                  {"rcp.approx.ftz.f64 %r, 0d4008000000000001", 0x3FD5555500000000},
                  {"cvt.s64.s8 %r, 0x180", kOnes << 7}});
}

TEST(Instructions, TreatInfinitiesZerosAndNans) {
  expect_results({{"cvt.rzi.s64.f64 %r, 0d7FF0000000000000", kTopBit - 1},
                  {"cvt.rzi.s64.f64 %r, 0d43E0000000000000", kTopBit - 1},
                  {"cvt.rzi.s32.f32 %w, 0f7FC00000", 0},
                  {"cvt.rzi.s64.f64 %r, 0d7FF8000000000000", kTopBit},
                  {"min.f64 %r, 0d7FF8000000000000, 0d3FF0000000000000", bits(1)},
                  {"min.f64 %r, 0d0000000000000000, 0d8000000000000000", kTopBit},
                  {"max.f64 %r, 0d8000000000000000, 0d0000000000000000", 0},
                  {"copysign.f64 %r, 0d8000000000000000, 0d3FF0000000000000", bits(-1)},
                  {"setp.ne.f64 %p, 0d7FF8000000000000, 0d0000000000000000", 0},
                  {"setp.neu.f64 %p, 0d7FF8000000000000, 0d0000000000000000", 1},
                  {"setp.geu.f32 %p, 0f7FC00000, 0f00000000", 1},
                  {"testp.finite.f64 %p, 0d7FF0000000000000", 0}});
}

TEST(Instructions, LoadStoreAndUpdateMemory) {
  expect_results({{"st.u8 [%own], 0x180; ld.global.nc.s8 %r, [%own]", kOnes << 7},
                  {"st.v2.u32 [%own], {1, 2}; add.s64 %t1, %own, 8; ld.u64 %r, [%t1+-8]", 0x200000001},
                  {"st.u32 [%own], 0x04030201; ld.v4.u8 {_, _, %w, _}, [%own]", 3},
                  {"st.u32 [%own], 5; atom.add.u32 %w, [%own], 2", 5},
                  {"st.u32 [%own], 5; red.relaxed.gpu.min.s32 [%own], -2; ld.u32 %w, [%own]", 0xFFFFFFFE},
                  {"st.u32 [%own], 5; atom.inc.u32 _, [%own], 5; ld.u32 %w, [%own]", 0},
                  {"st.u64 [%own], 5; atom.cas.b64 _, [%own], 4, 9; ld.u64 %r, [%own]", 5},
                  {"st.u64 [%own], 5; atom.cas.b64 _, [%own], 5, 9; ld.u64 %r, [%own]", 9},
                  {"isspacep.global %p, %own", 1},
                  {"isspacep.local %p, %own", 0}});
}

}  // namespace
}  // namespace saltjoin::ptx
