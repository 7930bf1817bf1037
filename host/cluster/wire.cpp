#include "cluster/wire.hpp"

namespace saltjoin::cluster {

void Wire::send(std::int32_t channel, std::uint32_t partition, std::string_view bytes) {
  const struct {
    std::int32_t channel;
    std::uint32_t partition;
    std::uint64_t size;
  } head{channel, partition, bytes.size()};
  const std::lock_guard lock(mutex_);
  has_sent_ = true;
  writer_.write({reinterpret_cast<const char*>(&head), sizeof head});
  writer_.write(bytes);
}

}  // namespace saltjoin::cluster
