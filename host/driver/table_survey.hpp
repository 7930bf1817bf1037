// Completes the declaration of a table from its files, and sees that new files would fit the older ones.
#pragma once

#include "io/fs/input_file.hpp"
#include "sql/script.hpp"

namespace saltjoin {

class TableSurvey {
 public:
  // It lists the table's files only if it must, and then once.
  TableSurvey(sql::ScriptTable& table, const Job& job, bool hides_files)
      : script_table_(table), table_(table.declared), job_(job), hides_files_(hides_files) {}

  // For reading: afterwards the table has a format, and what LIKE gives it.
  void settle_format();
  // For writing: afterwards it also has columns, and all that is needed to spell its text.
  void settle_columns();
  // The table's columns with the types that new files must have beside the older ones.
  std::vector<NamedColumn> columns_beside_older_files();

  const std::vector<InputFile>& files();
  bool is_one_file() { return files().size() == 1 && files()[0].path == table_.path; }
  bool has_bytes() { return first_file() != nullptr; }

 private:
  const InputFile* first_file();
  void take_model();
  void take_typed_columns();
  void take_text_columns();

  sql::ScriptTable& script_table_;
  DeclaredTable& table_;
  const Job& job_;
  bool hides_files_;
  std::optional<std::vector<InputFile>> files_;
};

// The options by which the table is read. `given` has those of the command line, which hold where the declaration says
// nothing.
InputOptions options_for(const DeclaredTable& table, InputOptions given);

}  // namespace saltjoin
