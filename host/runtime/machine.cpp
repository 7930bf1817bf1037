#include "runtime/machine.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace saltjoin {
namespace {

namespace fs = std::filesystem;

// The number after `label`, or the file's first. None for "max" and -1, which mean no limit.
std::optional<std::uint64_t> number_in(const fs::path& path, const std::string& label = "") {
  std::ifstream file(path);
  for (std::string word; word != label && file >> word;) continue;
  std::int64_t number = 0;
  return file >> number && number >= 0 ? std::optional<std::uint64_t>(number) : std::nullopt;
}

// The folders of the process's control group and of those above it, in version 1 or 2.
std::vector<fs::path> control_groups(const std::string& controller) {
  std::vector<fs::path> groups;
  std::ifstream file("/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    groups.push_back(fs::path("/sys/fs/cgroup") / controllers);
    for (const fs::path& name : fs::path(path).relative_path()) groups.push_back(groups.back() / name);
  }
  return groups;
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t allowed;
  std::uint64_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency();
  for (const fs::path& group : control_groups("cpu")) {
    std::int64_t quota = number_in(group / "cpu.cfs_quota_us").value_or(0);
    std::int64_t period = number_in(group / "cpu.cfs_period_us").value_or(0);
    if (quota == 0) std::ifstream(group / "cpu.max") >> quota >> period;
    if (quota > 0 && period > 0) cores = std::min<std::uint64_t>(cores, (quota + period - 1) / period);
  }
  return std::max(static_cast<unsigned>(cores), 1U);
}

std::uint64_t free_memory() {
  const std::optional<std::uint64_t> kilobytes = number_in("/proc/meminfo", "MemAvailable:");
  std::uint64_t bytes = kilobytes ? *kilobytes << 10 : sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const fs::path& group : control_groups("memory")) {
    // The page cache counts against a limit, but gives way.
    for (const auto& [limit_file, used_label] :
         {std::pair{"memory.max", "anon"}, {"memory.limit_in_bytes", "total_rss"}}) {
      if (const std::optional<std::uint64_t> limit = number_in(group / limit_file)) {
        bytes = std::min(bytes, *limit - std::min(*limit, number_in(group / "memory.stat", used_label).value_or(0)));
      }
    }
  }
  // Stacks and malloc's arenas take address space that is never touched.
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur / 2);
  return bytes;
}

}  // namespace saltjoin
