// Sorts entries, as row/sort_key.hpp lays them out, that lie in one buffer.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/memory.hpp"
#include "row/sort_key.hpp"

namespace saltjoin {

class Entry {
 public:
  explicit Entry(const char* start) : start_(start) {}

  [[nodiscard]] std::string_view key() const {
    return {start_ + kEntryHeadBytes, load_unaligned<std::uint32_t>(start_)};
  }
  [[nodiscard]] std::string_view payload() const { return {key().end(), load_unaligned<std::uint32_t>(start_ + 4)}; }
  [[nodiscard]] std::string_view bytes() const { return {start_, payload().end()}; }

 private:
  const char* start_;
};

// A loop over entries prefetches the one that lies this many entries ahead.
constexpr std::size_t kEntriesAhead = 48;

inline void prefetch_entry(const char* start) {
  prefetch(start);
  prefetch(start + 63);
}

inline void append_sortable(std::string& key, Cell text) {
  const std::size_t start = key.size();
  key.resize(start + sortable_size(text));
  write_sortable(key.data() + start, text);
}

// Sorts `offsets`, which say where entries start in `buffer`. The buffer must be followed by kSlackBytes.
void sort_entries(std::string_view buffer, std::span<std::uint64_t> offsets);

}  // namespace saltjoin
