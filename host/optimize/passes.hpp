// The optimiser's passes, in the order in which they run. Each is the function of that name, in the file of that name.
#pragma once

#include "optimize/optimizer.hpp"

// clang-format off
// These turn a plan with open joins into one with keys. A query may skip those that are not REQUIRED.
#define SJ_FOR_EACH_CLOSING_PASS(PASS, REQUIRED)                                                             \
  REQUIRED(sort_shared_results)    /* Each refers only to earlier ones, and some node refers to each. */     \
  PASS(drop_unused)                /* Columns, aggregates and sorts that cannot show are left out. */        \
  PASS(place_predicates)           /* Each condition drops its rows as early as it can. */                   \
  REQUIRED(expand_join_conditions) /* An outer, semi or anti join with any condition gets an inner one. */   \
  PASS(order_joins)                /* Inner joins come in the order that makes the fewest rows. */           \
  PASS(reduce_by_keys)             /* A small side's keys drop rows before the other side groups them. */    \
  PASS(sink_semi_joins)            /* A semi or anti join runs where the fewest rows pass. */                \
  PASS(compare_with_extremes)      /* A semi or anti join with one inequality asks only for the extremes. */ \
  REQUIRED(find_join_keys)         /* Each join gets its key and its inequalities. */                        \
  REQUIRED(share_streams)          /* A pipe that several scans read is read once. */

// These run for every plan.
#define SJ_FOR_EACH_PASS(PASS)                                                                               \
  PASS(find_join_shortcuts) /* A join searches by the inequalities of the filter above it. */                \
  PASS(push_down_filters)   /* A conjunct that reads one input of the joins drops its rows before them. */   \
  PASS(limit_sorts)         /* A sort below a limit keeps only its first rows. */                            \
  PASS(stop_early)          /* A limit ends the reading if nothing after its rows could show. */             \
  PASS(require_order)       /* Each node learns whether its parent wants its rows in input order. */         \
  PASS(choose_build_sides)  /* A join indexes its smaller side, or filters the larger by the other's keys. */ \
  PASS(filter_probe_scans)  /* A join hands a summary of its keys to the scans of its probe side. */         \
  PASS(group_by_lookups)    /* An aggregation learns which joined row decides a row's group. */
// clang-format on

namespace saltjoin::logical {

#define SJ_DECLARE_PASS(name) void name(Plan& plan, const PlanOptions& options);
SJ_FOR_EACH_PASS(SJ_DECLARE_PASS)
#define SJ_DECLARE_CLOSING_PASS(name) void name(Plan& plan);
SJ_FOR_EACH_CLOSING_PASS(SJ_DECLARE_CLOSING_PASS, SJ_DECLARE_CLOSING_PASS)

}  // namespace saltjoin::logical
