#include "search/search.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <set>
#include <thread>

#include "arithmetic/environment.hpp"
#include "arithmetic/interrupt.hpp"

namespace polyregions {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kPollInterval = std::chrono::milliseconds(20);
constexpr auto kHeadStart = std::chrono::microseconds(500);  // a few times what threads cost
constexpr int kStepsBetweenReports = 64;
constexpr uint64_t kRegionsBetweenReports = 4096;

struct Abandoned {};

class Team {
 public:
  Team(const MakeWorker& make_worker, std::vector<Path> tasks, const SearchOptions& options)
      : make_worker_(make_worker),
        options_(options),
        waiting_(std::make_move_iterator(tasks.begin()), std::make_move_iterator(tasks.end())) {}

  SearchResult run(bool may_be_brief) {
    if (may_be_brief) guarded([&] { make_a_start(); });
    const bool has_ended = stopping_ || (first_worker_ && waiting_.empty());
    if (paused_ || !has_ended) run_threads();
    if (error_) std::rethrow_exception(error_);
    if (first_worker_) collect(*first_worker_);
    result_.unfinished.assign(waiting_.begin(), waiting_.end());
    return std::move(result_);
  }

 private:
  // On the calling thread, which still reports if a step should take long.
  void make_a_start() {
    const Clock::time_point start = Clock::now();
    Clock::time_point reported = start;
    const DefaultFloatEnvironment environment;
    const InterruptScope interrupts([&] {
      if (Clock::now() - reported < kPollInterval) return;
      const DefaultFloatEnvironment whatever_the_caller_sets;
      interrupts.poll_outer();
      report_to_caller();
      if (abandoning_) throw Abandoned{};
      reported = Clock::now();
    });
    first_worker_ = make_worker_(0);
    if (!waiting_.empty()) walk(*first_worker_, take_tasks(false), start + kHeadStart);
  }

  void run_threads() {
    std::vector<std::thread> threads;
    guarded([&] {
      for (int i = 0; i < options_.threads; ++i) {
        threads.emplace_back([this, i] {
          guarded([&] { work(i); });
          const std::lock_guard lock(mutex_);
          ++retired_;
          all_retired_.notify_one();
        });
      }
      while (!wait_for_retirement()) {
        poll_interrupt();
        report_to_caller();
      }
    });
    for (std::thread& thread : threads) thread.join();
  }

  void report_to_caller() {
    if (options_.report && !options_.report(regions_, advanced_)) stop(true);
  }

  void guarded(const auto& action) {
    try {
      action();
    } catch (const Abandoned&) {
      // It had no task yet.
    } catch (...) {
      stop(true);
      const std::lock_guard lock(mutex_);
      if (!error_) error_ = std::current_exception();
    }
  }

  bool wait_for_retirement() {
    std::unique_lock lock(mutex_);
    return all_retired_.wait_for(lock, kPollInterval, [&] { return retired_ == options_.threads; });
  }

  // Threads stop after their current step or, if `at_once`, in the middle of it.
  void stop(bool at_once) {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (at_once) abandoning_ = true;
    work_changed_.notify_all();
  }

  void work(int thread) {
    const DefaultFloatEnvironment environment;
    const InterruptScope interrupts([this] {
      if (abandoning_.load(std::memory_order_relaxed)) throw Abandoned{};
    });
    const std::unique_ptr<Worker> worker =
        thread == 0 && first_worker_ ? std::move(first_worker_) : make_worker_(thread);
    if (thread == 0 && paused_) walk(*worker, {});
    for (std::vector<Path> tasks; !(tasks = take_tasks(worker->takes_many_tasks())).empty();)
      walk(*worker, std::move(tasks));
    const std::lock_guard lock(mutex_);
    collect(*worker);
  }

  void collect(const Worker& worker) {
    result_.tally += worker.tally;
    result_.statistics.undecided += worker.statistics().undecided;
    result_.statistics.exact += worker.statistics().exact;
  }

  std::vector<Path> take_tasks(bool many) {
    std::unique_lock lock(mutex_);
    ++idle_;
    update_demand();
    work_changed_.wait(lock, [&] { return stopping_ || !waiting_.empty() || working_ == 0; });
    --idle_;
    if (stopping_ || waiting_.empty()) return {};
    std::vector<Path> tasks(many ? 1 + (waiting_.size() - 1) / (options_.threads - working_) : 1);
    ++working_;
    for (Path& task : tasks) task = std::move(waiting_.extract(waiting_.begin()).value());
    update_demand();
    return tasks;
  }

  // With no tasks, it goes on from a pause. That keeps the walker's history, on which the last bits of floats
  // depend.
  void walk(Worker& worker, std::vector<Path> tasks, std::optional<Clock::time_point> pause = {}) {
    const Tally& tally = worker.tally;
    Walker* walker = tasks.empty() ? paused_ : nullptr;
    uint64_t reported = tally.regions.saturated();
    const auto report = [&] {
      const uint64_t found = tally.regions.saturated() - std::exchange(reported, tally.regions.saturated());
      const uint64_t regions = add_regions(found);
      if (regions > options_.limit) stop(false);
      leave_room(*walker, regions);
      if (!advanced_ && (found > 0 || tally.settled > 0)) advanced_ = true;
    };
    const int interval = options_.limit < kRegionsBetweenReports ? 1 : kStepsBetweenReports;
    try {
      if (!walker) walker = &worker.walker_for(tasks.front());
      for (Path& task : tasks) walker->start(std::move(task));
      leave_room(*walker, regions_);
      for (int until_report = interval; walker->busy() && !stopping_.load(std::memory_order_relaxed);) {
        if (pause && Clock::now() > *pause) {
          paused_ = walker;
          return report();
        }
        walker->step();
        if (in_demand_.load(std::memory_order_relaxed)) share(*walker);
        if (--until_report > 0 && tally.regions.saturated() - reported < kRegionsBetweenReports) continue;
        until_report = interval;
        report();
      }
    } catch (const Abandoned&) {
      if (!walker)
        return hand_back(
            std::move(tasks));  // otherwise the step that was cut short is still among the unfinished
    } catch (const ForeignTask&) {
      // Unproved signs depend on a walker's history, so a path from another thread may lead nowhere.
      if (options_.certified) throw;
      walker->take_unfinished();
    }
    report();
    hand_back(walker->take_unfinished());
  }

  void hand_back(std::vector<Path> unfinished) {
    const std::lock_guard lock(mutex_);
    for (Path& path : unfinished) waiting_.insert(std::move(path));
    if (--working_ == 0) work_changed_.notify_all();
  }

  // So that a search stops as near to its limit as one that visits each region.
  void leave_room(Walker& walker, uint64_t regions) const {
    if (options_.limit != Total::kLargestWord)
      walker.limit_batches(options_.limit - std::min(regions, options_.limit));
  }

  // Returns the regions so far, which stay at the largest word once they have reached it.
  uint64_t add_regions(uint64_t found) {
    uint64_t before = regions_, after;
    do {
      after = before + std::min(found, Total::kLargestWord - before);
    } while (!regions_.compare_exchange_weak(before, after));
    return after;
  }

  void share(Walker& walker) {
    std::optional<Path> task = walker.give_away();
    if (!task) return;
    const std::lock_guard lock(mutex_);
    waiting_.insert(std::move(*task));
    update_demand();
    work_changed_.notify_one();
  }

  void update_demand() { in_demand_ = size_t(idle_) > waiting_.size(); }

  const MakeWorker& make_worker_;
  const SearchOptions& options_;
  std::unique_ptr<Worker> first_worker_;  // from the calling thread, until thread 0 takes it over
  Walker* paused_ = nullptr;              // its walker, if that is in the middle of a task

  std::mutex mutex_;
  std::condition_variable work_changed_, all_retired_;
  std::multiset<Path> waiting_;
  int working_ = 0, idle_ = 0, retired_ = 0;
  std::exception_ptr error_;
  SearchResult result_;

  // Read at every step, and so kept apart from what is written often.
  alignas(64) std::atomic<bool> stopping_ = false;
  std::atomic<bool> abandoning_ = false, in_demand_ = false;
  alignas(64) std::atomic<uint64_t> regions_ = 0;
  std::atomic<bool> advanced_ = false;
};

}  // namespace

SearchResult search(const MakeWorker& make_worker, std::vector<Path> tasks, const SearchOptions& options,
                    bool may_be_brief) {
  return Team(make_worker, std::move(tasks), options).run(may_be_brief);
}

}  // namespace polyregions
