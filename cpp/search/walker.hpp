// What the driver in search.hpp runs on each thread.
#pragma once

#include <cmath>

#include "search/fork_stack.hpp"
#include "sections/census.hpp"

namespace polyregions {

// Its regions are all that were found, and its other counts are for those that were not visited.
struct Tally : Census {
  std::vector<uint64_t> entered;  // for each stage, the cells that reached it: the regions of those before
  uint64_t settled = 0;           // subtrees that were dealt with at once

  void operator+=(const Tally& other) {
    Census::operator+=(other);
    add_entries(entered, other.entered);
    settled += other.settled;
  }
};

// Searches a subtree in short steps, between which it can stop or part with some of its work.
class Walker {
 public:
  explicit Walker(Tally& tally) : tally_(tally) {}
  virtual ~Walker() = default;

  virtual void start(Path task) = 0;
  virtual bool busy() const = 0;
  // Goes on to the next fork or leaf. If that throws, nothing is counted, and no work is lost.
  virtual void step() = 0;
  // Parts with some of its work, if it has any to spare.
  virtual std::optional<Path> give_away() = 0;
  // Parts with all that is left.
  virtual std::vector<Path> take_unfinished() = 0;

  // From now on, a subtree is counted at once only if it cannot hold more regions than this.
  void limit_batches(uint64_t regions) { log2_room_ = std::log2(double(regions)); }
  const Tally& tally() const { return tally_; }

 protected:
  Tally& tally_;
  double log2_room_ = INFINITY;
};

class DepthFirstWalker : public Walker {
 public:
  using Walker::Walker;

  void start(Path task) override { forks_.start(std::move(task)); }
  bool busy() const final { return forks_.busy(); }
  std::optional<Path> give_away() final { return forks_.give_away(); }
  std::vector<Path> take_unfinished() final {
    std::vector<Path> paths = forks_.unfinished();
    forks_.clear();
    return paths;
  }

  ForkStack& forks() { return forks_; }
  // For sampling: a guess at the regions of each child that waits at the top fork, as logarithms to base 2.
  virtual std::vector<double> guess_children() { return {}; }

 protected:
  ForkStack forks_;
};

}  // namespace polyregions
