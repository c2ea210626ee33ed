"""Recording every region, in chunks that are the same for any number of threads.

The walk refines its floats as it goes, so their last digits depend on what a thread has seen before. Here
each chunk is a fresh walk on one thread, and where a chunk ends depends on the tree alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from .. import _core
from .monitor import Monitor
from .options import Options
from .partial import ROOT, Partial
from .threads import Threads
from .tree import Tree

Record = TypeVar("Record")

_FIRST_CHUNK, _LARGEST_CHUNK = 256, 8192  # regions; small ones soon give every thread work


@dataclass(eq=False)
class _Chunk:
    tasks: Sequence[bytes]  # consecutive subtrees, of which it takes about `size` regions
    size: int
    regions: int = 0  # so far

    def followers(self, unfinished: Sequence[bytes]) -> list["_Chunk"]:
        middle, size = len(unfinished) // 2, min(2 * self.size, _LARGEST_CHUNK)
        return [_Chunk(tasks, size) for tasks in (unfinished[:middle], unfinished[middle:]) if tasks]


def record_all(
    record: Callable[[_core.Walk], Record],
    take: Callable[[Record], object],
    tree: Tree,
    options: Options,
    monitor: Monitor,
) -> int:
    """Record consecutive chunks that hold all regions, `take` each in order, and count the regions."""
    threads: Threads[tuple[_Chunk, Partial[Record]]] = Threads()

    def search(chunk: _Chunk) -> tuple[_Chunk, Partial[Record]]:
        def go_on(regions: int) -> bool:
            chunk.regions = regions
            return not threads.stopping.is_set()

        size = chunk.size if options.limit is None else min(chunk.size, int(options.limit))
        return chunk, tree.walk(record, chunk.tasks, limit=size, go_on=go_on)

    records: dict[bytes, Record] = {}
    regions, thread_count = 0, options.thread_count
    waiting = [_Chunk([ROOT], _FIRST_CHUNK)]
    running: list[_Chunk] = []
    with threads:
        while waiting or running:
            waiting.sort(key=lambda chunk: chunk.tasks[0], reverse=True)
            while waiting and len(running) < thread_count:
                running.append(waiting.pop())
                threads.start(search, running[-1])
            for chunk, partial in threads.collect():
                running.remove(chunk)
                records[chunk.tasks[0]] = partial.answer
                regions += partial.regions
                waiting += chunk.followers(partial.tasks)
            first_open = min((chunk.tasks[0] for chunk in waiting + running), default=None)
            for start in sorted(records):
                if first_open is None or start < first_open:
                    take(records.pop(start))
            monitor.check(regions + sum(chunk.regions for chunk in running), finished=first_open is None)
    return regions
