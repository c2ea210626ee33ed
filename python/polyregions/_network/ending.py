"""What a model does after its last piecewise-linear layer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from .._algebra.sparse import SparseMatrix
from .._base.display import one_line
from .._base.errors import InvalidInputError
from .._base.numbers import Array, Floats, read_only
from . import maps
from .layers import Linear
from .maps import Chain


class Head(NamedTuple):
    """Consecutive outputs that come from one chain of maps."""

    chain: Chain
    rows: Array  # the values that enter each row; a row has just one, unless the chain reads rows
    picks: Array  # the outputs, among the flat results of all rows

    @property
    def results(self) -> int:
        """Of each row."""
        return maps.results_of(self.chain, self.rows.shape[1])

    @property
    def score_rows(self) -> Array:
        """The row of each of its scores. An output has one score, but a label has its whole row."""
        if maps.is_label(self.chain):
            return np.repeat(np.arange(len(self.rows)), self.rows.shape[1])
        return self.picks // self.results


class Entry(NamedTuple):
    """One output: result number `slot` of a chain, on the values in `row`."""

    chain: Chain
    row: tuple[int, ...]
    slot: int

    def compares_with(self, other: "Entry") -> bool:
        """Whether the two are in the order of their own scores."""
        return self.chain == other.chain and (len(self.row) == 1 or self.row == other.row)


@dataclass(frozen=True, eq=False)
class Ending:
    """Its heads give the model's outputs in turn, from *values*.

    The values are usually the network's scores. But a model may return only a part of a softmax. Then the
    network's last layer picks the scores of that part, and the values, called `hidden`, are those before it.
    """

    heads: tuple[Head, ...]
    hidden: bool = False

    @classmethod
    def of(cls, text: str, scores: int) -> "Ending":
        """One chain on all the scores."""
        chain = maps.parsed(text)
        rows = np.arange(scores).reshape((1, -1) if maps.reads_rows(chain) else (-1, 1))
        return cls((Head(chain, rows, np.arange(len(rows) * maps.results_of(chain, rows.shape[1]))),))

    def __post_init__(self) -> None:
        for head in self.heads:
            read_only(head.rows), read_only(head.picks)

    def check_fits(self, values: int, scores: int) -> None:
        for head in self.heads:
            _check_head(head, values)
        if self.scores != scores:
            raise InvalidInputError(f"the ending has {self.scores} scores, but the last layer gives {scores}")

    @property
    def outputs(self) -> int:
        return self._firsts[-1]

    @property
    def scores(self) -> int:
        return sum(len(head.score_rows) for head in self.heads)

    def part(self, chosen: Array) -> "Ending | None":
        """The outputs that read the values in a mask, on those alone. None if one also reads others."""
        heads = []
        for head in self.heads:
            if ((inside := chosen[head.rows]) != inside[:, :1]).any():
                return None
            kept, (rows, slots) = inside[:, 0], np.divmod(head.picks, head.results)
            picks = ((kept.cumsum() - 1)[rows] * head.results + slots)[kept[rows]]
            heads += [Head(head.chain, (chosen.cumsum() - 1)[head.rows[kept]], picks)] if kept.any() else []
        return Ending(tuple(heads), self.hidden)

    @property
    def is_plain(self) -> bool:
        """Whether its name says it all."""
        return len(self.heads) == 1 and self == Ending.of(str(self), self.heads[0].rows.size)

    def __call__(self, values: Array) -> Floats:
        """For a batch of flat values."""
        return np.hstack(
            [maps.apply(h.chain, values[:, h.rows])[:, *np.divmod(h.picks, h.results)] for h in self.heads]
        )

    def entry(self, output: int) -> Entry:
        k = int(np.searchsorted(self._firsts, output, side="right")) - 1
        chain, rows, picks = head = self.heads[k]
        row, slot = divmod(int(picks[output - self._firsts[k]]), head.results)
        return Entry(chain, tuple(rows[row].tolist()), slot)

    def shared_chain(self, scores: Sequence[int]) -> Chain | None:
        """The chain of some scores, if the model has the same class as the largest of them."""
        chains, rows, first = set(), set(), 0
        for head in self.heads:
            owners = head.score_rows
            chosen = {int(owners[k - first]) for k in scores if first <= k < first + len(owners)}
            first += len(owners)
            chains |= {head.chain} if chosen else set()
            if maps.reads_rows(head.chain) or maps.is_label(head.chain):
                rows |= {head.rows[row].tobytes() for row in chosen}
        return chains.pop() if len(chains) == 1 and len(rows) <= 1 else None

    @cached_property
    def _firsts(self) -> list[int]:
        return [0, *accumulate(len(head.picks) for head in self.heads)]

    def _key(self) -> Iterable[Any]:
        return self.hidden, [(chain, rows.tolist(), picks.tolist()) for chain, rows, picks in self.heads]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ending) and self._key() == other._key()

    def __str__(self) -> str:
        return "; ".join(maps.text_of(head.chain) for head in self.heads)

    def literal(self) -> str:
        """For a repr. A name that would give another ending is not shown as code."""
        return repr(str(self)) if self.is_plain else f"<{one_line(str(self))}>"

    def to_entries(self) -> dict[str, Any]:
        """What a file or a pickle holds."""
        entries: dict[str, Any] = {"ending": str(self)}
        if not self.is_plain:
            entries["ending_hidden"] = int(self.hidden)
            for k, head in enumerate(self.heads):
                entries |= {f"ending{k}_rows": head.rows, f"ending{k}_picks": head.picks}
        return entries


def ending_from(given: Any, scores: int) -> Ending:
    """From its name; or from all its entries, as files and pickles hold them."""
    if isinstance(given, Ending):
        return given
    entries = given if isinstance(given, dict) else {"ending": given}
    if not isinstance(text := entries["ending"], str):
        raise InvalidInputError(f"an ending is a name such as 'softmax', not {type(text).__name__}")
    if len(entries) == 1:
        return Ending.of(text, scores)
    texts = text.split(";")
    expected = {"ending", "ending_hidden"}
    expected |= {f"ending{k}_{part}" for k in range(len(texts)) for part in ("rows", "picks")}
    if odd := sorted(expected ^ entries.keys()):
        raise InvalidInputError(f"the key {odd[0]} is {'missing' if odd[0] in expected else 'of no head'}")
    heads = (
        Head(maps.parsed(text), entries[f"ending{k}_rows"], entries[f"ending{k}_picks"])
        for k, text in enumerate(texts)
    )
    return Ending(tuple(heads), bool(np.any(entries["ending_hidden"])))


def picking_layer(scores: int, values: int) -> Linear:
    """The last layer before an ending whose values are hidden."""
    return Linear(SparseMatrix((scores, values), np.arange(scores + 1), np.arange(scores), np.ones(scores)))


def _check_head(head: Head, values: int) -> None:
    chain, rows, picks = head
    name = maps.text_of(chain)
    if rows.ndim != 2 or picks.ndim != 1 or not (rows.size and picks.size):
        raise InvalidInputError(f"{name} needs a matrix of rows and a list of picks")
    if (rows.shape[1] > 1) != maps.reads_rows(chain) or head.results > rows.shape[1]:
        raise InvalidInputError(f"{name} cannot be applied to rows of length {rows.shape[1]}")
    if min(rows.min(), picks.min()) < 0 or rows.max() >= values or picks.max() >= len(rows) * head.results:
        raise InvalidInputError(f"{name} reads values or picks results that there are not")
    if not maps.has_all_names(chain, rows.shape[1]):
        raise InvalidInputError(f"{name} has too few names for its labels")
