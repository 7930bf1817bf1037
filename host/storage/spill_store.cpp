#include "storage/spill_store.hpp"

#include <algorithm>

#include "runtime/batches.hpp"

namespace saltjoin {

Bytes BlobRange::fetch(Worker& worker, char* buffer) const {
  if (!is_on_disk()) return {blob->data + offset, size, blob->space};
  const Worker::Timing timing(worker, Stage::kSpill);
  blob->file->read_at(blob->offset + offset, {buffer, size});
  return {buffer, size, MemorySpace::kHost};
}

char* SpillStore::Tier::take(Engine& engine, std::size_t bytes) {
  constexpr std::uint64_t kMostSlabBytes = 64 << 20;
  constexpr std::size_t kAlignment = 16;
  bytes = (bytes + kAlignment - 1) / kAlignment * kAlignment;
  if (bytes > left) {
    const std::uint64_t size = std::max<std::uint64_t>(bytes, std::min({2 * taken, pool.size() / 8, kMostSlabBytes}));
    if (!pool.take(size)) return nullptr;
    taken += size;
    next = slabs.emplace_back(engine.allocate(space, size)).get();
    left = size;
  }
  left -= bytes;
  return std::exchange(next, next + bytes);
}

const Blob& SpillStore::put(Worker& worker, Bytes bytes) {
  std::unique_lock lock(mutex_);
  Blob& blob = blobs_.emplace_back();
  for (Tier* tier : {&device_, &host_}) {
    if (tier == &device_ && bytes.space != MemorySpace::kDevice) continue;
    if (char* buffer = tier->take(runtime_.engine, bytes.size)) {
      lock.unlock();
      if (bytes.space == MemorySpace::kDevice) {
        worker.lane().copy(bytes, buffer, tier->space);
      } else {
        std::copy_n(bytes.data, bytes.size, buffer);
      }
      return blob = {buffer, tier->space};
    }
  }
  if (file_ == nullptr && runtime_.on_spill) runtime_.on_spill();
  if (file_ == nullptr) file_ = File::temporary(runtime_.temp_dir);
  lock.unlock();
  const Worker::Timing timing(worker, Stage::kSpill);
  runtime_.spilled_bytes += bytes.size;
  return blob = {.file = file_.get(), .offset = file_->append({bytes_on_host(worker, bytes), bytes.size})};
}

}  // namespace saltjoin
