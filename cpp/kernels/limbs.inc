// Kernels that sum forms to any precision. A number is the sum of k doubles, its limbs.
//
// Let eight sums have n terms w x each, and let M bound the sum of |w| magnitude(x), where the magnitude of a
// form is such that each of its limbs l is at most magnitude * kLimbRatio^l.
//
// With one limb, a term meets at most n + 1 roundings and the conversion of its weight: (n + 3) u M in all.
//
// With more, each limb has an accumulator. That of level l < k - 1 starts at 1.5 B(l), where B(l) is a power
// of two, and stays between B(l) and 2 B(l). So each addition to it is a whole number of units in its last
// place, which one subtraction recovers exactly, and what is left over, at most u B(l), goes down to the next
// level. Only the last level rounds (compare Rump, Ogita and Oishi 2008, Lemma 3.3).
//
// To stay there, a level may receive less than B(l) / 2. B(0) is above 2.7 M, and B(l) = ratio^l B(0).
// - Its own products, and the low halves of those of the level above, make at most 0.38 B(0) at the top, and
//   0.38 (kLimbRatio + u) / ratio < 0.06 of B(l) below it.
// - A term gives the level above at most 2 k - 3 additions. Every kTermsBetweenCarries terms, all that a
//   level holds is carried up, but for one more leftover. So with V = kTermsBetweenCarries (2 k - 3),
//   leftovers make at most (V + 2) u B(l - 1), which is under 0.4 B(l) if ratio >= 2.5 (V + 3) u.
// - The carries add at most n ratio B(l) / 2, and n is below 2^31.
// A term meets at most 2 k - 1 roundings in the last level, each of at most u B(k - 1) / 2, and the limbs of
// a weight miss it by less than 2^(1 - 53 k) of its size. So a coefficient errs by at most
// (n + 1) k u B(k - 1). No B(l) is below kDeepFloor, which is added to the error too, and dwarfs all
// underflow.

constexpr int kMostUnrolled = kLanes == 2 ? 2 : 3;  // limbs, outside the innermost loop of dense sums
constexpr int kTermsBetweenCarries = 32;
constexpr double kLimbRatio = 0x1p-49;

constexpr double level_ratio(int limbs) {
  double ratio = 0x1p-46;
  while (ratio < 2.5 * (kTermsBetweenCarries * (2 * limbs - 3) + 3) * kUnitRoundoff) ratio *= 2;
  return ratio;
}

POLYREGIONS_INLINE double abs(double a) { return __builtin_fabs(a); }
POLYREGIONS_INLINE double if_greater(double a, double b, double yes, double no) { return a > b ? yes : no; }

// `read(row)` takes the form's entry from a row of the table, and `number` makes a constant of that type.
POLYREGIONS_INLINE void make_term(const LimbTable& source, int limbs, const auto& read, const auto& number,
                                  const auto& write) {
  const size_t size = source.size, width = source.width;
  const int kept = limbs < source.limbs ? limbs : source.limbs;
  auto error = read(kept > 1 ? source.trailing : source.leading + size * width), magnitude = number(0);
  for (size_t c = 0; c < size; ++c) {
    const auto trailing = [&](int l) { return read(source.trailing + (1 + (l - 1) * size + c) * width); };
    double worth = 1;
    for (int l = 0; l < limbs; ++l, worth /= kLimbRatio) {
      const auto limb = l == 0 ? read(source.leading + c * width) : l < kept ? trailing(l) : number(0);
      write(kTermLimbs + c * limbs + l, limb);
      magnitude = magnitude + abs(limb) * number(worth);
    }
    for (int l = kept; kept > 1 && l < source.limbs; ++l) error = error + abs(trailing(l));
  }
  // The floor keeps the magnitude's product with a weight from underflowing, unless that weight is faint. A
  // NaN in the error is passed on.
  write(kMagnitude, magnitude + if_greater(error, number(0), number(kFloor), error));
  write(kInherited, error);
}

template <int K>
int list_terms_with(const LimbTable source, int first, int step, int count, int any_limbs, double* terms,
                    int* indices) {
  const int limbs = size_or<K>(any_limbs);
  const double* errors = source.leading + size_t(source.size) * source.width + first;
  int live = 0;
  for (int i = 0; i < count; ++i) {
    indices[live] = i;
    live += errors[size_t(i) * step] != 0;
  }
  for (int i = 0; i < live; ++i, terms += kTermLimbs + size_t(source.size) * limbs) {
    const size_t column = first + size_t(indices[i]) * step;
    make_term(
        source, limbs, [&](const double* row) { return row[column]; }, [](double value) { return value; },
        [&](size_t field, double value) { terms[field] = value; });
  }
  return live;
}

POLYREGIONS_INLINE Pack gather(const double* row, const int* columns) {
  return each_part([&](int p) {
    Native part;
    for (int lane = 0; lane < kLanes; ++lane) part[lane] = row[columns[p * kLanes + lane]];
    return part;
  });
}

// Where the eight sums of a tile each have their own form, each field of the term is a pack.
template <int K>
[[gnu::noinline]] void gather_term(const LimbTable& source, const int* columns, int any_limbs, double* term) {
  bool in_a_row = true;
  for (int lane = 1; lane < 8; ++lane) in_a_row &= columns[lane] == columns[0] + lane;
  make_term(
      source, size_or<K>(any_limbs),
      [&](const double* row) { return in_a_row ? load(row + columns[0]) : gather(row, columns); },
      [](double value) { return all(value); },
      [&](size_t field, const Pack& value) { store(term + 8 * field, value); });
}

// Writes the addend or the biases as a term, to be taken with weight 1. False if there is neither.
template <int K>
[[gnu::noinline]] bool gather_start(const Summation& job, const Tile& tile, double* term) {
  const int limbs = size_or<K>(job.result.limbs), size = job.result.size;
  int features[8];
  for (int lane = 0; lane < 8; ++lane)
    features[lane] = tile.feature + (lane < tile.lanes ? lane * tile.feature_step : 0);
  if (job.addend.leading) return gather_term<K>(job.addend, features, limbs, term), true;
  if (job.biases.count == 0) return false;
  for (int field = kInherited; field < kTermLimbs + size * limbs; ++field) store(term + 8 * field, all(0));
  Pack magnitude = all(0);
  double worth = 1;
  for (int l = 0; l < job.biases.count; ++l, worth /= kLimbRatio) {
    const Pack limb = gather(job.biases.entries[l], features);
    store(term + 8 * (kTermLimbs + size_t(size - 1) * limbs + l), limb);
    magnitude = magnitude + abs(limb) * all(worth);
  }
  store(term + 8 * kMagnitude, magnitude);
  return true;
}

// Calls action(i) for i from 0 up to `count`, unrolled if that is known when compiling.
template <bool kKnown>
POLYREGIONS_INLINE void repeat(int count, const auto& action) {
  if constexpr (kKnown) {
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) action(i);
  } else {
#pragma GCC unroll 1
    for (int i = 0; i < count; ++i) action(i);
  }
}

// One coefficient of eight sums. K is the number of limbs, or 0 for more, known only at run time.
template <int K>
struct Accumulators {
  static constexpr int kRoom = K ? K : kMostLimbs;

  // Adds what fits to a level, and returns the rest. One subtraction is fused, to keep those units busy too.
  POLYREGIONS_INLINE Pack absorb(int level, const Pack& value) {
    const Pack before = sums[level];
    sums[level] = before + value;
    return multiply_add(sums[level] - before, all(-1), value);
  }

  POLYREGIONS_INLINE void add(int limbs, const Pack& weight, const auto& limb) {
    if constexpr (K == 1) {
      sums[0] = multiply_add(weight, limb(0), sums[0]);
    } else {
      // Nothing below the last level but one is exact, so there the product need not be split.
      const int last = limbs - 1;
      const Pack before = sums[last - 1];
      sums[last - 1] = fused(weight, limb(last - 1), before);
      Pack rest = multiply_add(weight, limb(last), fused(weight, limb(last - 1), before - sums[last - 1]));
      repeat<K != 0>(last - 1, [&](int level) POLYREGIONS_INLINE_LAMBDA {
        const Pack x = limb(level), product = weight * x;
        Pack low = fused(weight, x, -product), high = absorb(level, product);
        repeat<K != 0>(last - 1 - level, [&](int below) POLYREGIONS_INLINE_LAMBDA {
          high = absorb(level + 1 + below, high);
          low = absorb(level + 1 + below, low);
        });
        rest = rest + (high + low);
      });
      sums[last] = sums[last] + rest;
    }
  }

  POLYREGIONS_INLINE void carry(int limbs, const Pack* starts) {
    repeat<K != 0>(limbs - 1, [&](int i) POLYREGIONS_INLINE_LAMBDA {
      const int level = limbs - 1 - i;
      sums[level] = starts[level] + absorb(level - 1, sums[level] - starts[level]);
    });
  }

  // Leaves the limbs of the result, by exact additions (Knuth's two-sum) that put the leading digits first.
  POLYREGIONS_INLINE void finish(int limbs, const Pack* starts) {
    repeat<K != 0>(limbs - 1,
                   [&](int level) POLYREGIONS_INLINE_LAMBDA { sums[level] = sums[level] - starts[level]; });
    repeat<K != 0>(limbs - 1, [&](int first) POLYREGIONS_INLINE_LAMBDA {
      repeat<K != 0>(limbs - 1 - first, [&](int i) POLYREGIONS_INLINE_LAMBDA {
        const int level = limbs - 1 - i;
        const Pack high = sums[level - 1], low = sums[level], sum = high + low, part = sum - high;
        sums[level - 1] = sum;
        sums[level] = (high - (sum - part)) + (low - part);
      });
    });
  }

  Pack sums[kRoom] = {};
};

template <int K, bool kLanewise>
struct TileSum {
  static constexpr size_t kFieldSize = kLanewise ? 8 : 1;

  POLYREGIONS_INLINE static Pack field(const double* term, size_t index) {
    return kLanewise ? load(term + 8 * index) : all(term[index]);
  }
  POLYREGIONS_INLINE static int index_of(const TermRun& run, int i) { return kLanewise ? i : run.indices[i]; }
  POLYREGIONS_INLINE int limbs() const { return size_or<K>(job.result.limbs); }
  POLYREGIONS_INLINE size_t term_size() const {
    return kFieldSize * (kTermLimbs + size_t(job.result.size) * limbs());
  }

  // Finds M and the inherited error, and returns the number of terms.
  POLYREGIONS_INLINE int bound(Pack& magnitude, Pack& error) const {
    magnitude = start ? load(start + 8 * kMagnitude) : all(0);
    error = start ? load(start + 8 * kInherited) : all(0);
    Pack other_magnitude = all(0), other_error = all(0);  // two chains of additions run twice as fast
    const size_t size = term_size(), step = tile.weight_step;
    int count = 0;
    for (int r = 0; r < run_count; ++r) {
      const TermRun run = runs[r];
      const double* weights = job.weights.entries[0] + tile.first_weight + run.first_weight;
      const auto add = [&](int i, Pack& magnitudes, Pack& errors) {
        const Pack weight = abs(load(weights + index_of(run, i) * step));
        magnitudes = multiply_add(weight, field(run.terms + i * size, kMagnitude), magnitudes);
        errors = multiply_add(weight, field(run.terms + i * size, kInherited), errors);
      };
      for (int i = 1; i < run.count; i += 2)
        add(i - 1, magnitude, error), add(i, other_magnitude, other_error);
      if (run.count % 2) add(run.count - 1, magnitude, error);
      count += run.count;
    }
    magnitude = magnitude + other_magnitude;
    error = error + other_error;
    return count * job.weights.count + 1;
  }

  // Stores coefficients `first` and on, and adds the sizes of their trailing limbs to `trailing`.
  template <int kRows>
  POLYREGIONS_INLINE void sum_rows(size_t first, const Pack* starts, Pack& trailing) const {
    const int k = limbs();
    const size_t size = term_size(), step = tile.weight_step, first_field = kTermLimbs + first * k;
    Accumulators<K> rows[kRows];
    const auto each_row = [&](const auto& action) POLYREGIONS_INLINE_LAMBDA { repeat<true>(kRows, action); };
    each_row([&](int r) POLYREGIONS_INLINE_LAMBDA {
      for (int l = 0; l < k; ++l) rows[r].sums[l] = starts[l];
      if (start) rows[r].add(k, all(1), [&](int l) { return load(start + 8 * (first_field + r * k + l)); });
    });
    int until_carry = kTermsBetweenCarries - 1;
    for (int limb = 0; limb < job.weights.count; ++limb) {
      for (int index = 0; index < run_count; ++index) {
        const TermRun run = runs[index];
        const double* weights = job.weights.entries[limb] + tile.first_weight + run.first_weight;
        const double* term = run.terms + kFieldSize * first_field;
        for (int i = 0; i < run.count;) {
          const int end = K == 1 || run.count - i < until_carry ? run.count : i + until_carry;
          for (until_carry -= end - i; i < end; ++i, term += size) {
            const Pack weight = load(weights + index_of(run, i) * step);
            each_row([&](int r) POLYREGIONS_INLINE_LAMBDA {
              rows[r].add(k, weight, [&](int l) { return field(term, r * k + l); });
            });
          }
          if (K == 1 || until_carry > 0) continue;
          each_row([&](int r) POLYREGIONS_INLINE_LAMBDA { rows[r].carry(k, starts); });
          until_carry = kTermsBetweenCarries;
        }
      }
    }
    const LimbTable& result = job.result;
    each_row([&](int r) POLYREGIONS_INLINE_LAMBDA {
      rows[r].finish(k, starts);
      store(result.leading + (first + r) * result.width + tile.column, rows[r].sums[0]);
      for (int l = 1; l < k; ++l) {
        store(result.trailing + (1 + size_t(l - 1) * result.size + first + r) * result.width + tile.column,
              rows[r].sums[l]);
        trailing = trailing + abs(rows[r].sums[l]);
      }
    });
  }

  void run() const {
    const int k = limbs(), size = job.result.size;
    Pack magnitude, error, starts[Accumulators<K>::kRoom] = {};
    const int count = bound(magnitude, error);
    Pack rounding = all((count + 3) * kUnitRoundoff) * magnitude;
    if (k > 1) {
      Pack unit = max(binade(magnitude * all(5.4)), all(kDeepFloor));  // infinite after an overflow
      for (int level = 0; level + 1 < k; ++level) {
        starts[level] = all(1.5) * unit;
        unit = max(unit * all(level_ratio(k)), all(kDeepFloor));
      }
      rounding = all(double(size) * (count + 1) * k * kUnitRoundoff) * unit + all(kDeepFloor);
    }

    Pack trailing = all(0);
    int row = 0;
    if constexpr (K == 1 || (K == 2 && !kLanewise)) {
      for (; row + 2 <= size; row += 2) sum_rows<2>(row, starts, trailing);
    }
    for (; row < size; ++row) sum_rows<1>(row, starts, trailing);

    // A sum with no term is zero, and has no error. A NaN stays one.
    const Pack presence = job.has_faint_weight ? all(1) : magnitude;
    const auto unless_zero = [&](const Pack& value) { return if_greater(presence, all(0), value, presence); };
    error = (error + rounding) * all(kSlack);
    const LimbTable& result = job.result;
    if (k > 1) store(result.trailing + tile.column, unless_zero(error));
    store(result.leading + size_t(size) * result.width + tile.column,
          unless_zero((error + trailing + all(kFloor)) * all(kSlack)));
  }

  const Summation& job;
  const Tile& tile;
  const double* start;
  const TermRun* runs;
  int run_count;
};

// Calls action.template operator()<K>() with K = limbs, or 0 if that is above kMost.
template <int kMost>
POLYREGIONS_INLINE auto with_limbs(int limbs, const auto& action) {
  if constexpr (kMost > 0) {
    if (limbs != kMost) return with_limbs<kMost - 1>(limbs, action);
  }
  return action.template operator()<kMost>();
}

int list_terms(const LimbTable& source, int first, int step, int count, int limbs, double* terms,
               int* indices) {
  return with_limbs<kMostUnrolled>(
      limbs, [&]<int K>() { return list_terms_with<K>(source, first, step, count, limbs, terms, indices); });
}

void sum_runs(const Summation& job, const Tile& tile, const TermRun* runs, int run_count) {
  with_limbs<kLanes == 2 ? 2 : 5>(job.result.limbs, [&]<int K>() {
    const bool has_start = gather_start<(K > kMostUnrolled ? 0 : K)>(job, tile, job.scratch);
    TileSum<K, false>{job, tile, has_start ? job.scratch : nullptr, runs, run_count}.run();
  });
}

void sum_strips(const Summation& job, const Tile& tile, const LimbTable& source, const int* columns,
                int strips) {
  with_limbs<kMostUnrolled>(job.result.limbs, [&]<int K>() {
    const size_t size = 8 * (kTermLimbs + size_t(job.result.size) * job.result.limbs);
    const bool has_start = gather_start<K>(job, tile, job.scratch);
    for (int i = 0; i < strips; ++i)
      gather_term<K>(source, columns + 8 * size_t(i), job.result.limbs, job.scratch + (i + 1) * size);
    const TermRun run{job.scratch + size, nullptr, strips, 0};
    TileSum<K, true>{job, tile, has_start ? job.scratch : nullptr, &run, 1}.run();
  });
}
