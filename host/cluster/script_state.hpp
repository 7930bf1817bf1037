// A script on a cluster. Each call of the program reads the whole script again, but only the driver can look at files,
// and only while they are as the statement finds them. So all that reading and completing the script has learnt travels
// with each request, as a ScriptState.
#pragma once

#include <span>

#include "cluster/cluster_files.hpp"
#include "cluster/messages.hpp"
#include "saltjoin/job.hpp"
#include "sql/script.hpp"

namespace saltjoin::cluster {

// Before the script is read: gives it the cluster's folders. If it `is_first_reading`, they are listed, and kept in
// `state` with its text. Both references must outlive the script.
void connect_script(sql::Script& script, ScriptState& state, ClusterFiles& files, bool is_first_reading);

// The tables that the jobs of a script declare or write.
class ScriptTables {
 public:
  // Gives them what earlier calls have settled.
  ScriptTables(std::span<const Job> jobs, const ScriptState& state);
  void save(ScriptState& state) const;

 private:
  std::vector<std::shared_ptr<sql::ScriptTable>> tables_;
};

// On the driver, when the job's turn has come: looks at its tables. False if it has nothing to do.
bool settle_job(const Job& job, ScriptState& state);
// Anywhere, after that. It also gives this process the job's present time.
Job settled_job(Job job, const ScriptState& state);

// Whether the statement names in full each partition that it writes.
bool writes_named_partitions(const Job& job);

}  // namespace saltjoin::cluster
