#pragma once

#include "questions/operator_norm.hpp"
#include "search/walk.hpp"

namespace polyregions {

// `embedding` is as for OperatorNorm::set_embedding.
// The result is at least `known`.
Supremum lipschitz_constant(Walk& walk, const std::vector<int>& outputs, Norm kind,
                            const std::vector<RationalVector>& embedding, Supremum known);

// An upper bound on the walk's tasks, without searching them.
double bound_lipschitz_constant(Walk& walk, const std::vector<int>& outputs, Norm kind);

}  // namespace polyregions
