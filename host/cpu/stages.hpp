// The CPU engine's implementation of each call of Lane, which documents them. Results are allocated in the arena.
#pragma once

#include "engine/engine.hpp"

namespace saltjoin::cpu {

Parsed parse(Arena& arena, Text text, const ParsePlan& plan, bool cr_ends_rows);
// Parsing's quick way: none unless each line is a good row. `structurals` is as for find_structurals(), and stops[-1]
// is -1.
std::optional<Batch> fast_parse(Arena& arena, Text text, const ParsePlan& plan, const RowRules& rules,
                                std::uint32_t* structurals);

Converted convert(Arena& arena, Column values, std::uint32_t count, const Conversion& how);
Evaluated evaluate(Arena& arena, const Batch& rows, const Program& program);
Filtered filter(Arena& arena, const Batch& rows, const Program& program);
Batch gather_kept(Arena& arena, const Batch& rows, const Selection& selection, RowCount first, std::uint32_t count);

std::unique_ptr<Index> build_table(std::span<const RowPage> pages, const IndexPlan& plan, const Parallel& parallel);
// `hashes` are those of the keys, or null if the caller has none.
Matches probe(Arena& arena, const Batch& rows, const KeyPlan& key, const Index* index, Mark mark,
              const std::uint64_t* hashes = nullptr);
void order_table(Index& index, const ConditionPlan& plan, const Parallel& parallel);
Matches apply_conditions(Arena& arena, const Batch& rows, const Matches& by_key, const ConditionSearch& how);
Selection select(Arena& arena, const Matches& matches, Emit emit);
Batch expand(Arena& arena, const Batch& rows, const Selection& selection, RowCount first, std::uint32_t count,
             std::span<const std::uint32_t> index_cells);

Packed pack(Arena& arena, const Batch& rows, const std::uint32_t* routes, std::uint32_t partitions,
            std::size_t most_bytes);
Batch load(Arena& arena, std::span<const RowPage> pages, std::uint32_t width);
Written write(const Batch& rows, const Layout& layout, std::span<char> out);

std::unique_ptr<Combiner> make_combiner(const GroupPlan& plan);
std::unique_ptr<DenseGroups> make_dense_groups(const GroupPlan& plan, DenseGroupIds ids, unsigned workers);

}  // namespace saltjoin::cpu
