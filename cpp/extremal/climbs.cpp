#include "extremal/climbs.hpp"

#include "search/search.hpp"

namespace polyregions {
namespace {

// A task is one decision, which numbers a climb. That is a single step, and is never shared.
class ClimbWorker : public Worker, Walker {
 public:
  explicit ClimbWorker(const std::vector<Climb*>& climbs) : Walker(Worker::tally), climbs_(climbs) {}

  Walker& walker_for(const Path&) override { return *this; }
  void start(Path task) override { tasks_ = {std::move(task)}; }
  bool busy() const override { return !tasks_.empty(); }
  std::optional<Path> give_away() override { return {}; }
  std::vector<Path> take_unfinished() override { return std::exchange(tasks_, {}); }

  void step() override {
    Climb& climb = *climbs_[tasks_[0][0].unit];
    Annealer annealer(climb.candidate.sketch, climb.seed);
    if (climb.rounding_tries > 0) {
      climb.candidate = annealer.in_integers(climb.rounding_tries);
    } else {
      annealer.anneal(climb.steps, climb.heat, climb.candidate);
    }
    tasks_.clear();
  }

 private:
  const std::vector<Climb*>& climbs_;
  std::vector<Path> tasks_;
};

}  // namespace

void run_climbs(const std::vector<Climb*>& climbs, int threads) {
  std::vector<Path> tasks;
  for (int index = 0; index < int(climbs.size()); ++index) tasks.push_back({{index, 0}});
  SearchOptions options;
  options.threads = std::min(threads, int(climbs.size()));
  search([&](int) { return std::make_unique<ClimbWorker>(climbs); }, std::move(tasks), options);
}

}  // namespace polyregions
