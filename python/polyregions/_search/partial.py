"""A search that is under way: the answer so far, and the subtrees that are left."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Answer = TypeVar("Answer")

ROOT = b""  # the task that stands for the whole tree


@dataclass(frozen=True)
class Partial(Generic[Answer]):
    """`answer` holds for `regions` regions, and the subtrees named by `tasks` hold all the others."""

    answer: Answer
    regions: int
    tasks: Sequence[bytes]
