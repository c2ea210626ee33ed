"""What a preimage with strict conditions needs before its search, as a decision region has them."""

import os
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._algebra.sparse import compress
from .._base.errors import FormatError
from .._base.numbers import to_fractions
from .._geometry.chart import Chart
from .._network.layers import Linear
from .._network.network import Network
from .._search.checkpoints import Checkpoint
from .._search.fingerprint import fingerprint_of
from .._search.partial import ROOT, Answer, Partial
from .._search.question import Question
from .._storage.atomic import PathLike
from .targets import Alternatives, Target


def without_hopeless(target: Target) -> Target:
    """Less the alternatives in which an output must beat a copy of itself.

    No bound can show that two outputs are equal, so the search would look at every region in which they lead.
    """
    strict = {output for conditions in target.alternatives for output, is_strict in conditions if is_strict}
    hopeless = {(output, True) for output in _always_zero(target.network, strict)}
    return replace(target, alternatives=tuple(filter(hopeless.isdisjoint, target.alternatives)))


def _always_zero(network: Network, outputs: set[int]) -> list[int]:
    """Those of a target's outputs that the dense linear layer before it shows to be zero."""
    if not outputs or len(network) < 2:
        return []
    scores, conditions = network.layers[-2:]
    matrix = scores._matrix
    if not isinstance(scores, Linear) or not isinstance(matrix, np.ndarray) or conditions.sources:
        return []
    indptr, columns, weights = compress(conditions.weights)
    constants = to_fractions(conditions.biases)

    def is_zero(output: int) -> bool:
        terms = slice(indptr[output], indptr[output + 1])
        factors, read = to_fractions(weights[terms]), columns[terms]
        return factors @ to_fractions(scores.biases[read]) + constants[output] == 0 and all(
            factors @ to_fractions(column) == 0 for column in matrix[read].T
        )

    return list(filter(is_zero, outputs))


def adopt_tied_checkpoint(
    path: PathLike,
    question: Question[Answer],
    asking: Callable[[Alternatives], Question[Answer]],
    nothing: Answer,
    target: Target,
    chart: Chart,
) -> None:
    """Make a checkpoint of release 0.2.0, which gave ties to every class, into one of this question.

    Where that search found `nothing`, this one would find nothing either, and goes on. Anything that it did
    find may be a tie, and then this starts again. The regions that it looked at still count.
    """
    with_ties = tuple(tuple((output, False) for output, _ in row) for row in target.alternatives)
    if with_ties == target.alternatives or not os.path.isfile(path):
        return
    try:
        saved = Checkpoint(path, fingerprint_of(asking(with_ties), target.network, chart)).load()
    except FormatError:
        return  # it is this question's own, or the search will say what is wrong with it
    if saved is not None:
        own = Checkpoint(path, fingerprint_of(question, target.network, chart))
        with own.held():
            own.save(saved if saved.answer == nothing else Partial(nothing, saved.regions, [ROOT]))
