"""A certificate in the making: opened before a question is asked, and filled in once it has its answer."""

import gzip
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from typing import Any

from .._base.errors import InvalidInputError, TimeLimitError
from .._base.numbers import Array, Extended
from .._geometry.chart import Domain
from .._network.network import Network
from .._search.chores import Chores
from .._search.monitor import Monitor
from .._search.options import Options
from .._storage.atomic import PathLike, atomic_write, checked_path
from .circuit import Circuit
from .statement import Record, Union, domain_record, network_record, target_record
from .steps import Steps


@contextmanager
def certifying(path: PathLike, network: Network, options: Options) -> Iterator["Certificate"]:
    """The file appears if the block ends without an error."""
    name = checked_path(path, "a certificate")
    if options.checkpoint and os.path.realpath(name) == os.path.realpath(options.checkpoint):
        raise InvalidInputError("the certificate and the checkpoint need different files")
    if name.is_dir():
        raise InvalidInputError(f"a certificate is a file, but {str(name)!r} is a folder")
    with Monitor(options).setting_up():
        record = network_record(network)
    with ExitStack() as stack:
        file: Any = stack.enter_context(atomic_write(name))
        if name.name.lower().endswith(".gz"):
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        yield Certificate(record, file, options)


class Certificate:
    """One of its methods is called, once. Points are in the coordinates of results.

    The searches for a proof are imported when they are needed, so that start-up does not pay for them.
    """

    def __init__(self, network: Record, file: Any, options: Options) -> None:
        self._network, self._file, self._options = network, file, options

    def count(self, domain: Domain | None, regions: int) -> None:
        from .counting import prove_count

        stated = domain_record(domain, self._network["inputs"], is_count=True)
        with self._writing(stated, {"regions": regions}, f"the count of {regions:,}", regions) as steps:
            prove_count(Circuit(self._network, stated, [[]], is_count=True), regions, steps)

    def never(self, cases: Sequence[tuple[Domain | None, Union]]) -> None:
        from .refuting import prove_missed

        domains = [domain_record(domain, self._network["inputs"]) for domain, _ in cases]
        targets = [target_record(union) for _, union in cases]
        stated, claim = (domains[0], targets[0]) if len(cases) == 1 else (domains, targets)
        with self._writing(stated, {"never": claim}, "that there is no such point") as steps:
            for domain, target in zip(domains, targets, strict=True):
                prove_missed(Circuit(self._network, domain, target, is_count=False), steps, 1 / len(cases))

    def somewhere(self, domain: Domain | None, union: Union, point: Array) -> None:
        stated, target = domain_record(domain, self._network["inputs"]), target_record(union)
        with self._writing(stated, {"somewhere": target}, "a point") as steps:
            Circuit(self._network, stated, target, is_count=False)  # which refuses what is too large to check
            steps.write("point", point.tolist())

    def extreme(
        self, domain: Domain | None, output: int, sign: int, value: Extended, *witness: Array
    ) -> None:
        """The witness is a point with that value, a point and a ray if there is no bound, or nothing."""
        from .refuting import prove_missed

        stated = domain_record(domain, self._network["inputs"])
        kind, is_finite = "maximum" if sign > 0 else "minimum", isinstance(value, Fraction)
        claim = {kind: {"output": output, "value": value if is_finite else str(value)}}
        beyond = [(((output, Fraction(sign)),), -sign * Fraction(value), (), True)] if is_finite else []
        with self._writing(stated, claim, "the extreme") as steps:
            circuit = Circuit(self._network, stated, target_record([beyond]), is_count=False)
            for kind, vector in zip(("point", "ray"), witness, strict=False):
                steps.write(kind, vector.tolist())
            if sign * value < math.inf:
                prove_missed(circuit, steps)

    @contextmanager
    def _writing(self, domain: Any, claim: Record, answer: str, regions: int = 0) -> Iterator[Steps]:
        with Chores(self._options, "B").watched() as chores:
            steps = Steps(self._file, chores)
            try:
                steps.state(self._network, domain, claim)
                yield steps
            except TimeLimitError as stop:
                raise TimeLimitError(
                    f"{stop}, having found {answer} and written about {steps.done:.0%} of its certificate",
                    regions,
                ) from None
