#include "io/fs/object_output.hpp"

#include <stdexcept>
#include <utility>
#include <vector>

#include "io/fs/object_store.hpp"
#include "io/fs/side_by_side.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"

namespace saltjoin::out {
namespace {

class ObjectOutput final : public StagedOutput {
 public:
  ObjectOutput(Destination destination, const StagingOptions& options)
      : destination_(std::move(destination)), options_(options), store_(object_store_for(url())) {
    refuse_taken();
  }

  ~ObjectOutput() override {
    const auto held = hold();
    discard();
  }

  std::unique_ptr<OutputFile> create(const std::string& part) override {
    const std::lock_guard lock(mutex_);
    upload_url_ = part.empty() ? url() : url() + "/" + part;
    upload_ = store_->upload(upload_url_, options_.upload_bytes);
    return std::make_unique<Handle>(*this);
  }

  void clear() override {
    const std::lock_guard lock(mutex_);
    upload_.reset();
    remove(committed_);
    committed_.clear();
  }

  [[nodiscard]] bool can_rename() const override { return false; }
  void rename(const std::string& /*from*/, const std::string& /*to*/) override {
    throw std::logic_error("an object cannot be renamed");
  }

  void complete() override {}

  void publish() override {
    if (is_directory()) create("_SUCCESS");
    const std::lock_guard lock(mutex_);
    commit();
    is_published_ = true;
  }

  void retract() noexcept override { is_published_ = false; }

 private:
  struct Handle final : OutputFile {
    explicit Handle(ObjectOutput& its_output) : output(its_output) {}

    void write(std::string_view bytes) override {
      const std::lock_guard lock(output.mutex_);
      output.upload_->write(bytes);
    }

    // An upload keeps its last piece in memory until it is committed, so a part cannot wait for the end of the job.
    void close() override {
      const std::lock_guard lock(output.mutex_);
      output.upload_->flush();
      if (output.is_directory()) output.commit();
    }

    ObjectOutput& output;
  };

  [[nodiscard]] std::string url() const { return destination_.path; }
  [[nodiscard]] bool is_directory() const { return destination_.kind == Destination::Kind::kDirectory; }

  // Gives the objects of the directory that it may replace. An empty folder is none.
  std::vector<std::string> refuse_taken() {
    const std::vector<ObjectInfo> entries = store_->list(url(), ObjectStore::Depth::kEntries);
    const bool has_object = !key_of_object(url()).empty() && store_->head(url());
    if (is_directory() ? has_object : !entries.empty()) refuse_other_kind(destination_);
    if (has_object || !entries.empty()) refuse_unless_overwriting(destination_, options_.overwrite);
    std::vector<std::string> old;
    for (const ObjectInfo& entry : entries) {
      refuse_unless_part(destination_, entry.url.substr(url().size() + 1), !entry.is_folder);
      old.push_back(entry.url);
    }
    return old;
  }

  // An older output stays whole until the first object of the new one is ready.
  void commit() {
    if (!has_claimed_) {
      std::vector<std::string> old = refuse_taken();
      if (const std::string marker = url() + "/_SUCCESS"; std::erase(old, marker) != 0) store_->remove(marker);
      remove(old);
      has_claimed_ = true;
    }
    // A commit whose answer is lost may have worked. But if that of a single object has not, the older one is there.
    if (is_directory()) committed_.push_back(upload_url_);
    upload_->commit();
    if (!is_directory()) committed_.push_back(upload_url_);
    upload_.reset();
  }

  void remove(const std::vector<std::string>& urls) {
    side_by_side(urls.size(), [&](std::size_t at) { store_->remove(urls[at]); });
  }

  // The last object goes first, since it may be _SUCCESS.
  void discard() noexcept {
    upload_.reset();
    if (is_published_ || committed_.empty()) return;
    try {
      store_->remove(committed_.back());
      committed_.pop_back();
      remove(committed_);
      if (is_directory() && !key_of_object(url()).empty()) store_->remove_empty_folder(url());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the job has its own error to tell.
    }
    committed_.clear();
  }

  Destination destination_;
  StagingOptions options_;
  std::shared_ptr<ObjectStore> store_;

  std::mutex mutex_;  // Keeps a signal's cleaning apart from the job's writing.
  std::string upload_url_;
  std::unique_ptr<Upload> upload_;
  std::vector<std::string> committed_;
  bool has_claimed_ = false;
  bool is_published_ = false;
  OnAbandon on_abandon_{[this] {
    mutex_.lock();
    discard();
  }};
};

}  // namespace

std::unique_ptr<StagedOutput> stage_object_output(const Destination& destination, const StagingOptions& options) {
  return std::make_unique<ObjectOutput>(destination, options);
}

}  // namespace saltjoin::out
