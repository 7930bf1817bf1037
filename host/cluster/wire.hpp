// The framing of a task's standard output: each frame is a head with a channel and a size, and then the bytes.
#pragma once

#include <cstdint>
#include <mutex>
#include <string_view>

#include "io/fs/writer.hpp"

namespace saltjoin::cluster {

// The task's reply has a channel of its own. The channels from 0 on carry rows.
constexpr std::int32_t kReplyChannel = -1;
constexpr std::int32_t kReadChannel = -2;  // Asks for bytes of a file, which then come on standard input.
// Asks for the entries of a folder, which come there as a line of JSON. Unless the partition is 1, a folder that may
// not be listed has none.
constexpr std::int32_t kEntriesChannel = -3;
constexpr std::int32_t kListChannel = -4;  // Asks for the Listing of a path, which comes there too.
// A task that writes uses only these two.
constexpr std::int32_t kPartChannel = 0;   // Begins a part, and has its partition folders, each with a slash.
constexpr std::int32_t kBytesChannel = 1;  // Has the next bytes of that part.

class Wire {
 public:
  explicit Wire(int standard_output) : writer_("standard output", standard_output) {}

  // Any thread may call this.
  void send(std::int32_t channel, std::uint32_t partition, std::string_view bytes);
  // Not while another thread sends.
  [[nodiscard]] bool has_sent() const { return has_sent_; }

 private:
  std::mutex mutex_;
  out::Writer writer_;
  bool has_sent_ = false;
};

}  // namespace saltjoin::cluster
