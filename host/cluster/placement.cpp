#include "cluster/placement.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "job/message.hpp"
#include "output/destination.hpp"
#include "tables/partitions.hpp"

namespace saltjoin::cluster {
namespace {

// Folders are given by their paths below the output, each of which is empty or ends in a slash.
class OlderOutput {
 public:
  OlderOutput(const Job& job, std::string root, FolderTree& tree)
      : destination_(out::job_destinations(job)[0]), root_(std::move(root)), tree_(tree) {}

  [[nodiscard]] const out::Destination& destination() const { return destination_; }

  void refuse_other_files(const std::string& folder, bool allows_partitions) const {
    for (const auto& [name, is_folder] : entries(folder)) {
      if (allows_partitions && is_folder && is_partition_folder(name)) {
        refuse_other_files(folder + name + "/", true);
      } else {
        out::refuse_unless_part(destination_, folder + name, !is_folder);
      }
    }
  }

  void refuse_deeper_folders(const std::string& partition) const {
    for (const auto& [name, is_folder] : entries(partition)) {
      if (is_folder && is_partition_folder(name)) out::refuse_unless_part(destination_, partition + name, false);
    }
  }

  // By partition_identity().
  [[nodiscard]] std::map<std::string, std::string> partitions_in(const std::string& folder,
                                                                 const std::string& prefix) const {
    std::map<std::string, std::string> found;
    for (const auto& [name, is_folder] : entries(folder)) {
      out::refuse_unless_partition(destination_, folder + name, is_folder, prefix);
      if (!is_folder || !is_partition_folder(name)) continue;
      const auto [other, is_new] = found.emplace(partition_identity(name), folder + name + "/");
      if (is_new) continue;
      fail_usage(fmt::format("{}: {} and {} are one partition, which cannot be replaced in one step",
                             printable(destination_.name), shown(other->second), shown(folder + name + "/")));
    }
    return found;
  }

 private:
  [[nodiscard]] FolderEntries entries(const std::string& folder) const { return tree_.entries(path_in(root_, folder)); }

  out::Destination destination_;
  std::string root_;
  FolderTree& tree_;
};

// `written` has the rest of the paths of the draft's partitions in its folder `own`. The outermost folder that the
// older output lacks is moved, so that no empty one is ever seen there.
void add_moves(const OlderOutput& output, bool adds, const std::string& own, const std::string& older,
               const std::vector<std::string>& written, std::vector<Move>& moves) {
  if (written[0].empty()) {
    if (adds) output.refuse_deeper_folders(older);
    if (!adds) output.refuse_other_files(older, false);
    moves.push_back({own, older, true});
    return;
  }
  std::map<std::string, std::vector<std::string>> below;
  for (const std::string& path : written)
    below[path.substr(0, path.find('/'))].push_back(path.substr(path.find('/') + 1));
  const std::map<std::string, std::string> existing =
      output.partitions_in(older, written[0].substr(0, written[0].find('=') + 1));
  for (const auto& [name, rest] : below) {
    if (const auto same = existing.find(partition_identity(name)); same != existing.end()) {
      add_moves(output, adds, own + name + "/", same->second, rest, moves);
    } else {
      moves.push_back({own + name + "/", older + name + "/", false});
    }
  }
}

}  // namespace

Publishing publishing_of(const Job& job) {
  if (job.output.path.empty() || job.output.path == "-") return Publishing::kPrint;
  return job.output.overwrite_partitions ? Publishing::kReplacePartitions : Publishing::kReplace;
}

void refuse_older_output(const Job& job, const std::string& output, const std::vector<std::string>& partition_names,
                         FolderTree& tree) {
  const OlderOutput older(job, output, tree);
  if (publishing_of(job) == Publishing::kReplace) {
    out::refuse_unless_overwriting(older.destination(), job.output.overwrite);
    return older.refuse_other_files("", !partition_names.empty());
  }
  std::string folder;
  for (const std::string& name : partition_names) {
    const std::map<std::string, std::string> partitions = older.partitions_in(folder, partition_prefix(name));
    if (partitions.empty()) return;
    folder = partitions.begin()->second;
  }
  older.refuse_deeper_folders(folder);
}

std::vector<Move> plan_moves(const Job& job, const Draft& draft, FolderTree& tree) {
  std::vector<Move> moves;
  if (draft.partitions.empty()) return moves;
  add_moves({job, draft.output, tree}, publishing_of(job) == Publishing::kAdd, "", "", draft.partitions, moves);
  return moves;
}

}  // namespace saltjoin::cluster
