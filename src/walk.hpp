#pragma once

#include "bindings.hpp"
#include "questions/patterns.hpp"

namespace polyregions {

// Paths cross to Python as bytes that are the same on every machine, and that sort as the paths do.
py::bytes path_to_bytes(const Path& path);
Path path_from_bytes(std::string_view bytes);

inline Array<State> pattern_array(Patterns patterns) {
  return to_array<State>(std::move(patterns.entries), {patterns.count, patterns.length});
}

inline py::list pattern_runs(std::vector<Run<Patterns>> runs) {
  py::list result;
  for (auto& [start, patterns] : runs)
    result.append(py::make_tuple(path_to_bytes(start), pattern_array(std::move(patterns))));
  return result;
}

}  // namespace polyregions
