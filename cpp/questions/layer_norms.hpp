// The product of the layers' norms: a Lipschitz constant that needs no model and no walk.
#pragma once

#include "arithmetic/norm.hpp"
#include "network/network.hpp"

namespace polyregions {

// Where a layer reads several values, their shares are added. With a chart, lengths are those of its
// coordinates. The 2-norms take about `work` products in all, and may be loose if that is too few.
double product_of_norms(const Network& network, const Chart* chart, const std::vector<int>& outputs,
                        Norm norm, double work);

}  // namespace polyregions
