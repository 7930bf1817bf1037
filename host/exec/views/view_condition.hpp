// Some conjuncts, as loops over views. A test of a text runs once for each entry of its dictionary.
#pragma once

#include <map>
#include <vector>

#include "exec/views/view_values.hpp"
#include "plan/program.hpp"

namespace saltjoin {

// Whether a program met nothing that its operator would have to raise, count or warn of.
inline bool is_uneventful(const Incidents& incidents) {
  return !incidents.fault && incidents.bad_values == 0 && !incidents.has_rounded;
}

// Many workers of the CPU engine may use it at once.
class ViewCondition {
 public:
  ViewCondition(std::vector<Expression> conjuncts, EvaluationSettings settings);

  // The same conjuncts, for the engine.
  [[nodiscard]] const Compiled& program() const { return program_; }
  // Marks the rows that pass, or gives null if it has no loop for these views. No row has a fault if it gives a mask.
  // `ids` names the columns of `rows`.
  [[nodiscard]] std::uint8_t* mask_of(Lane& lane, ViewBatch& rows, const ColumnIds& ids) const;

 private:
  class Pass;
  struct TextTest {
    Compiled program;
    bool parses;  // A column that has no dictionary may then still have a loop.
  };

  void compile_text_tests(const Expression& node, bool truth, EvaluationSettings settings);

  std::vector<Expression> conjuncts_;
  Compiled program_;
  std::map<const Expression*, TextTest> text_tests_;
};

}  // namespace saltjoin
