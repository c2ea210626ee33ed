"""What each release saved still opens, and its half-done searches resume to the answers that it gave."""

import inspect
import io
import math
import pickle
import re
import shutil
from functools import cache
from operator import attrgetter

import polyregions as pr
import pytest
from polyregions._search import checkpoints, fingerprint
from polyregions._search.question import Question
from released import (
    MODELS,
    PRUNED,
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
)
from test_public_api import public_objects

PICKLES, NETWORKS, CHECKPOINTS = (
    {(release, name): facts for release in RELEASES for name, facts in recorded(release, kind).items()}
    for kind in ("pickles", "networks", "checkpoints")
)
VALUES = (
    pr.Layer,
    pr.Network,
    pr.Box,
    pr.Slice,
    pr.Polyhedron,
    pr.Region,
    pr.Face,
    pr.Preimage,
    pr.PreimagePiece,
)
ADVICE = "describe a sample in released.py, and run write_samples.py"
pickled = cache(pickled)


def unpickle(release, kind, name):
    return pickle.loads((folder(release) / kind / f"{name}.pickle").read_bytes())


def checkpoint(release, sample):
    return folder(release) / "checkpoints" / f"{sample}.checkpoint"


@cache
def network(release, name, source):
    if source == "file":
        return pr.load(folder(release) / "networks" / f"{name}.npz")
    return imported(name) if source == "from_torch" else unpickle(release, "networks", name)


def sources(name):
    return ("file", "pickle", "from_torch") if name in MODELS else ("file",)


@pytest.mark.parametrize(("release", "name"), PICKLES)
def test_a_pickle_loads(release, name):
    build, observe = pickled()[name]
    value, fresh = unpickle(release, "pickles", name), build()
    assert type(value) is type(fresh)
    if isinstance(value, VALUES):
        assert value == fresh and hash(value) == hash(fresh)
    assert (
        plain(observe(pickle.loads(pickle.dumps(value)))) == plain(observe(value)) == PICKLES[release, name]
    )


@pytest.mark.parametrize(("release", "count"), list(zip(RELEASES, (121, 133, 142), strict=True)))
def test_pickled_functions_are_found(release, count):
    """A `Tracker` holds some, and so does a task that waits in a queue."""
    functions = unpickle(release, "pickles", "functions")
    assert len(functions) == count
    assert functions == {name: attrgetter(name)(pr) for name in functions}


def test_every_public_class_has_a_pickle():
    bases = {pr.Layer, pr.Domain}
    kinds = {type(unpickle(release, "pickles", name)) for release, name in PICKLES} | bases
    assert [name for name, x in public_objects() if inspect.isclass(x) and x not in kinds] == [], ADVICE


def test_new_pickles_name_no_private_module_that_old_ones_do_not():
    """Each of these needs a line in _moved.py if it moves."""
    modules = set()

    class Spy(pickle.Unpickler):
        def find_class(self, module, name):
            modules.add(module)
            return super().find_class(module, name)

    values = [build() for build, _ in pickled().values()] + [value for _, value in public_objects()]
    for value in [*filter(lambda value: not inspect.ismodule(value), values), imported("large")]:
        Spy(io.BytesIO(pickle.dumps(value))).load()
    assert {name.partition(".")[2] for name in modules if re.match(r"polyregions.*\._", name)} == {
        "_algebra.convolution",
        "_algebra.factored",
        "newton._network_polytope",
        "torch._conversion",
        "torch._convolved",
    }


def test_pickled_regions_still_share_their_set_up():
    first, *others = pickle.loads(pickle.dumps(list(pr.regions(pr.constructions.tent_map(2)))))
    assert others and all(other._setting is first._setting for other in others)


def descendants(kind):
    for child in kind.__subclasses__():
        yield child
        yield from descendants(child)


def test_every_question_and_the_present_format_have_a_checkpoint():
    files = [checkpoint(*key).read_bytes() for key in CHECKPOINTS]
    own = [kind for kind in descendants(Question) if kind.__module__.startswith("polyregions.")]
    names = {kind.name for kind in own if hasattr(kind, "name")}  # a listing has none, and is never saved
    assert names == {saved(file)["question"] for file in files}, ADVICE
    assert {parts(sample)[1] for _, sample in CHECKPOINTS} == set(QUESTIONS), ADVICE
    versions = {(file.partition(b"\n")[0], saved(file)["tree"]) for file in files}
    assert (checkpoints._MAGIC + checkpoints._VERSION, fingerprint.TREE_VERSION) in versions, ADVICE


@pytest.mark.parametrize(
    ("release", "name", "source"), [(*key, way) for key in NETWORKS for way in sources(key[1])]
)
def test_a_network_is_as_it_was(release, name, source):
    net, from_file = network(release, name, source), network(release, name, "file")
    assert plain(file_facts(net)) == NETWORKS[release, name]
    assert net == from_file and hash(net) == hash(from_file)


@pytest.mark.parametrize(
    ("release", "sample", "source"),
    [(*key, way) for key in CHECKPOINTS for way in sources(key[1].partition("-")[0]) if way != "pickle"],
)
def test_a_checkpoint_resumes(release, sample, source, tmp_path):
    problem, question, found = parts(sample)
    total, answer = CHECKPOINTS[release, sample]["regions"], CHECKPOINTS[release, sample]["answer"]
    path = tmp_path / "checkpoint"
    shutil.copy(checkpoint(release, sample), path)
    arguments = network(release, problem.partition("-")[0], source), unpickle(release, "domains", problem)
    with pytest.raises(pr.RegionLimitError) as stop:
        QUESTIONS[question](*arguments, checkpoint=path, limit=0)
    assert stop.value.regions == found < total  # so it was read
    assert plain(QUESTIONS[question](*arguments, checkpoint=path)) == answer
    least = found if question.startswith(PRUNED) else total
    most = math.inf if problem.startswith("many_inputs") and question == "output_range" else total  # branches
    assert least <= saved(path.read_bytes())["regions"] <= most
