"""Instances of VNN-COMP on one thread: python benchmarks/competition.py instances.csv [SECONDS]

The columns are `network` and `property`, with paths from the same folder, and `verdict`: sat or unsat.
"""

import csv
import sys
import time
from pathlib import Path

import polyregions as pr
from measuring import peak_megabytes

if __name__ == "__main__":
    instances, timeout = Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 10
    for row in csv.DictReader(instances.read_text().splitlines()):
        network = pr.load(instances.parent / row["network"], check=False)
        start = time.process_time()
        try:
            verdict = pr.verify(
                network, instances.parent / row["property"], threads=1, timeout=timeout, progress=False
            )
            outcome = "right" if verdict.holds == (row["verdict"] == "unsat") else "WRONG"
        except pr.TimeLimitError:
            outcome = "stopped"
        print(
            f"{time.process_time() - start:6.2f} s {outcome:8} {row['network']} {Path(row['property']).name}"
        )
    print(f"peak memory {peak_megabytes():,.0f} MB")
