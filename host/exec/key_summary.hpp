// What a join has learnt of one part of its indexed keys, for the scan that feeds its probe side. The range of the keys
// rules out row groups and pages. Single rows are dropped by a bitmap if the keys are whole numbers or dates that lie
// close together, and otherwise by a Bloom filter.
#pragma once

#include <cstdint>
#include <limits>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "engine/lane.hpp"
#include "logical/value_range.hpp"

namespace saltjoin {

class KeySummary {
 public:
  static constexpr std::uint64_t kMostKeys = 1 << 22;

  explicit KeySummary(Type type) : type_(type) {}

  // The cells are in host memory. Many threads may call this at once.
  void add(std::span<const Cell> keys);
  // Comes after the last keys, and before all that follows.
  void close();

  [[nodiscard]] Type type() const { return type_; }
  // Whether no value of that range, which has the summary's type, can be a key.
  [[nodiscard]] bool rules_out(const ValueRange& values) const;
  // Marks the rows that may hold a key. The lane is the CPU engine's.
  [[nodiscard]] std::uint8_t* mask_of(const ColumnView& view, std::uint32_t count, Lane& lane) const;

 private:
  [[nodiscard]] bool has_range() const;
  [[nodiscard]] int order(Cell value, const std::string& bound) const;
  void widen_range(Cell key);
  void test_words(const std::int64_t* words, std::span<std::uint8_t> mask) const;
  void test_cells(Column cells, std::span<std::uint8_t> mask, Arena& arena) const;

  Type type_;
  std::mutex mutex_;
  std::uint64_t count_ = 0;
  std::vector<std::vector<std::int64_t>> words_;  // Until it is closed: each key's number, or else its hash.
  bool are_numbers_ = true;
  std::int64_t least_number_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t greatest_number_ = std::numeric_limits<std::int64_t>::min();
  std::string least_;  // Each is followed by kSlackBytes.
  std::string greatest_;
  bool is_bitmap_ = false;
  Block bits_;
  std::uint64_t bit_words_ = 0;
};

}  // namespace saltjoin
