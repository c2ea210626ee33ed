"""Draw the figure of docs/concepts.md: python tools/concept_figure.py"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polyregions as pr

net = pr.Network([pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, -1]), pr.Linear([[1, 1, 0]], [-1.5])])
box = pr.Box([-1.5, -1.5], [2.5, 2.5])
partition = pr.partition(net, box)
figure, (regions, linear, faces, pieces) = plt.subplots(1, 4, figsize=(10, 2.8), layout="constrained")

pr.plot.regions(net, box, color=np.arange(len(partition)), cmap="Set3", legend=False, ax=regions)
for region in pr.regions(net, box):
    centre = region.polyhedron.vertices().astype(float).mean(axis=0)
    regions.text(*centre, "".join(map(str, region.pattern)), ha="center", va="center", fontsize=8)

maps = np.unique(partition.jacobians, axis=0, return_inverse=True)[1].ravel()
pr.plot.regions(net, box, color=maps, cmap="Set3", edges=False, legend=False, ax=linear)

pr.plot.regions(net, box, color=None, ax=faces).edges[0].set(color="tab:blue", linewidth=2)
faces.plot(*np.array([face.interior_point for face in pr.faces(net, codim=2)], float).T, "o", color="tab:red")

pr.plot.regions(net, box, color="class", legend=False, ax=pieces)
ends = np.concatenate([piece.polyhedron.vertices() for piece in pr.boundary_pieces(net, box)])
pieces.plot(*ends.astype(float).T, "o", color="black", markersize=4, zorder=5)

titles = "7 regions, with their patterns", "4 linear regions", "9 edges and 3 corners", "5 boundary pieces"
for ax, title in zip(figure.axes, titles, strict=True):
    ax.set(title=title, xlabel="", ylabel="", xticks=[], yticks=[])
figure.savefig(Path(__file__).parents[1] / "docs" / "images" / "concepts.png", dpi=110)
