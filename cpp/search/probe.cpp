#include "search/probe.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>

#include "arithmetic/interrupt.hpp"
#include "search/region_walkers.hpp"

namespace polyregions {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kNothing = -std::numeric_limits<double>::infinity();

void add_logarithm(double& sum, double term) {
  if (term > sum) std::swap(sum, term);
  if (term > sum - 64) sum += std::log2(1 + std::exp2(term - sum));
}

double log2_of(const Integer& number) {
  long exponent;
  const double mantissa = mpz_get_d_2exp(&exponent, number.get_mpz_t());
  return std::log2(2 * mantissa) + double(exponent - 1);
}

// For each unit, its place in the order in which the walk meets them.
std::vector<int> places_of_units(const Model& model) {
  std::vector<int> places(model.units()), order;
  for (const Stage& stage : model.stages) {
    order.resize(stage.units);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int unit) { return turn_of(stage, unit); });
    for (int i = 0; i < stage.units; ++i) places[stage.first_unit + order[i]] = stage.first_unit + i;
  }
  return places;
}

// The children that a fork keeps: `kept` in a row, going round from a random one.
struct Choice {
  int place;
  int children, kept, position;
  double weight;

  bool keeps_next() { return position++ % children < kept; }
};

// A cell of a domain with one dimension, in floats. It only guides the choice of a child.
struct Stretch {
  double low, high;

  static std::optional<Stretch> of(const Domain& domain) {
    if (domain.lower.size() != 1 || !domain.lower[0] || !domain.upper[0]) return std::nullopt;
    return Stretch{domain.lower[0]->get_d(), domain.upper[0]->get_d()};
  }

  double length() const { return high > low ? high - low : 0; }

  void clip(const Features& features, const Cut& cut) {
    double form[2];
    features.load(cut.test, form);
    const double kink = -form[1] / form[0];
    if (!std::isfinite(kink)) return;
    (form[0] > 0) == cut.positive ? low = std::max(low, kink) : high = std::min(high, kink);
  }
};

class Prober {
 public:
  Prober(DepthFirstWalker& walker, const Features& features, const ProbePlan& plan, uint64_t seed)
      : walker_(walker),
        forks_(walker.forks()),
        features_(features),
        places_(places_of_units(features.model())),
        plan_(plan),
        spare_(plan.spare),
        random_(seed),
        stretch_(plan.along_segment ? Stretch::of(features.model().domain) : std::nullopt),
        density_(stretch_ ? std::exp2(*plan.along_segment) / stretch_->length() : 0) {}

  Probe run() {
    result_ = {kNothing, kNothing, std::vector(plan_.census ? places_.size() : 0, kNothing)};
    walker_.start({});
    step(0, 0);
    while (forks_.busy()) {
      Choice& choice = choices_[forks_.depth() - 1];
      if (choice.keeps_next()) {
        step(choice.place, choice.weight);
      } else {
        forks_.skip_child();
      }
    }
    return std::move(result_);
  }

 private:
  // Enters a cell that was cut by the unit at `first_place`, and goes on to its fork or its region.
  void step(int first_place, double weight) {
    poll_interrupt();
    const int depth = forks_.depth();
    const Clock::time_point start = Clock::now();
    walker_.step();
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    add_logarithm(result_.seconds, weight + std::log2(elapsed.count()));
    ++result_.steps;

    const Integer found = walker_.tally().regions.value() - result_.found;
    result_.found += found;
    if (found > 0) add_logarithm(result_.regions, weight + log2_of(found));
    const bool forked = forks_.depth() > depth;
    if (plan_.census && (forked || found > 0)) {
      const int end = forked ? places_[forks_.top().unit] : int(places_.size());
      for (int place = first_place; place < end; ++place) add_logarithm(result_.cells[place], weight);
    }
    if (forked) {
      choices_.resize(depth);
      choices_.push_back(choose(weight));
    }
  }

  Choice choose_in_proportion(const std::vector<double>& guesses, double weight) {
    double total = kNothing;
    for (const double guess : guesses) add_logarithm(total, guess);
    const int children = int(guesses.size());
    int chosen = children - 1;
    double rest = double(random_() >> 11) * 0x1p-53;
    while (chosen > 0 && (rest -= std::exp2(guesses[chosen] - total)) >= 0) --chosen;
    return {0, children, 1, children - chosen, weight + total - guesses[chosen]};
  }

  Choice choose_by_length(double weight) {
    const Model& model = features_.model();
    const int stage = model.stage_of(forks_.top().unit),
              unit = forks_.top().unit - model.stages[stage].first_unit;
    std::vector<Stretch> parts;
    std::vector<double> guesses;
    for (const State state : forks_.top().waiting()) {
      Stretch& part = parts.emplace_back(*stretch_);
      for (const State rival : forks_.top().waiting()) {
        if (rival == state) continue;
        part.clip(features_, model.stages[stage].kind == StageKind::max
                                 ? winning_cut(model, stage, unit, state, rival)
                                 : Cut{{stage, unit}, state == 1});
      }
      const double regions = 1 + density_ * part.length();
      guesses.push_back(std::isfinite(regions) ? std::log2(regions) : 0);
    }
    const Choice choice = choose_in_proportion(guesses, weight);
    stretch_ = parts[choice.children - choice.position];
    return choice;
  }

  Choice choose(double weight) {
    if (const std::vector<double> guesses = walker_.guess_children(); !guesses.empty())
      return choose_in_proportion(guesses, weight);
    if (stretch_) return choose_by_length(weight);
    const int place = places_[forks_.top().unit], children = int(forks_.top().waiting().size());
    const double ideal = plan_.targets.empty() ? 1 : children * std::exp2(weight - plan_.targets[place]);
    const int kept = int(std::clamp<double>(std::round(ideal), 1, std::min(children, spare_ + 1)));
    spare_ -= kept - 1;
    return {place, children, kept, int(random_() % children), weight + std::log2(double(children) / kept)};
  }

  DepthFirstWalker& walker_;
  ForkStack& forks_;
  const Features& features_;
  const std::vector<int> places_;
  const ProbePlan& plan_;
  int spare_;
  std::mt19937_64 random_;       // used bare, as the standard distributions differ between libraries
  std::vector<Choice> choices_;  // one for each fork above the walk
  std::optional<Stretch> stretch_;
  const double density_;  // of regions along it
  Probe result_;
};

}  // namespace

Probe probe(const Problem& problem, CellKind kind, const ProbePlan& plan, uint64_t seed) {
  const int units = problem.model.units();
  if (plan.spare < 0 || (!plan.targets.empty() && int(plan.targets.size()) != units))
    throw std::invalid_argument("the plan does not belong to this search");
  SearchOptions options;
  options.cells = kind;
  RegionWalkers walkers(problem, options, nullptr);
  walkers.units().shorten_batches();
  return Prober(walkers.walker_for({}), walkers.features(), plan, seed).run();
}

}  // namespace polyregions
