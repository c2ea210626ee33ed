#include "arithmetic/machine.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <vector>

namespace polyregions {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// The number after the word `key` in one of Linux's status files, or the first one if there is no key.
// Nothing if the file is missing or says "max".
std::optional<double> read_figure(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) continue;
  double figure;
  return file >> figure ? std::optional(figure) : std::nullopt;
}

// The folders of a control group and of its ancestors, whose limits all apply. Each ends in a slash.
struct ControlGroups {
  int version = 2;
  std::vector<std::string> folders;
};

ControlGroups find_control_groups(const std::string& root, const std::string& controller) {
  ControlGroups groups;
  std::string mount = root + "/sys/fs/cgroup", path = "/";
  // A line is "number:controllers:path". That of version 2 names no controller, and has those that are left.
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string number, controllers, group;
       getline(file, number, ':') && getline(file, controllers, ':') && getline(file, group);) {
    const bool is_named = (',' + controllers + ',').find(',' + controller + ',') != std::string::npos;
    if (is_named || controllers.empty()) path = group.ends_with('/') ? group : group + '/';
    if (!is_named) continue;
    groups.version = 1;
    mount += '/' + controller;
    break;
  }
  if (path.starts_with("/../")) return groups;  // outside of the namespace, whose groups alone are mounted
  // A container may have mounted only its own group, and then the start of the path has no folders.
  while (path.size() > 1 && access((mount + path).c_str(), F_OK) != 0) path.erase(0, path.find('/', 1));
  for (size_t end = 0; end < path.size(); ++end) {
    if (path[end] == '/') groups.folders.push_back(mount + path.substr(0, end + 1));
  }
  return groups;
}

// Cached files count towards a group's limit too, but the system drops them to make room.
double spare_in_group(const std::string& folder, int version) {
  const auto limit = [&](const char* name) { return read_figure(folder + name).value_or(kUnlimited); };
  const auto used = [&](const char* key) { return read_figure(folder + "memory.stat", key).value_or(0); };
  // Above memory.high, a process is not killed but all but halted.
  const double most =
      version == 1 ? limit("memory.limit_in_bytes") : std::min(limit("memory.max"), limit("memory.high"));
  if (most > 0x1p62) return kUnlimited;  // which version 1 writes as a number near 2^63
  return most - (version == 1 ? used("total_rss") + used("total_shmem") : used("anon") + used("shmem"));
}

double quota_of_group(const std::string& folder, int version) {
  double time = 0, period = 0;  // no quota is -1 in version 1, and "max" in version 2
  if (version == 1) {
    std::ifstream(folder + "cpu.cfs_quota_us") >> time;
    std::ifstream(folder + "cpu.cfs_period_us") >> period;
  } else {
    std::ifstream(folder + "cpu.max") >> time >> period;
  }
  return time > 0 && period > 0 ? time / period : kUnlimited;
}

}  // namespace

double spare_bytes(const std::string& root) {
  double spare = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  if (const auto kilobytes = read_figure(root + "/proc/meminfo", "MemAvailable:")) spare = 1024 * *kilobytes;
  const ControlGroups groups = find_control_groups(root, "memory");
  for (const std::string& folder : groups.folders)
    spare = std::min(spare, spare_in_group(folder, groups.version));
  for (const auto& [resource, key] : {std::pair(RLIMIT_AS, "VmSize:"), std::pair(RLIMIT_DATA, "VmData:")}) {
    rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const double kilobytes = read_figure(root + "/proc/self/status", key).value_or(0);
    spare = std::min(spare, double(limit.rlim_cur) - 1024 * kilobytes);
  }
  return std::max(spare, 0.0);
}

double cpu_quota(const std::string& root) {
  double cores = kUnlimited;
  const ControlGroups groups = find_control_groups(root, "cpu");
  for (const std::string& folder : groups.folders)
    cores = std::min(cores, quota_of_group(folder, groups.version));
  return cores;
}

}  // namespace polyregions
