#include "gil.hpp"

#include "thread_exit.hpp"

namespace polyregions {
namespace {

constexpr auto kTimeBetweenTurns = std::chrono::milliseconds(15);

thread_local ReleasedGil* innermost_release = nullptr;  // null while this thread holds the GIL

// Makes a call into Python's C API, which may end the thread.
template <typename Call>
auto surviving_exit(const Call& call) {
  decltype(call()) result{};
  const auto run = [&] { result = call(); };
  call_or_sleep([](const void* own) { (*static_cast<const decltype(run)*>(own))(); }, &run);
  return result;
}

void take_gil(PyThreadState* state) {
  surviving_exit([&] { return PyEval_RestoreThread(state), true; });
}

py::object own_or_raise(PyObject* result) {
  if (!result) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

}  // namespace

py::object call_python(py::handle function, const py::tuple& arguments, py::handle keywords) {
  return own_or_raise(
      surviving_exit([&] { return PyObject_Call(function.ptr(), arguments.ptr(), keywords.ptr()); }));
}

py::object attribute_of(py::handle object, const char* name) {
  return own_or_raise(surviving_exit([&] { return PyObject_GetAttrString(object.ptr(), name); }));
}

ReleasedGil::ReleasedGil() : state_(PyEval_SaveThread()) { innermost_release = this; }

ReleasedGil::~ReleasedGil() {
  innermost_release = nullptr;
  take_gil(state_);
}

HeldGil::HeldGil() : released_(std::exchange(innermost_release, nullptr)) {
  if (released_) take_gil(released_->state_);
}

HeldGil::~HeldGil() {
  if (released_) PyEval_SaveThread();
  innermost_release = released_;
}

PythonInterrupts::PythonInterrupts(py::handle poll) : poll_(poll), scope_([this] { give_turn_if_due(); }) {}

void PythonInterrupts::give_turn_if_due() {
  if (Clock::now() - last_turn_ < kTimeBetweenTurns) return;
  const DefaultFloatEnvironment whatever_python_sets;
  if (!innermost_release) const ReleasedGil for_other_threads;
  const HeldGil gil;
  if (surviving_exit([] { return PyErr_CheckSignals(); }) != 0) throw py::error_already_set();
  if (!poll_.is_none()) call_python(poll_, py::tuple());
  last_turn_ = Clock::now();
}

}  // namespace polyregions
