"""Work on threads, while the thread that started them watches the clock and receives Ctrl-C."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from threading import Event, Thread
from typing import Any, Generic, Self, TypeVar

Result = TypeVar("Result")

_POLL_SECONDS = 0.05


class Threads(Generic[Result]):
    """A thread for each task. The end of ``with`` tells them all to stop, and waits until they have.

    They are daemons if the caller is. Python would wait for a `ThreadPoolExecutor` before it exits, even so.
    """

    def __init__(self) -> None:
        self.stopping = Event()
        self._running: dict[Future[Result], Thread] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stopping.set()
        for thread in self._running.values():
            thread.join()

    def poll(self) -> None:
        """For a task to call between its steps."""
        if self.stopping.is_set():
            raise CancelledError

    def start(self, task: Callable[[Any], Result], argument: object) -> None:
        future: Future[Result] = Future()

        def run() -> None:
            try:
                future.set_result(task(argument))
            except BaseException as error:
                future.set_exception(error)

        (thread := Thread(target=run)).start()
        self._running[future] = thread

    def collect(self) -> list[Result]:
        """Wait briefly, and give the results of the tasks that have ended. Their errors are raised here."""
        done = wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done
        for future in done:
            self._running.pop(future).join()
        return [future.result() for future in done]

    def run_all(
        self, task: Callable[[Any], Result], arguments: Iterable[object], watch: Callable[[bool], object]
    ) -> None:
        """Call `watch` now and then, with whether all have ended."""
        for argument in arguments:
            self.start(task, argument)
        while self._running:
            self.collect()
            watch(not self._running)
