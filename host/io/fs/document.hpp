// A file about a job, such as its report. It appears whole, whether or not the job's outputs do.
#pragma once

#include <string>
#include <string_view>

#include "io/fs/output.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

class Document {
 public:
  // Refuses a path that touches an input or output of the job. An older file needs no --overwrite: a failed job
  // leaves its report, and that must not stand in the way of the rerun.
  Document(const std::string& path, const Job& job, int standard_output);

  void publish(std::string_view text);
  // The same in two steps, of which only the first needs space on the disk. A second prepare() discards the first.
  void prepare(std::string_view text);
  void publish() { output_.publish(); }

 private:
  out::Output output_;
};

// Writes all of `text`, or throws.
void print(int standard_output, std::string_view text);

}  // namespace saltjoin
