#include "io/fs/object_listing.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "io/fs/side_by_side.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"

namespace saltjoin {
namespace {

struct FoundObject {
  ObjectInfo info;
  std::string folders;  // As in InputFile.
};

using FoundObjects = std::map<std::string, FoundObject>;  // By their URLs.
using KeyNames = std::vector<std::string>;

KeyNames names_in(std::string_view key) {
  const std::filesystem::path path(key);
  return {path.begin(), path.end()};
}

// The first names of an object must match the pattern, and all others must not be hidden. A hidden name that the
// pattern spells out is meant.
bool is_wanted(const KeyNames& names, const KeyNames& pattern) {
  if (names.size() < pattern.size()) return false;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (at < pattern.size() && names[at] == pattern[at]) continue;
    if (at < pattern.size() && ::fnmatch(pattern[at].c_str(), names[at].c_str(), 0) != 0) return false;
    if (is_hidden_name(names[at], at + 1 < names.size())) return false;
  }
  return true;
}

void add_wanted(const std::string& root, const KeyNames& pattern, const std::vector<ObjectInfo>& objects,
                FoundObjects& found) {
  for (const ObjectInfo& object : objects) {
    const std::string below = object.url.substr(root.size() + 1);
    // Hadoop marks a folder with such an object.
    if (object.is_folder || below.ends_with("_$folder$") || !is_wanted(names_in(below), pattern)) continue;
    found[object.url] = {object, std::filesystem::path(below).parent_path()};
  }
}

// Only those folders are listed to their depths that the glob's first wildcard matches.
FoundObjects match_objects(ObjectStore& store, const std::string& glob, std::size_t wildcard) {
  const std::string root = glob.substr(0, glob.rfind('/', wildcard));
  const KeyNames pattern = names_in(glob.substr(root.size() + 1));
  std::vector<ObjectInfo> entries = store.list(root, ObjectStore::Depth::kEntries);
  FoundObjects found;
  add_wanted(root, pattern, entries, found);
  std::erase_if(entries, [&](const ObjectInfo& entry) {
    return !entry.is_folder || ::fnmatch(pattern[0].c_str(), entry.url.c_str() + root.size() + 1, 0) != 0;
  });
  std::vector<std::vector<ObjectInfo>> below(entries.size());
  side_by_side(entries.size(),
               [&](std::size_t at) { below[at] = store.list(entries[at].url, ObjectStore::Depth::kAllObjects); });
  for (const std::vector<ObjectInfo>& objects : below) add_wanted(root, pattern, objects, found);
  return found;
}

// As on a disk, a name is a glob only if nothing has that very name.
FoundObjects find_objects(ObjectStore& store, const std::string& url) {
  const std::string name = url.ends_with('/') ? url.substr(0, url.size() - 1) : url;
  if (name == url && !key_of_object(url).empty()) {
    if (const std::optional<ObjectInfo> object = store.head(url)) return {{url, {*object}}};
  }
  FoundObjects found;
  add_wanted(name, {}, store.list(name, ObjectStore::Depth::kAllObjects), found);
  const std::size_t wildcard = name.find_first_of(kWildcards);
  return found.empty() && wildcard != std::string::npos ? match_objects(store, name, wildcard) : found;
}

}  // namespace

std::vector<InputFile> ObjectListing::list(const std::string& url, const TransferBudget& budget) {
  const std::shared_ptr<ObjectStore> store = object_store_for(url);
  std::vector<InputFile> files;
  std::vector<ObjectInfo> objects;
  for (auto& [name, found] : find_objects(*store, url)) {
    files.push_back({.path = name, .size = found.info.size, .folders = std::move(found.folders)});
    objects.push_back(std::move(found.info));
  }
  const auto listing = std::make_shared<ObjectListing>(store, url, std::move(objects), budget);
  for (std::size_t index = 0; index < files.size(); ++index) files[index].object = {listing, index};
  return files;
}

ObjectListing::ObjectListing(std::shared_ptr<ObjectStore> store, std::string url, std::vector<ObjectInfo> objects,
                             const TransferBudget& budget)
    : store_(std::move(store)), url_(std::move(url)), objects_(std::move(objects)), cache_(*store_, objects_, budget) {}

void ObjectListing::check_unchanged() const {
  const FoundObjects now = find_objects(*store_, url_);
  for (const ObjectInfo& object : objects_) {
    const auto found = now.find(object.url);
    if (found == now.end()) fail(printable(object.url) + ": the object was removed while the job was reading it");
    if (found->second.info.size != object.size || found->second.info.version != object.version) {
      fail(printable(object.url) + ": the object was replaced while the job was reading it");
    }
  }
}

}  // namespace saltjoin
