// Writes the values of variables into a script's text, so that each is read as the one text, name or number that it is.
#pragma once

#include "sql/script.hpp"

namespace saltjoin::sql {

// Comments and SET statements stay as they are, and a value in quotes adds no line.
std::string substituted_text(const Script& script);

}  // namespace saltjoin::sql
