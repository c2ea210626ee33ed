"""Searching in slices of time, so that the work can be saved between them, or handed to an executor."""

import math
from dataclasses import replace

from .checkpoints import Checkpoint
from .clock import TimeSlice
from .coordinator import Coordinator
from .job import Job
from .monitor import Monitor
from .partial import ROOT, Answer, Partial


def resume(
    job: Job[Answer],
    partial: Partial[Answer],
    monitor: Monitor,
    checkpoint: Checkpoint | None,
    *,
    reloads: bool = False,
) -> Partial[Answer]:
    """Search on until the tasks end or the monitor forbids it.

    With `reloads`, what the checkpoint holds once it is locked replaces `partial`.
    """
    if not partial.tasks:
        return partial
    if monitor.options.executor is None:
        with monitor.setting_up(partial.regions):
            job.tree()
    if checkpoint is None:
        return _search_on(job, partial, monitor, None)
    while True:  # again only if the program's own handler of SIGTERM lets it go on
        with monitor.putting_off_sigterm(), checkpoint.held():
            if reloads:  # another process may have held it until now
                partial = checkpoint.load(job.network) or partial
            checkpoint.save(partial)  # a path that cannot be written should fail before the work, not after
            partial = _search_on(job, partial, monitor, checkpoint)
        if not partial.tasks or not monitor.allows(partial.regions):
            return partial


def _search_on(
    job: Job[Answer], partial: Partial[Answer], monitor: Monitor, checkpoint: Checkpoint | None
) -> Partial[Answer]:
    if job.question.branches and list(partial.tasks) != [ROOT]:
        partial = replace(partial, tasks=job.tree().own(partial.tasks))
    if (executor := monitor.options.executor) is not None:
        return Coordinator(executor, job, partial, monitor).run(checkpoint)
    while partial.tasks and monitor.allows(partial.regions):
        seconds = math.inf if checkpoint is None else checkpoint.seconds_until_due
        partial = _advance(job, partial, monitor, seconds)
        if checkpoint is not None:
            checkpoint.save(partial)
    return partial


def _advance(job: Job[Answer], partial: Partial[Answer], monitor: Monitor, seconds: float) -> Partial[Answer]:
    """Search on in this process for one slice of time."""
    later = job.tree().walk(
        lambda walk: job.question.improve(walk, partial.answer),
        partial.tasks,
        threads=monitor.options.thread_count,
        limit=monitor.regions_left(partial.regions),
        go_on=lambda regions: monitor.in_time(partial.regions + regions),
        time_slice=TimeSlice(seconds),
        watch=lambda walk: monitor.show_bounds(lambda: job.question.caption(walk, partial.answer)),
    )
    return Partial(
        job.question.combine(partial.answer, later.answer), partial.regions + later.regions, later.tasks
    )
