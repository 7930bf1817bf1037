#include <gtest/gtest.h>

#include "cases/case.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  saltjoin::test::register_cases();
  return RUN_ALL_TESTS();
}
