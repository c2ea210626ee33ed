// A bounded face is the union of the pyramids from one of its vertices over the facets that miss that vertex.
// Measuring each face once takes 2^d steps on a d-cube, where a triangulation has d! simplices.
//
// To stay rational, a face is measured by its shadow on its pivots: the coordinates at which an echelon
// basis of its directions leads. A face has the pivots of any facet and one more, c. Sliding a pyramid's
// apex parallel to the base, until it agrees with a base vertex in the base's pivots, leaves a vector that
// leads at c, and that entry is the height of the pyramid's shadow.
#include "measures/pyramids.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "arithmetic/interrupt.hpp"
#include "arithmetic/symmetric_matrix.hpp"

namespace polyregions {
namespace {

// Leads with 1 at `pivot`, and is zero at the pivots of the directions before it in a basis.
struct Direction {
  size_t pivot;
  RationalVector vector;
};

using EchelonBasis = std::vector<std::shared_ptr<const Direction>>;

void subtract_multiple(RationalVector& target, const Rational factor, const RationalVector& vector) {
  if (factor == 0) return;
  for (size_t i = 0; i < target.size(); ++i) {
    if (vector[i] != 0) target[i] -= factor * vector[i];
  }
}

struct Shadow {
  int apex;
  Rational scaled_volume;  // times the factorial of the dimension
  EchelonBasis basis;
};

class Shadows {
 public:
  using Face = FaceLattice::Face;

  Shadows(const FaceLattice& lattice, std::span<const IntegerVector> points) : lattice_(lattice) {
    for (const IntegerVector& point : points) {
      RationalVector& vertex = vertices_.emplace_back(point.begin(), point.end() - 1);
      for (Rational& entry : vertex) entry /= point.back();
    }
  }

  // The recursion is as deep as the dimension, which is small wherever vertices can be listed.
  const Shadow& of(const Face& face) {
    if (const auto known = known_.find(face); known != known_.end()) return known->second;
    if (face.size() == 1) return known_[face] = {face[0], 1, {}};
    poll_interrupt();
    Shadow whole{face[0], 0, {}};
    for (const Face& facet : face.size() == 2 ? std::vector<Face>{{face[1]}} : lattice_.facets(face)) {
      if (facet[0] == whole.apex) continue;
      const Shadow& base = of(facet);
      whole.scaled_volume += base.scaled_volume * height(whole.apex, base, whole.basis);
    }
    return known_[face] = std::move(whole);
  }

 private:
  // Of a vertex above a face. If `basis` is empty, it becomes that of their pyramid.
  Rational height(int apex, const Shadow& base, EchelonBasis& basis) {
    RationalVector rise = vertices_[apex];
    subtract_multiple(rise, 1, vertices_[base.apex]);
    for (const auto& direction : base.basis)
      subtract_multiple(rise, rise[direction->pivot], direction->vector);
    const size_t pivot = std::ranges::find_if(rise, [](const Rational& x) { return x != 0; }) - rise.begin();
    const Rational leading = rise[pivot];
    if (basis.empty()) {
      for (Rational& entry : rise) entry /= leading;
      basis = base.basis;
      basis.push_back(std::make_shared<Direction>(Direction{pivot, std::move(rise)}));
    }
    return abs(leading);
  }

  const FaceLattice& lattice_;
  std::vector<RationalVector> vertices_;
  std::map<Face, Shadow> known_;
};

}  // namespace

Rational squared_volume(const FaceLattice& lattice, std::span<const IntegerVector> vertices,
                        const FaceLattice::Face& face) {
  Shadows shadows(lattice, vertices);
  const Shadow& shadow = shadows.of(face);
  Rational volume = shadow.scaled_volume / factorial(Integer(shadow.basis.size()));
  if (shadow.basis.size() + 1 == vertices[0].size()) return volume * volume;

  // The basis spans a box whose shadow has volume 1. That box's own squared volume is its Gram determinant.
  std::vector<IntegerVector> sides;
  for (const auto& direction : shadow.basis)
    volume /= sides.emplace_back(integer_direction(direction->vector))[direction->pivot];
  return volume * volume * SymmetricMatrix::gram(sides, nullptr).determinant_of_rows();
}

}  // namespace polyregions
