// Narrows rows by a filter's conjuncts and by the keys of the joins above it, in steps. Each step needs only its own
// columns, and those that drop the most for their cost come first. It raises no fault: rows that may have one are left
// to the filter's operator.
#pragma once

#include <atomic>
#include <deque>
#include <optional>
#include <span>

#include "exec/source.hpp"
#include "exec/views/lazy_rows.hpp"
#include "exec/views/view_condition.hpp"

namespace saltjoin {

// Many workers of the CPU engine may use it at once.
class ViewFilter {
 public:
  struct Outcome {
    bool is_final = true;  // The conjuncts keep all rows that are left.
    std::uint32_t dropped_by_keys = 0;
  };

  // `ids` names the columns of the rows. The key filters outlive it.
  ViewFilter(std::span<const Expression> conjuncts, EvaluationSettings settings, std::span<const KeyFilter> key_filters,
             ColumnIds ids);

  Outcome apply(Lane& lane, LazyRows& rows);
  // Of the rows that it has seen.
  [[nodiscard]] double share_kept() const;

 private:
  struct Tally {
    std::atomic<std::uint64_t> tested = 0;
    std::atomic<std::uint64_t> passed = 0;

    void add(std::uint32_t more_tested, std::uint32_t more_passed);
    [[nodiscard]] double share_passed() const;
  };
  struct Step {
    std::vector<std::uint32_t> columns;
    const KeySummary* keys = nullptr;
    std::optional<ViewCondition> condition;
    bool may_fail = false;
    std::atomic<bool> lacks_loop = false;
    Tally tally;

    [[nodiscard]] double cost_of_dropping() const;
  };

  void add_step(std::vector<Expression> conjuncts, EvaluationSettings settings);
  [[nodiscard]] std::vector<Step*> next_order();
  bool decide(Step& step, Lane& lane, LazyRows& rows) const;

  ColumnIds ids_;
  std::deque<Step> steps_;
  std::size_t free_steps_ = 0;  // The first steps, which may come in any order.
  Tally tally_;
};

}  // namespace saltjoin
