#include "output/local_tree.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <map>
#include <set>

#include "job/message.hpp"
#include "output/inheritance.hpp"
#include "output/local_draft.hpp"
#include "output/table_files.hpp"
#include "tables/partitions.hpp"

namespace saltjoin::out {
namespace {

namespace fs = std::filesystem;

// Folders are given by their paths below the tree, each of which is empty or ends in a slash.
class LocalPartitions final : public StagedTree {
 public:
  LocalPartitions(Destination destination, const StagingOptions& options)
      : destination_(std::move(destination)),
        options_(options),
        folders_(destination_),
        has_older_(refuse_existing(destination_, options_.overwrite)),
        draft_(destination_, options_.overwrite) {
    draft_.clear();
    if (has_older_ && !keeps_others()) draft_.refuse_immovable();
  }

  void expect_folders(const std::vector<std::string>& prefixes) override {
    prefixes_ = prefixes;
    models_.assign(has_older_ ? 1 : 0, "");
    while (has_older_ && models_.size() <= prefixes.size()) {
      const std::map<std::string, std::string> older = older_folders(models_.back(), models_.size() - 1);
      if (older.empty()) return;
      models_.push_back(older.begin()->second);
    }
    if (has_older_ && keeps_others()) refuse_deeper_folders(models_.back());
  }

  std::unique_ptr<OutputFile> create(const std::string& part) override {
    const std::string folder = part.substr(0, part.rfind('/') + 1);
    const std::string name = part.substr(folder.size());
    const std::optional<fs::path> model = model_for(folder);
    const std::optional<Inheritance> older = model ? std::optional(Inheritance({.path = *model})) : std::nullopt;
    const std::optional<Permissions> permissions = older ? older->of(name) : std::nullopt;
    const auto held = hold();
    make_folder(folder);
    auto file = std::make_unique<LocalFile>(options_.sync, destination_.name + part, draft_.path() / part,
                                            O_WRONLY | O_CREAT | O_EXCL, permissions ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (permissions)
      set_permissions(file->writer.descriptor(), destination_.name + part, permissions, older->ceiling_of(name, {}));
    return file;
  }

  void clear() override { draft_.clear(); }

  void complete() override {
    create(kSuccessMarker)->close();
    const bool exists = refuse_existing(destination_, options_.overwrite);
    merges_ = keeps_others() && exists;
    if (merges_) plan_moves("", "", 0);
    if (!merges_ && exists && destination_.table != nullptr) carry_other_files(destination_, "", draft_.path());
    if (options_.sync) sync_draft();
  }

  void publish() override {
    std::set<fs::path> changed{merges_ ? destination_.path : destination_.path.parent_path()};
    if (!merges_) publish_all();
    for (Move& step : moves_) {
      take(step);
      if (options_.sync) changed.insert(step.to.parent_path());
    }
    if (!options_.sync) return;
    for (const fs::path& folder : changed) sync_directory(destination_.name, folder);
  }

  void retract() noexcept override {
    draft_.retract();
    for (; !moves_.empty(); moves_.pop_back()) {
      const Move& step = moves_.back();
      if (step.done == Move::Done::kByExchange) exchange(step.from, step.to);
      if (step.done == Move::Done::kAsNew || step.done == Move::Done::kPastAside) move(step.to, step.from);
      if (step.done == Move::Done::kPastAside) move(aside_of(step), step.to);
    }
  }

 private:
  struct Move {
    enum class Done : std::uint8_t { kNot, kAsNew, kByExchange, kPastAside };

    fs::path from;
    fs::path to;
    bool replaces = false;
    Done done = Done::kNot;
  };

  [[nodiscard]] bool keeps_others() const {
    return destination_.partitions == Destination::Partitions::kReplaceWritten;
  }

  // The partition folders in one of the older tree's, by partition_identity().
  [[nodiscard]] std::map<std::string, std::string> older_folders(const std::string& folder, std::size_t depth) const {
    std::map<std::string, std::string> folders;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(destination_.path / folder, error)) {
      const std::string name = entry.path().filename();
      const bool is_folder = fs::is_directory(entry.symlink_status());
      if (keeps_others()) refuse_unless_partition(destination_, folder + name, is_folder, prefixes_[depth]);
      if (!is_folder || !is_partition_folder(name)) continue;
      const auto [other, is_new] = folders.emplace(destination_.identity_of(name), folder + name + "/");
      if (is_new || !keeps_others()) continue;
      fail_usage(fmt::format("{}: {} and {} are one partition, which cannot be replaced in one step",
                             printable(destination_.name), shown(other->second), shown(folder + name + "/")));
    }
    if (error) fail(fmt::format("{}: cannot list: {}", printable(destination_.name + folder), error.message()));
    return folders;
  }

  void refuse_deeper_folders(const std::string& partition) const {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(destination_.path / partition, ignored)) {
      const std::string name = entry.path().filename();
      if (entry.is_directory(ignored) && is_partition_folder(name))
        refuse_unless_part(destination_, partition + name, false);
    }
  }

  // The older folder whose permissions a new one takes: the one that it replaces, or else another of its depth.
  [[nodiscard]] std::optional<fs::path> model_for(const std::string& folder) const {
    if (!has_older_) return std::nullopt;
    std::error_code ignored;
    if (fs::is_directory(destination_.path / folder, ignored)) return destination_.path / folder;
    return destination_.path / models_[std::min<std::size_t>(std::ranges::count(folder, '/'), models_.size() - 1)];
  }

  void make_folder(const std::string& folder) const {
    std::error_code ignored;
    if (fs::exists(draft_.path() / folder, ignored)) return;
    if (!folder.empty()) make_folder(folder.substr(0, folder.rfind('/', folder.size() - 2) + 1));
    const std::optional<fs::path> model = model_for(folder);
    make_draft_directory(destination_.name + folder, draft_.path() / folder,
                         model ? permissions_of(*model) : std::nullopt, {});
  }

  void sync_draft() const {
    sync_directory(destination_.name, draft_.path());
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(draft_.path())) {
      if (entry.is_directory()) sync_directory(destination_.name, entry.path());
    }
  }

  // The outermost folder that the older tree lacks is moved, so that no empty one is ever seen there.
  void plan_moves(const std::string& own, const std::string& older, std::size_t depth) {
    if (depth == prefixes_.size()) return plan_additions(own, older);
    const std::map<std::string, std::string> existing = older_folders(older, depth);
    for (const fs::directory_entry& entry : fs::directory_iterator(draft_.path() / own)) {
      const std::string name = entry.path().filename();
      if (name == kSuccessMarker) continue;
      const auto same = existing.find(destination_.identity_of(name));
      if (same == existing.end()) {
        moves_.push_back({entry.path(), destination_.path / (older + name)});
      } else if (depth + 1 < prefixes_.size() || destination_.only_adds()) {
        plan_moves(own + name + "/", same->second, depth + 1);
      } else {
        refuse_other_files(destination_, same->second);
        if (destination_.table != nullptr) carry_other_files(destination_, same->second, entry.path());
        moves_.push_back({entry.path(), (destination_.path / same->second).parent_path(), true});
      }
    }
    std::error_code ignored;
    if (depth == 0 && !fs::exists(destination_.path / kSuccessMarker, ignored))
      moves_.push_back({draft_.path() / kSuccessMarker, destination_.path / kSuccessMarker});
  }

  static std::vector<std::string> names_in(const fs::path& folder) {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
  }

  void plan_additions(const std::string& own, const std::string& older) {
    std::vector<std::string> parts = names_in(draft_.path() / own);
    std::erase(parts, kSuccessMarker);
    const std::vector<std::string> names = names_after(names_in(destination_.path / older), parts);
    for (std::size_t at = 0; at < parts.size(); ++at)
      moves_.push_back({draft_.path() / own / parts[at], destination_.path / older / names[at]});
  }

  // A tree that has appeared since complete() has partitions that must not be lost.
  void publish_all() {
    if (keeps_others() && refuse_existing(destination_, options_.overwrite))
      fail_usage(printable(destination_.name) + ": another job has written it while this one was running");
    draft_.publish();
  }

  static fs::path aside_of(const Move& step) { return step.from.parent_path() / ("." + step.from.filename().native()); }

  void take(Move& step) const {
    if (!step.replaces) {
      if (move(step.from, step.to)) step.done = Move::Done::kAsNew;
    } else if (exchange(step.from, step.to)) {
      step.done = Move::Done::kByExchange;
    } else if (errno == EINVAL && move(step.to, aside_of(step))) {
      // NFS cannot exchange two names, so there the partition is absent for a moment.
      if (move(step.from, step.to)) step.done = Move::Done::kPastAside;
      const int cause = errno;
      if (step.done == Move::Done::kNot) move(aside_of(step), step.to);
      errno = cause;
    }
    if (step.done == Move::Done::kNot)
      fail_system(destination_.name + step.to.lexically_relative(destination_.path).native(), "replace");
  }

  Destination destination_;
  StagingOptions options_;
  NewFolders folders_;
  bool has_older_;
  HiddenDraft draft_;
  std::vector<std::string> prefixes_;
  std::vector<std::string> models_;  // A folder of the older tree for each depth that it has.
  bool merges_ = false;
  std::vector<Move> moves_;
};

}  // namespace

std::unique_ptr<StagedTree> stage_local_tree(const Destination& destination, const StagingOptions& options) {
  return std::make_unique<LocalPartitions>(destination, options);
}

}  // namespace saltjoin::out
