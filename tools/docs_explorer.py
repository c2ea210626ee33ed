"""A hook of MkDocs, which trains a network on three spirals and adds its explorer to the manual."""

import runpy
import tempfile
from pathlib import Path

import numpy as np
import polyregions as pr
import torch
from mkdocs.structure.files import File
from torch import nn

STEPS = [0, 5, 10, 20, 30, 45, 60, 80, 100, 150, 250, 500]
WIDTH = 20


def snapshots(points, labels):
    torch.manual_seed(0)
    hidden = [part for inputs in (2, WIDTH, WIDTH) for part in (nn.Linear(inputs, WIDTH), nn.ReLU())]
    model = nn.Sequential(*hidden, nn.Linear(WIDTH, 3)).double()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for step in range(STEPS[-1] + 1):
        if step in STEPS:
            yield pr.from_torch(model)
        optimizer.zero_grad()
        scores = model(torch.from_numpy(points))
        nn.functional.cross_entropy(scores, torch.from_numpy(labels), label_smoothing=0.05).backward()
        optimizer.step()


def on_files(files, config):
    spirals = runpy.run_path(str(Path(__file__).parents[1] / "examples/spirals.py"))["spirals"]
    points, labels = spirals(np.random.default_rng(0))
    explorer = pr.plot.explore(
        snapshots(points, labels),
        pr.Box([-1.4, -1.15], [1.4, 1.15]),
        points=points,
        labels=labels,
        title="A network learns three spirals",
        names=[f"step {step}" for step in STEPS],
    )
    with tempfile.TemporaryDirectory() as folder:
        explorer.save(path := Path(folder, "explorer.html"))
        files.append(File.generated(config, path.name, content=path.read_bytes()))
