// A job that replaces some partitions of a table must write files that fit the others.
#pragma once

#include <vector>

#include "io/fs/input_file.hpp"
#include "logical/plan.hpp"
#include "typed/record_column.hpp"

namespace saltjoin {

class OlderTable {
 public:
  // Looks at one of the table's files, if the job has --overwrite-partitions and there is one. Refuses another format.
  explicit OlderTable(const Job& job);
  // For a cluster, which has listed them.
  OlderTable(const Job& job, const std::vector<InputFile>& files);

  // Gives the result's columns of text the types that the table has, as far as those can be inferred types.
  void lend_types(logical::Plan& plan) const;
  // Refuses a column of text that has another type all the same, since its values do not fit that one.
  void check_types(const logical::Plan& plan) const;

 private:
  [[nodiscard]] const ColumnType* type_for(const logical::Plan& plan, std::size_t column) const;

  std::string path_;
  std::vector<NamedColumn> columns_;
};

}  // namespace saltjoin
