#include "branching/branch_walker.hpp"

#include <chrono>
#include <thread>

#include "arithmetic/interrupt.hpp"
#include "branching/brancher.hpp"
#include "branching/exact_corner.hpp"
#include "branching/leaves.hpp"
#include "branching/standing.hpp"
#include "branching/tightening.hpp"
#include "pruning/pruner.hpp"

namespace polyregions {
namespace {

// In multiplications for each lane. A core does about 1e9 in a second.
constexpr double kLeastWorkOfRound = 4e6, kLeastWorkOfFirstTrial = 1e8, kMostWorkOfTrial = 1e9;
constexpr double kWeightOfLastGain = 0.25;
constexpr size_t kMostGroupsBestFirst = 32;
constexpr int kFirstStepsOfAscent = 12;

// The first circuit, which all threads and all slices of a search share. Null if the domain holds no region.
struct Root {
  std::mutex mutex;
  std::vector<Objective> objectives;
  std::optional<std::shared_ptr<const Tightened>> tightened;
  double radius = 0;  // it holds in balls up to this
};

std::shared_ptr<const Tightened> tighten(const Circuit& circuit, std::span<const Decision> fresh, Path all,
                                         Tools& tools) {
  std::optional<Circuit> result = tightened(circuit, fresh, tools.quest.ball(), tools.batch);
  return result ? std::make_shared<Tightened>(std::move(*result), std::move(all)) : nullptr;
}

std::shared_ptr<const Tightened> shared_root(const Problem& problem, Tools& tools) {
  std::shared_ptr<Root> root;
  {
    const std::lock_guard lock(problem.notes_mutex);
    auto* known = std::any_cast<std::shared_ptr<Root>>(&problem.notes);
    root = known && (*known)->objectives == tools.quest.objectives ? *known : std::make_shared<Root>();
    if (!known || root != *known) root->objectives = tools.quest.objectives, problem.notes = root;
  }
  std::unique_lock lock(root->mutex, std::defer_lock);
  while (!lock.try_lock()) poll_interrupt(), std::this_thread::sleep_for(std::chrono::milliseconds(1));
  // The ball may shrink at any time, so its radius is read after it has been used.
  const auto radius = [&] { return tools.quest.ball() ? tools.quest.ball()->radius() : kInfinity; };
  if (!root->tightened || radius() > root->radius) {
    root->tightened = tighten(Circuit::of(problem.model, tools.quest.objectives), {}, {}, tools);
    root->radius = radius();
  }
  return *root->tightened;
}

// The search has two ways to go on. It can fork on any unit of one circuit, which is cheap. Or it can fork on
// an early unit and find all later ranges again in both parts, which pays in deep networks. So each circuit
// starts with a trial of the first way, and measures how much each way gains for twice the work.
class BranchWalker final : public Worker, public Walker {
 public:
  BranchWalker(const Problem& problem, const SearchOptions& options, std::unique_ptr<Quest> quest, int thread,
               Standing& standing)
      : Walker(Worker::tally),
        problem_(problem),
        options_(options),
        quest_(std::move(quest)),
        tools_(problem.model, *quest_),
        thread_(thread),
        standing_(standing),
        leaves_(problem, options, quest_->visitor()) {
    tools_.visit = [this](const Path& decisions) { leaves_.walk(decisions); };
  }

  Walker& walker_for(const Path&) override { return *this; }
  bool takes_many_tasks() const override { return true; }

  void start(Path path) override {
    next_post_ = {};
    for (BranchTask& task : BranchTask::of(path, problem_.model.units(), int(quest_->alternatives.size()))) {
      auto group = std::ranges::find(waiting_, task.tightened, &Group::decisions);
      if (group == waiting_.end()) group = waiting_.insert(waiting_.begin(), {task.tightened, {}});
      group->tasks.push_back(std::move(task));
    }
  }
  bool busy() const override { return brancher_ || !waiting_.empty(); }
  void step() override;
  std::optional<Path> give_away() override;
  std::vector<Path> take_unfinished() override;

 private:
  // Tasks that share a circuit.
  struct Group {
    Path decisions;
    std::vector<BranchTask> tasks;
    std::shared_ptr<const Tightened> parent = nullptr, own = nullptr;
    // The share by which a fork on an early unit lowers the first gap, once that has been measured
    double gain = 0, parent_gap = 0;
  };
  struct Trial {
    double start, cost;  // the work before it, and that of finding the ranges again
    double gain, parent_gap;
    int rounds = 0;  // the work doubles with each, from half of that cost
    double first_gap = -1, last_gap = 0;
  };

  void advance();
  void post_standing();
  void open();
  void judge_trial();
  double first_gap_of(Group& half);
  std::vector<Group> halves(int unit);

  const Problem& problem_;
  const SearchOptions& options_;
  const std::unique_ptr<Quest> quest_;
  Tools tools_;
  const int thread_;
  Standing& standing_;
  Leaves leaves_;
  std::chrono::steady_clock::time_point next_post_;
  std::optional<std::shared_ptr<const Tightened>> root_;
  std::vector<Group> waiting_;
  std::optional<Brancher> brancher_;
  std::optional<Trial> trial_;
};

void BranchWalker::step() {
  if (standing_.is_wanted && std::chrono::steady_clock::now() > next_post_) post_standing();
  advance();
  if (standing_.is_wanted && !busy()) post_standing();
}

void BranchWalker::post_standing() {
  Standing::Ranges ranges;
  for (int k = 0; k < int(quest_->alternatives.size()); ++k)
    ranges.emplace_back(quest_->level_below(k), quest_->level_below(k));
  const auto include = [&](const std::vector<BranchTask>& tasks) {
    for (const BranchTask& task : tasks)
      ranges[task.alternative].second = std::max<double>(ranges[task.alternative].second, task.bound);
  };
  if (brancher_) include(brancher_->roots());
  for (const Group& group : waiting_) include(group.tasks);
  for (int k = 0; k < int(ranges.size()); ++k)
    ranges[k] = {quest_->for_user(k, ranges[k].first), quest_->for_user(k, ranges[k].second)};
  standing_.post(thread_, std::move(ranges));
  next_post_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
}

void BranchWalker::advance() {
  if (!brancher_) return open();
  brancher_->step();
  // A trial's forks may yet be given up, so they count only after it, and a stop forgets them.
  if (trial_ && (tally_.regions.saturated() + brancher_->closed > options_.limit ||
                 tools_.work() - trial_->start > kMostWorkOfTrial + 16 * trial_->cost))
    trial_.reset();
  if (trial_ && brancher_->busy()) return judge_trial();
  tally_.regions += brancher_->closed;
  tally_.settled += std::exchange(brancher_->closed, 0);
  if (!brancher_->busy()) brancher_.reset(), trial_.reset();
}

void BranchWalker::open() {
  // The best comes first while few wait, since each keeps a circuit.
  const auto bound_of = [](const Group& group) {
    return std::ranges::max(group.tasks, {}, &BranchTask::bound).bound;
  };
  if (waiting_.size() <= kMostGroupsBestFirst) std::ranges::stable_sort(waiting_, {}, bound_of);
  Group& group = waiting_.back();
  if (!root_) {
    const std::shared_ptr<const Tightened> root = shared_root(problem_, tools_);
    if (root) tools_.ascent.emplace(problem_.model, *quest_, root->circuit, root->plan, thread_);
    root_ = root;
  }
  if (group.decisions.empty()) group.own = *root_;
  if (!group.own && *root_) {
    const Tightened& parent = group.parent ? *group.parent : **root_;
    group.own = tighten(parent.circuit, std::span(group.decisions).subspan(parent.decisions.size()),
                        group.decisions, tools_);
  }
  const bool is_new =
      std::ranges::all_of(group.tasks, [](const BranchTask& task) { return task.decisions.empty(); });
  if (group.own) {
    // Points are looked for where the bounds have left room for them, but an extreme needs one to start from.
    for (const BranchTask& task : group.tasks) {
      if (quest_->raises_levels && is_new && group.decisions.empty())
        tools_.ascent->climb({&task.alternative, 1}, nullptr, kFirstStepsOfAscent);
    }
    brancher_.emplace(group.own, tools_);
    for (const BranchTask& task : group.tasks) brancher_->add(task);
    const double cost = cost_of_tightening(group.own->plan);
    if (is_new) trial_ = {tools_.work(), cost, group.gain, group.parent_gap};
  } else {
    ++tally_.regions, ++tally_.settled;
  }
  waiting_.pop_back();
}

std::vector<BranchWalker::Group> BranchWalker::halves(int unit) {
  std::vector<Group> groups;
  for (const State state : {0, 1}) {
    Group& group =
        groups.emplace_back(Group{brancher_->tightened()->decisions, brancher_->roots(),
                                  brancher_->tightened(), nullptr, trial_->gain, trial_->first_gap});
    group.decisions.push_back({unit, state});
    for (BranchTask& task : group.tasks) task.tightened = group.decisions;
  }
  return groups;
}

double BranchWalker::first_gap_of(Group& half) {
  half.own = tighten(half.parent->circuit, std::span(half.decisions).last(1), half.decisions, tools_);
  if (!half.own) return 0;
  Brancher probe(half.own, tools_);
  for (const BranchTask& task : half.tasks) probe.add(task);
  while (!probe.has_bounded_all()) probe.step();
  return probe.gap();
}

void BranchWalker::judge_trial() {
  Trial& trial = *trial_;
  if (!brancher_->has_bounded_all()) return;
  if (trial.first_gap < 0) {
    trial.first_gap = trial.last_gap = brancher_->gap();
    if (trial.gain > 0)
      trial.gain += kWeightOfLastGain * (1 - trial.first_gap / trial.parent_gap - trial.gain);
    if (!brancher_->early_unit() || !std::isfinite(trial.first_gap) || trial.gain < 0) trial_.reset();
    return;
  }
  const double work = tools_.work() - trial.start;
  if (work < std::ldexp(std::max(trial.cost, kLeastWorkOfRound), trial.rounds - 1)) return;
  const double gap = brancher_->gap(), gain = std::exchange(trial.last_gap, gap) - gap;
  if (trial.rounds++ == 0 || gap < 2 * gain) return;  // two more rounds may close it
  std::vector<Group> groups = halves(*brancher_->early_unit());
  if (trial.gain == 0) {
    if (work < std::max(4 * trial.cost, kLeastWorkOfFirstTrial)) return;
    if (4 * gap < trial.first_gap) return trial_.reset();  // too far on to start again
    const double worst = std::max(first_gap_of(groups[0]), first_gap_of(groups[1]));
    trial.gain = groups[0].gain = groups[1].gain = 1 - worst / trial.first_gap;
    // The gains of a trial dwindle, but not so far.
    if (!(8 * trial.gain * trial.first_gap > std::max(gain, 0.0))) return trial_.reset();
  }
  if (trial.gain * trial.first_gap <= gain) return;
  waiting_.insert(waiting_.end(), groups.begin(), groups.end());
  ++tally_.regions, ++tally_.settled;
  brancher_.reset(), trial_.reset();
}

std::optional<Path> BranchWalker::give_away() {
  if (waiting_.size() > !brancher_) {
    const Path path = waiting_.front().tasks.back().path();
    waiting_.front().tasks.pop_back();
    if (waiting_.front().tasks.empty()) waiting_.erase(waiting_.begin());
    return path;
  }
  const std::optional<BranchTask> task = brancher_ && !trial_ ? brancher_->give_away() : std::nullopt;
  return task ? std::optional(task->path()) : std::nullopt;
}

std::vector<Path> BranchWalker::take_unfinished() {
  if (brancher_) waiting_.push_back({{}, trial_ ? brancher_->roots() : brancher_->unfinished()});
  std::vector<Path> paths;
  for (const Group& group : std::exchange(waiting_, {})) {
    for (const BranchTask& task : group.tasks) paths.push_back(task.path());
  }
  brancher_.reset(), trial_.reset();
  return paths;
}

// So that even a search that is stopped at once has a value that is attained.
void find_first_levels(const Model& model, Quest& quest) {
  std::vector<int> levelless;
  for (int k = 0; k < int(quest.alternatives.size()); ++k) {
    if (!quest.level(k)) levelless.push_back(k);
  }
  if (levelless.empty()) return;
  const std::vector<double> origin(model.dimension());
  offer_point(model, quest, levelless, integer_direction(point_in_box(model.domain, origin, 0)));
}

}  // namespace

bool can_branch(const Model& model) { return Circuit::describes(model); }

void branch_and_bound(Walk& walk, const std::function<std::unique_ptr<Quest>()>& make_quest) {
  const auto standing = std::make_shared<Standing>();
  walk.standing = [standing] { return standing->read(); };
  const auto make = [&](int thread) {
    return std::make_unique<BranchWalker>(*walk.problem, walk.options, make_quest(), thread, *standing);
  };
  try {
    if (!walk.tasks.empty()) find_first_levels(walk.model(), *make_quest());
    walk.result = search(make, walk.tasks, walk.options);
  } catch (const Answered&) {
    walk.result = {};
  }
}

std::vector<double> bounds_of_tasks(const Walk& walk, std::span<const Objective> objectives) {
  const int alternatives = int(objectives.size());
  std::vector<double> bounds(alternatives, -kInfinity);
  for (const Path& path : walk.tasks) {
    for (const BranchTask& task : BranchTask::of(path, walk.model().units(), alternatives))
      bounds[task.alternative] = std::max<double>(bounds[task.alternative], task.bound);
  }
  if (std::ranges::find(bounds, kInfinity) == bounds.end()) return bounds;
  const Circuit circuit = Circuit::of(walk.model(), objectives);
  for (int k = 0; k < alternatives; ++k)
    bounds[k] = std::min(bounds[k], circuit.variables[circuit.objective(k)].range.upper);
  return bounds;
}

}  // namespace polyregions
