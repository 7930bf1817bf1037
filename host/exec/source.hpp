// Where rows come from: files, or the shuffle of a cluster. A source lasts for the whole job, and each reading of
// it is a scan.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "exec/key_summary.hpp"
#include "exec/operator.hpp"
#include "io/fs/target.hpp"
#include "plan/plan.hpp"
#include "saltjoin/counters.hpp"

namespace saltjoin {

// A join further up will drop the rows whose `column` is none of its keys.
struct KeyFilter {
  ColumnId column{};
  std::shared_ptr<const KeySummary> keys;
};

class Scan : public Operator {
 public:
  // Whether it has a use for a filter of so many keys on that column.
  [[nodiscard]] virtual bool takes_key_filter(ColumnId /*column*/, std::uint64_t /*keys*/) const { return false; }
  // Before it runs. It may then leave out the rows that the filter would drop.
  virtual void add_key_filter(KeyFilter&& /*filter*/) {}

  // While it runs: how many times the rows so far it will give in all, if that can be told.
  [[nodiscard]] virtual std::optional<double> growth() const { return std::nullopt; }
  // After it has run, if its positions are dense. `has_unique_keys` is left for the join to set.
  [[nodiscard]] virtual std::optional<DenseLookup> as_lookup() const { return std::nullopt; }
};

// The scans that a column of some rows streams up from, through operators that would not miss the rows that a join
// above drops, each with its own id of the column.
using ScansOfColumn = std::function<std::vector<std::pair<Scan*, ColumnId>>(ColumnId)>;

class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual SourceInfo info() const = 0;
  // `rejects` takes the bad rows, and may be null. A second scan needs SourceInfo::can_read_twice.
  virtual std::unique_ptr<Scan> scan(Runtime& runtime, const ScanNode& node, InputCounters& counters,
                                     Target* rejects) = 0;
  // "FILE:LINE" or "FILE: row N" of a row that a scan has given. Any thread may call this.
  [[nodiscard]] virtual std::string locate(std::uint64_t position) const = 0;
};

// A source for each input.
using Sources = std::span<Source* const>;

// Leads from a plan's columns to the files and lines that a message names.
struct Places {
  const ColumnTable& columns;
  Sources sources;

  // The source whose rows the position numbers, or null.
  [[nodiscard]] const Source* source_of(ColumnId position) const {
    const std::optional<std::uint32_t> table = columns[position].table;
    return table ? sources[*table] : nullptr;
  }
};

}  // namespace saltjoin
