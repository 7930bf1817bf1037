// `saltjoin task`: reads one request, a line of JSON, and answers with frames. The last one is the reply.
#pragma once

#include <istream>
#include <string>
#include <vector>

#include "saltjoin/job.hpp"

namespace saltjoin::cluster {

constexpr const char* kKinds = "read|check|recognise|plan|sample|choose|send|write|place|finish";

// The jobs, and the options of the command line that are not part of a Job.
struct CommandLine {
  std::vector<Job> jobs;  // Only a script has other than one.
  std::string report;
  bool quiet = false;
  std::string version;
  std::vector<std::string> warnings;
};

void serve(const std::string& kind, const CommandLine& command, std::istream& requests, int standard_output);

}  // namespace saltjoin::cluster
