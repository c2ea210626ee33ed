"""Train a small network on three spirals, and draw its exact regions and boundary for the README.

python examples/spirals.py [FILE]
"""

import io
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polyregions as pr
import torch
from PIL import Image
from torch import nn

ARMS, POINTS_AN_ARM, WIDTH = 3, 90, 24


def spirals(rng):
    labels = np.repeat(np.arange(ARMS), POINTS_AN_ARM)
    radius = np.tile(np.linspace(0.1, 1, POINTS_AN_ARM) ** 0.8, ARMS)
    angle = 2 * np.pi * labels / ARMS + 5 * radius
    points = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return points + rng.normal(scale=0.03, size=points.shape), labels


def train(points, labels):
    torch.manual_seed(0)
    hidden = [part for inputs in (2, WIDTH, WIDTH) for part in (nn.Linear(inputs, WIDTH), nn.ReLU())]
    model = nn.Sequential(*hidden, nn.Linear(WIDTH, ARMS)).double()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.005)
    for _ in range(600):
        optimizer.zero_grad()
        scores = model(torch.from_numpy(points))
        nn.functional.cross_entropy(scores, torch.from_numpy(labels), label_smoothing=0.05).backward()
        optimizer.step()
    return model


def draw(network, box, points, labels):
    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(10.5, 3.75), layout="constrained")

    pr.plot.regions(network, box, color=None, edges="layer", legend=False, ax=left)
    left.set_title("Edges, by the layer that made them")

    pr.plot.regions(network, box, ax=middle)
    middle.set_title(f"{pr.count_regions(network, box):,} regions")

    classes = pr.plot.regions(network, box, color="class", legend=False, ax=right)
    classes.edges[0].set(edgecolor="white", linewidth=0.5, alpha=0.75)
    pr.plot.points(points, labels=labels, edgecolor="#1b1f2a", linewidth=0.4, ax=right)
    right.set_title(f"A decision boundary of {pr.count_boundary_pieces(network, box):,} pieces")

    for ax in figure.axes:
        ax.set(xticks=[], yticks=[], xlabel="", ylabel="")
    return figure


def save_small(figure, path):
    """A PNG file with a palette is far smaller."""
    full = io.BytesIO()
    figure.savefig(full, format="png", dpi=150, bbox_inches="tight")
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.open(full).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(
        path, optimize=True
    )


if __name__ == "__main__":
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "docs/images/spirals.png"
    points, labels = spirals(np.random.default_rng(0))
    network = pr.from_torch(train(points, labels))
    accuracy = (network(points).argmax(axis=1) == labels).mean()
    save_small(draw(network, pr.Box.cube(2, 1.15), points, labels), path)
    print(f"Wrote {path}. The network gets {accuracy:.0%} of its {len(points)} training points right.")
