#include "questions/lipschitz.hpp"

#include <algorithm>
#include <cmath>

#include "bounds/norms.hpp"
#include "pruning/pruner.hpp"
#include "questions/records.hpp"
#include "regions/outputs.hpp"

namespace polyregions {
namespace {

// A bound on the norm of each region's Jacobian in the cell.
double bound_norm(Enclosure& enclosure, const Model& model, const std::vector<int>& outputs, Norm kind) {
  const size_t d = model.dimension();
  std::vector<double> magnitudes(outputs.size() * d);
  for (size_t i = 0; i < outputs.size(); ++i) enclosure.bound_slopes(outputs[i], magnitudes.data() + i * d);
  return norm_above(magnitudes, model.coordinates.scale, kind);
}

// The largest norm of a region's Jacobian, for a model with no dropped coordinate. Floats dismiss the regions
// that cannot beat the record so far. They leave out the embedding, which can only lower a norm.
class Lipschitz final : public Pruner {
 public:
  Lipschitz(const OperatorNorm& norm, std::vector<int> outputs, Records* records)
      : norm_(norm), outputs_(std::move(outputs)), records_(*records), best_(*records) {}

  void visit(Features& features, Cells& cells) override;

 private:
  bool is_settled(Enclosure& enclosure, Features& features, Cells&) override {
    return bound_norm(enclosure, features.model(), outputs_, norm_.kind()) <
           below_converted(best_()[0].rounded);
  }
  bool is_dismissed(const Features& features, const Supremum& best);

  const OperatorNorm& norm_;
  const std::vector<int> outputs_;
  Records& records_;
  Records::View best_;
  FloatMatrix jacobian_;
  std::vector<double> scratch_;
};

bool Lipschitz::is_dismissed(const Features& features, const Supremum& best) {
  const Model& model = features.model();
  const size_t d = model.dimension();
  // Each form's constant is overwritten by the next row.
  jacobian_.entries.resize(outputs_.size() * d + 1);
  jacobian_.errors.clear();
  for (size_t i = 0; i < outputs_.size(); ++i)
    jacobian_.errors.push_back(features.load({model.last_stage(), outputs_[i]}, &jacobian_.entries[i * d]));
  return std::ranges::all_of(jacobian_.errors, [](double error) { return error == 0; }) ||
         proves_norm_at_most(best.rounded, jacobian_, model.coordinates.scale, norm_.kind(), scratch_);
}

void Lipschitz::visit(Features& features, Cells&) {
  const Model& model = features.model();
  if (best_()[0].infinite || model.dimension() == 0 || is_dismissed(features, best_()[0])) return;
  const int stage = model.last_stage();
  const std::vector<double>& scale = model.coordinates.scale;
  const double most = std::ranges::max(scale);
  std::vector<IntegerVector> rows;
  for (const int output : outputs_) {
    const auto form = features.exact().feature(stage, output);
    IntegerVector& row = rows.emplace_back();
    for (size_t j = 0; j < scale.size(); ++j)
      row.push_back(form[j] << (std::ilogb(most) - std::ilogb(scale[j])));
  }
  Supremum best = best_()[0];
  norm_.include(rows, Rational(most) * features.exact().scale(stage), best);
  if (best.infinite || *best.value > *best_()[0].value) records_.offer(0, best);
}

}  // namespace

Supremum lipschitz_constant(Walk& walk, const std::vector<int>& outputs, Norm kind,
                            const std::vector<RationalVector>& embedding, Supremum known) {
  check_outputs(walk.model(), outputs);
  OperatorNorm norm(kind);
  norm.set_embedding(embedding);
  known.include(Rational(0));
  Records records({known});
  walk.visit<Lipschitz>(norm, outputs, &records);
  return records.best[0];
}

double bound_lipschitz_constant(Walk& walk, const std::vector<int>& outputs, Norm kind) {
  check_outputs(walk.model(), outputs);
  return ceilings(walk, 1, [&](Enclosure& enclosure, std::span<double> bound) {
    bound[0] = bound_norm(enclosure, walk.model(), outputs, kind);
  })[0];
}

}  // namespace polyregions
