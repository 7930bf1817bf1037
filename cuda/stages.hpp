// The GPU engine's side of each call of Lane, which says what they do. Results are taken from the work's arena, and
// may still be in the making until the work is waited for.
#pragma once

#include "cuda/memory.hpp"
#include "cuda/work.hpp"

namespace saltjoin::gpu {

// The lane is one of this engine's.
Work work_of(Lane& lane);

// `rewritten_bytes` is a guess at the size of all cells that are not in the text as they are. It is raised if it is
// too low.
Parsed parse(Work work, Text text, const ParsePlan& plan, bool cr_ends_rows, std::uint64_t& rewritten_bytes);

Column positions(Work work, const Parsed& parsed, std::uint64_t first_line);
Column missing(Work work, std::uint32_t count);
Batch cells_of(Work work, std::span<const ColumnView> views, std::uint32_t count);
Column repeat(Work work, Cell cell, std::uint32_t count);
Column coalesce(Work work, Column first, Column second, std::uint32_t count);
Converted convert_column(Work work, Column values, std::uint32_t count, const Conversion& conversion);
Batch sample(Work work, const Batch& rows, std::uint32_t first, std::uint32_t stride);

// `text_bytes` is a guess at the size of the texts that the program makes. It is raised if it is too low.
Evaluated evaluate(Work work, const Batch& rows, const Program& program, std::uint64_t& text_bytes);
Filtered filter(Work work, const Batch& rows, const Program& program, std::uint64_t& text_bytes);

std::uint64_t index_bytes(RowCount rows, std::uint64_t record_bytes);
std::unique_ptr<Index> build_index(Work work, DeviceMemory& memory, std::span<const RowPage> pages, const KeyPlan& key);
Matches probe(Work work, const Batch& rows, const KeyPlan& key, const Index* index, Mark mark);
// Brings the keys of a few matches to the host, and compares them there.
void check_sample(Work work, const Batch& rows, const KeyPlan& key, const Matches& matches);
void order_index(Work work, DeviceMemory& memory, Index& unordered, const ConditionPlan& plan);
Matches apply_conditions(Work work, const Batch& rows, const Matches& by_key, const ConditionSearch& how);
// After apply_conditions(), the records of the output rows [first, first + count) that are matches.
Span<const char*> list_matches(Work work, const Selection& selection, RowCount first, std::uint32_t count);
Selection select(Work work, const Matches& matches, Emit emit);
Batch expand(Work work, const Batch& rows, const Selection& selection, RowCount first, std::uint32_t count,
             std::span<const std::uint32_t> index_cells);

const std::uint32_t* route(Work work, const Batch& rows, const KeyPlan& key, const Index* hot, Spread spread,
                           std::span<const std::uint32_t> anchors);
Packed pack(Work work, const Batch& rows, const std::uint32_t* routes, std::uint32_t partitions,
            std::size_t most_bytes);
// Brings all rows to `page` on the host, with one kernel. None if they are many, or over `most_bytes`.
std::optional<Packed> fetch_few_rows(Work work, const Batch& rows, std::size_t most_bytes, std::vector<char>& page);
Batch load(Work work, std::span<const RowPage> pages, std::uint32_t width);

std::unique_ptr<SortedRecords> sort_records(Work work, DeviceMemory& memory, std::span<const RowPage> pages,
                                            std::uint32_t width, SortKey key);

Written write(Work work, const Batch& rows, const Layout& layout, std::span<char> out);

std::unique_ptr<Combiner> make_combiner(Work work, std::shared_ptr<DeviceMemory> memory, const GroupPlan& plan);
std::unique_ptr<DenseGroups> make_dense_groups(DeviceMemory& memory, const GroupPlan& plan, DenseGroupIds ids,
                                               unsigned workers);

// Marks a stage for the profiler while it lives.
class StageRange {
 public:
  explicit StageRange(const char* name) { begin_stage(name); }
  StageRange(const StageRange&) = delete;
  StageRange& operator=(const StageRange&) = delete;
  ~StageRange() { end_stage(); }
};

}  // namespace saltjoin::gpu
