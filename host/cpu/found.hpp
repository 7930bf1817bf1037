// What a probe finds for a row: no key, a null key, one record, or a list of records.
#pragma once

#include <cstdint>

#include "row/cell.hpp"

namespace saltjoin::cpu {

// A hash table's word is an address above two flag bits. A list holds its length, and then its records.
class Found {
 public:
  static constexpr std::uint64_t kNothing = 0;
  static constexpr std::uint64_t kNullKey = 1;
  static constexpr std::uint64_t kListBit = 1;
  static constexpr std::uint64_t kMarkBit = 2;

  static std::uint64_t word_of(const void* address) { return reinterpret_cast<std::uint64_t>(address) << 2; }

  explicit Found(std::uint64_t word) : word_(word) {}

  [[nodiscard]] std::uint64_t word() const { return word_; }
  [[nodiscard]] bool matched() const { return word_ > kNullKey; }
  [[nodiscard]] bool marked() const { return (word_ & kMarkBit) != 0; }
  // The functions below are only for the word of a key that matched.
  [[nodiscard]] bool is_list() const { return (word_ & kListBit) != 0; }
  [[nodiscard]] const char* address() const {
    return reinterpret_cast<const char*>(word_ >> 2);  // NOLINT(performance-no-int-to-ptr)
  }
  [[nodiscard]] RowCount rows() const { return is_list() ? load_unaligned<RowCount>(address()) : 1; }
  [[nodiscard]] const char* record(RowCount row) const {
    return is_list() ? load_unaligned<const char*>(address() + sizeof(RowCount) * (row + 1)) : address();
  }

 private:
  std::uint64_t word_;
};

}  // namespace saltjoin::cpu
