// The table of contents of polyregions._core: one function for each topic, each in its own file.
#include <pybind11/pybind11.h>

#include "arithmetic/machine.hpp"
#include "polyhedra/double_description.hpp"

namespace polyregions {

void register_environment(pybind11::module_&);
void register_network(pybind11::module_&);
void register_walk(pybind11::module_&);
void register_partition(pybind11::module_&);
void register_probe(pybind11::module_&);
void register_counts(pybind11::module_&);
void register_faces(pybind11::module_&);
void register_outputs(pybind11::module_&);
void register_shapes(pybind11::module_&);
void register_regions(pybind11::module_&);
void register_polyhedra(pybind11::module_&);
void register_piecewise(pybind11::module_&);
void register_simplex(pybind11::module_&);
void register_elimination(pybind11::module_&);
void register_extremal(pybind11::module_&);

void register_snapshots(pybind11::module_&);
void register_form_trials(pybind11::module_&);
void register_ties(pybind11::module_&);
void register_enclosures(pybind11::module_&);
void register_bounds(pybind11::module_&);
void register_simplex_proofs(pybind11::module_&);
void register_face_estimates(pybind11::module_&);
void register_circuits(pybind11::module_&);

}  // namespace polyregions

PYBIND11_MODULE(_core, module) {
  using namespace polyregions;
  undo_ppl_rounding();
  register_environment(module);
  register_network(module);
  register_walk(module);
  register_partition(module);
  register_probe(module);
  register_counts(module);
  register_faces(module);
  register_outputs(module);
  register_shapes(module);
  register_regions(module);
  register_polyhedra(module);
  register_piecewise(module);
  register_simplex(module);
  register_elimination(module);
  register_extremal(module);

#ifdef POLYREGIONS_TEST_HOOKS
  pybind11::module_ testing = module.def_submodule("testing", "What only tests call.");
  testing.def("spare_bytes", &spare_bytes);
  register_snapshots(testing);
  register_form_trials(testing);
  register_ties(testing);
  register_enclosures(testing);
  register_bounds(testing);
  register_simplex_proofs(testing);
  register_face_estimates(testing);
  register_circuits(testing);
#endif
}
