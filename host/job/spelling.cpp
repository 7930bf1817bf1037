#include "job/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "job/option_text.hpp"

namespace saltjoin {
namespace {

// Case and the marks between words are easily misremembered, so they do not count.
std::string letters_of(std::string_view name) {
  std::string letters = loose_name(name);
  std::erase_if(letters, [](char byte) { return byte == '_' || byte == '-' || byte == ' ' || byte == '.'; });
  return letters;
}

// The edit distance, with a swap of two neighbours as one edit.
std::size_t edits_between(const std::string& a, const std::string& b) {
  std::vector<std::size_t> before_last(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::vector<std::size_t> row(b.size() + 1, i);
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
    before_last = std::exchange(last, std::move(row));
  }
  return last.back();
}

}  // namespace

std::optional<std::size_t> nearest_name(std::string_view typed, const std::vector<std::string>& names) {
  constexpr std::size_t kLongest = 100;
  const std::string wanted = letters_of(typed);
  if (wanted.empty() || wanted.size() > kLongest) return std::nullopt;
  std::size_t too_many = wanted.size() < 3 ? 1 : wanted.size() < 7 ? 2 : 3;
  std::optional<std::size_t> nearest;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const std::string name = letters_of(names[index]);
    if (std::max(name.size(), wanted.size()) - std::min(name.size(), wanted.size()) >= too_many) continue;
    if (const std::size_t edits = edits_between(wanted, name); edits < too_many) {
      too_many = edits;
      nearest = index;
    }
  }
  return nearest;
}

}  // namespace saltjoin
