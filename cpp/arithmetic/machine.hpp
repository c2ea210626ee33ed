// How much memory and processor time the system grants to this process.
#pragma once

#include <string>

namespace polyregions {

// Both read Linux's files in /proc and /sys/fs/cgroup, with `root` before each path. Elsewhere there are
// none, and so no control group.

// The bytes that are left by the machine, the process's own limits, and each control group that holds it.
double spare_bytes(const std::string& root = "");

// How many cores' worth of time the control groups allow: positive, and infinite if none has a quota.
double cpu_quota(const std::string& root = "");

}  // namespace polyregions
