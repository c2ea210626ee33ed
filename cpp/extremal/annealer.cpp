#include "extremal/annealer.hpp"

#include <algorithm>

#include "arithmetic/interrupt.hpp"

namespace polyregions {

Annealer::Annealer(const Sketch& start, uint64_t seed) : dice_(seed), now_{start} {
  now_.sketch.normalise();
  if ((now_.regions = guide_.count(now_.sketch, true)) > 0) return;
  // Always in one direction, so that the count settles, and a smaller shake wins only if it is needed.
  const Sketch unshaken = now_.sketch;
  for (double size = 0.1; size > 1e-8; size /= 4) {
    Dice same(~seed);
    trial_ = unshaken;
    for (Sketch::Layer& layer : trial_.layers)
      for (double& x : layer.rows) x += size * same.bell();
    trial_.normalise();
    if (guide_.count(trial_, false) > now_.regions) consider_trial(0, 0);
  }
}

// The shares and sizes of the moves were chosen by trials on two and three layers. None is critical.
void Annealer::anneal(int64_t steps, double heat, Candidate& best) {
  best = now_;
  for (int64_t step = 0; step < steps;) {
    poll_interrupt();
    const double temperature = heat * std::pow(0.1, double(step) / double(steps));
    const int depth = now_.sketch.depth();
    if (now_.regions > 0 && dice_.chance(0.12)) {
      step += refit_last_feature(temperature, best.regions);
    } else {
      trial_ = now_.sketch;
      nudge(dice_.below(depth > 1 && dice_.chance(0.7) ? depth - 1 : depth));
      consider_trial(temperature, best.regions);
      ++step;
    }
    if (now_.regions > best.regions) best = now_;
  }
  // Of equals, the later has had time to move away from the edge.
  if (guide_.count(now_.sketch, true) == best.regions) best.sketch = now_.sketch;
}

// Slides a feature of the last layer, from where it is or from beside another. Returns the steps taken.
int Annealer::refit_last_feature(double temperature, int64_t trusted) {
  const int last = now_.sketch.depth() - 1;
  now_.sketch.put_last(dice_.below(now_.sketch.layers[last].features()));
  trial_ = now_.sketch;
  Sketch::Layer& layer = trial_.layers[last];
  const bool afresh = dice_.chance(0.25);
  if (afresh) {  // the best units tend to run side by side, and to cross each other often
    const std::span<double> rows = trial_.rows_of(last, layer.units - 1);
    std::ranges::copy(now_.sketch.rows_of(last, dice_.below(layer.units)), rows.begin());
    jiggle(rows, dice_.scale(0.005, 1));
  }
  if (!guide_.survey(trial_, slider_.backdrop)) return 1;
  const int slides = afresh ? 24 : 12;
  for (int slide = 0; slide < slides; ++slide) {
    poll_interrupt();
    if (slide % 12 == 0) slider_.hold({layer.row(layer.features() - 1), size_t(layer.columns())}, dice_);
    slider_.slide(0.25 * temperature * double(now_.regions), dice_);
  }
  consider_trial(afresh ? temperature : INFINITY, trusted);
  return 4 + slides / 2;
}

// Most moves are made of the layer's own numbers, so that they suit units that are nearly alike.
void Annealer::nudge(int l) {
  Sketch::Layer& layer = trial_.layers[l];
  const int columns = layer.columns(), features = layer.features(), feature = dice_.below(features);
  const std::span<double> row(layer.row(feature), columns);
  const double size = dice_.scale(0.02, 1.5) * dice_.bell(), kind = dice_.uniform();
  if (kind < 0.05) {
    for (double& x : trial_.rows_of(l, feature / trial_.rank)) x = -x;
  } else if (kind < 0.45) {
    const double* const other = layer.row(dice_.below(features));
    for (int j = 0; j < columns; ++j) row[j] += size * other[j];
  } else if (kind < 0.75 && l > 0) {
    const int to = dice_.below(columns), from = dice_.below(columns);
    for (int f = 0; f < features; ++f) layer.row(f)[to] += size * layer.row(f)[from];
  } else if (dice_.chance(0.4)) {
    row[dice_.below(columns)] += size;
  } else {
    jiggle(row, size / 2);
  }
}

void Annealer::jiggle(std::span<double> numbers, double size) {
  for (double& x : numbers) x += size * dice_.bell();
}

Candidate Annealer::in_integers(int tries) {
  Sketch integers = now_.sketch;
  // How many times larger each input of the layer is in `integers`, with the constant last.
  std::vector<double> scales(integers.layers[0].columns(), 1);
  for (int l = 0; l < integers.depth(); ++l) {
    std::vector<double> next_scales(integers.layers[l].units + 1, 1);
    for (int unit = 0; unit < integers.layers[l].units; ++unit)
      if (!round_unit(l, unit, tries, scales, integers.rows_of(l, unit), next_scales[unit]))
        return {integers};
    scales = std::move(next_scales);
  }
  return {integers, now_.regions};
}

bool Annealer::round_unit(int l, int unit, int tries, std::span<const double> scales,
                          std::span<double> integers, double& scale) {
  const size_t columns = scales.size();
  for (double limit = 1; limit < 1e100 && now_.regions > 0; limit += std::ceil(limit / std::min(tries, 6))) {
    for (int attempt = 0; attempt < tries; ++attempt) {
      poll_interrupt();
      trial_ = now_.sketch;
      const std::span<double> rows = trial_.rows_of(l, unit);
      double largest = 0;
      for (size_t j = 0; j < rows.size(); ++j)
        largest = std::max(largest, std::abs(rows[j] /= scales[j % columns]));
      const double stretch = limit * (1 - 0.2 * dice_.uniform()) / largest;
      for (size_t j = 0; j < rows.size(); ++j)
        rows[j] = (integers[j] = std::round(rows[j] * stretch)) * scales[j % columns];
      scale = make_unit_length(rows);
      if (consider_trial(0, 0)) return true;
      if (tries == 1) continue;  // the quick way, for a first result

      trial_ = now_.sketch;
      const int other = dice_.chance(0.5) ? l : l + dice_.below(trial_.depth() - l);
      if (other > l) {
        nudge(other);
      } else {
        const int moved = dice_.chance(0.5) ? unit : unit + dice_.below(trial_.layers[l].units - unit);
        jiggle(trial_.rows_of(l, moved), dice_.scale(0.001, 0.3));
      }
      consider_trial(0, now_.regions);
    }
  }
  return false;
}

// Metropolis's rule. A count above `trusted` must also pass the thorough count, so that neither coincidences
// nor vanishing regions lead anywhere.
bool Annealer::consider_trial(double temperature, int64_t trusted) {
  trial_.normalise();
  const int64_t regions = guide_.count(trial_, false);
  if (regions <= 0) return false;
  const double loss = double(now_.regions - regions);
  if (loss > 0 && !dice_.chance(std::exp(-loss / (temperature * double(now_.regions))))) return false;
  if (regions > trusted && guide_.count(trial_, true) != regions) return false;
  std::swap(now_.sketch, trial_);
  now_.regions = regions;
  return true;
}

}  // namespace polyregions
