#include "support/local_cluster.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "cluster/outcome.hpp"
#include "cluster/salting.hpp"
#include "cluster/stages.hpp"
#include "job/message.hpp"
#include "support/sandbox.hpp"
#include "tables/listing.hpp"

namespace saltjoin::test {

using cluster::Feed;
using cluster::Goal;

namespace {

constexpr const char* kTaskFolder = "../task";

class LocalFiles final : public cluster::ClusterFiles {
  FolderEntries entries(const std::string& folder) override { return list_folder(folder); }
  FolderEntries permitted_entries(const std::string& folder) override { return list_folder(folder); }
  ReadAt reader_of(const std::string& /*path*/) override { return nullptr; }

  cluster::Listing list(const std::string& path) override {
    cluster::Listing listing;
    for (const InputFile& file : list_files(path, {}))
      listing.files.push_back({.path = file.path, .end = file.size.value_or(0), .folders = file.folders});
    return listing;
  }
};

}  // namespace

std::vector<std::string> sorted_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  std::ranges::sort(lines);
  return lines;
}

LocalCluster::LocalCluster(Job job, Settings settings) : job_(std::move(job)) {
  cluster::check_cluster_job(job_);
  LocalFiles files;
  planned_ = cluster::plan_stages(
      job_, {.split_bytes = settings.split_bytes, .broadcast_bytes = settings.broadcast_bytes, .cores = 3}, files);
  sent_.resize(stages().size());
}

std::string LocalCluster::run() {
  const auto last = static_cast<std::uint32_t>(stages().size() - 1);
  for (std::uint32_t number = 0; number <= last; ++number) {
    cluster::PlannedStage& stage = planned_.plan.stages[number];
    if (stage.may_salt) {
      cluster::Samples samples{planned_.plan, number};
      for (const cluster::Report& report : run_stage(Goal::kSample, number)) samples.samples.push_back(report.sample);
      stage.hot_keys.value = cluster::choose_hot_keys(samples);
    }
    for (const cluster::Report& report : run_stage(number == last ? Goal::kWrite : Goal::kSend, number)) {
      stage.scales.resize(std::max(stage.scales.size(), report.scales.size()));
      std::ranges::transform(report.scales, stage.scales, stage.scales.begin(), greater<std::uint32_t>);
      reports_.push_back(report);
    }
  }
  std::string text;
  for (const Frame& frame : sent_[last]) {
    if (frame.channel == cluster::kPartChannel) parts_.push_back(frame.bytes);
    if (frame.channel == cluster::kBytesChannel) text += frame.bytes;
  }
  return text;
}

std::string LocalCluster::summary() const { return cluster::finish(job_, {planned_.plan, reports_}).summary; }

std::uint64_t LocalCluster::rows_sent(std::uint32_t stage) const {
  std::uint64_t rows = 0;
  for (const cluster::Report& report : reports_) rows += report.stage == stage ? report.rows_sent : 0;
  return rows;
}

std::vector<cluster::Report> LocalCluster::run_stage(Goal goal, std::uint32_t stage) {
  std::vector<cluster::Report> reports;
  const std::uint64_t enough_rows = stages()[stage].enough_rows;
  std::uint64_t rows = 0;
  for (std::uint32_t place = 0; place < stages()[stage].feeds.size(); ++place) {
    const Feed& feed = stages()[stage].feeds[place];
    std::vector<cluster::Share> shares(feed.kind == Feed::Kind::kShuffle ? stages()[feed.source].partitions : 1);
    if (feed.kind == Feed::Kind::kTable) shares = planned_.shares[feed.source];
    for (std::uint32_t task = 0; task < shares.size(); ++task) {
      for (cluster::FilePortion& file : shares[task]) file.local_path = file.path;
      deliver(feed, task);
      const cluster::Report& report =
          reports.emplace_back(run_task(goal, {planned_.plan, stage, place, task == 0, shares[task], kTaskFolder, 2}));
      rows += report.rows_sent;
      if (enough_rows != 0 && rows >= enough_rows) continue;
      if (report.ends_inside_row) fail("a cut is wrong, which only saltjoin-spark undoes");
      if (!report.error.empty()) fail(report.error);
    }
  }
  return reports;
}

void LocalCluster::deliver(const Feed& feed, std::uint32_t task) const {
  std::filesystem::remove_all(kTaskFolder);
  std::filesystem::create_directory(kTaskFolder);
  const auto take = [&](std::uint32_t stage, std::uint32_t partition) {
    for (const Frame& frame : sent_[stage]) {
      if (frame.partition == partition)
        std::ofstream(path_in(kTaskFolder, std::to_string(frame.channel)), std::ios::app) << frame.bytes;
    }
  };
  for (const std::uint32_t stage : feed.broadcasts) take(stage, 0);
  if (feed.kind == Feed::Kind::kShuffle) take(feed.source, task);
}

cluster::Report LocalCluster::run_task(Goal goal, const cluster::Assignment& assignment) {
  const std::string path = path_in(kTaskFolder, "sent");
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  cluster::Wire wire(descriptor);
  cluster::Report report = cluster::work(job_, goal, assignment, wire);
  close(descriptor);
  const std::string bytes = read_file(path);
  std::vector<Frame>& sent = sent_[assignment.stage];
  for (std::size_t at = 0; at < bytes.size(); at += 16 + sent.back().bytes.size()) {
    sent.push_back({load_unaligned<std::int32_t>(&bytes[at]), load_unaligned<std::uint32_t>(&bytes[at + 4]),
                    bytes.substr(at + 16, load_unaligned<std::uint64_t>(&bytes[at + 8]))});
  }
  return report;
}

}  // namespace saltjoin::test
