// Kernels that find the signs of many forms at vertices. ValueErrorBound in bounds/vertices.hpp
// derives the bound that they use.

template <int N>
POLYREGIONS_INLINE const double* vertex_record(const VertexList& vertices, int index, int size) {
  return vertices.pool + size_t(vertices.ids[index]) * (kCoordinates + size_or<N>(size));
}

// `coefficient(c)` gives coefficient c of eight forms.
template <int N, class Coefficient>
POLYREGIONS_INLINE Pack evaluate(Coefficient coefficient, const double* record, int size) {
  Pack value = coefficient(0) * all(record[kCoordinates]);
  for (int c = 1; c < size_or<N>(size); ++c)
    value = multiply_add(coefficient(c), all(record[kCoordinates + c]), value);
  return value;
}

template <int N, class Coefficient>
POLYREGIONS_INLINE Pack value_error(Coefficient coefficient, const Pack& error, double blur, int size) {
  Pack magnitude = error;
  for (int c = 0; c < size_or<N>(size); ++c) magnitude = magnitude + abs(coefficient(c));
  return multiply_add(magnitude, all(blur), error) * all(kSlack);
}

template <int N, bool kCertified>
void screen_hinges(const FormTable features, int units, const VertexList vertices, double blur,
                   const Screening result) {
  const int size = size_or<N>(features.size);
  for (int j = 0; j < units; j += 8) {
    const auto row = [&](size_t c) { return load(features.entries + c * features.width + j); };
    Pack low = evaluate<N>(row, vertex_record<N>(vertices, 0, size), size), high = low;
    for (int v = 1; v < vertices.count; ++v) {
      const Pack value = evaluate<N>(row, vertex_record<N>(vertices, v, size), size);
      low = min(low, value);
      high = max(high, value);
    }
    unsigned open = (high > all(0)) & (all(0) > low);
    if constexpr (kCertified) {
      const Pack bound = value_error<N>(row, row(size), blur, size);
      open = ~((low > bound) | (-high > bound) | is_zero(row(size)));
    }
    store(result.states + j, if_greater(high, all(0), all(1), all(0)));
    result.open[j >> 3] = uint8_t(open & first_lanes(units - j));
  }
}

// The leader is the best feature at the first vertex. A feature dies if the leader beats it at every vertex,
// or if both are zero and the leader comes first.
template <int N, bool kCertified>
void screen_maxima(const FormTable features, int units, int rank, const VertexList vertices, double blur,
                   const Screening result) {
  const int size = size_or<N>(features.size), stride = features.width / rank;
  for (int j = 0; j < units; j += 8) {
    const auto entry = [&](int k, size_t c) {
      return load(features.entries + c * features.width + k * stride + j);
    };
    Pack best = all(-__builtin_inf()), leader = all(0);
    for (int k = 0; k < rank; ++k) {
      const Pack value =
          evaluate<N>([&](int c) { return entry(k, c); }, vertex_record<N>(vertices, 0, size), size);
      leader = if_greater(value, best, all(k), leader);
      best = max(value, best);
    }
    const auto select_leader = [&](int c) {
      Pack chosen = entry(0, c);
      for (int k = 1; k < rank; ++k) chosen = if_greater(leader, all(k - 1), entry(k, c), chosen);
      return chosen;
    };
    Pack leading[N + 1];
    for (int c = 0; N && c < N + kCertified; ++c) leading[c] = select_leader(c);
    const auto leader_entry = [&](int c) { return N ? leading[c] : select_leader(c); };

    unsigned open = 0;
    for (int k = 0; k < rank; ++k) {
      const auto lead = [&](int c) { return leader_entry(c) - entry(k, c); };
      Pack low = all(__builtin_inf());
      for (int v = 0; v < vertices.count; ++v)
        low = min(low, evaluate<N>(lead, vertex_record<N>(vertices, v, size), size));
      const unsigned leads = is_zero(leader - all(k));
      unsigned dead = low > all(0);
      if constexpr (kCertified) {
        const Pack error = leader_entry(size) + entry(k, size);
        dead = (low > value_error<N>(lead, error, blur, size)) | (is_zero(error) & (all(k) > leader));
      }
      result.alive[(k * stride + j) >> 3] = uint8_t(leads | ~dead);
      open |= ~(leads | dead);
    }
    store(result.states + j, leader);
    result.open[j >> 3] = uint8_t(open & first_lanes(units - j));
  }
}

template <int N, bool kCertified>
void screen(const FormTable& features, int units, int rank, const VertexList& vertices,
            const Screening& result) {
  double radius = 0;
  for (int v = 0; kCertified && v < vertices.count; ++v) {
    const double own = vertex_record<N>(vertices, v, features.size)[kRadius];
    radius = own > radius ? own : radius;
  }
  const double blur = radius + (features.size + kExtraRoundings) * kEpsilon;
  if (rank == 0) {
    screen_hinges<N, kCertified>(features, units, vertices, blur, result);
  } else {
    screen_maxima<N, kCertified>(features, units, rank, vertices, blur, result);
  }
}

template <int N, bool kCertified>
bool find_signs(const FormTable& table, const VertexList& list, int words, Word* unknown, Word* signs) {
  const FormTable tests = table;
  const VertexList vertices = list;
  const int size = size_or<N>(tests.size);
  Word left = 0;
  for (int v = 0; v < vertices.count; ++v, unknown += words, signs += 2 * words) {
    const double* record = vertex_record<N>(vertices, v, size);
    for (int w = 0; w < words; ++w) {
      const Word wanted = unknown[w];
      Word positive = 0, negative = 0;
      for (Word rest = wanted; rest;) {
        const int shift = __builtin_ctzll(rest) & ~7;
        rest &= ~(Word{0xff} << shift);
        const auto row = [&](size_t c) { return load(tests.entries + c * tests.width + 64 * w + shift); };
        const Pack value = evaluate<N>(row, record, size);
        const Pack bound =
            kCertified ? multiply_add(row(size + 1), all(record[kRadius]), row(size)) : row(size);
        positive |= Word{value > bound} << shift;
        negative |= Word{-value > bound} << shift;
      }
      signs[w] |= positive & wanted;
      signs[words + w] |= negative & wanted;
      left |= unknown[w] = wanted & ~(positive | negative);
    }
  }
  return kCertified && left;
}
