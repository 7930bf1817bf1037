#include "function_lists.hpp"

#include <fmt/format.h>

#include "job/option_text.hpp"
#include "logical/calls.hpp"
#include "logical/functions.hpp"

namespace saltjoin {

std::vector<Glossary> function_lists(Language language) {
  std::vector<Glossary> lists;
  for (const auto& [heading, functions] : function_families()) {
    Glossary list{"Functions: " + loose_name(heading)};
    for (const FunctionInfo& function : functions) {
      if (language != Language::kSql && function.needs_sql) continue;
      const std::vector<std::string_view> names = words_of(function.names);
      std::string meaning(function.meaning);
      if (names.size() > 1) meaning += fmt::format(" (also {})", fmt::join(std::span(names).subspan(1), ", "));
      list.entries.emplace_back(function.example, std::move(meaning));
    }
    if (!list.entries.empty()) lists.push_back(std::move(list));
  }
  return lists;
}

}  // namespace saltjoin
