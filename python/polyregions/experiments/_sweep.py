"""Measure something for every case and seed."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial
from itertools import islice, product, takewhile
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from .._base.arguments import assume, integer, listed
from .._base.errors import InvalidInputError, TimeLimitError, quoted
from .._search.options import Options
from .._search.progress import Bar
from .._storage.atomic import PathLike, checked_path
from ._cells import Row, checked_row
from ._folder import TABLE, Journal, open_journal
from ._identity import identity_of
from ._plan import OWN_COLUMNS, Plan, Run
from ._results import Results

Measure: TypeAlias = Callable[..., Mapping[str, Any] | Iterable[Mapping[str, Any]]]
_Task: TypeAlias = Callable[[], Run]
_Keys: TypeAlias = Iterable[tuple[int, int, int]]  # of runs: the case, the repeat and the seed
_Replay: TypeAlias = Callable[[_Keys], Generator[Run, None, None]]
_Guard: TypeAlias = Callable[[Journal, _Replay], AbstractContextManager[None]]

_MOST_SUBMITTED = 1024  # enough to keep a cluster busy; waiting costs time for each
_POLL_SECONDS = 0.2


def sweep(
    measure: Measure,
    cases: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]],
    *,
    repeats: int = 30,
    rng: int | np.random.Generator = 0,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> Results:
    """Call ``measure(rng, **case, **settings)`` for every case and repeat, and gather a tidy table.

    Each repeat has one seed, which all cases share, so comparisons between cases are paired. A run can be
    replayed with ``numpy.random.default_rng(row["seed"])``. The table does not depend on the executor, or on
    how often the sweep was stopped.

    Parameters
    ----------
    measure : callable
        Gets a NumPy generator, and returns a dict of quantities; or several dicts, such as one for each
        epoch or a `Tracker`'s results. Values are numbers, strings, None, lists of these, or networks. With
        `out`, a network is saved there and its cell holds the path, relative to `out`.
    cases : dict of lists, or list of dicts
        A dict stands for every combination of its lists.
    repeats : int
        The number of runs of each case.
    rng : int or numpy.random.Generator
        The seed from which those of the repeats are derived.
    settings : dict, optional
        Further arguments of `measure`, the same for all cases.
    out : path, optional
        A folder for ``results.csv``, the settings and the seeds. Each run is saved as it ends, and the same
        call resumes from there. A folder made with other arguments is refused, and so is one made by
        another `measure`: with other code, defaults, or values of the variables that it names.
    executor : concurrent.futures.Executor, optional
        Does the runs. For processes, `measure` must be a function at the top level of a module, and should
        count with ``threads=1``.
    progress : bool, optional
        Whether to show a progress bar on standard error. The default is to show it on a terminal or in a
        notebook.
    timeout : float, optional
        Seconds after which no run is started. Those under way are finished and saved, and then
        `TimeLimitError` is raised.
    check : bool
        False takes the runs in `out` for those of `measure`, after a change that you know to spoil none.

    Returns
    -------
    Results
        With the columns of the cases, ``repeat``, ``seed``, and those that `measure` returned.

    Examples
    --------
    >>> import polyregions as pr
    >>> def measure(rng, units):
    ...     return {"regions": pr.count_regions(pr.init.he(inputs=2, widths=[units], rng=rng))}
    >>> pr.experiments.sweep(measure, {"units": [3, 10]}, repeats=2)["regions"]
    array([ 7,  7, 56, 56])
    """
    assume(callable(measure), f"measure must be a function, not {quoted(measure)}")
    assume(
        out is None or hasattr(measure, "__name__"),
        f"a folder cannot record what a {type(measure).__name__} holds; "
        "pass a plain function as measure, and its fixed arguments as settings",
    )
    fixed = checked_row({} if settings is None else settings, "settings")
    name = getattr(measure, "__name__", "sweep")
    plan = Plan(name, fixed, _checked_cases(cases, fixed), integer("repeats", repeats), seed_of(rng))
    options = Options(executor=executor, progress=progress, timeout=timeout)
    folder = None if out is None else checked_path(out, "a folder")
    return carry_out(plan, partial(measure, **fixed), folder, options, partial(_made_by, measure, check))


def grid(**axes: Iterable[Any]) -> list[Row]:
    """Every combination, with the last axis changing fastest."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def seed_of(rng: int | np.random.Generator) -> int:
    return int(rng.integers(2**32)) if isinstance(rng, np.random.Generator) else integer("rng", rng, 0)


def carry_out(
    plan: Plan, measure: Measure, folder: Path | None, options: Options, guard: _Guard | None = None
) -> Results:
    """Do the runs that the folder lacks. Without `guard`, the plan's name says what measures them."""
    start = time.monotonic()

    def in_time() -> bool:
        return options.timeout is None or time.monotonic() - start < options.timeout

    def perform(keys: _Keys) -> Generator[Run, None, None]:
        tasks = (partial(_run, measure, plan.cases[case], case, repeat, seed) for case, repeat, seed in keys)
        return _finished(takewhile(lambda _: in_time(), tasks), options.executor, in_time)

    with ExitStack() as stack:
        journal = None if folder is None else stack.enter_context(open_journal(folder, plan))
        if journal is not None and guard is not None:
            stack.enter_context(guard(journal, perform))
        runs = [] if journal is None else journal.runs
        done = {(run.case, run.repeat) for run in runs}
        missing = (key for key in plan.runs() if key[:2] not in done)
        bar = stack.enter_context(closing(Bar(options.progress, " runs")))
        bar.total = len(plan)
        bar.show(len(runs))
        for run in stack.enter_context(closing(perform(missing))):
            (runs.append if journal is None else journal.add)(run)
            bar.show(len(runs))
        results = plan.results(runs)
        if not results.complete:
            kept = "" if folder is None else f"; they are kept in {folder}, and the same call resumes"
            raise TimeLimitError(
                f"stopped by the timeout of {options.timeout:g} s, after {len(runs):,} of {len(plan):,} runs"
                + kept
            )
        if folder is not None:
            results.save(folder / TABLE)
    return results


@contextmanager
def _made_by(measure: Measure, check: bool, journal: Journal, replay: _Replay) -> Iterator[None]:
    """Refuse the runs of another function, and record this one."""
    first = now = identity_of(measure)
    if check and journal.runs and now and any(known := journal.identities):
        first = known[0]
        for part in dict.fromkeys([*now, *first]):
            if all(identity.get(part) != now.get(part) for identity in known):
                raise _another_function(journal, f"{part} has changed")
    elif check:
        _check_by_replay(journal, replay)
    journal.record_function(first, now)
    try:
        yield
    finally:
        journal.record_function(first, identity_of(measure))


def _check_by_replay(journal: Journal, replay: _Replay) -> None:
    """Where a folder does not say what made it, a run of each case must come out as it did."""
    chosen, confirmed = {run.case: (run.case, run.repeat, run.seed) for run in journal.runs}.values(), 0
    with closing(replay(chosen)) as runs:
        for run in runs:
            if not journal.holds(run):
                raise _another_function(
                    journal, f"case {run.case}, repeat {run.repeat} now gives other values"
                )
            confirmed += 1
    if confirmed < len(chosen):
        raise TimeLimitError(
            f"stopped by the timeout while runs were done again, to confirm that {journal.folder} was made "
            "by this function; allow more time, or pass check=False if it was"
        )


def _another_function(journal: Journal, reason: str) -> InvalidInputError:
    return InvalidInputError(
        f"{journal.folder} was made by another function: {reason}; choose another folder, "
        "or pass check=False if its runs are still right"
    )


def _finished(
    tasks: Iterator[_Task], executor: Executor | None, in_time: Callable[[], bool]
) -> Generator[Run, None, None]:
    if executor is None:
        yield from (task() for task in tasks)
        return
    pending: set[Future[Run]] = set()
    try:
        while True:
            pending.update(executor.submit(task) for task in islice(tasks, _MOST_SUBMITTED - len(pending)))
            if not in_time():
                pending = {future for future in pending if not future.cancel()}
            if not pending:
                return
            done, pending = wait(pending, _POLL_SECONDS, FIRST_COMPLETED)
            # A failure comes last, so that the runs that ended beside it are kept.
            for future in sorted(done, key=lambda future: future.exception() is not None):
                yield future.result()
    finally:
        for future in pending:
            future.cancel()


def _run(measure: Measure, arguments: Row, case: int, repeat: int, seed: int) -> Run:
    start = time.process_time()
    try:
        returned = measure(np.random.default_rng(seed), **arguments)
        several = isinstance(returned, Iterable) and not isinstance(returned, Mapping | str)
        rows = [
            checked_row(row, "what measure returns", networks=True)
            for row in (returned if several else [returned])
        ]
        for name in (*arguments, *OWN_COLUMNS):
            fresh = all(name not in row for row in rows)
            assume(fresh, f"measure returns {name!r}, which is a column already; rename it")
    except Exception as error:
        error.add_note(f"in the case {arguments}, repeat {repeat}, seed {seed}")
        raise
    return Run(case, repeat, seed, round(time.process_time() - start, 6), rows)


def _checked_cases(cases: Any, settings: Row) -> list[Row]:
    if isinstance(cases, Mapping):
        assume(all(isinstance(name, str) for name in cases), "the keys of cases must be names")
        cases = grid(**{name: listed(f"cases[{name!r}]", values) for name, values in cases.items()})
    rows = [checked_row(case, f"case {index}") for index, case in enumerate(listed("cases", cases))]
    for name in {name for row in rows for name in row}:
        assume(
            name not in OWN_COLUMNS, f"the sweep adds the column {name!r} itself; rename that of the cases"
        )
        assume(name not in settings, f"{name!r} is both in the cases and in the settings")
    return rows
