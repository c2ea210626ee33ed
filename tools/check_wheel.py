"""Check an installed wheel: it counts, has no test hooks, and carries its assets, libraries and licences."""

import importlib.metadata
import re
from pathlib import Path

import polyregions as pr

three_lines = pr.Network([pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, -1])])
for method in ("exact", "ppl"):
    assert pr.count_regions(three_lines, method=method) == 7, method

assert not hasattr(pr._core, "testing"), "the wheel has the test hooks"

files = importlib.metadata.files("polyregions")
names = {file.name for file in files}
for licence in ("LICENSE", "BUNDLED.txt", "LGPL-3.0.txt", "pybind11.txt"):
    assert licence in names, f"the wheel lacks {licence}"

for asset in (Path(__file__).parents[1] / "python/polyregions/plot/_explorer/web").iterdir():
    assert asset.name in names, f"the wheel lacks the explorer's {asset.name}"

library = re.compile(r"lib(ppl|gmp|gmpxx)[-.]")
bundled = {Path(file.locate()).resolve() for file in files if library.match(file.name)}
assert len(bundled) == 3, f"expected libppl, libgmp and libgmpxx in the wheel, but found {bundled}"

if (maps := Path("/proc/self/maps")).exists():
    mapped = {Path(line.split(maxsplit=5)[-1]) for line in maps.read_text().splitlines()}
    loaded = {path for path in mapped if library.match(path.name)}
    assert loaded == bundled, f"loaded {loaded} instead of {bundled}"

print("The wheel counts, with its own PPL and GMP, and carries their licences.")
