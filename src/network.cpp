#include "network/network.hpp"

#include <cstring>

#include "bindings.hpp"

namespace polyregions {
namespace {

// Python's objects are read with the GIL held, which other threads and Ctrl-C get their turns at.
using Converting = py::call_guard<PythonInterrupts, DefaultFloatEnvironment>;

// A float64 array, or one of int and Fraction, in C order. A repeated object is converted once.
Numbers numbers(const py::object& values) {
  if (py::isinstance<py::array_t<double>>(values)) {
    const auto array = values.cast<Array<double>>();
    Numbers result(array.size());
    for (size_t at = 0; at < result.size(); ++at) result.set(at, array.data()[at]);
    return result;
  }
  const py::list objects(py::isinstance<py::array>(values) ? values.attr("ravel")().attr("tolist")()
                                                           : values);
  Numbers result(objects.size());
  py::handle last;
  Number number;
  size_t at = 0;
  for (const py::handle value : objects) {
    poll_interrupt_now_and_then();
    if (!value.is(std::exchange(last, value))) number = Number(value.cast<Rational>());
    result.set(at++, number);
  }
  return result;
}

// A read-only copy in C order, or None. NumPy's own calls would be much of the cost of a tiny network.
py::object copy_finite_doubles(const py::array& values) {
  if (!py::isinstance<py::array_t<double, py::array::c_style>>(values)) return py::none();
  py::array_t<double> copy(py::array::ShapeContainer(values.shape(), values.shape() + values.ndim()));
  std::memcpy(copy.mutable_data(), values.data(), values.nbytes());
  if (!std::all_of(copy.data(), copy.data() + copy.size(), [](double x) { return std::isfinite(x); }))
    return py::none();
  py::detail::array_proxy(copy.ptr())->flags &= ~py::detail::npy_api::NPY_ARRAY_WRITEABLE_;
  return copy;
}

// (indptr, indices, data) of compressed sparse rows, with increasing indices in each row.
using Csr = std::tuple<Array<int64_t>, Array<int>, py::object>;

Matrix sparse_matrix(const Csr& matrix, int columns) {
  const auto& [starts, indices, data] = matrix;
  return {int(starts.size()) - 1,
          columns,
          {starts.data(), starts.data() + starts.size()},
          {indices.data(), indices.data() + indices.size()},
          numbers(data)};
}

std::shared_ptr<Operator> make_convolution(const Array<int>& taps, int input_positions,
                                           const py::array& kernels, int groups) {
  if (taps.ndim() != 2 || kernels.ndim() != 3 || groups < 1)
    throw std::invalid_argument("the shapes of a convolution disagree");
  return std::make_shared<Operator>(Windows{groups,
                                            int(kernels.shape(1)),
                                            int(kernels.shape(0)) / groups,
                                            input_positions,
                                            int(taps.shape(0)),
                                            int(taps.shape(1)),
                                            {taps.data(), taps.data() + taps.size()}},
                                    numbers(kernels));
}

void add_layer(Network& network, LayerKind kind, const std::vector<int>& sources, int rank,
               const py::object& weights, const py::object& biases, std::vector<Activation> activations) {
  if (py::isinstance<Operator>(weights)) {
    return network.add_layer(kind, sources.at(0), weights.cast<std::shared_ptr<Operator>>(), numbers(biases),
                             std::move(activations));
  }
  const Numbers offsets = numbers(biases);
  const int columns = network.width_of(sources);
  const Matrix matrix = py::isinstance<py::tuple>(weights)
                            ? sparse_matrix(weights.cast<Csr>(), columns)
                            : Matrix{int(offsets.size()), columns, {}, {}, numbers(weights)};
  network.add_layer(kind, sources, rank, matrix, offsets, std::move(activations));
}

Chart make_chart(const Csr& embedding, Bounds lower, Bounds upper, const std::vector<RationalVector>& rows,
                 RationalVector interior) {
  Chart chart{sparse_matrix(embedding, int(lower.size()) + 1),
              std::move(lower),
              std::move(upper),
              {},
              std::move(interior)};
  for (const RationalVector& row : rows) chart.rows.push_back(integer_direction(row));
  return chart;
}

}  // namespace

void register_network(py::module_& module) {
  module.def("copy_finite_doubles", &copy_finite_doubles);
  py::enum_<LayerKind>(module, "LayerKind")
      .value("linear", LayerKind::linear)
      .value("piecewise", LayerKind::piecewise)
      .value("maxout", LayerKind::maxout);
  py::class_<Activation>(module, "Activation").def(py::init<RationalVector, RationalVector, Rational>());
  py::class_<Network>(module, "Network")
      .def(py::init<int>())
      .def(py::init<const Network&>())
      .def("add_layer", &add_layer, Converting());
  py::class_<Operator, std::shared_ptr<Operator>>(module, "Convolution")
      .def(py::init(&make_convolution), Converting());
  py::class_<Chart>(module, "Chart")
      .def(py::init(&make_chart), Converting())
      .def_property_readonly("dimension", &Chart::dimension);
}

}  // namespace polyregions
