// `saltjoin task`: reads one request, a line of JSON, and answers with frames. The last one is the reply.
#pragma once

#include <functional>
#include <istream>
#include <string>
#include <vector>

#include "saltjoin/job.hpp"
#include "sql/script.hpp"

namespace saltjoin::cluster {

// In the order in which the driver asks for them: the first for the whole command, and the others for each job.
constexpr const char* kKinds = "read|settle|recognise|plan|sample|choose|send|write|finish|place";

// The jobs, and the options of the command line that are not part of a Job.
struct CommandLine {
  std::vector<Job> jobs;  // Only a script has other than one.
  bool asks_for_order = false;
  std::string report;
  bool quiet = false;
  std::string version;
  std::vector<std::string> warnings;
};

using ReadCommandLine = std::function<CommandLine(const sql::ScriptSource&)>;

void serve(const std::string& kind, const ReadCommandLine& read_command_line, std::istream& requests,
           int standard_output);

}  // namespace saltjoin::cluster
