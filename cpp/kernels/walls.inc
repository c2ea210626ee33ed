// The last two dimensions of a count of walls, which sections/walls.hpp describes. Each lane has a unit.

// The limit on the errors keeps all that follows from overflowing.
template <int N, bool kCertified>
bool screen_walls(const Maxima& maxima, const VertexList& vertices, Word units, WallScreening& result) {
  const int size = size_or<N>(maxima.size), rank = maxima.rank;
  const size_t width = maxima.width, step = rank * width;
  const double radius = kCertified ? greatest_radius<N>(vertices, size) : 0;
  bool proved = radius < 1;
  result.units = 0;
  for_each_group(units, [&](int j, unsigned lanes) POLYREGIONS_INLINE_LAMBDA {
    for (int v = 0; v < vertices.count; ++v) {
      const double *x = vertex_record<N>(vertices, v, size) + kCoordinates, *row = maxima.forms + j;
      store_vector(result.values + v * step + j, Native{});
      for (int k = 1; k < rank; ++k, row += (size + 1) * width) {
        Native value = load_vector<Native>(row + size * width);
        for (int c = 0; c < size; ++c)
          value = multiply_add(load_vector<Native>(row + c * width), repeated(x[c]), value);
        store_vector(result.values + v * step + k * width + j, value);
      }
    }
    Native nearest = repeated(kInfinity), spread = {};
    NativeWords alive = (~Word{0} >> (64 - rank)) + NativeWords{};
    for (int k = 1; k < rank; ++k) {
      for (int i = 0; i < k; ++i) {
        SignsSeen seen;
        const double* at = result.values + j;
        for (int v = 0; v < vertices.count; ++v, at += step)
          seen.add(load_vector<Native>(at + k * width) - load_vector<Native>(at + i * width));
        nearest = min(nearest, seen.nearest);
        spread = max(spread, seen.high - seen.low);
        alive &= ~((NativeWords(seen.low > 0) & Word{1} << i) | (NativeWords(seen.high < 0) & Word{1} << k));
      }
    }
    const Native error = multiply_add(load_vector<Native>(maxima.bounds + width + j), repeated(radius),
                                      load_vector<Native>(maxima.bounds + j) + kFloor);
    proved &= !(lanes & ~(greater(nearest, error) & greater(repeated(0x1p100), error)));
    store_vector(result.errors + j, error);
    store_vector(result.spreads + j, spread);
    __builtin_memcpy(result.alive + j, &alive, sizeof alive);
    result.units |= Word{lanes & ~zero_words(alive & (alive - 1))} << j;
  });
  return proved;
}

// A point on an edge of the polytope, given by the values at the edge's ends.
struct EdgePoint {
  const double *from, *to;
  double share;  // how far along the edge it is

  POLYREGIONS_INLINE double value(size_t at) const {
    return multiply_add(share, to[at] - from[at], from[at]);
  }
  POLYREGIONS_INLINE Native values(size_t at) const {
    const Native start = load_vector<Native>(from + at);
    return multiply_add(repeated(share), load_vector<Native>(to + at) - start, start);
  }
};

// A place is how far a point is along the line between two ends, from 0 to 1.
struct Chord {
  EdgePoint ends[2];
  double share_doubt = 0;                     // bounds the errors of both shares
  double low = 0, high = 1, place_doubt = 0;  // the places between which the wall is, and their error

  // FlatCounter::interpolate_values derives this bound on the error of a difference at either end.
  template <class Number>
  POLYREGIONS_INLINE Number value_error(Number error, Number spread) const {
    return (2 * error + spread * share_doubt) * kSlack;
  }
};

// K is the rank, or 0 if that is known only at run time.
template <int K>
class WallCounter {
 public:
  WallCounter(const Maxima& maxima, const WallScreening& screening, WallCount& count)
      : rank_(maxima.rank), width_(maxima.width), screening_(screening), count_(count) {}

  bool count_on_segment() {
    return count_crossings({{{values_at(0), values_at(0), 0}, {values_at(1), values_at(1), 0}}},
                           screening_.units);
  }

  bool count_in_polygon(const Word* facets, int corners) {
    if (corners > 64) return false;  // only unproved signs lead here
    for (int v = 0; v < corners; ++v) {
      const int own[] = {__builtin_ctzll(facets[v] | kLastBit), 63 - __builtin_clzll(facets[v] | 1)};
      for (const int side : own) {
        sides_[side][1] = sides_[side][0];
        sides_[side][0] = uint8_t(v);
      }
    }
    for (Word earlier = screening_.units; earlier;) {
      const int unit = 63 - __builtin_clzll(earlier);
      earlier &= ~(Word{1} << unit);
      for (Word first = screening_.alive[unit]; first & (first - 1); first &= first - 1) {
        for (Word second = first & (first - 1); second; second &= second - 1) {
          if (!count_wall(facets, corners, unit, __builtin_ctzll(first), __builtin_ctzll(second), earlier))
            return false;
        }
      }
    }
    count_.ridges = inner_ends_ / 3;
    return true;
  }

 private:
  static constexpr int kRoom = K ? K : kMostWallRank;
  static constexpr Word kLastBit = Word{1} << 63;

  POLYREGIONS_INLINE int rank() const { return size_or<K>(rank_); }
  POLYREGIONS_INLINE const double* values_at(int vertex) const {
    return screening_.values + vertex * rank() * width_;
  }

  // Finds the chord on which features i and j tie, and then the part of it on which they beat the others.
  POLYREGIONS_INLINE bool count_wall(const Word* facets, int corners, int unit, int i, int j, Word earlier) {
    const size_t at_i = i * width_ + unit, at_j = j * width_ + unit;
    Word crossed = 0;  // a side with both ends above cancels
    for (int v = 0; v < corners; ++v) crossed ^= facets[v] & -Word(values_at(v)[at_i] > values_at(v)[at_j]);
    if (__builtin_popcountll(crossed) != 2) return false;
    Chord chord;
    for (EdgePoint& end : chord.ends) {
      const uint8_t* side = sides_[__builtin_ctzll(crossed)];
      crossed &= crossed - 1;
      const double *from = values_at(side[0]), *to = values_at(side[1]);
      const double lead = from[at_i] - from[at_j], inverse = 1 / (lead - (to[at_i] - to[at_j]));
      end = {from, to, lead * inverse};
      chord.share_doubt = max(chord.share_doubt, screening_.errors[unit] * __builtin_fabs(inverse));
    }
    const double error = chord.value_error(screening_.errors[unit], screening_.spreads[unit]);
    const double top[2] = {chord.ends[0].value(at_i), chord.ends[1].value(at_i)};
    double nearest = kInfinity, span = kInfinity;
    for (Word rivals = screening_.alive[unit] ^ Word{1} << i ^ Word{1} << j; rivals; rivals &= rivals - 1) {
      const size_t at = __builtin_ctzll(rivals) * width_ + unit;
      const double p = top[0] - chord.ends[0].value(at), q = top[1] - chord.ends[1].value(at);
      const double place = p / (p - q);
      chord.low = max(chord.low, q > p ? place : 0.0);
      chord.high = min(chord.high, q > p ? 1.0 : place);
      nearest = min(nearest, min(__builtin_fabs(p), __builtin_fabs(q)));
      span = min(span, __builtin_fabs(p) + __builtin_fabs(q));
      if (!K && max(p, q) < -error) return true;
    }
    chord.place_doubt = error / span;
    if (!(nearest > error && __builtin_fabs(chord.high - chord.low) > least_distance(chord.place_doubt)))
      return false;
    if (chord.high < chord.low) return true;
    ++count_.walls;
    inner_ends_ += (chord.low > 0) + (chord.high < 1);
    return count_crossings(chord, earlier);
  }

  // A feature leads another by p at one end and by q at the other, and both signs are proved. If they differ,
  // the lead vanishes at p / (p - q), whose error least_distance bounds. If they agree, that number
  // is outside [0, 1], on the side that leaves the loser no place. So each feature wins between two places,
  // which are proved to be apart, in one order or the other.
  POLYREGIONS_INLINE bool count_crossings(const Chord& chord, Word units) {
    int listed = 0, crossings = 0;
    unsigned unproved = 0;
    Native doubts = {};
    for_each_group(units, [&](int j, unsigned lanes) POLYREGIONS_INLINE_LAMBDA {
      Native first[kRoom], second[kRoom], low[kRoom], high[kRoom];
      Native nearest = repeated(kInfinity), span = nearest;
      repeat<K != 0>(rank(), [&](int k) POLYREGIONS_INLINE_LAMBDA {
        first[k] = k ? chord.ends[0].values(k * width_ + j) : Native{};
        second[k] = k ? chord.ends[1].values(k * width_ + j) : Native{};
        low[k] = repeated(chord.low);
        high[k] = repeated(chord.high);
        repeat<K != 0>(k, [&](int i) POLYREGIONS_INLINE_LAMBDA {
          const Native p = first[k] - first[i], q = second[k] - second[i], place = p / (p - q);
          const auto rises = q > p;
          low[k] = rises ? max(low[k], place) : low[k];
          high[i] = rises ? min(high[i], place) : high[i];
          low[i] = rises ? low[i] : max(low[i], place);
          high[k] = rises ? high[k] : min(high[k], place);
          nearest = min(nearest, min(abs(p), abs(q)));
          span = min(span, abs(p) + abs(q));
        });
      });
      const Native error = chord.value_error(load_vector<Native>(screening_.errors + j),
                                             load_vector<Native>(screening_.spreads + j));
      const Native doubt = max(error / span, repeated(chord.place_doubt));
      Native narrowest = repeated(kInfinity);
      repeat<K != 0>(rank(), [&](int k) POLYREGIONS_INLINE_LAMBDA {
        const unsigned wins = lanes & greater(high[k], low[k]);
        narrowest = min(narrowest, abs(high[k] - low[k]));
        crossings += __builtin_popcount(wins);
        listed += store_lanes(wins & greater(low[k], repeated(chord.low)), low[k], places_ + listed);
      });
      crossings -= __builtin_popcount(lanes);
      unproved |= lanes & ~(greater(nearest, error) & greater(narrowest, least_distance(doubt)));
      doubts = max(doubts, keep_lanes(lanes, doubt));
    });
    count_.crossings += crossings;
    return !unproved && (!(units & (units - 1)) || are_apart(places_, listed, greatest_lane(doubts)));
  }

  const int rank_;
  const size_t width_;
  const WallScreening& screening_;
  WallCount& count_;
  int64_t inner_ends_ = 0;     // of walls: three meet in each ridge
  uint8_t sides_[64][2] = {};  // the corners on each facet
  double places_[kMostSectionUnits * kRoom + kLanes];
};

template <int K = 5>
bool count_walls(const Maxima& maxima, const WallScreening& screening, const Word* facets, int corners,
                 WallCount& count) {
  if constexpr (K > 0) {
    if (maxima.rank != K) return count_walls<K == 3 ? 0 : K - 1>(maxima, screening, facets, corners, count);
  }
  WallCounter<K> counter(maxima, screening, count);
  return corners == 2 ? counter.count_on_segment() : counter.count_in_polygon(facets, corners);
}
