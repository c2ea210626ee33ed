"""A long list of searches, done in order: its timeout, its progress bar, and how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from .._base.polling import PolledBy
from .checkpoints import Checkpoint
from .fingerprint import Fingerprint
from .monitor import Monitor
from .options import Options
from .partial import Partial
from .progress import Bar


class Tally:
    """Counts the sets of inputs that are `done`. With a `fingerprint`, a checkpoint keeps the count."""

    def __init__(self, total: int, options: Options, fingerprint: Callable[[], Fingerprint] | None) -> None:
        self.done = 0
        self._total, self._options, self._fingerprint = total, options, fingerprint

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within this, `poll` stops on time."""
        path, monitor, checkpoint = self._options.checkpoint, Monitor(self._options), None
        bar = Bar(self._options.progress if self._total > 1 else False, unit=" sets")
        bar.total = self._total

        def listen() -> None:
            bar.show(self.done)
            if checkpoint is not None and checkpoint.seconds_until_due <= 0:
                checkpoint.save(Partial(self.done, 0, []))
            monitor.check_set_up()

        with closing(bar), PolledBy(listen), ExitStack() as stack:
            if path is not None and self._fingerprint is not None:
                opened = Checkpoint(path, self._fingerprint())
                stack.enter_context(opened.held())
                if saved := opened.load():
                    self.done = saved.answer
                checkpoint = opened
                stack.callback(lambda: opened.save(Partial(self.done, 0, [])))
            yield
