// Counts the flats in which hyperplanes meet inside a simple polytope, and proves them in general position.
//
// A hyperplane that passes through no vertex cuts a simple polytope in another, whose vertices lie on the
// edges that it crosses. So if every sign at every vertex of every section is strict, no hyperplane touches a
// section without crossing it, and no two coincide on one: the later one's section would have zeros. Only a
// segment has no sections to show that, and there the crossings are proved to be apart. Errors grow from
// section to section, so the caller may recount one in which something is left unproved. If it cannot, the
// whole count fails.

using Facets = uint32_t __attribute__((vector_size(32)));

// One bit for each of eight sets that lacks at most one member of `facets`.
POLYREGIONS_INLINE unsigned lack_one(uint32_t facets, const uint32_t* sets) {
#ifdef __AVX2__
  const Facets lacking = facets & ~load_vector<Facets>(sets);
  return _mm256_movemask_ps(__m256((lacking & (lacking - 1)) == 0));
#else
  unsigned bits = 0;
  for (int lane = 0; lane < 8; ++lane) {
    const uint32_t lacking = facets & ~sets[lane];
    bits |= unsigned((lacking & (lacking - 1)) == 0) << lane;
  }
  return bits;
#endif
}

// What the values of a few tests at all the vertices of a section show.
struct SignsSeen {
  Native low = repeated(__builtin_inf()), high = -low, nearest = low;

  POLYREGIONS_INLINE void add(Native value) {
    low = min(low, value);
    high = max(high, value);
    nearest = min(nearest, abs(value));
  }
  POLYREGIONS_INLINE Word strict(Native error) const { return greater(nearest, error); }
  POLYREGIONS_INLINE Word both() const { return greater(min(high, -low), Native{}); }
};

// Calls action(its first bit, its members) for each vector's worth of a set that has any.
POLYREGIONS_INLINE void for_each_group(Word units, const auto& action) {
  while (units) {
    const int j = __builtin_ctzll(units) & -kLanes;
    const unsigned lanes = units >> j & ((1 << kLanes) - 1);
    units &= ~(Word{lanes} << j);
    action(j, lanes);
  }
}

// Infinite unless all are below 1.
template <int N>
POLYREGIONS_INLINE double greatest_radius(const VertexList& vertices, int size) {
  double radius = 0;
  for (int v = 0; v < vertices.count; ++v) {
    const double own = vertex_record<N>(vertices, v, size)[kRadius];
    radius = max(radius, own < 1 ? own : kInfinity);
  }
  return radius;
}

// A test with the values A > 0 and -B < 0 at a segment's ends, each within E, vanishes at a place between 0
// and 1. That is known within the `doubt` E / (A + B), as interpolate_values shows, and three roundings. So
// two such places that are farther apart than this are in their true order.
template <class Number>
POLYREGIONS_INLINE Number least_distance(Number doubt) {
  return 2 * (doubt + 2 * kEpsilon) * kSlack;
}

// `places` has room for one more vector.
POLYREGIONS_INLINE bool are_apart(double* places, int count, double doubt) {
  const double needed = least_distance(doubt);
  if (count == 2) return __builtin_fabs(places[0] - places[1]) > needed;
  store_vector(places + count, repeated(kInfinity));
  Native least = repeated(kInfinity);
  for (int shift = 1; shift < count; ++shift) {
    for (int i = 0; i + shift < count; i += kLanes) {
      // Past the end, a distance is infinite or NaN, and `min` then keeps its second argument.
      const Native distance = load_vector<Native>(places + i + shift) - load_vector<Native>(places + i);
      least = min(abs(distance), least);
    }
  }
  return greater(least, repeated(needed)) == (1 << kLanes) - 1;
}

class FlatCounter {
 public:
  FlatCounter(const FlatCount& job, int width) : scratch_(*job.scratch), help_(*job.help), width_(width) {}

  // Of the section by the `cuts`. `crossing` holds the tests that take both signs on it, and is not empty.
  bool count(Section* section, int dimension, Word cuts, Word crossing, uint64_t* flats) {
    if (dimension == 1 && (crossing & (crossing - 1)) && !cross_apart(*section, crossing))
      return help_.recount(cuts, crossing, flats);
    flats[1] += __builtin_popcountll(crossing);
    while (dimension > 1 && (crossing & (crossing - 1))) {
      if (dimension > kHighestUnpolled) help_.poll();
      const int last = 63 - __builtin_clzll(crossing);
      const Word more_cuts = cuts | Word{1} << last;
      crossing &= ~more_cuts;
      const int count = place_crossings(*section, last, section[1]);
      if (count < dimension || (dimension == 2 && count > 2)) return false;
      Word still_crossing = crossing;
      if (!interpolate_values(*section, last, section[1], still_crossing)) {
        if (!help_.recount(more_cuts, crossing, flats + 1)) return false;
      } else if (still_crossing &&
                 !this->count(section + 1, dimension - 1, more_cuts, still_crossing, flats + 1)) {
        return false;
      }
    }
    return true;
  }

 private:
  static constexpr int kHighestUnpolled = 4;
  static constexpr int kBelowBits = 16;  // an edge is its two ends' places in the lists, in one number

  // Finds the vertices of the section by a test. Returns their number, or 0 if they are too many.
  POLYREGIONS_INLINE int place_crossings(const Section& parent, int test, Section& child) {
    SectionScratch& s = scratch_;
    const double* values = parent.values + test;
    int above = 0, below = 0, count = 0;
    for (int v = 0, row = 0; v < parent.vertex_count; ++v, row += width_) {
      const int positive = values[row] > 0;
      s.above[above] = s.below[below] = row;
      s.above_facets[above] = s.below_facets[below] = parent.facets[v];
      above += positive;
      below += 1 - positive;
    }
    // The empty set lacks at least two facets of a vertex, so it makes no edge.
    __builtin_memset(s.below_facets + below, 0, sizeof(Facets));
    for (int j = 0; j < below; j += 8) {
      for (int i = 0; i < above && count <= kMostSectionVertices; ++i) {
        count += list_lanes(lack_one(s.above_facets[i], s.below_facets + j), (i << kBelowBits) + j,
                            s.edges + count);
      }
    }
    if (count > kMostSectionVertices) return 0;
    for (int k = 0; k < count; ++k) {
      const int i = s.edges[k] >> kBelowBits, j = s.edges[k] & ((1 << kBelowBits) - 1);
      const int from = s.above[i], to = s.below[j];
      const double inverse = 1 / (values[from] - values[to]);
      s.crossings[k] = {from, to, values[from] * inverse, inverse};
      child.facets[k] = s.above_facets[i] & s.below_facets[j];
    }
    return child.vertex_count = count;
  }

  // Starred letters are true values. The test that cuts has the values A > 0 and -B < 0 at an edge's ends,
  // each within E, and vanishes at t* = A* / (A* + B*). With t = A / (A + B),
  //   |t - t*| = |(A - A*) B* - A* (B - B*)| / ((A + B) (A* + B*)) <= E / (A + B).
  // Another test has the values a and b, each within e. Its true value at the crossing is within e of
  // a + t* (b - a), and so within e + |b - a| E / (A + B) of a + t (b - a). Computing that rounds by less
  // than 12 u max(|a|, |b|), which is at most e again, since count_flats starts the errors above that.
  //
  // Keeps those of the `tests` that take both signs, and returns whether all their signs are strict.
  POLYREGIONS_INLINE bool interpolate_values(const Section& parent, int test, Section& child, Word& tests) {
    const Native cut_error = repeated(parent.errors[test] * kSlack);
    const int count = child.vertex_count;
    const size_t width = width_;
    Word strict = 0, both = 0;
    for_each_group(tests, [&](int j, unsigned) POLYREGIONS_INLINE_LAMBDA {
      SignsSeen seen;
      Native gain = {};
      for (int k = 0; k < count; ++k) {
        const auto [from, to, share, inverse] = scratch_.crossings[k];
        const Native start = load_vector<Native>(parent.values + from + j);
        const Native change = load_vector<Native>(parent.values + to + j) - start;
        const Native value = multiply_add(repeated(share), change, start);
        store_vector(child.values + k * width + j, value);
        seen.add(value);
        gain = max(gain, abs(change) * inverse);
      }
      const Native error =
          multiply_add(gain, cut_error, load_vector<Native>(parent.errors + j) * (2 * kSlack));
      store_vector(child.errors + j, error);
      strict |= seen.strict(error) << j;
      both |= seen.both() << j;
    });
    const bool proved = !(tests & ~strict);
    tests &= both;
    return proved;
  }

  bool cross_apart(const Section& segment, Word tests) const {
    double places[kMostSectionUnits + kLanes], doubt = 0;
    int count = 0;
    for (; tests; tests &= tests - 1) {
      const int j = __builtin_ctzll(tests);
      const double inverse = 1 / (segment.values[j] - segment.values[width_ + j]);
      places[count++] = segment.values[j] * inverse;
      doubt = max(segment.errors[j] * __builtin_fabs(inverse), doubt);
    }
    return are_apart(places, count, doubt);
  }

  SectionScratch& scratch_;
  SectionHelp& help_;
  const int width_;  // of a row of values
};

// No value exceeds its test's 1-norm, and the bound of ValueErrorBound is at least 12 u times that. The
// limits on the errors keep all that follows from overflowing, and underflow far below them.
template <int N, bool kCertified>
bool count_flats(const FlatCount& job) {
  const int size = size_or<N>(job.tests.size), width = (job.chosen_count + kLanes - 1) & -kLanes;
  Section& top = job.sections[0];
  top.vertex_count = job.vertices.count;
  const double radius = kCertified ? greatest_radius<N>(job.vertices, size) : 0;
  if (radius > 1) return false;
  Word crossing = 0;
  for (int j = 0; j < width; j += kLanes) {
    int columns[kLanes];  // spare lanes repeat a test
    for (int lane = 0; lane < kLanes; ++lane)
      columns[lane] = job.chosen[j + lane < job.chosen_count ? j + lane : j];
    const auto gather = [&](size_t c) {
      Native row;
      for (int lane = 0; lane < kLanes; ++lane)
        row[lane] = job.tests.entries[c * job.tests.width + columns[lane]];
      return row;
    };
    Native kept[N + 1];
    for (int c = 0; c < N; ++c) kept[c] = gather(c);
    SignsSeen seen;
    for (int v = 0; v < job.vertices.count; ++v) {
      const double* x = vertex_record<N>(job.vertices, v, size) + kCoordinates;
      Native value = {};
      for (int c = 0; c < size; ++c) value = multiply_add(N ? kept[c] : gather(c), repeated(x[c]), value);
      store_vector(top.values + v * width + j, value);
      seen.add(value);
    }
    const Native error = multiply_add(gather(size + 1), repeated(radius), gather(size)) + kFloor;
    store_vector(top.errors + j, error);
    if ((seen.strict(error) & greater(repeated(0x1p100), error)) != (1 << kLanes) - 1) return false;
    crossing |= seen.both() << j;
  }
  crossing &= ~Word{0} >> (64 - job.chosen_count);
  return !crossing || FlatCounter(job, width).count(&top, job.dimension, 0, crossing, job.flats);
}
