// Apache Arrow's libraries would add 10 to 20 ms to every start, so the code that needs them lies in modules, which are
// loaded when a job first uses them.
#pragma once

#include <string>
#include <string_view>

namespace saltjoin {

// Loads lib<name>.so for good, and gives what its function `<name>_entry` returns. `need` begins the error for an
// installation without the module, as in "x.parquet: a Parquet file".
void* load_module(const std::string& name, std::string_view need);

}  // namespace saltjoin
