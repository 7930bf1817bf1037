// The rows of the groups of --group-by, for the aggregates that sort them. Each distinct order gets one window.
#pragma once

#include "flags/row_binder.hpp"
#include "logical/ordered_aggregates.hpp"

namespace saltjoin {

class SortedGroups final : public AggregatedRows {
 public:
  // The query has its groups already.
  explicit SortedGroups(RowBinder& rows) : rows_(rows), query_(rows.query()) {}

  ColumnId over_partition(PartitionCall call, std::string_view text) override;
  ColumnId least(Term value, std::string_view text) override;

 private:
  RowBinder& rows_;
  Query& query_;
};

}  // namespace saltjoin
