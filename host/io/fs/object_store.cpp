#include "io/fs/object_store.hpp"

#include <mutex>

#include "io/fs/loaded_module.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"

namespace saltjoin {

std::shared_ptr<ObjectStore> object_store_for(const std::string& url) {
  check_object_url(url);
  static std::mutex mutex;
  static std::weak_ptr<ObjectStore> in_use;
  const std::lock_guard lock(mutex);
  std::shared_ptr<ObjectStore> store = in_use.lock();
  if (store != nullptr) return store;
  store = (*static_cast<ObjectStoreMaker*>(load_module("saltjoin_s3", printable(url) + ": an object store")))();
  in_use = store;
  return store;
}

}  // namespace saltjoin
