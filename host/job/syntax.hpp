// The little language of --on, --select, --group-by and --agg, before any input is known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace saltjoin {

struct ColumnName {
  std::string option;  // Where it was typed, and how.
  std::string typed;
  std::optional<std::uint32_t> input;
  std::optional<std::uint64_t> position;  // From 1.
  bool is_star = false;
  std::string name;  // If it is neither of those.

  [[nodiscard]] bool is_name() const { return !position && !is_star; }
};

struct KeyPair {
  ColumnName left;
  ColumnName right;
};

struct Pick {
  ColumnName column;
  std::optional<std::string> rename;
};

enum class Aggregate : std::uint8_t { kCount, kSum, kAvg, kMin, kMax, kMinText, kMaxText };

struct Call {
  Aggregate aggregate = Aggregate::kCount;
  std::optional<ColumnName> column;
  std::string name;
};

// A letter counts as one only if the job has that many inputs. Each throws a usage error that names the option.
ColumnName parse_column(const std::string& option, std::string_view text, std::size_t inputs);
std::vector<KeyPair> parse_key_pairs(std::string_view text, std::size_t inputs);
std::vector<Pick> parse_picks(const std::string& option, std::string_view text, std::size_t inputs);
std::vector<Call> parse_calls(std::string_view text, std::size_t inputs);

// In lower case, without outer spaces.
std::string loose_name(std::string_view name);

}  // namespace saltjoin
