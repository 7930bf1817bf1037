// The functions that take a regular expression. RE2 runs it, in time that is linear in the text. A rule that meets a
// faulty pattern, group or replacement raises FaultKind::kBadArgument.
#pragma once

#include <string>
#include <string_view>

#include "host_rules/host_rules.hpp"

namespace saltjoin {

// For the binder: what is wrong with the argument, or an empty text. The last two take a pattern that is sound.
std::string fault_in_regex(std::string_view pattern);
std::string fault_in_regex_group(std::string_view pattern, std::int64_t group);
std::string fault_in_replacement(std::string_view pattern, std::string_view replacement);

Value regex_matches(const Operands& operands, TextPool& pool);
Value regex_extract(const Operands& operands, TextPool& pool);
// In the replacement, $1 and ${name} stand for a group, and a backslash for the character after it.
Value regex_replace(const Operands& operands, TextPool& pool);
Value split_to_list(const Operands& operands, TextPool& pool);
Value split_to_map(const Operands& operands, TextPool& pool);

}  // namespace saltjoin
