// Java's regular expressions, as Spark has them, spelled for RE2. What RE2 would read in another way is refused.
#pragma once

#include <string>
#include <string_view>

namespace saltjoin {

struct Respelled {
  std::string pattern;
  std::string fault;  // Empty if there is none.
};

Respelled respelled_for_re2(std::string_view java);

}  // namespace saltjoin
