// A cell of any kind, as the constraints of an exact linear program.
#pragma once

#include "cells/cells.hpp"
#include "simplex/linear_program.hpp"

namespace polyregions {

// A multiple of the cut's test that is positive on the side that was kept.
IntegerVector oriented_form(ExactForms& forms, const Cut& cut);

// The closure of the top cell.
Inequalities closure_of(Features& features, const Cells& cells);

}  // namespace polyregions
