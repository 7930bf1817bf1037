#include <gtest/gtest.h>

#include "engine/gpu.hpp"
#include "ptx/runtime/controls.hpp"

namespace saltjoin::test {
namespace {

TEST(PtxBuild, PosesAsAGpuSoThatNoTestOfItIsSkipped) { EXPECT_FALSE(survey_gpus().cards.empty()); }

// This also reaches the kernels that no other test launches.
TEST(PtxBuild, KnowsEveryInstructionOfTheEngine) { EXPECT_GT(ptx::decode_all_kernels(), 40U); }

}  // namespace
}  // namespace saltjoin::test
