"""A folder of results. docs/sweeps.md describes the format.

The journal is only ever appended to, a line for each run, and every other file is replaced atomically. So
the worst that a kill can leave is a last line without its end, which is dropped and run again.
"""

import importlib.metadata
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from .._base.errors import FormatError, InvalidInputError, quoted
from .._network.network import Network
from .._readers.load import load
from .._storage.atomic import PathLike, atomic_write, checked_path
from .._storage.locks import holding
from ._cells import Row, from_json, to_json
from ._identity import BYTECODE, Identity
from ._plan import Plan, Run
from ._results import Results

FORMAT = "polyregions-results"
VERSION = 2  # which added the function
SETTINGS, JOURNAL, TABLE, NETWORKS = "settings.json", "runs.jsonl", "results.csv", "networks"

_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, ZeroDivisionError, RecursionError)


def load_results(folder: PathLike) -> Results:
    """Read the folder that `sweep` or `run` wrote. If that has not ended, these are the runs so far.

    Examples
    --------
    >>> from polyregions import experiments
    >>> _ = experiments.sweep(lambda rng, n: {"square": n * n}, {"n": [2, 3]}, repeats=1, out="squares")
    >>> experiments.load_results("squares")["square"]
    array([4, 9])
    """
    folder = checked_path(folder, "a folder")
    plan = _read_plan(folder / SETTINGS)
    journal = (folder / JOURNAL).read_bytes() if (folder / JOURNAL).exists() else b""
    return plan.results(_read_runs(journal, plan, folder / JOURNAL))


class Journal:
    """The runs of a folder that this process alone is writing to."""

    def __init__(self, folder: Path, file: BinaryIO, plan: Plan) -> None:
        self.folder, self._file = folder, file
        file.seek(0)
        contents = file.read()
        self.runs = _read_runs(contents, plan, folder / JOURNAL)
        file.truncate(len(kept := _finished(contents)))
        if kept and not kept.endswith(b"\n"):
            file.write(b"\n")

    def add(self, run: Run) -> None:
        run = replace(run, rows=[self._with_networks_saved(run, index) for index in range(len(run.rows))])
        record = {**vars(run), "rows": [_encoded(row) for row in run.rows]}
        self._file.write(json.dumps(record, separators=(",", ":")).encode() + b"\n")
        self._file.flush()
        self.runs.append(run)

    def holds(self, run: Run) -> bool:
        """Whether a run that was done again gave what is stored."""
        old = next(old for old in self.runs if (old.case, old.repeat) == (run.case, run.repeat))
        return [row.keys() for row in old.rows] == [row.keys() for row in run.rows] and all(
            self._is_stored(value, there[name])
            for there, here in zip(old.rows, run.rows, strict=True)
            for name, value in here.items()
        )

    def _is_stored(self, value: Any, cell: Any) -> bool:
        if isinstance(value, Network):
            return (path := self.folder / str(cell)).is_file() and load(path) == value
        return json.dumps(to_json(value)) == json.dumps(to_json(cell))

    @property
    def identities(self) -> list[Identity]:
        """Of the function that made the runs; none if that is unknown, or was another Python's."""
        match json.loads((self.folder / SETTINGS).read_bytes()).get("function"):
            case {"bytecode": bytecode, "digests": [dict(first), *_, dict(last)]} if bytecode == BYTECODE:
                return [first, last]
        return []

    def record_function(self, first: Identity, last: Identity) -> None:
        """As it was before the runs and after them, which may have filled a cache, say."""
        if [first, last] != self.identities:
            function = {"bytecode": BYTECODE, "digests": [first, last]}
            record = json.loads((self.folder / SETTINGS).read_bytes())
            _write_settings(self.folder / SETTINGS, record | {"version": VERSION, "function": function})

    def _with_networks_saved(self, run: Run, index: int) -> Row:
        row = dict(run.rows[index])
        for column, (name, value) in enumerate(row.items()):
            if isinstance(value, Network):
                row[name] = f"{NETWORKS}/{run.case}-{run.repeat}-{index}-{column}.npz"
                (self.folder / NETWORKS).mkdir(exist_ok=True)
                value.save(self.folder / row[name])
        return row


@contextmanager
def open_journal(folder: Path, plan: Plan) -> Iterator[Journal]:
    """Start a folder, or take up one that was made with the same plan."""
    folder.mkdir(parents=True, exist_ok=True)
    _check_folder(folder, plan)  # before anything is written to a folder that may not be ours
    busy = InvalidInputError(f"another process is writing to {folder}; wait for it, or choose another folder")
    with holding(folder / JOURNAL, busy), open(folder / JOURNAL, "a+b") as file:
        _check_folder(folder, plan)  # another process may have been quicker
        if not (folder / SETTINGS).exists():
            _write_plan(folder / SETTINGS, plan)
        yield Journal(folder, file, plan)
        os.fsync(file.fileno())


def _check_folder(folder: Path, plan: Plan) -> None:
    if (folder / SETTINGS).exists():
        if difference := _difference(_read_plan(folder / SETTINGS), plan):
            raise InvalidInputError(
                f"{folder} was made with other settings: {difference}; "
                "repeat those settings to resume, or choose another folder"
            )
    elif (folder / TABLE).exists() or ((folder / JOURNAL).exists() and (folder / JOURNAL).stat().st_size):
        raise InvalidInputError(f"{folder} holds results but no {SETTINGS}; choose another folder")


def _difference(old: Plan, new: Plan) -> str | None:
    def entries(plan: Plan) -> Iterator[tuple[str, Any]]:
        yield "the name", plan.name
        for name in sorted(old.settings.keys() | new.settings.keys()):
            yield name, to_json(plan.settings.get(name, "not set"))
        yield "the seed", plan.seed
        yield "repeats", plan.repeats
        yield "the number of cases", len(plan.cases)
        for index, case in enumerate(plan.cases):
            yield f"case {index}", _encoded(case)

    for (name, there), (_, here) in zip(entries(old), entries(new), strict=False):
        if json.dumps(there, sort_keys=True) != json.dumps(here, sort_keys=True):  # tells 1 from 1.0 and True
            return f"{name} is {_shown(there)} there and {_shown(here)} here"
    return None


def _shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 200 else quoted(value)


def _write_plan(path: Path, plan: Plan) -> None:
    record = {
        "format": FORMAT,
        "version": VERSION,
        "name": plan.name,
        "settings": _encoded(plan.settings),
        "seed": plan.seed,
        "repeats": plan.repeats,
        "made_with": _versions(),
        "cases": list(map(_encoded, plan.cases)),
    }
    _write_settings(path, record)


def _write_settings(path: Path, record: dict[str, Any]) -> None:
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}," for key, value in record.items() if key != "cases"]
    cases = ",\n".join(f"    {json.dumps(case)}" for case in record["cases"])
    with atomic_write(path) as file:
        file.write("\n".join(["{", *lines, '  "cases": [', cases, "  ]", "}", ""]).encode())


def _versions() -> dict[str, str]:
    versions = {}
    for package in ("polyregions", "numpy", "torch"):
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[package] = importlib.metadata.version(package)
    return versions


def _read_plan(path: Path) -> Plan:
    contents = path.read_bytes()
    try:
        record = json.loads(contents)
        kind, version = record["format"], record["version"]
        if kind == FORMAT and version in (1, VERSION):
            cases = [_decoded(case) for case in record["cases"]]
            repeats, seed = _natural(record["repeats"]), _natural(record["seed"])
            return Plan(str(record["name"]), _decoded(record["settings"]), cases, repeats, seed)
    except _MALFORMED as error:
        raise FormatError(f"{path} is damaged, or is not from a sweep ({error!r})") from None
    raise FormatError(
        f"{path} is version {version!r} of the format {kind!r}; "
        f"this release reads versions 1 to {VERSION} of {FORMAT!r}, and a newer release may read it"
    )


def _finished(contents: bytes) -> bytes:
    """Without a last line that a crash cut short. One that only lost its end to an editor is kept."""
    start = max(map(contents.rfind, (b"\n", b"\r"))) + 1
    try:
        json.loads(contents[start:])
    except _MALFORMED:
        return contents[:start]
    return contents


def _read_runs(contents: bytes, plan: Plan, path: Path) -> list[Run]:
    runs: dict[tuple[int, int], Run] = {}
    for number, line in enumerate(_finished(contents).splitlines(), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            case, repeat, seed = (_natural(record[key]) for key in ("case", "repeat", "seed"))
            if case >= len(plan.cases) or repeat >= plan.repeats:
                raise ValueError(f"{SETTINGS} has no such run")
            rows = [_decoded(row) for row in record["rows"]]
            runs[case, repeat] = Run(case, repeat, seed, float(record["cpu_seconds"]), rows)
        except _MALFORMED as error:
            raise FormatError(
                f"{path}, line {number} is damaged ({error!r}); delete the line, and its run is repeated"
            ) from None
    return list(runs.values())


def _natural(value: object) -> int:
    if type(value) is not int or value < 0:
        raise ValueError(f"{quoted(value)} is not a natural number")
    return value


def _encoded(row: Row) -> Row:
    return {name: to_json(value) for name, value in row.items()}


def _decoded(row: Row) -> Row:
    return {name: from_json(value) for name, value in row.items()}
