"""checkpoint=: stopping anywhere changes no answer, and no file is trusted or overwritten blindly."""

import hashlib
import itertools
import json
import math
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import oracle
import polyregions as pr
import pytest
import scipy.sparse
from cell_kinds import EVERY_KIND, on_image
from hypothesis import given
from hypothesis import strategies as st
from polyregions import _core, strategies
from polyregions._cli import main
from polyregions._geometry.chart import chart_of
from polyregions._search import fingerprint
from polyregions._search.checkpoints import Checkpoint
from polyregions._search.partial import Partial
from polyregions._search.question import Regions
from scale_cases import endless, hyperplanes, mixed, python, walked_hyperplanes

SAMPLES = Path(__file__).parents[1] / "data" / "checkpoints"
FOLDED = [
    pr.count_regions,
    pr.count_regions_by_layer,
    pr.count_bounded_regions,
    pr.count_faces,
    pr.count_boundary_pieces,
    pr.locus_volume,
    pr.boundary_volume,
    pr.lipschitz_constant,
    partial(pr.lipschitz_constant, norm=math.inf),
    partial(pr.output_range, output=1),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "count.checkpoint"


def saved(path):
    return json.loads(path.read_bytes().split(b"\n", 2)[2])


def rewrite(path, body):
    path.write_bytes(b"polyregions checkpoint 1\n" + hashlib.sha256(body).hexdigest().encode() + b"\n" + body)


def stop_midway(path, network, domain=None, limit=20):
    with pytest.raises(pr.RegionLimitError) as stop:
        pr.count_regions(network, domain, limit=limit, threads=1, checkpoint=path)
    return stop.value.regions


def in_stages(question, path, stride, pool=None):
    """The answer, and how often the question was stopped. Threads and the pool take turns."""
    limit = 0
    for stops in range(10_000):
        executor = pool if stops % 2 else None
        try:
            return question(limit=limit, checkpoint=path, executor=executor, threads=1 + stops % 3), stops
        except pr.RegionLimitError as stop:
            assert saved(path)["regions"] == stop.regions > limit
            limit = stop.regions + stride
    raise AssertionError("it makes no progress")


@pytest.mark.parametrize("question", FOLDED)
def test_every_folded_question_resumes(question, path):
    network, box = mixed()
    domain = None if question is pr.count_bounded_regions else box
    with ThreadPoolExecutor(2) as pool:
        answer, stops = in_stages(partial(question, network, domain), path, 15, pool)
    assert stops >= (1 if question in FOLDED[-3:] else 3)  # pruning leaves those few regions
    assert answer == question(network, domain)


@given(strategies.with_domain(strategies.networks(), strategies.domains))
def test_degenerate_networks_resume(tmp_path_factory, problem):
    path = tmp_path_factory.mktemp("resume") / "checkpoint"
    answer, _ = in_stages(partial(pr.count_regions, *problem), path, 2)
    assert answer == oracle.count_regions(*problem)


@pytest.mark.parametrize("rank", [None, 3, 40])
@pytest.mark.parametrize("cells", list(itertools.permutations(EVERY_KIND, 2)))
def test_another_kind_of_cell_resumes(rank, cells, path):
    network = pr.init.he(3, [6, 6] if rank is None else [2, 2], rank=rank, rng=4)
    box = pr.Box.cube(3, 10) if on_image in cells else None
    expected = pr.count_regions(network, box)
    assert stop_midway(path, *cells[0](network, box), limit=expected // 3) < expected
    assert pr.count_regions(*cells[1](network, box), checkpoint=path) == expected


def test_the_sample_of_version_1_resumes(path):
    """If this fails, the search tree has changed: raise TREE_VERSION, and test that the sample is refused."""
    network, box = pr.load(SAMPLES / "network.json"), pr.load_domain(SAMPLES / "network.json")
    shutil.copy(SAMPLES / "version1.checkpoint", path)
    sample = saved(path)
    expected = pr.count_regions(network, box, method="ppl")
    assert 0 < sample["regions"] < expected
    assert pr.count_regions(network, box, checkpoint=path) == expected


def test_a_killed_count_resumes(path):
    """Killed several times, while saving as often as it can."""
    network, expected = walked_hyperplanes(190, 3)
    code = (
        "from polyregions._search import checkpoints\n"
        "checkpoints.LONGEST_INTERVAL, checkpoints._SHARE_OF_TIME = 0, 1\n"
        "pr.count_regions(walked_hyperplanes(190, 3)[0], threads=1, checkpoint=sys.argv[1])"
    )
    found = 0
    for delay in (0, 0.007, 0.019):
        with python(code, path) as process:
            while process.poll() is None and not (path.exists() and saved(path)["regions"] > found):
                time.sleep(0.005)
            time.sleep(delay)
            process.kill()
        assert found < saved(path)["regions"]
        found = saved(path)["regions"]
        if not saved(path)["tasks"]:
            assert delay > 0, "the count is too short to be killed"
            break
    assert pr.count_regions(network, checkpoint=path) == expected


@pytest.mark.parametrize("pooled", [False, True])
def test_a_timeout_keeps_the_work(path, pooled):
    found = [0]
    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            with pytest.raises(pr.TimeLimitError) as stop:
                pr.count_regions(*endless(), timeout=0.3, checkpoint=path, executor=pool if pooled else None)
            assert saved(path)["regions"] == stop.value.regions >= found[-1]
            found.append(stop.value.regions)
    assert found[-1] > 0


def test_a_finished_checkpoint_answers_without_searching(path, monkeypatch):
    network, expected = hyperplanes(10, 2)
    assert pr.count_regions(network, checkpoint=str(path)) == expected
    monkeypatch.delattr(_core, "Problem")
    assert pr.count_regions(network, checkpoint=path, timeout=0) == expected
    with pytest.raises(pr.RegionLimitError):
        pr.count_regions(network, checkpoint=path, limit=expected - 1)
    assert os.listdir(path.parent) == [path.name]


def refused(path, match, question=pr.count_regions, problem=None):
    before = path.read_bytes()
    with pytest.raises(pr.FormatError, match=match):
        question(*(problem or mixed()), checkpoint=path)
    assert path.read_bytes() == before


def test_another_search_is_refused(path, monkeypatch):
    network, box = mixed()
    stop_midway(path, network, box)
    nudged = pr.ReLU(np.nextafter(network[0].weights, 9), network[0].biases)
    leaky = pr.LeakyReLU(network[0].weights, network[0].biases)
    for first in (nudged, leaky):
        refused(path, "another network", problem=(pr.Network([first, *network.layers[1:]]), box))
    for domain in (None, pr.Box.cube(2, 21), pr.Slice.segment([0, 0], [1, 1])):
        refused(path, "another domain", problem=(network, domain))
    refused(path, "another question", pr.count_faces)
    monkeypatch.setattr(fingerprint, "TREE_VERSION", fingerprint.TREE_VERSION + 1)
    refused(path, "orders its search differently")


def test_other_classes_are_another_question(path):
    pr.count_boundary_pieces(*mixed(), classes=[0, 1], checkpoint=path)
    refused(path, "another question", partial(pr.count_boundary_pieces, classes=[0, 2]))


def test_equal_arguments_are_the_same_question(path):
    constant = pr.lipschitz_constant(*mixed(), norm=1, checkpoint=path)
    assert pr.lipschitz_constant(*mixed(), norm=1.0, checkpoint=path, timeout=0) == constant
    refused(path, "other arguments", partial(pr.lipschitz_constant, norm=math.inf))


def test_storage_is_not_identity(path):
    W, b = np.array([[1, -0.0], [0, 1], [1, 1]]), np.array([-0.0, 0, 0.5])
    stop_midway(path, pr.Network([pr.ReLU(W, b)]), limit=1)
    same = pr.Network([pr.ReLU(scipy.sparse.csr_array(W), [0, 0, "1/2"])])
    assert pr.count_regions(same, pr.Box([-math.inf] * 2, [math.inf] * 2), checkpoint=path) == 7


def test_any_damage_is_reported(path):
    problem = hyperplanes(8, 2)[0], None
    stop_midway(path, *problem)
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            refused(path, "damaged|format", problem=problem)


@pytest.mark.parametrize("change", [{"answer": "int"}, {"answer": {}}, {"tasks": [[0, "zz"]]}, {"tasks": 1}])
def test_nonsense_with_a_valid_checksum_is_reported(path, change):
    stop_midway(path, *mixed())
    rewrite(path, json.dumps(saved(path) | change).encode())
    refused(path, "damaged")


def test_a_later_format_is_refused(path):
    path.write_text("polyregions checkpoint 2\n")
    refused(path, "format 2.*upgrade")


@pytest.mark.parametrize("contents", [b"", b"my thesis", b"{}"])
def test_an_unrelated_file_is_left_alone(path, contents):
    path.write_bytes(contents)
    refused(path, "not a checkpoint")


def test_bad_paths_fail_before_the_work(tmp_path):
    with pytest.raises(pr.FormatError, match="not a regular file"):
        pr.count_regions(*endless(), checkpoint=tmp_path)
    with pytest.raises(FileNotFoundError, match="missing"):
        pr.count_regions(*endless(), checkpoint=tmp_path / "missing" / "checkpoint")
    for value in ("", True, 3):
        with pytest.raises(pr.InvalidInputError, match="checkpoint must be"):
            pr.count_regions(*endless(), checkpoint=value)


def test_a_failed_save_keeps_the_last_one(path, monkeypatch):
    network, expected = hyperplanes(10, 2)
    stop_midway(path, network)

    def full(_):
        raise OSError("no space left")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="no space"):
        patch.setattr(os, "fsync", full)
        pr.count_regions(network, checkpoint=path)
    assert os.listdir(path.parent) == [path.name]
    assert pr.count_regions(network, checkpoint=path) == expected


numbers = st.integers() | st.floats(allow_nan=False) | st.fractions()
answers = st.recursive(st.none() | st.booleans() | numbers, lambda items: st.lists(items).map(tuple))


def typed(answer):
    return list(map(typed, answer)) if isinstance(answer, tuple) else (type(answer), answer)


@given(st.data())
def test_answers_and_tasks_survive(tmp_path_factory, data):
    answer, tasks = data.draw(answers), data.draw(st.lists(st.binary()))
    answer = answer, Fraction(-(7**6000), 3)  # more digits than Python will print
    identity = fingerprint.fingerprint_of(Regions(), hyperplanes(1, 1)[0], chart_of(None, 1))
    checkpoint = Checkpoint(tmp_path_factory.mktemp("answers") / "checkpoint", identity)
    checkpoint.save(Partial(answer, 5, tasks))
    loaded = checkpoint.load()
    assert (typed(loaded.answer), loaded.regions, loaded.tasks) == (typed(answer), 5, sorted(tasks))


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    network, expected = hyperplanes(30, 2)
    network.save("lines.json")
    command = ["count", "lines.json", "--threads", "1", "--checkpoint"]
    assert main([*command, "state", "--limit", "100"]) == 3
    assert saved(tmp_path / "state")["regions"] in (101, 102)
    assert main([*command, "state"]) == 0
    assert capsys.readouterr().out == f"{expected}\n"
    assert main([*command, "state", "--box", "0", "1"]) == 2
    assert main([*command, "lines.json"]) == 2
    assert main([*command, "state", "--method", "float"]) == 2
    errors = capsys.readouterr().err
    assert "another domain" in errors and "not a checkpoint" in errors and "method='exact'" in errors
    assert pr.load("lines.json") == network
