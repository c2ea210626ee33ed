// Copies out what the shortcuts for ties claim in each region, beside the exact values.
#include <random>

#include "bindings.hpp"
#include "cells/vertex_cells.hpp"
#include "search/replay.hpp"
#include "search/walk.hpp"
#include "testing/form_snapshot.hpp"

namespace polyregions {
namespace {

std::vector<Test> list_all_tests(const Model& model) {
  std::vector<Test> tests;
  for (int index = 0; index < int(model.stages.size()); ++index) {
    const Stage& stage = model.stages[index];
    for (int unit = 0; unit < stage.units; ++unit) {
      if (stage.kind != StageKind::max) tests.push_back({index, unit});
      for (int later = 1; later < stage.rank; ++later) {
        for (int k = 0; k < later; ++k)
          tests.push_back({index, stage.feature(unit, later), stage.feature(unit, k)});
      }
    }
  }
  return tests;
}

// The walk asks only for the signs that it cannot inherit. This asks for all.
class SignsAtVertices final : public Visitor {
 public:
  void visit(Features& features, Cells& cells) override {
    if (!cells.vertices()) throw std::invalid_argument("signs need cells with vertices");
    Geometry& geometry = cells.vertices()->geometry();
    const Polytope& cell = cells.vertices()->polytope();
    for (const Test& test : list_all_tests(features.model())) {
      for (int v = 0; v < cell.vertex_count; ++v) {
        const int sign = geometry.sign(test, cell, v);
        claims.emplace_back(sign, geometry.exact_sign(test, geometry.exact_vertex(cell, v)));
      }
    }
  }

  std::vector<std::pair<int, int>> claims;
};

// The rank_bound of a few random tests, and their exact slopes.
class RankBounds final : public Visitor {
 public:
  void visit(Features& features, Cells&) override {
    const std::vector<Test> all = list_all_tests(features.model());
    for (int count = 1; count <= features.model().dimension(); ++count) {
      std::vector<Test> tests;
      std::ranges::sample(all, std::back_inserter(tests), count, random_);
      std::vector<IntegerVector> slopes;
      for (const Test& test : tests) {
        const auto form = features.exact().form(test);
        slopes.emplace_back(form.begin(), form.end() - 1);
      }
      claims.emplace_back(rank_bound(features, tests), std::move(slopes));
    }
  }

  std::vector<std::pair<int, std::vector<IntegerVector>>> claims;

 private:
  std::minstd_rand random_;
};

// Each test as Features::load gives it.
class LoadedTests final : public Visitor {
 public:
  void visit(Features& features, Cells&) override {
    const int size = features.model().size();
    std::vector<double> table(size + 1);
    for (const Test& test : list_all_tests(features.model())) {
      table[size] = features.load(test, table.data());
      claims.push_back(form_snapshot({table.data(), nullptr, size, 1, 1}, 0, features.exact().form(test),
                                     features.exact().scale(test.stage)));
    }
  }

  std::vector<FormSnapshot> claims;
};

// The exact forms of each two tests that Features::are_multiples accepts.
class Multiples final : public Visitor {
 public:
  void visit(Features& features, Cells&) override {
    const auto copy_of = [&](const Test& test) {
      const auto form = features.exact().form(test);
      return IntegerVector(form.begin(), form.end());
    };
    const std::vector<Test> all = list_all_tests(features.model());
    for (size_t a = 0; a < all.size(); ++a) {
      for (size_t b = 0; b < a; ++b) {
        if (features.are_multiples(all[a], all[b])) claims.emplace_back(copy_of(all[a]), copy_of(all[b]));
      }
    }
  }

  std::vector<std::pair<IntegerVector, IntegerVector>> claims;
};

template <class V>
auto claims_of(Walk& walk) {
  return std::move(walk.record<V>()->claims);
}

bool refutes_multiple(const std::vector<double>& form, double error, const std::vector<double>& wall,
                      double wall_error, size_t pivot) {
  if (form.size() != wall.size() || pivot >= wall.size()) throw py::value_error("the lengths disagree");
  return surely_no_multiple(form, error, wall, wall_error, pivot);
}

}  // namespace

void register_ties(py::module_& module) {
  module.def("signs_at_vertices", &claims_of<SignsAtVertices>, Released());
  module.def("loaded_tests", &claims_of<LoadedTests>, Released());
  module.def("multiples", &claims_of<Multiples>, Released());
  module.def("surely_no_multiple", &refutes_multiple, FloatGuard());
  module.def("rank_bounds", &claims_of<RankBounds>, Released());
}

}  // namespace polyregions
