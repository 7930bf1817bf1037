// The file that --report writes. Values are found by JSON pointer, such as "/steps/0/left/rows"; a missing one throws.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace saltjoin::test {

class Report {
 public:
  explicit Report(const std::string& json);

  [[nodiscard]] std::string text(const std::string& pointer) const;
  [[nodiscard]] std::uint64_t count(const std::string& pointer) const { return std::stoull(text(pointer)); }
  [[nodiscard]] double real(const std::string& pointer) const { return std::stod(text(pointer)); }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace saltjoin::test
