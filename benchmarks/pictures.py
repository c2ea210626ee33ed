"""The CPU time to draw more than 100,000 regions and to save them, without the search."""

import tempfile
import time
from pathlib import Path

import polyregions as pr
from matplotlib.figure import Figure

network = pr.init.he(inputs=2, widths=[125] * 4, rng=0)
start = time.process_time()
partition = pr.partition(network, pr.Box.cube(2, 50), threads=1)
seconds = time.process_time() - start
print(f"{len(partition):,} regions and {len(partition.edges):,} edges, found in {seconds:.1f} s")

with tempfile.TemporaryDirectory() as folder:
    for color in "random", "output":
        for suffix in "png", "svg", "pdf":
            path = Path(folder, f"regions.{suffix}")
            start = time.process_time()
            pr.plot.regions(partition, color=color, ax=Figure(layout="compressed").add_subplot()).save(path)
            seconds = time.process_time() - start
            print(f"{color:8}{suffix:5}{seconds:5.1f} s{path.stat().st_size / 1e6:6.1f} MB")
