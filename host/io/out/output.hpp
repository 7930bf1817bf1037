// One output: standard output, a stream, a file or a directory of parts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "io/out/draft.hpp"
#include "io/out/place.hpp"
#include "io/out/target.hpp"
#include "io/out/writer.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin::out {

class Output final : public Target {
 public:
  // Refuses a place that is taken. `options.compress` is settled; its path is not used.
  Output(Place place, const OutputOptions& options, int standard_output);

  // Discards all that was appended. Parts are named "part-00000" + `part_extension`.
  void start(const std::string& header, const std::string& part_extension = {});

  std::string_view encode(std::string_view text, std::string& room) const override;
  void append(std::string_view encoded) override;

  // In this order. A job completes all its outputs before it publishes one.
  void complete();
  void publish();
  void retract() noexcept;

  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] bool has_shown_rows() const { return !place_.is_published() && file_bytes_ != 0; }

 private:
  void claim();
  void open_file();
  void close_file();

  Place place_;
  Compression compression_;
  bool overwrite_;
  bool sync_;
  std::uint64_t part_size_;
  int standard_output_;
  // A file has no name, and no draft, until it is complete. Then even kill -9 leaves nothing behind.
  bool unnamed_ = false;
  std::optional<Draft> draft_;

  std::string header_;  // Encoded. It waits for the first rows, so a job can start again on standard output too.
  std::string part_extension_;
  std::optional<Writer> file_;
  std::uint64_t file_bytes_ = 0;
  unsigned parts_ = 0;
};

}  // namespace saltjoin::out
