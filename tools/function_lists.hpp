// The lists of functions in --help, made from the table of functions.
#pragma once

#include <cstdint>
#include <vector>

#include "command.hpp"

namespace saltjoin {

enum class Language : std::uint8_t { kSql, kOptions };

std::vector<Glossary> function_lists(Language language);

}  // namespace saltjoin
