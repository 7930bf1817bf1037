#include "support/report.hpp"

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace saltjoin::test {

Report::Report(const std::string& json) {
  const nlohmann::json flat = nlohmann::json::parse(json).flatten();
  for (const auto& item : flat.items()) {
    values_[item.key()] = item.value().is_string() ? item.value().get<std::string>() : item.value().dump();
  }
}

std::string Report::text(const std::string& pointer) const {
  const auto found = values_.find(pointer);
  if (found == values_.end()) throw std::out_of_range("the report lacks " + pointer);
  return found->second;
}

}  // namespace saltjoin::test
