#include "output/object_partitions.hpp"

#include <fmt/format.h>

#include <list>
#include <map>
#include <set>
#include <shared_mutex>

#include "io/fs/side_by_side.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"
#include "output/object_claim.hpp"
#include "output/object_output.hpp"
#include "output/table_files.hpp"
#include "tables/partitions.hpp"
#include "tables/table_folders.hpp"

namespace saltjoin::out {
namespace {

// One of these stands in a draft that is being published.
constexpr const char* kReplacesAll = "_REPLACES_ALL";
constexpr const char* kReplacesWritten = "_REPLACES_WRITTEN";
constexpr const char* kReplacesNothing = "_REPLACES_NOTHING";

using Keys = std::set<std::string>;  // Paths below the tree, or below a draft.

std::string folders_of(const std::string& key) { return key.substr(0, key.rfind('/') + 1); }

// Empty if the draft has none.
std::string note_among(const Keys& keys) {
  const auto note = keys.lower_bound(std::string(kNotePrefix));
  return note != keys.end() && note->starts_with(kNotePrefix) && folders_of(*note).empty() ? *note : "";
}

class ObjectPartitions final : public StagedTree {
 public:
  ObjectPartitions(Destination destination, const StagingOptions& options)
      : destination_(std::move(destination)),
        options_(options),
        store_(object_store_for(url_)),
        claim_(*store_, {.output = destination_.name,
                         .folder = url_,
                         .job = job_,
                         .takes_over = options.overwrite || keeps_others()}) {
    if (!key_of_object(url_).empty() && store_->head(url_)) refuse_other_kind(destination_);
    if (!keeps_others()) refuse_taken(list().files);
  }
  ~ObjectPartitions() override {
    const auto held = hold();
    discard();
  }

  void expect_folders(const std::vector<std::string>& prefixes) override {
    prefixes_ = prefixes;
    if (keeps_others()) refuse_taken(list().files);
  }

  std::unique_ptr<OutputFile> create(const std::string& part) override {
    const std::shared_lock writing(writing_);
    std::unique_ptr<Upload> upload = store_->upload(path_in(draft_url(draft_), part), kUploadPieceBytes);
    const std::lock_guard lock(mutex_);
    written_.insert(part);
    return std::make_unique<Handle>(*this, uploads_.insert(uploads_.end(), std::move(upload)));
  }

  void clear() override {
    const std::lock_guard lock(writing_);
    remove_draft(draft_, std::exchange(written_, {}));
  }

  void repair() {
    const Contents found = list();
    const auto has_note = [](const auto& draft) { return !note_among(draft.second).empty(); };
    if (found.files.contains(kSuccessMarker) || std::ranges::none_of(found.drafts, has_note)) return;
    claim_.acquire([] {});
    older_ = list();
    finish_killed_jobs();
  }

  void complete() override {
    create(kSuccessMarker)->close();
    claim_.acquire([] {});
    older_ = list();
    if (older_.drafts[draft_] != written_)
      fail_usage(printable(destination_.name) + ": another job has written it while this one was running");
    older_.drafts.erase(draft_);
    refuse_taken(older_.files);
    finish_killed_jobs();
    refuse_taken(older_.files);
    if (destination_.only_adds()) name_additions();
    for (const std::string& key : replaced_by(written_, own_note())) refuse_unless_part(destination_, key, true);
  }

  void publish() override {
    for (const auto& [draft, keys] : older_.drafts) {
      claim_.check();
      remove_draft(draft, keys);
    }
    const Keys parts = written_;
    create(own_note())->close();
    try {
      apply(draft_, parts, own_note());
    } catch (const Error& error) {
      written_.clear();  // The draft stays, since the tree cannot be made whole without it.
      throw SystemError(fmt::format("{}; {} may be only partly replaced, and the next job that writes it finishes that",
                                    error.what(), printable(destination_.name)));
    }
  }

  // The result is the last of a job's outputs to be published.
  void retract() noexcept override {}

 private:
  using Uploads = std::list<std::unique_ptr<Upload>>;

  struct Handle final : OutputFile {
    Handle(ObjectPartitions& its_tree, Uploads::iterator its_upload) : tree(its_tree), upload(its_upload) {}
    ~Handle() override {
      const std::shared_lock writing(tree.writing_);
      const std::lock_guard lock(tree.mutex_);
      tree.uploads_.erase(upload);
    }
    void write(std::string_view bytes) override {
      const std::shared_lock writing(tree.writing_);
      (*upload)->write(bytes);
    }
    void close() override {
      const std::shared_lock writing(tree.writing_);
      (*upload)->commit();
    }

    ObjectPartitions& tree;
    Uploads::iterator upload;
  };

  struct Contents {
    Keys files;
    std::map<std::string, Keys> drafts;  // By the names of their folders.
  };

  [[nodiscard]] bool keeps_others() const {
    return destination_.partitions == Destination::Partitions::kReplaceWritten;
  }
  [[nodiscard]] std::string own_note() const {
    return destination_.only_adds() ? kReplacesNothing : keeps_others() ? kReplacesWritten : kReplacesAll;
  }
  [[nodiscard]] std::string draft_url(const std::string& draft) const { return path_in(url_, draft); }

  [[nodiscard]] Contents list() const {
    Contents contents;
    for (const ObjectInfo& object : store_->list(url_, ObjectStore::Depth::kAllObjects)) {
      const std::string key = object.url.substr(url_.size() + 1);
      if (const std::size_t slash = key.find('/'); key.starts_with(kDraftPrefix) && slash != std::string::npos) {
        contents.drafts[key.substr(0, slash)].insert(key.substr(slash + 1));
      } else if (!key.starts_with(kClaimPrefix) && !key.ends_with("_$folder$")) {
        contents.files.insert(key);
      }
    }
    return contents;
  }

  void refuse_taken(const Keys& files) const {
    if (!keeps_others() && !files.empty()) refuse_unless_overwriting(destination_, options_.overwrite);
    for (const std::string& key : files) {
      std::size_t depth = 0;
      for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1, ++depth) {
        end = key.find('/', start);
        const bool is_folder = end != std::string::npos;
        const std::string path = key.substr(0, end);
        const bool is_partition = is_folder && is_partition_folder(last_name_of(path));
        if (keeps_others() && depth < prefixes_.size()) {
          refuse_unless_partition(destination_, path, is_folder, prefixes_[depth]);
        } else if (destination_.table != nullptr && !keeps_others()) {
          refuse_unless_part(destination_, key, true);
          break;
        } else if (is_partition == keeps_others()) {
          refuse_unless_part(destination_, path, !is_folder);
        }
        if (!is_partition) break;
      }
    }
  }

  // The older tree's keys that go when these come. Hidden ones stay, unless they only describe those that go.
  [[nodiscard]] std::vector<std::string> replaced_by(const Keys& keys, const std::string& note) const {
    Keys partitions;
    for (const std::string& key : keys) partitions.insert(destination_.identity_of(folders_of(key)));
    partitions.erase("");
    std::vector<std::string> replaced;
    for (const std::string& key : older_.files) {
      const bool is_marker = key != kSuccessMarker && without_checksum_marks(last_name_of(key)) == kSuccessMarker &&
                             is_data_or_checksum(folders_of(key));
      if (keys.contains(key) || note == kReplacesNothing || !(is_marker || is_data_or_checksum(key))) continue;
      if (note == kReplacesAll || partitions.contains(destination_.identity_of(folders_of(key))))
        replaced.push_back(key);
    }
    return replaced;
  }

  // Only the holder of the claim knows which names are free. The draft gets them before its note, so that a job which
  // finishes this one's work adds no part twice.
  void name_additions() {
    std::map<std::string, std::vector<std::string>> older;  // Names, by their folders. So are the next.
    std::map<std::string, std::vector<std::string>> added;
    for (const std::string& key : older_.files) older[folders_of(key)].emplace_back(last_name_of(key));
    for (const std::string& key : written_) {
      if (key != kSuccessMarker) added[folders_of(key)].emplace_back(last_name_of(key));
    }
    std::vector<std::pair<std::string, std::string>> moves;
    for (auto& [folders, parts] : added) {
      if (!older.contains(folders)) continue;
      std::vector<std::string>& taken = older[folders];
      taken.insert(taken.end(), parts.begin(), parts.end());
      const std::vector<std::string> names = names_after(taken, parts);
      for (std::size_t at = 0; at < parts.size(); ++at) moves.emplace_back(folders + parts[at], folders + names[at]);
    }
    const std::shared_lock writing(writing_);
    side_by_side(moves.size(), [&](std::size_t at) {
      store_->copy(path_in(draft_url(draft_), moves[at].first), path_in(draft_url(draft_), moves[at].second));
      store_->remove(path_in(draft_url(draft_), moves[at].first));
    });
    for (const auto& [from, to] : moves) {
      written_.erase(from);
      written_.insert(to);
    }
  }

  void finish_killed_jobs() {
    for (const auto& [draft, keys] : older_.drafts) {
      if (older_.files.contains(kSuccessMarker) || note_among(keys).empty()) continue;
      const auto held = hold();
      apply(draft, keys, note_among(keys));
    }
  }

  void apply(const std::string& draft, const Keys& keys, const std::string& note) {
    const auto remove = [&](const std::string& key) {
      claim_.check();
      store_->remove(path_in(url_, key));
    };
    const auto copy = [&](const std::string& key) {
      claim_.check();
      store_->copy(path_in(draft_url(draft), key), path_in(url_, key));
    };
    const std::vector<std::string> replaced = replaced_by(keys, note);
    for (const std::string& key : replaced) refuse_unless_part(destination_, key, true);
    std::vector<std::string> parts;
    std::ranges::copy_if(keys, std::back_inserter(parts),
                         [&](const std::string& key) { return key != kSuccessMarker && key != note; });

    remove(kSuccessMarker);
    side_by_side(replaced.size(), [&](std::size_t at) { remove(replaced[at]); });
    side_by_side(parts.size(), [&](std::size_t at) { copy(parts[at]); });
    copy(kSuccessMarker);

    for (const std::string& key : replaced) older_.files.erase(key);
    older_.files.insert(parts.begin(), parts.end());
    older_.files.insert(kSuccessMarker);
  }

  // The note goes first, so that it never stands in a draft that is not whole.
  void remove_draft(const std::string& draft, const Keys& keys) const {
    if (const std::string note = note_among(keys); !note.empty()) store_->remove(path_in(draft_url(draft), note));
    if (!keys.empty()) store_->remove_folder(draft_url(draft));
  }

  void discard() noexcept {
    for (std::unique_ptr<Upload>& upload : uploads_) upload.reset();
    ignoring_failure([this] { remove_draft(draft_, std::exchange(written_, {})); });
    ignoring_failure([this] { claim_.release(); });
  }

  Destination destination_;
  StagingOptions options_;
  const std::string url_ = destination_.path;
  const std::string job_ = random_job_name();
  const std::string draft_ = std::string(destination_.table != nullptr ? kTableDraftPrefix : kDraftPrefix) + job_;
  std::shared_ptr<ObjectStore> store_;
  ObjectClaim claim_;
  std::vector<std::string> prefixes_;
  Contents older_;

  std::shared_mutex writing_;  // Keeps a signal's cleaning apart from the job's writing.
  std::mutex mutex_;           // Guards the next two among the writers.
  Keys written_;
  Uploads uploads_;
  OnAbandon on_abandon_{[this] {
    writing_.lock();
    discard();
  }};
};

}  // namespace

std::unique_ptr<StagedTree> stage_object_tree(const Destination& destination, const StagingOptions& options) {
  return std::make_unique<ObjectPartitions>(destination, options);
}

// The killed job has already seen that it replaces only the table's own files.
void finish_killed_job(const std::string& url, const std::vector<NamedColumn>& partitions) {
  if (!key_of_object(url).empty() && object_store_for(url)->head(url)) return;
  const auto table = std::make_shared<const TableWrite>(TableWrite{.makes_anew = true, .partitions = partitions});
  ObjectPartitions({Destination::Kind::kDirectory, url + "/", url, Destination::Partitions::kReplaceWritten, table}, {})
      .repair();
}

}  // namespace saltjoin::out
