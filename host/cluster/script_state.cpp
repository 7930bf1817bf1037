#include "cluster/script_state.hpp"

#include <algorithm>

#include "driver/script_jobs.hpp"
#include "logical/present.hpp"
#include "sql/insertion.hpp"

namespace saltjoin::cluster {
namespace {

// In an order that depends only on the script's text.
std::vector<std::shared_ptr<sql::ScriptTable>> tables_of(std::span<const Job> jobs) {
  std::vector<std::shared_ptr<sql::ScriptTable>> tables;
  const auto add = [&](std::shared_ptr<sql::ScriptTable> table) {
    for (; table != nullptr && std::ranges::count(tables, table) == 0; table = table->model) tables.push_back(table);
  };
  for (const Job& job : jobs) {
    if (job.query == nullptr) continue;
    for (const sql::TableUse& use : job.query->tables) add(use.table);
    if (job.query->insertion) add(job.query->insertion->table);
  }
  return tables;
}

}  // namespace

void connect_script(sql::Script& script, ScriptState& state, ClusterFiles& files, bool is_first_reading) {
  if (is_first_reading && !script.name.empty()) state.file_text = script.text;
  script.list_folder = [&state, &files, is_first_reading](const std::string& folder) {
    if (is_first_reading && !state.folders.contains(folder)) state.folders[folder] = files.entries(folder);
    return state.folders[folder];
  };
  script.list_table = [&files](const std::string& path) { return files.files_of({path}); };
  script.scratch_folder = nullptr;
  if (script.warehouse.empty()) return;
  script.scratch_folder = [&state, warehouse = script.warehouse] {
    return state.scratch_folder = path_in(warehouse, state.scratch_name);
  };
}

ScriptTables::ScriptTables(std::span<const Job> jobs, const ScriptState& state) : tables_(tables_of(jobs)) {
  for (std::size_t at = 0; at < state.tables.size(); ++at) {
    tables_.at(at)->declared = state.tables[at].declared;
    if (!state.tables[at].awaits_model) tables_[at]->model.reset();
  }
}

void ScriptTables::save(ScriptState& state) const {
  state.tables.clear();
  for (const auto& table : tables_) state.tables.push_back({table->declared, table->model != nullptr});
}

bool settle_job(const Job& job, ScriptState& state) {
  state.output.reset();
  state.present = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  if (job.query == nullptr) return true;
  const std::optional<Job> completed = completed_job(job);
  if (!completed || completed->output.table == nullptr) return completed.has_value();
  const OutputOptions& output = completed->output;
  state.output = {output.path, output.header, output.format, output.compress, output.partition_by, *output.table};
  return true;
}

Job settled_job(Job job, const ScriptState& state) {
  pinned_present().emplace(std::chrono::microseconds(state.present));
  if (job.query == nullptr) return job;
  complete_inputs(job);
  if (!job.query->insertion || !state.output) return job;
  const TableOutput& table = *state.output;
  job.output = {.path = table.path,
                .header = table.header,
                .compress = table.compress,
                .format = table.format,
                .partition_by = table.partition_by,
                .max_partitions = job.output.max_partitions,
                .table = std::make_shared<const TableWrite>(table.write)};
  return job;
}

bool writes_named_partitions(const Job& job) {
  return job.output.table != nullptr &&
         sql::named_partitions(*job.query).size() == job.query->insertion->clauses.size();
}

}  // namespace saltjoin::cluster
