// One output: standard output, a stream, a file or a directory of parts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "io/fs/destination.hpp"
#include "io/fs/staged_output.hpp"
#include "io/fs/target.hpp"
#include "io/fs/writer.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin::out {

class Output final : public Target {
 public:
  // Refuses a destination that is taken. `options.compress` is settled; its path is not used.
  Output(Destination destination, const OutputOptions& options, int standard_output);

  // Discards all that was appended. Parts are named "part-00000" + `part_extension`.
  void start(const std::string& header, const std::string& part_extension = {});

  std::string_view encode(std::string_view text, std::string& buffer) const override;
  void append(std::string_view encoded) override;

  // In this order. A job completes all its outputs before it publishes one.
  void complete();
  void publish();
  void retract() noexcept;

  [[nodiscard]] const Destination& destination() const { return destination_; }
  [[nodiscard]] bool has_shown_rows() const { return !destination_.is_published() && file_bytes_ != 0; }

 private:
  void claim();
  void open_file();
  void close_file();

  Destination destination_;
  Compression compression_;
  bool overwrite_;
  bool sync_;
  std::uint64_t part_size_;
  int standard_output_;
  // A file has no name, and no draft, until it is complete. Then even kill -9 leaves nothing behind.
  bool unnamed_ = false;
  std::optional<StagedOutput> staged_;

  std::string header_;  // Encoded. It waits for the first rows, so a job can start again on standard output too.
  std::string part_extension_;
  std::optional<Writer> file_;
  std::uint64_t file_bytes_ = 0;
  unsigned parts_ = 0;
};

}  // namespace saltjoin::out
