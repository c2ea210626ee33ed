#include "piecewise/measures.hpp"

#include <algorithm>
#include <utility>

namespace polyregions::piecewise {
namespace {

// Adds terms in pairs, then pairs of pairs. The denominator of a sum can be as long as those of all
// its terms together, so adding them one at a time would take quadratic time.
class PairwiseSum {
 public:
  void add(Rational term) {
    for (size_t carries = count_++; carries % 2 == 1; carries /= 2) {
      term += partial_sums_.back();
      partial_sums_.pop_back();
    }
    partial_sums_.push_back(std::move(term));
  }

  Rational total() const {
    Rational sum;
    for (auto part = partial_sums_.rbegin(); part != partial_sums_.rend(); ++part) sum += *part;
    return sum;
  }

 private:
  size_t count_ = 0;
  RationalVector partial_sums_;
};

// The sign of the line at an end of a piece; `side` is -1 for the lower end and 1 for the upper.
int sign_at(const Line& line, const Rational* end, int side) {
  if (end) return sgn(line.at(*end));
  return sgn(line.slope) != 0 ? side * sgn(line.slope) : sgn(line.intercept);
}

// The integral of |line| from lower to upper.
Rational area(const Line& line, const Rational& lower, const Rational& upper) {
  const Rational first = line.at(lower), last = line.at(upper);
  if (sgn(first) * sgn(last) >= 0) return abs(first + last) * (upper - lower) / 2;
  return (first * first + last * last) / (2 * abs(line.slope));
}

Integer floor_of(const Rational& value) {
  Integer result;
  mpz_fdiv_q(result.get_mpz_t(), value.get_num_mpz_t(), value.get_den_mpz_t());
  return result;
}

Integer ceiling_of(const Rational& value) { return -floor_of(-value); }

// The sum of sign(v) * v^power over v = first + i * step for 0 <= i < count. The power is 1 or 2.
Rational signed_power_sum(const Rational& first, const Rational& step, const Integer& count, int power) {
  if (sgn(step) < 0) return (power == 1 ? 1 : -1) * signed_power_sum(-first, -step, count, power);
  const auto sum_of_first = [&](const Integer& n) -> Rational {
    const Integer indices = n * (n - 1) / 2, squares = indices * (2 * n - 1) / 3;
    if (power == 1) return n * first + indices * step;
    return n * first * first + 2 * indices * first * step + squares * step * step;
  };
  Integer negatives = 0;
  if (sgn(first) < 0) negatives = sgn(step) == 0 ? count : std::min(count, ceiling_of(-first / step));
  return sum_of_first(count) - 2 * sum_of_first(negatives);
}

// The wave runs from 0 at each even integer to 1 at each odd one. This is line - wave on [left, left + 1].
Line minus_wave(const Line& line, const Integer& left) {
  if (mpz_even_p(left.get_mpz_t())) return {line.slope - 1, line.intercept + left};
  return {line.slope + 1, line.intercept - left - 1};
}

// The integral of |line - wave| from lower to upper.
Rational area_against_wave(const Line& line, const Rational& lower, const Rational& upper) {
  const Integer first = ceiling_of(lower), last = floor_of(upper);
  if (first > last) return area(minus_wave(line, last), lower, upper);
  Rational sum = area(minus_wave(line, first - 1), lower, first) + area(minus_wave(line, last), last, upper);
  // In every second interval between integers the gap has the same slope s, and its starting values v are an
  // arithmetic progression. An interval's area is |v| if s = 0, and otherwise the growth of v|v| / (2s) from
  // v to v + s.
  const Rational step = 2 * line.slope;
  for (const Integer& left : {first, Integer(first + 1)}) {
    const Integer count = (last - left + 1) / 2;
    const Line gap = minus_wave(line, left);
    const Rational start = gap.at(left);
    if (sgn(gap.slope) == 0) {
      sum += signed_power_sum(start, step, count, 1);
    } else {
      sum += (signed_power_sum(start + gap.slope, step, count, 2) - signed_power_sum(start, step, count, 2)) /
             (2 * gap.slope);
    }
  }
  return sum;
}

}  // namespace

size_t count_pieces(const Function& function, const Interval& interval) {
  const auto& kinks = function.kinks();
  auto first = kinks.begin(), last = kinks.end();
  if (interval.lower) first = std::ranges::upper_bound(kinks, *interval.lower, {}, &Kink::position);
  if (interval.upper) last = std::ranges::lower_bound(kinks, *interval.upper, {}, &Kink::position);
  return last - first + 1;
}

void for_each_sign_change(const Function& function, const Interval& interval,
                          const std::function<void(const Rational&)>& found) {
  int side = 0;  // the last sign that was not zero
  Rational arrival;
  for_each_piece(function, interval, [&](const Rational* lower, const Rational* upper, const Line& line) {
    const int first = sign_at(line, lower, -1), last = sign_at(line, upper, 1);
    if (first != 0) side = first;
    if (first != 0 && last != first) arrival = line.reaches(0);
    if (last == 0) return;
    if (last == -side) found(arrival);
    side = last;
  });
}

std::pair<std::optional<Rational>, std::optional<Rational>> extremes(const Function& function,
                                                                     const Interval& interval) {
  std::optional<Rational> least, greatest;
  bool falls_forever = false, rises_forever = false;
  const auto include_end = [&](const Line& line, const Rational* end, int side) {
    if (!end && sgn(line.slope) != 0) {
      (side * sgn(line.slope) > 0 ? rises_forever : falls_forever) = true;
      return;
    }
    const Rational value = end ? line.at(*end) : line.intercept;
    if (!least || value < *least) least = value;
    if (!greatest || value > *greatest) greatest = value;
  };
  bool is_first = true;
  for_each_piece(function, interval, [&](const Rational* lower, const Rational* upper, const Line& line) {
    if (std::exchange(is_first, false)) include_end(line, lower, -1);
    include_end(line, upper, 1);
  });
  if (falls_forever) least.reset();
  if (rises_forever) greatest.reset();
  return {least, greatest};
}

std::optional<Rational> l1_norm(const Function& function, const Interval& interval) {
  PairwiseSum sum;
  bool is_infinite = false;
  for_each_piece(function, interval, [&](const Rational* lower, const Rational* upper, const Line& line) {
    if (lower && upper) {
      if (!is_infinite) sum.add(area(line, *lower, *upper));
    } else if (line != Line{}) {
      is_infinite = true;
    }
  });
  if (is_infinite) return std::nullopt;
  return sum.total();
}

Rational tent_distance(const Function& function, unsigned long iterations) {
  // Stretching [0, 1] by this factor turns h^iterations into the wave.
  const Rational scale(Integer(1) << iterations);
  PairwiseSum sum;
  for_each_piece(function, {0, 1}, [&](const Rational* lower, const Rational* upper, const Line& line) {
    sum.add(area_against_wave({line.slope / scale, line.intercept}, *lower * scale, *upper * scale));
  });
  return sum.total() / scale;
}

}  // namespace polyregions::piecewise
