#include "cluster/placement.hpp"

#include <fmt/format.h>

#include <map>

#include "job/message.hpp"
#include "output/destination.hpp"
#include "output/table_files.hpp"
#include "tables/partitions.hpp"

namespace saltjoin::cluster {
namespace {

// Folders are given by their paths below the output, each of which is empty or ends in a slash.
class OlderOutput {
 public:
  OlderOutput(const Job& job, std::string root, FolderTree& tree)
      : job_(job), destination_(out::job_destinations(job)[0]), root_(std::move(root)), tree_(tree) {}

  // Refuses a folder that holds what the job may not replace. Gives the hidden entries of a table, which stay.
  [[nodiscard]] std::vector<std::string> approve_replacing(const std::string& folder) const {
    if (folder.empty() && destination_.table == nullptr)
      out::refuse_unless_overwriting(destination_, job_.output.overwrite);
    std::vector<std::string> kept;
    look_through(folder, "", kept);
    return kept;
  }

  void refuse_deeper_folders(const std::string& partition) const {
    for (const auto& [name, is_folder] : entries(partition)) {
      if (is_folder && is_partition_folder(name)) out::refuse_unless_part(destination_, partition + name, false);
    }
  }

  // By their identities.
  [[nodiscard]] std::map<std::string, std::string> partitions_in(const std::string& folder,
                                                                 const std::string& prefix) const {
    std::map<std::string, std::string> found;
    for (const auto& [name, is_folder] : entries(folder)) {
      out::refuse_unless_partition(destination_, folder + name, is_folder, prefix);
      if (!is_folder || !is_partition_folder(name)) continue;
      const auto [other, is_new] = found.emplace(destination_.identity_of(name), folder + name + "/");
      if (is_new) continue;
      fail_usage(fmt::format("{}: {} and {} are one partition, which cannot be replaced in one step",
                             printable(destination_.name), shown(other->second), shown(folder + name + "/")));
    }
    return found;
  }

  // `parts` are the paths below the draft's folder `own`, which matches the folder `older`. The outermost folder that
  // the older output lacks is moved, so that no empty one is ever seen there.
  void add_moves(const std::string& own, const std::string& older, const std::vector<std::string>& parts,
                 std::vector<Move>& moves) const {
    if (parts[0].find('/') == std::string::npos) return add_moves_of_partition(own, older, parts, moves);
    std::map<std::string, std::vector<std::string>> below;
    for (const std::string& path : parts)
      below[path.substr(0, path.find('/'))].push_back(path.substr(path.find('/') + 1));
    const std::map<std::string, std::string> existing =
        partitions_in(older, parts[0].substr(0, parts[0].find('=') + 1));
    for (const auto& [name, rest] : below) {
      if (const auto same = existing.find(destination_.identity_of(name)); same != existing.end()) {
        add_moves(own + name + "/", same->second, rest, moves);
      } else {
        moves.push_back({own + name, older + name});
      }
    }
  }

 private:
  [[nodiscard]] FolderEntries entries(const std::string& folder) const { return tree_.entries(path_in(root_, folder)); }

  void look_through(const std::string& top, const std::string& below, std::vector<std::string>& kept) const {
    const bool is_table = destination_.table != nullptr;
    const bool may_have_partitions = destination_.partitions == out::Destination::Partitions::kReplaceAll;
    for (const auto& [name, is_folder] : entries(top + below)) {
      const std::string path = below + name;
      if (is_table && !out::is_data_or_checksum(is_folder ? path + "/file" : path)) {
        out::refuse_unless_part(destination_, top + path, !is_folder);  // It may mark a table format.
        if (out::without_checksum_marks(name) != out::kSuccessMarker) kept.push_back(path);
      } else if (is_folder && (is_table || (may_have_partitions && is_partition_folder(name)))) {
        look_through(top, path + "/", kept);
      } else {
        out::refuse_unless_part(destination_, top + path, !is_folder);
      }
    }
  }

  void add_moves_of_partition(const std::string& own, const std::string& older, const std::vector<std::string>& parts,
                              std::vector<Move>& moves) const {
    if (!destination_.only_adds()) return moves.push_back({own, older, true, approve_replacing(older)});
    std::vector<std::string> taken;
    for (const FolderEntry& entry : entries(older)) taken.push_back(entry.name);
    const std::vector<std::string> names = out::names_after(taken, parts);
    for (std::size_t at = 0; at < parts.size(); ++at) moves.push_back({own + parts[at], older + names[at]});
  }

  const Job& job_;
  out::Destination destination_;
  std::string root_;
  FolderTree& tree_;
};

}  // namespace

Publishing publishing_of(const Job& job) {
  if (const auto& table = job.output.table) {
    if (table->replaces == TableWrite::Replaces::kAll) return Publishing::kReplace;
    return table->replaces == TableWrite::Replaces::kNothing ? Publishing::kAdd : Publishing::kReplacePartitions;
  }
  if (job.output.path.empty()) return Publishing::kPrint;
  return job.output.overwrite_partitions ? Publishing::kReplacePartitions : Publishing::kReplace;
}

void refuse_older_output(const Job& job, const std::string& output, const std::vector<std::string>& partition_names,
                         FolderTree& tree) {
  const OlderOutput older(job, output, tree);
  if (publishing_of(job) == Publishing::kReplace) return static_cast<void>(older.approve_replacing(""));
  std::string folder;
  for (const std::string& name : partition_names) {
    const std::map<std::string, std::string> partitions = older.partitions_in(folder, partition_prefix(name));
    if (partitions.empty()) return;
    folder = partitions.begin()->second;
  }
  older.refuse_deeper_folders(folder);
}

std::vector<Move> plan_moves(const Job& job, const Draft& draft, FolderTree& tree) {
  const OlderOutput older(job, draft.output, tree);
  if (publishing_of(job) == Publishing::kReplace) return {{"", "", true, older.approve_replacing("")}};
  std::vector<Move> moves;
  if (!draft.parts.empty()) older.add_moves("", "", draft.parts, moves);
  return moves;
}

}  // namespace saltjoin::cluster
