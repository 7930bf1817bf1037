// `explode` and `posexplode`, which give a row for each item of a list or a map. They stand in a LATERAL VIEW, in FROM,
// or as a whole item of a select list.
#pragma once

#include "sql/bind/expression_binder.hpp"

namespace saltjoin::sql {

bool is_generator(const Syntax& call);

// Unnests the rows, and gives the columns that this adds. They have Spark's names unless `names` has some.
std::vector<ScopeColumn> bind_generator(ExpressionBinder& binder, Node& rows, const Syntax& call, const Names& names,
                                        bool keeps_empty);

}  // namespace saltjoin::sql
