#include "arithmetic/machine.hpp"
#include "bindings.hpp"

namespace polyregions {

void register_control_groups(py::module_& module) { module.def("spare_bytes", &spare_bytes); }

}  // namespace polyregions
