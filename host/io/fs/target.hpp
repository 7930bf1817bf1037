// Where blocks of text go.
#pragma once

#include <string>
#include <string_view>

namespace saltjoin {

class Target {
 public:
  virtual ~Target() = default;

  // Compresses a block of whole rows, if the target wants that. Many threads may call this at once.
  // The result is `text`, or lies in `buffer`.
  virtual std::string_view encode(std::string_view text, std::string& /*buffer*/) const { return text; }
  // Takes what encode() gave, one call at a time.
  virtual void append(std::string_view encoded) = 0;
};

}  // namespace saltjoin
