// A constant pattern of `like` that has no `_`, cut at its `%` signs. Matching it is a few searches for plain texts.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cpu/vector_loops.hpp"
#include "engine/plans.hpp"

namespace saltjoin::cpu {

class LikePattern {
 public:
  // None if the pattern needs is_like(). Slack follows its bytes, and they outlive the result.
  static std::optional<LikePattern> of(Cell pattern) {
    const std::string_view text = text_of(pattern);
    if (is_null(pattern) || text.find('_') != std::string_view::npos) return std::nullopt;
    LikePattern cut;
    for (std::size_t begin = 0, end = 0; end != text.size(); begin = end + 1) {
      end = std::min(text.find('%', begin), text.size());
      // A search by bytes could find such a part in the middle of a character.
      if (begin != end && (text[begin] & 0xC0) == 0x80) return std::nullopt;
      cut.parts_.push_back(cell_of(text.substr(begin, end - begin)));
    }
    return cut.parts_.size() < 2 ? std::nullopt : std::optional(cut);
  }

  [[nodiscard]] bool matches(Cell text) const {
    const Cell head = parts_.front();
    const Cell tail = parts_.back();
    if (text.size < head.size + tail.size) return false;
    const char* at = text.data + head.size;
    const char* const end = text.data + text.size - tail.size;
    if (!stands_at(text.data, head) || !stands_at(end, tail)) return false;
    for (std::size_t part = 1; part + 1 < parts_.size() && at != nullptr; ++part) at = end_of(parts_[part], at, end);
    return at != nullptr;
  }

 private:
  static bool stands_at(const char* at, Cell part) { return same_value({at, part.size, 0}, part); }

  // Where the first occurrence of `part` ends, or null.
  static const char* end_of(Cell part, const char* at, const char* end) {
    const char* const start = part.size == 0 ? at : find_text(part, at, end);
    return start == nullptr ? nullptr : start + part.size;
  }

  std::vector<Cell> parts_;
};

}  // namespace saltjoin::cpu
