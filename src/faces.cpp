// Listing faces, and the inequalities of one.
#include "questions/face_list.hpp"
#include "regions/explorer.hpp"
#include "walk.hpp"

namespace polyregions {
namespace {

using CutRecord = std::tuple<int, int, int, bool>;

py::tuple face_record(const ListedFace& face) {
  std::vector<CutRecord> tight;
  for (const auto& [test, positive] : face.tight)
    tight.emplace_back(test.stage, test.plus, test.minus, positive);
  return py::make_tuple(face.ties, tight, face.winners);
}

py::list list_faces_for_python(Walk& walk, int codim) {
  py::list runs;
  for (const auto& [start, contents] : run_released([&] { return list_faces(walk, codim); })) {
    py::list owners;
    for (const auto& [pattern, faces] : contents) {
      py::list records;
      for (const ListedFace& face : faces) records.append(face_record(face));
      owners.append(py::make_tuple(Array<State>(pattern.size(), pattern.data()), records));
    }
    runs.append(py::make_tuple(path_to_bytes(start), owners));
  }
  return runs;
}

std::vector<IntegerVector> face_rows(const Problem& problem, const std::vector<State>& pattern,
                                     const std::vector<CutRecord>& tight, CellKind cells) {
  std::vector<Cut> cuts;
  for (const auto& [stage, plus, minus, positive] : tight) cuts.push_back({{stage, plus, minus}, positive});
  return region_rows(problem, pattern, cells, cuts);
}

}  // namespace

void register_faces(py::module_& module) {
  module.def("list_faces", &list_faces_for_python);
  module.def("face_rows", &face_rows, Released());
}

}  // namespace polyregions
