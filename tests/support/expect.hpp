// Assertions that explain themselves: a failure shows the command's messages, or the first line that differs.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

#include "support/command.hpp"

namespace saltjoin::test {

using Phrases = std::initializer_list<std::string_view>;

testing::AssertionResult same_text(std::string_view actual, std::string_view expected);

// The status is as given, and the messages hold each phrase.
testing::AssertionResult ends_with(const Outcome& outcome, int status, Phrases phrases = {});

// Status 0, and exactly this on standard output.
testing::AssertionResult prints(const Outcome& outcome, std::string_view expected);

}  // namespace saltjoin::test
