// Sorts rows for an operator: on the device if there is one and they fit, and else in an external sort on the host.
// A row is its key's texts and positions, and then its payload.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/sort/device_sort.hpp"
#include "exec/sort/external_sort.hpp"

namespace saltjoin {

// Appends the row id to a sort key.
void append_row_id(std::string& key, std::span<const Cell> positions);

// The first so many parts of a sort key.
std::string_view leading_parts(std::string_view key, std::size_t parts);

// Closes a sort whose payloads are records of `width` cells, and hands on the cells that `picks` names, in order. If
// `distinct_parts` is not 0, it leaves out each row whose key begins with the same so many parts as the one before.
void emit_sorted(ExternalSort& sort, std::uint32_t width, const std::vector<std::uint32_t>& picks,
                 std::size_t batch_bytes, const Consumer& consumer, std::size_t distinct_parts = 0);

class RowSort {
 public:
  // With a limit, only so many first rows are kept.
  RowSort(Runtime& runtime, SortKey key, std::uint32_t payload_width, std::optional<std::uint64_t> limit = {});

  [[nodiscard]] SortKey key() const { return key_; }
  // Any worker with a lane may call this.
  void add(Task& task, const Batch& rows);
  // The host's sort, whose payloads are records. Whoever asks for it moves all rows there.
  ExternalSort& on_host();

  // Call one of these two after the last row. The first gives null if the rows are on the host.
  DeviceSort* close_on_device();
  // As emit_sorted().
  void emit(const std::vector<std::uint32_t>& picks, std::size_t batch_bytes, const Consumer& consumer,
            std::uint32_t distinct_parts = 0);

 private:
  void add_on_host(Task& task, const Batch& rows);

  Runtime& runtime_;
  SortKey key_;
  std::uint32_t payload_width_;
  ExternalSort on_host_;
  std::optional<DeviceSort> on_device_;
};

}  // namespace saltjoin
