"""A folder gives its runs back to the function that made them, and to no other."""

import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import polyregions as pr
import pytest
from polyregions.experiments import load_results, sweep

SOURCE = '''
import dataclasses, enum, functools, logging, threading
import numpy as np, polyregions as pr
import helpers

SCALE, NAMES, TABLE, LOCK, CACHE = 2, {"a", "b", "c", "d"}, np.arange(5000.0), threading.Lock(), {}
NET, BOX, LOG = pr.Network([pr.ReLU([[7]])]), pr.Box([-1], [8]), logging.getLogger("sweep")
power = functools.partial(pow, exp=3)

class Kind(enum.Enum):
    PLAIN = 21

@dataclasses.dataclass
class Shift:
    by: int

    @property
    def value(self):
        return self.by + 11

    @staticmethod
    def fixed():
        return 19

SHIFT = Shift(12)

@functools.cache
def factorial(n):
    return n * factorial(n - 1) if n else 13

def make(offsets):
    def measure(rng, n, extra=14, *, more=15):
        """A docstring."""
        import late
        print("run")
        with LOCK:
            LOG.debug("run")
            CACHE[n] = pr.count_regions(NET, BOX, threads=1) + Kind.PLAIN.value + late.VALUE
        parts = [power(n), SHIFT.value, Shift.fixed(), factorial(n), helpers.double(n)]
        parts += [TABLE[2500], extra, more]
        return {"value": sum(SCALE * part for part in parts) + offsets[0] + len(NAMES) + CACHE[n] + 16}
    return measure

measure = make([17])
'''
HELPERS = "FACTOR = 18\ndef double(n):\n    return FACTOR * n\ndef unused():\n    return 22\n"
CHANGES = [
    ("+ 16", "- 16", "its code"),
    ("SCALE * part", "SCALE + part", "its code"),
    ("extra=14", "extra=0", "a default"),
    ("more=15", "more=0", "a default"),
    ("[17]", "[0]", "offsets"),
    ("= 2,", "= 2.0,", "SCALE"),
    ('"d"}', '"d", "e"}', "NAMES"),
    ("arange(5000.0)", "arange(5000.0) * (np.arange(5000) != 2500)", "TABLE"),
    ("[[7]]", "[[0]]", "NET"),
    ("[-1], [8]", "[1], [8]", "BOX"),
    ("exp=3", "exp=2", "power"),
    ("Shift(12)", "Shift(0)", "SHIFT"),
    ("+ 11", "+ 0", "SHIFT"),
    ("return 19", "return 0", "SHIFT"),
    ("else 13", "else 1", "factorial"),
    ("= 21", "= 0", "Kind"),
    ("FACTOR = 18", "FACTOR = 1", "helpers.double"),
    ("VALUE = 20", "VALUE = 0", "module late"),
]


@pytest.fixture
def defined(tmp_path, monkeypatch):
    """The function of SOURCE, after a change to it or to its modules."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def define(old="", new=""):
        for name, text in (("helpers", HELPERS), ("late", "VALUE = 20")):
            (tmp_path / f"{name}.py").write_text(text.replace(old, new))
            sys.modules.pop(name, None)
        exec(SOURCE.replace(old, new), scope := {"__name__": "__main__"})
        return scope["measure"]

    yield define
    sys.modules.pop("helpers", None), sys.modules.pop("late", None)


def swept(measure, folder, **options):
    return sweep(measure, {"n": [2, 3]}, repeats=2, out=folder / "out", **options)


@pytest.mark.parametrize(("old", "new", "part"), CHANGES)
def test_a_changed_function_is_refused(old, new, part, defined, tmp_path):
    results = swept(defined(), tmp_path)
    before = (tmp_path / "out" / "settings.json").read_bytes()
    with pytest.raises(pr.InvalidInputError, match=f"another function: .*{part}.*check=False"):
        swept(defined(old, new), tmp_path)
    assert (tmp_path / "out" / "settings.json").read_bytes() == before
    assert swept(defined(old, new), tmp_path, check=False) == swept(defined(old, new), tmp_path) == results


@pytest.mark.parametrize(
    ("old", "new"),
    [("A docstring", "Another"), ("def make", "# A comment.\n\n\ndef make"), ("return 22", "return 0")],
)
def test_what_changes_no_result_is_no_change(old, new, defined, tmp_path, capsys):
    results = swept(measure := defined(), tmp_path)
    assert swept(measure, tmp_path) == swept(defined(old, new), tmp_path) == results
    assert capsys.readouterr().out == "run\n" * 4


def test_an_unchanged_function_resumes_in_another_process(defined, tmp_path):
    defined()
    (tmp_path / "script.py").write_text(SOURCE + 'pr.experiments.sweep(measure, {"n": [2, 3]}, out="out")')

    def runs(seed):
        options = {"cwd": tmp_path, "env": os.environ | {"PYTHONHASHSEED": seed}, "text": True}
        return subprocess.check_output([sys.executable, "script.py"], **options).count("run")

    assert runs("1") == 60
    journal = tmp_path / "out" / "runs.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:50]))
    assert runs("2") == 10


def test_a_model_of_pytorch_counts_by_its_weights(tmp_path):
    import torch

    def made(seed):
        torch.manual_seed(seed)
        model = torch.nn.Sequential(torch.nn.Linear(1, 2), torch.nn.BatchNorm1d(2)).eval()

        @torch.no_grad()
        def measure(rng, n):
            return {"value": model(torch.ones(1, 1) * n).sum()}

        return measure

    assert swept(made(0), tmp_path) == swept(made(0), tmp_path)
    with pytest.raises(pr.InvalidInputError, match="another function"):
        swept(made(1), tmp_path)


@pytest.mark.parametrize("unknown", [None, {"bytecode": "cpython-27", "digests": [{}, {}]}])
def test_a_folder_that_does_not_say_what_made_it_is_confirmed_by_a_run_of_each_case(
    unknown, defined, tmp_path, capsys
):
    results, path = swept(defined(), tmp_path), tmp_path / "out" / "settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"function": unknown}))
    with pytest.raises(pr.InvalidInputError, match="now gives other values"):
        swept(defined("+ 16", "+ 16 * (n == 2)"), tmp_path)
    with pytest.raises(pr.TimeLimitError, match="allow more time"):
        swept(defined(), tmp_path, timeout=0)
    capsys.readouterr()
    assert swept(defined(), tmp_path) == swept(defined(), tmp_path) == results
    assert capsys.readouterr().out == "run\n" * 2


def test_the_networks_of_an_old_folder_are_compared_too(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "data" / "results-v1", tmp_path / "old")
    stored = load_results(folder)

    def every_kind(rng, widths, note):
        first = {"exact": stored["exact"][0], "float": 0.1, "flag": True, "net": pr.Network([pr.ReLU([[3]])])}
        return [first, {"exact": 2**70, "float": float("-inf")}]

    with pytest.raises(pr.InvalidInputError, match="case 1, repeat 0 now gives other values"):
        sweep(every_kind, {"widths": [[3, 4], [5]]}, settings={"note": "short"}, repeats=1, out=folder)


def test_a_function_that_names_something_too_deep_is_confirmed_by_its_runs(tmp_path):
    chain = functools.reduce(lambda inner, _: [inner], range(2000), [])
    assert swept(lambda rng, n: {"value": len(chain)}, tmp_path)["value"].tolist() == [1] * 4
    assert swept(lambda rng, n: {"value": len(chain)}, tmp_path).complete
    with pytest.raises(pr.InvalidInputError, match="now gives other values"):
        swept(lambda rng, n: {"value": -len(chain)}, tmp_path)


def test_a_folder_without_runs_takes_a_corrected_function(tmp_path):
    with pytest.raises(ZeroDivisionError):
        swept(lambda rng, n: {"value": n / 0}, tmp_path)
    assert swept(lambda rng, n: {"value": n / 2}, tmp_path)["value"].tolist() == [1, 1, 1.5, 1.5]
