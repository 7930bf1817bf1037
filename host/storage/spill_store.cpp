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

const Blob* SpillStore::put_in_memory(Worker& worker, Bytes bytes) {
  std::unique_lock lock(mutex_);
  for (Slabs* tier : {&device_, &host_}) {
    if (tier == &device_ && bytes.space != MemorySpace::kDevice) continue;
    char* buffer = tier->take(bytes.size);
    if (buffer == nullptr) continue;
    const Blob& blob = blobs_.emplace_back(Blob{buffer, tier->space()});
    lock.unlock();
    if (bytes.space == MemorySpace::kDevice) {
      worker.lane().copy(bytes, buffer, tier->space());
    } else {
      std::copy_n(bytes.data, bytes.size, buffer);
    }
    return &blob;
  }
  return nullptr;
}

const Blob& SpillStore::put_on_disk(Worker& worker, std::string_view bytes) {
  std::unique_lock lock(mutex_);
  Blob& blob = blobs_.emplace_back();
  std::shared_ptr<File>& file = files_[worker.id % files_.size()];
  if (file == nullptr && runtime_.on_spill) runtime_.on_spill();
  if (file == nullptr) file = File::temporary(runtime_.temp_dir);
  lock.unlock();
  const Worker::Timing timing(worker, Stage::kSpill);
  runtime_.spilled_bytes += bytes.size();
  return blob = {.file = file.get(), .offset = file->append(bytes)};
}

void SpillStore::release(const Blob& blob) {
  if (blob.data == nullptr || blob.space != MemorySpace::kHost) return;
  const std::lock_guard lock(mutex_);
  host_.release(blob.data);
}

const Blob& SpillStore::put(Worker& worker, Bytes bytes) {
  const Blob* kept = put_in_memory(worker, bytes);
  return kept != nullptr ? *kept : put_on_disk(worker, {bytes_on_host(worker, bytes), bytes.size});
}

}  // namespace saltjoin
