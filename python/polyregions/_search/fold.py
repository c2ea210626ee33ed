"""Folding a question over all regions, under the options that all questions share."""

import os
from typing import Any

from .._base.errors import FormatError, StoppedError
from .._base.notices import warn
from .._geometry.chart import Chart
from .._network.network import Network
from .checkpoints import Checkpoint
from .fingerprint import fingerprint_of
from .job import Job
from .monitor import Monitor
from .options import Options
from .partial import ROOT, Answer, Partial
from .question import Question
from .slices import resume


def run(
    question: Question[Answer],
    network: Network,
    chart: Chart,
    options: Options,
    *,
    certified: bool = True,
    afresh: Answer | None = None,
) -> Answer:
    """Answer a question on a domain that is not empty. Only a search in one walk may be uncertified.

    `afresh` is an answer for no regions. The search starts again from that, whatever its checkpoint holds.
    """
    job = Job(question, network, chart_as_begun(question, network, chart, options))
    try:
        with Monitor(options, None if question.prunes else job.tree) as monitor:
            if options.executor is None and options.checkpoint is None and afresh is None:
                reached = _in_one_walk(job, monitor, certified)
            else:
                reached = _in_slices(job, monitor, afresh)
            return _final_answer(job, reached, monitor)
    except StoppedError as stop:
        stop.bounds = stop.bounds or question.widest_bounds()  # it was stopped while setting up
        if stop.bounds:
            stop.add_note("What was proved until then is in this error's `bounds`.")
        raise


def is_begun(question: Question[Any], network: Network, chart: Chart | None, options: Options) -> bool:
    """Whether the checkpoint holds this search."""
    if chart is None or options.checkpoint is None or not os.path.isfile(options.checkpoint):
        return False
    try:
        return bool(Checkpoint(options.checkpoint, fingerprint_of(question, network, chart)).load(network))
    except FormatError:
        return False


def chart_as_begun(question: Question[Any], network: Network, chart: Chart, options: Options) -> Chart:
    """Saved paths hold only for the domain that their search began on."""
    if chart.rounded is None or options.checkpoint is None or not os.path.isfile(options.checkpoint):
        return chart
    if is_begun(question, network, chart, options):
        return chart
    if (rounded := chart.rounded()) is None or not is_begun(question, network, rounded, options):
        return chart
    warn(
        f"{os.fspath(options.checkpoint)} was begun on the domain with its decimals rounded to doubles, and "
        "is finished on that; for the decimals themselves, choose another checkpoint"
    )
    return rounded


def _in_one_walk(job: Job[Answer], monitor: Monitor, certified: bool) -> Partial[Answer]:
    with monitor.setting_up():
        tree = job.tree()
    return tree.walk(
        job.question.answer,
        [ROOT],
        threads=monitor.options.thread_count,
        limit=monitor.regions_left(0),
        go_on=monitor.in_time,
        certified=certified,
        watch=lambda walk: monitor.show_bounds(lambda: job.question.caption(walk, None)),
    )


def _in_slices(job: Job[Answer], monitor: Monitor, afresh: Answer | None) -> Partial[Answer]:
    path = monitor.options.checkpoint
    with monitor.setting_up():
        fingerprint = job.fingerprint()  # an executor needs it too, and it counts as set-up
        checkpoint = None if path is None else Checkpoint(path, fingerprint)
        start = checkpoint and checkpoint.load(job.network) if afresh is None else Partial(afresh, 0, [ROOT])
        start = start or Partial(job.tree().walk(job.question.answer, []).answer, 0, [ROOT])  # of no regions
    return resume(job, start, monitor, checkpoint, reloads=afresh is None)


def _final_answer(job: Job[Answer], reached: Partial[Answer], monitor: Monitor) -> Answer:
    """A search that ended early, or went over its limit, raises instead, with the bounds that it proved."""
    try:
        monitor.check(reached.regions, finished=not reached.tasks)
    except StoppedError as stop:
        stop.bounds = job.bounds(reached)
        raise
    return reached.answer
