// The columns of an input, as its reader finds them and the binder needs them.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace saltjoin {

// What the job's options say about an input's header.
struct HeaderRequest {
  // An item such as `unit-price` is one name, or an expression of several.
  struct Wanted {
    std::string whole;
    std::vector<std::string> parts;
  };

  bool has_header = false;
  std::vector<std::string> names;  // Those that the header must hold, if each item is one name.
  std::vector<Wanted> wanted;

  // Whether a row holds all that is wanted. `fields` are as loose_name() gives them.
  [[nodiscard]] bool is_met_by(const std::set<std::string>& fields) const;
};

struct Schema {
  std::string path;
  std::vector<std::string> names;  // Empty if unknown.
  bool has_names = false;
  std::uint32_t width = 0;       // 0: unknown, since the input has no rows. It then has any column that is asked for.
  std::string hint;              // Why a column might be missing.
  bool lacks_delimiter = false;  // It was read as one column, though its rows hold what might be a delimiter.
};

}  // namespace saltjoin
