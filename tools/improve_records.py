"""Search for better records, and write them to the package's data and to the manual's table.

    python tools/improve_records.py                      every row, for 10 seconds each
    python tools/improve_records.py 2:4,4 2:3,3:3 -s 60  these, as inputs:widths or inputs:widths:rank
    python tools/improve_records.py --pictures           only draw the manual's picture again

A row is replaced only by one with more regions, or with as many and smaller integers.
"""

import argparse
import json
import re
from pathlib import Path

import numpy as np
import polyregions as pr
from polyregions.extremal._rows import digits, network_of, rows_of

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "python/polyregions/bounds/records.json"
PAGE = ROOT / "docs/records.md"


def key(row):
    return row["rank"] or 0, len(row["widths"]), row["inputs"], row["widths"]


def arrays(row):
    return [np.array(layer, dtype=object) for layer in row["layers"]]


def with_network(rows, network):
    """The rows, with this network if it beats the one of its architecture."""
    hidden = network.layers[:-1]
    new = {
        "inputs": network.inputs,
        "widths": [layer.units for layer in hidden],
        "rank": hidden[0].rank if isinstance(hidden[0], pr.Maxout) else None,
        "regions": pr.count_regions(network),
        "layers": [np.frompyfunc(int, 1, 1)(rows_of(layer)).tolist() for layer in hidden],
    }
    rivals = [row for row in rows if key(row) == key(new)]
    best = max([*rivals, new], key=lambda row: (row["regions"], -digits(arrays(row))))
    return sorted([best, *(row for row in rows if row not in rivals)], key=key)


def data_text(rows):
    def text(row):
        head = json.dumps({name: value for name, value in row.items() if name != "layers"})[:-1]
        layers = ",\n".join("  " + json.dumps(layer, separators=(",", ":")) for layer in row["layers"])
        return f'{head}, "layers": [\n{layers}]}}'

    return '{"version": 1, "records": [\n' + ",\n".join(map(text, rows)) + "\n]}\n"


def table_text(rows):
    """In two halves, side by side."""

    def cells(row):
        bounds = pr.bounds.table(network_of(arrays(row), row["rank"]), count=False).rows
        bounds = [bound for bound in bounds if bound.quantity == "regions" and "we found" not in bound.source]
        upper = min(bound.value for bound in bounds if bound.kind == "upper")
        built = [bound.value for bound in bounds if bound.kind == "attainable"]
        name = f"{row['inputs']}; {', '.join(map(str, row['widths']))}"
        name += f"; rank {row['rank']}" if row["rank"] else ""
        found = f"**{upper:,}** =" if row["regions"] == upper else f"{row['regions']:,}"
        return f"| {name} | {f'{max(built):,}' if built else ''} | {found} | {upper:,} "

    half, lines = (len(rows) + 1) // 2, [*map(cells, rows), "| | | | "]
    head = ["| Inputs; widths | Built | Found | Bound " * 2, "|---|--:|--:|--:" * 2]
    return "".join(f"{line}|\n" for line in head + [lines[i] + lines[half + i] for i in range(half)])


def draw():
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 5), layout="constrained")
    for ax, (widths, rank) in zip(figure.subplots(1, 2), [([3, 3], None), ([3, 3], 2)], strict=True):
        network = pr.extremal.record(inputs=2, widths=widths, rank=rank)
        corners = np.array([face.polyhedron.vertices()[0] for face in pr.faces(network, codim=2)], float)
        margin = np.ptp(corners, axis=0) / 8
        box = pr.Box(corners.min(axis=0) - margin, corners.max(axis=0) + margin)
        pr.plot.regions(network, box, boundary=False, ax=ax)
        kind = "ReLU" if rank is None else f"Maxout of rank {rank}"
        ax.set(title=f"{kind}, widths {widths}: {pr.count_regions(network, box)} regions", aspect="auto")
    figure.savefig(ROOT / "docs/images/records.png", dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("architectures", nargs="*")
    parser.add_argument("-s", "--seconds", type=float, default=10)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--pictures", action="store_true")
    args = parser.parse_args()
    if args.pictures:
        return draw()
    rows = json.loads(DATA.read_text("utf-8"))["records"]
    goals = [
        {"inputs": int(inputs), "widths": json.loads(f"[{widths}]"), "rank": int(rank[0]) if rank else None}
        for inputs, widths, *rank in (text.split(":") for text in args.architectures)
    ]
    for goal in goals or [{name: row[name] for name in ("inputs", "widths", "rank")} for row in rows]:
        network, count = pr.extremal.most_regions(**goal, seconds=args.seconds, threads=args.threads)
        print(goal, count, flush=True)
        rows = with_network(rows, network)
        DATA.write_text(data_text(rows), "utf-8")
        PAGE.write_text(
            re.sub(r"(?m)^\| Inputs.*\n(\|.*\n)*", table_text(rows), PAGE.read_text("utf-8")), "utf-8"
        )


if __name__ == "__main__":
    main()
