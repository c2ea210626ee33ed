"""Check that the C++ includes run one way, and that error bounds stay at home. `make lint` runs this."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# What each folder of cpp/ builds on. It may include those, and all that they may.
BUILDS_ON = {
    "arithmetic": [],
    "kernels": ["arithmetic"],
    "lattice": ["arithmetic"],
    "bounds": ["kernels"],
    "network": ["bounds"],
    "simplex": ["bounds"],
    "cells": ["network", "simplex"],
    "sections": ["cells"],
    "search": ["sections"],
    "extremal": ["search"],
    "faces": ["search"],
    "regions": ["search"],
    "pruning": ["search"],
    "measures": ["regions", "lattice"],
    "branching": ["pruning"],
    "questions": ["branching", "faces", "measures", "pruning"],
    "shapes": ["questions"],
    "polyhedra": ["network", "lattice"],
    "piecewise": ["network"],
}

# Headers, by how their names start, that only one folder may include.
KEPT_IN = {
    "pybind11/": "src",
    "Python.h": "src",
    "testing/": "src/testing",
    "ppl.hh": "cpp/polyhedra",
    "polyhedra/ppl_bridge": "cpp/polyhedra",
    "immintrin.h": "cpp/kernels",
    "arm_neon.h": "cpp/kernels",
}

# The constants of arithmetic/roundoff.hpp, and the only places that may name them: the home of the bounds,
# the kernels, which can share no inline code, and a few long proofs that are one with their loops.
ERROR_CONSTANTS = r"kUnitRoundoff|kEpsilon|kSlack|kFloor|kDeepFloor|kExtraRoundings|DBL_EPSILON"
DERIVED_IN = [
    "cpp/arithmetic/roundoff.hpp",
    "cpp/bounds",
    "cpp/kernels",
    "cpp/measures/cell_volume.cpp",
    "cpp/pruning/enclosure.cpp",
    "cpp/pruning/substitution.cpp",
]
# The tools from which bounds are put together. A question uses finished bounds, and so none of these.
BOUND_TOOLS = r"inflated|sum_above|nextafter|RangeError"
FINISHED_BOUNDS_ONLY = ["cpp/questions", "cpp/shapes"]


def reach(folder: str) -> set[str]:
    return {folder}.union(*map(reach, BUILDS_ON[folder]))


def faults(path: Path) -> Iterator[str]:
    top, folder, *_ = path.parts
    if top == "cpp" and folder not in BUILDS_ON:
        yield f"{path}: give its folder a place in {Path(__file__).name}"
        return
    text = (ROOT / path).read_text("utf-8")
    banned = [] if any(map(path.is_relative_to, DERIVED_IN)) else [ERROR_CONSTANTS]
    if any(map(path.is_relative_to, FINISHED_BOUNDS_ONLY)):
        banned.append(BOUND_TOOLS)
    for names in banned:
        for name in sorted(set(re.findall(rf"\b(?:{names})\b", text))):
            yield f"{path}: may not name {name}; derive the bound in cpp/bounds"
    includes = re.findall(r'^\s*#\s*include\s*([<"])(.+?)[>"]', text, re.MULTILINE)
    for bracket, header in includes:
        for start, home in KEPT_IN.items():
            if header.startswith(start) and not path.is_relative_to(home):
                yield f"{path}: only {home} may include {header}"
        is_ours = bracket == '"' or header.split("/")[0] in BUILDS_ON
        if top == "cpp" and is_ours and header.split("/")[0] not in reach(folder):
            yield f"{path}: {folder} may not include {header}"


if __name__ == "__main__":
    sources = [path for top in ("cpp", "src") for path in sorted((ROOT / top).rglob("*.*"))]
    found = [
        fault
        for path in sources
        if path.suffix in (".cpp", ".hpp", ".inc")
        for fault in faults(path.relative_to(ROOT))
    ]
    sys.exit("\n".join(found) or None)
