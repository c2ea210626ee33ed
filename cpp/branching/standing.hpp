#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "arithmetic/roundoff.hpp"

namespace polyregions {

// What the threads last said about each alternative: its level, and its greatest open bound. It is for
// display, and may lag behind a task that changes hands.
class Standing {
 public:
  using Ranges = std::vector<std::pair<double, double>>;

  void post(int thread, Ranges ranges) {
    const std::lock_guard lock(mutex_);
    posted_[thread] = std::move(ranges);
  }
  Ranges read() {
    const std::lock_guard lock(mutex_);
    Ranges all;
    for (const auto& [thread, ranges] : posted_) {
      all.resize(ranges.size(), {-kInfinity, -kInfinity});
      for (size_t k = 0; k < all.size(); ++k)
        all[k] = {std::max(all[k].first, ranges[k].first), std::max(all[k].second, ranges[k].second)};
    }
    is_wanted = true;
    return all;
  }

  std::atomic<bool> is_wanted = false;

 private:
  std::mutex mutex_;
  std::map<int, Ranges> posted_;
};

}  // namespace polyregions
