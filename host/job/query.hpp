// A job's columns, bound to those of its inputs.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "job/syntax.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

// What the job's options say about an input's header.
struct HeaderRequest {
  bool has_header = false;
  std::vector<std::string> names;  // Those that the header must hold.
};

struct Schema {
  std::string path;
  std::vector<std::string> names;  // Empty if unknown.
  bool has_names = false;
  std::uint32_t width = 0;  // 0: unknown, since the input has no rows. It then has any column that is asked for.
  std::string hint;         // Why a column might be missing.
};

struct InputColumn {
  std::uint32_t input = 0;
  std::uint32_t index = 0;

  friend auto operator<=>(const InputColumn&, const InputColumn&) = default;
};

// Its value is that of the first choice whose input has a row. Only a bare key column has several.
using Choices = std::vector<InputColumn>;

struct BoundStep {
  How how = How::kInner;
  std::vector<Choices> left;
  std::vector<std::uint32_t> right;

  [[nodiscard]] bool adds_columns() const { return how != How::kSemi && how != How::kAnti; }
  [[nodiscard]] bool keeps_unmatched_left() const {
    return how == How::kLeft || how == How::kFull || how == How::kAnti;
  }
  [[nodiscard]] bool keeps_unmatched_right() const { return how == How::kRight || how == How::kFull; }
};

struct BoundCall {
  Aggregate aggregate = Aggregate::kCount;
  Choices column;  // Empty for `count`.
};

struct OrderBy {
  std::size_t output = 0;
  bool descending = false;
};

struct Query {
  std::vector<BoundStep> steps;
  bool aggregates = false;
  std::vector<Choices> columns;  // The selected ones, or the group's.
  std::vector<BoundCall> calls;
  std::vector<std::string> names;  // Of the columns, then the calls.
  bool has_header = false;
  std::optional<OrderBy> order_by;

  // The inputs whose rows make up a row after that many steps.
  [[nodiscard]] std::vector<std::uint32_t> present_inputs(std::size_t after_steps) const;
};

// Refuses options that contradict each other.
void check_job(const Job& job);
std::vector<HeaderRequest> header_requests(const Job& job);
Query bind_columns(const Job& job, std::vector<Schema> schemas);

}  // namespace saltjoin
