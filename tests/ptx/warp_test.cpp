// Control flow, calls, variables and collective operations, and what the interpreter refuses.
#include <gtest/gtest.h>

#include "ptx/interpreter/fault.hpp"
#include "ptx/snippet.hpp"

namespace saltjoin::ptx {
namespace {

using Results = std::vector<std::uint64_t>;

testing::AssertionResult faults_with(const std::string& code, const char* phrase, const std::string& before = "") {
  try {
    run_snippet(code, 4, before);
  } catch (const Fault& fault) {
    if (std::string_view(fault.what()).find(phrase) != std::string_view::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << fault.what();
  }
  return testing::AssertionFailure() << "it ran to its end";
}

TEST(Warp, RunsEachLanesOwnNumberOfRounds) {
  const Results sums = run_snippet(
      "mov.b64 %r, 0; again: setp.eq.u64 %p, %i, 0; @%p bra done; add.u64 %r, %r, %i; sub.u64 %i, %i, 1; bra again;"
      "done:",
      40);
  for (std::uint64_t thread = 0; thread < sums.size(); ++thread) EXPECT_EQ(sums[thread], thread * (thread + 1) / 2);
}

TEST(Warp, JumpsByATable) {
  EXPECT_EQ(run_snippet("mov.b64 %r, 0; table: .branchtargets two, none, one; brx.idx %i, table;"
                        "two: add.u64 %r, %r, 1; one: add.u64 %r, %r, 1; none:",
                        3),
            (Results{2, 0, 1}));
}

TEST(Warp, KeepsTheNamesOfAnInnerBlockApart) {
  EXPECT_EQ(run_snippet("mov.b64 %r, 1; { .reg .b64 %r; mov.b64 %r, 2; bra end; trap; end: } /* } */"
                        "{ bra end; trap; end: add.u64 %r, %r, 10; } // }\n",
                        1),
            Results{11});
}

TEST(Warp, GathersItsLanesForAShuffleThoughOneComesFromLaterCode) {
  EXPECT_EQ(run_snippet("setp.eq.u64 %p, %i, 1; @%p bra detour; meet: shfl.sync.down.b32 %r, %i, 1, 2, 7; bra done;"
                        "detour: mov.b64 %i, 50; bra meet; done:",
                        3),
            (Results{50, 2, 2}));
}

TEST(Warp, ShufflesAndVotes) {
  EXPECT_EQ(run_snippet("shfl.sync.up.b32 %r|%p, %i, 2, 0, -1; @!%p mov.b64 %r, 9;", 4), (Results{9, 9, 0, 1}));
  EXPECT_EQ(run_snippet("shfl.sync.bfly.b32 %r, %i, 1, 31, -1;", 4), (Results{1, 0, 3, 2}));
  EXPECT_EQ(run_snippet("shfl.sync.idx.b32 %r, %i, 1, 0x1E1F, -1;", 4), (Results{1, 1, 3, 3}));
  EXPECT_EQ(run_snippet("setp.ne.u64 %p, %i, 1; vote.sync.ballot.b32 %r, %p, -1;", 3), (Results{5, 5, 5}));
}

TEST(Warp, LetsALaneRunThatAnotherSpinsFor) {
  EXPECT_EQ(run_snippet("setp.eq.u64 %p, %i, 0; mov.b64 %r, 7; @%p bra done;"
                        "spin: ld.volatile.u64 %r, [%all]; setp.eq.u64 %p, %r, 0; @%p bra spin; done:",
                        2),
            (Results{7, 7}));
}

TEST(Warp, InterleavesItsLanesSoThatAnUpdateWithoutAnAtomicIsLost) {
  EXPECT_EQ(run_snippet("ld.u64 %t1, [%all]; add.u64 %t1, %t1, 1; st.u64 [%all], %t1; ld.u64 %r, [%all];", 3)[0], 1U);
  EXPECT_EQ(run_snippet("red.add.u64 [%all], 1; ld.u64 %r, [%all];", 3)[0], 3U);
}

constexpr const char* kFactorial = R"(
  .func (.param .b64 product) factorial(.param .b64 n);
  .func (.param .b64 product) factorial(.param .b64 n) {
    .reg .b64 a, b; .reg .pred is_last;
    ld.param.u64 a, [n]; st.param.b64 [product], 1; setp.eq.u64 is_last, a, 0; @is_last ret;
    { .param .b64 less; .param .b64 rest;
      sub.u64 b, a, 1; st.param.b64 [less], b; call (rest), factorial, (less); ld.param.b64 b, [rest]; }
    mul.lo.u64 a, a, b; st.param.b64 [product+0], a;
  })";

std::string call_factorial(const std::string& of) {
  return ".param .b64 a; .param .b64 b; st.param.b64 [a], " + of + "; call (b), factorial, (a); ld.param.b64 %r, [b];";
}

TEST(Warp, CallsAFunctionThatCallsItself) {
  EXPECT_EQ(run_snippet(call_factorial("%i"), 6, kFactorial), (Results{1, 1, 2, 6, 24, 120}));
}

TEST(Warp, ReadsAModulesVariables) {
  const std::string variables =
      ".const .align 2 .b8 bytes[4] = {1, 2, 3}; .global .u64 second = generic(bytes)+1;"
      ".global .b8 low[2] = {0xFF(generic(bytes)+2), 0xFF00(generic(bytes)+2)};";
  EXPECT_EQ(run_snippet("ld.const.u16 %r, [bytes+2];", 1, variables), Results{3});
  EXPECT_EQ(run_snippet("ld.u64 %t1, [second]; ld.u8 %r, [%t1];", 1, variables), Results{2});
  EXPECT_EQ(run_snippet("ld.u16 %r, [low];", 1, variables), Results{2});
}

TEST(Warp, RefusesWhatItDoesNotKnowThoughItIsNeverRun) {
  EXPECT_TRUE(faults_with("ret; add.sat.s32 %w, 1, 2;", "unknown instruction `add.sat.s32`"));
  EXPECT_TRUE(faults_with("ret; add.s32 %w, 1;", "`add.s32` with these operands"));
  EXPECT_TRUE(faults_with("ret; setp.eq.s32 %p|%t1, 1, 2;", "`setp.eq.s32` with these operands"));
  EXPECT_TRUE(faults_with("ret; ld.shared.u32 %w, [%own];", "unknown instruction `ld.shared.u32`"));
  EXPECT_TRUE(faults_with("ret; mov.u32 %w, %clock;", "unknown name `%clock`"));
  EXPECT_TRUE(faults_with("ret; bra nowhere;", "unknown label `nowhere`"));
}

TEST(Warp, NamesTheInstructionAndTheThreadOfAFault) {
  EXPECT_TRUE(faults_with("ld.u64 %r, [%own+16];",
                          "8 bytes at offset 32 of an allocation of 32\n  at `ld.u64 %r, [%own+16]`\n  in thread 2"));
}

TEST(Warp, StopsAtWhatACardForbids) {
  EXPECT_TRUE(faults_with("ld.v2.u64 {%r, _}, [%own];", "misaligned access: 16 bytes"));
  EXPECT_TRUE(faults_with("ld.u8 %r, [%i];", "null pointer"));
  EXPECT_TRUE(faults_with("ld.u8 %r, [%t1];", "garbage"));
  EXPECT_TRUE(faults_with(".local .b8 few[8]; ld.local.u8 %r, [few+4096];", "offset 4096 of the stack"));
  EXPECT_TRUE(faults_with(".local .b8 few[8]; ld.global.u8 %r, [few];", "not in the instruction's state space"));
  EXPECT_TRUE(faults_with(".local .u32 word; red.add.u32 [word], 1;", "atomic operation on local memory"));
  EXPECT_TRUE(faults_with("st.param.u64 [results], 0;", "parameter is written"));
  EXPECT_TRUE(faults_with("table: .branchtargets end; brx.idx %i, table; end:", "entry 1 of a jump table of 1"));
  EXPECT_TRUE(faults_with("setp.eq.u64 %p, %i, 0; @%p bra other; bar.warp.sync 15; ret; other: bar.warp.sync 15;",
                          "lanes that never come"));
  EXPECT_TRUE(faults_with(call_factorial("-1"), "stack overflows", kFactorial));
  EXPECT_TRUE(faults_with("call factorial;", "does not fit", kFactorial));
  EXPECT_TRUE(faults_with("call __assertfail;", "`__assertfail`, which has no PTX", ".extern .func __assertfail;"));
}

}  // namespace
}  // namespace saltjoin::ptx
