"""Add the samples that the latest folder of released.RELEASES lacks. It changes none that exists.

Every value gets a pickle. Networks and checkpoints that an earlier release holds are left out.
Run it when a public class or a question is new: python tests/package/write_samples.py
"""

import inspect
import json
import pickle
from itertools import combinations

import numpy as np
import polyregions as pr
from released import (
    MODELS,
    QUESTIONS,
    RELEASES,
    file_facts,
    folder,
    imported,
    parts,
    pickled,
    plain,
    recorded,
    saved,
    with_endings,
)
from test_public_api import public_objects

LATEST = folder(RELEASES[-1])
CHANGED = {"label_volume"}  # questions whose checkpoints the latest release writes differently


def earlier(kind):
    return {name for release in RELEASES[:-1] for name in recorded(release, kind)}


def problems():
    """By the name network-domain: the two, and the questions to ask."""
    asked = {parts(sample)[1] for sample in earlier("checkpoints")} - CHANGED
    deep = pr.init.he(inputs=3, widths=[10, 10, 10], outputs=3, rng=5)
    lines = [a - b for a, b in combinations(np.eye(7, 6), 2)]
    # One layer on the whole space is counted on a tree of its own.
    flats = pr.Network([pr.ReLU(np.repeat(lines, 2, axis=0), [0, 1] * len(lines))])
    ramp = np.arange(800)
    segment = pr.Slice.segment(ramp % 7 / 8, ramp % 7 / 8 + (ramp % 5 == 0) / 4)
    return {
        "deep-box": (
            deep,
            pr.Box.cube(3, 2),
            [name for name in QUESTIONS if name not in {*asked, "polynomial"}],
        ),
        "flats-space": (flats, None, ["regions", "by_layer", "bounded", "faces", "polynomial"]),
        "large-slice": (imported("large"), segment, ["regions"]),
    }


def new(path):
    (LATEST / path).parent.mkdir(parents=True, exist_ok=True)
    if (LATEST / path).exists():
        raise FileExistsError(f"{path} is not in its record; remove it, unless it has been released")
    return LATEST / path


def write_pickle(path, value):
    new(f"{path}.pickle").write_bytes(pickle.dumps(value, protocol=4))


def write_value(name, build, observe):
    write_pickle(f"pickles/{name}", value := build())
    return plain(observe(value))


def write_network(name, network):
    network.save(new(f"networks/{name}.npz"))
    if name in MODELS:
        write_pickle(f"networks/{name}", network)
    return plain(file_facts(network))


def write_checkpoint(problem, question, network, domain):
    """Stopped at about half of the regions that the whole search looks at."""
    path = new(f"checkpoints/{problem}/{question}.checkpoint")
    answer = plain(QUESTIONS[question](network, domain, checkpoint=path, threads=1))
    half = saved(path.read_bytes())["regions"] // 2
    path.unlink()
    try:
        QUESTIONS[question](network, domain, checkpoint=path, threads=1, limit=half)
    except pr.RegionLimitError as stop:
        if saved(path.read_bytes())["tasks"]:
            path.rename(path.with_stem(f"{question}-{stop.regions}"))
            facts = {"regions": pr.count_regions(network, domain), "answer": answer}
            return {f"{problem}/{question}-{stop.regions}": facts}
    path.unlink()
    raise RuntimeError(f"{question} cannot be stopped halfway on {problem}; choose a harder problem")


def write_missing(pickles, networks, checkpoints):
    for name, (build, observe) in pickled().items():
        if name not in pickles and not name.startswith("torch-"):
            pickles[name] = write_value(name, build, observe)
    if not (LATEST / "pickles" / "functions.pickle").exists():
        functions = {name.partition(".")[2]: x for name, x in public_objects() if inspect.isfunction(x)}
        write_pickle("pickles/functions", functions)
    for name, network in ({name: imported(name) for name in MODELS} | with_endings()).items():
        if name not in networks and name not in earlier("networks"):
            networks[name] = write_network(name, network)
    held = {parts(sample)[:2] for sample in earlier("checkpoints")}
    for problem, (network, domain, questions) in problems().items():
        if not (questions := [name for name in questions if name in CHANGED or (problem, name) not in held]):
            continue
        if (name := problem.partition("-")[0]) not in networks:
            networks[name] = write_network(name, network)
        if not (LATEST / "domains" / f"{problem}.pickle").exists():
            write_pickle(f"domains/{problem}", domain)
        for question in questions:
            if (problem, question) not in (parts(sample)[:2] for sample in checkpoints):
                checkpoints.update(write_checkpoint(problem, question, network, domain))


if __name__ == "__main__":
    records = {
        kind: recorded(RELEASES[-1], kind) if (LATEST / f"{kind}.json").exists() else {}
        for kind in ("pickles", "networks", "checkpoints")
    }
    try:
        write_missing(**records)
    finally:
        for kind, record in records.items():
            lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in record.items())
            (LATEST / f"{kind}.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
