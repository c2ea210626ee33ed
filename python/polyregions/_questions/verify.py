"""Proving or refuting the property in a VNN-LIB file."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from typing import Unpack

import numpy as np

from .._base.arguments import flag
from .._base.display import brief, short_fields
from .._base.errors import InvalidInputError, TimeLimitError, UnsupportedError
from .._base.notices import check_shape
from .._base.numbers import Array, ieee, read_only, to_floats, to_fractions
from .._base.polling import poll
from .._certificates.certificate import certifying
from .._geometry.box import Box
from .._geometry.chart import Vector
from .._geometry.polyhedron import Polyhedron
from .._network.input_range import input_outside
from .._network.network import Network, check_network, checked_chart
from .._network.twins import without_twins
from .._readers.vnnlib.property import Case, Property, Row
from .._readers.vnnlib.read import read_property
from .._search.clock import Clock
from .._search.fingerprint import fingerprint_of_list
from .._search.fold import is_begun
from .._search.keywords import SearchKeywords, spelled_out
from .._search.monitor import Monitor
from .._search.options import Options
from .._search.tally import Tally
from .._storage.atomic import PathLike
from .box_proofs import Proof, proofs
from .targets import Condition, PreimagePoint, Target
from .translation import Union, enclosures, find, is_met, not_certifiable

# These choose how a verdict is reached, and never which.
_MANY_CASES = 8  # from which one more set-up for all pays
_QUICK_STEPS = 32  # of a proof by bounds, which cost about as much as starting a search
_FEW_INPUTS, _WIDE_LAYER = 10, 100
_TURNS = (0.1, 0.4, 1.6, 6.4)  # seconds of searching; halving gets twice as many
_LONGEST_HALVING = 60  # seconds that it may seem to need


@short_fields
@dataclass(frozen=True, eq=False)
class Verdict:
    """What `verify` found. As a truth value it is `holds`.

    Attributes
    ----------
    holds : bool
        True is a proof.
    counterexample : ndarray of Fractions, or None
        If the property fails, a flat input at which it does.

    Examples
    --------
    >>> import pathlib
    >>> import polyregions as pr
    >>> _ = pathlib.Path("zero.vnnlib").write_text(
    ...     "(declare-const X_0 Real) (declare-const Y_0 Real) (assert (<= Y_0 0))")
    >>> verdict = pr.verify(pr.Network([pr.Abs([[2]], [-1])]), "zero.vnnlib")
    >>> bool(verdict), verdict.counterexample.tolist()
    (False, [Fraction(1, 2)])
    """

    holds: bool
    counterexample: Array | None

    def __bool__(self) -> bool:
        return self.holds


@spelled_out
def verify(
    network: Network,
    property: PathLike,
    *,
    real: bool = False,
    certificate: PathLike | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Verdict:
    """Prove the property in a VNN-LIB file, or find a counterexample.

    The file describes inputs and outputs that must not occur together, by any ``and`` and ``or`` of linear
    constraints. Strict ones are strict. The verdict is about the network in real arithmetic, not about any
    floating-point evaluation of it. A counterexample has been checked exactly. It is made of float32 numbers
    if rounding to those keeps it one.

    The outputs are the model's, after any `Network.ending`. A constraint may then bound one output, or
    compare two of one head. Others raise `UnsupportedError`, as does a threshold that cannot be decided.

    Parameters
    ----------
    network : Network
    property : path
        A file of VNN-LIB 1 or 2, which may be gzipped. For a property that is not in a file, ask
        ``preimage(network, domain, target=unsafe).point()``.
    real : bool
        A property of VNN-LIB 2 whose variables have a float type is about rounded arithmetic, and is refused.
        This asks for its verdict over the real numbers instead.
    certificate : path, optional
        As for `count_regions`, for either verdict. After an ending it is about the values before that, and is
        refused if the property has an irrational threshold on them.
    threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`. A union of several sets of inputs is searched one set at a time. `limit` then
        holds for each, and each has a checkpoint of its own, with ``.1``, ``.2`` and so on after the name.
        Among 8 sets or more, boxes that bounds prove safe need no search, and a file that ends in ``.safe``
        keeps how many sets are done. The timeout includes reading the property.

    Examples
    --------
    >>> import pathlib
    >>> import polyregions as pr
    >>> _ = pathlib.Path("small.vnnlib").write_text('''
    ...     (declare-const X_0 Real) (declare-const Y_0 Real)
    ...     (assert (and (>= X_0 -1) (<= X_0 2)))
    ...     (assert (> Y_0 2))''')
    >>> pr.verify(pr.Network([pr.Abs([[1]])]), "small.vnnlib").holds
    True
    >>> pr.verify(pr.Network([pr.Abs([[1]], [1e-300])]), "small.vnnlib").counterexample.tolist()
    [Fraction(2, 1)]
    """
    options = Options(**keywords)
    check_network(network)
    if not isinstance(property, str | os.PathLike):
        raise InvalidInputError(
            f"a property is the path of a VNN-LIB file, not {type(property).__name__}; "
            "for sets that you have built, ask preimage(network, domain, target=unsafe).point()"
        )
    real = flag("real", real)
    return verify_property(
        network, read_in_time(property, options), options, real=real, certificate=certificate
    )


def read_in_time(path: PathLike, options: Options) -> Property:
    with Monitor(options).setting_up():
        return read_property(path)


def verify_property(
    network: Network, stated: Property, options: Options, *, real: bool, certificate: PathLike | None = None
) -> Verdict:
    stated.check_fits(network)
    if not real:
        stated.check_is_real()
    if certificate is None:
        return _verdict(network, stated, options)
    cases = cases_on_values(network, stated)
    with certifying(certificate, network, options) as proof:
        verdict = _verdict(network, stated, options.for_part())
        if (x := verdict.counterexample) is None:
            proof.never(cases)
        else:
            values = network._values.exact(x)
            proof.somewhere(*next(c for c in cases if c[0].contains(x) and is_met(c[1], list(x), values)), x)
    return verdict


def cases_on_values(network: Network, stated: Property) -> list[tuple[Box | Polyhedron, Union]]:
    """The property as a certificate states it. One that contradicts itself has an empty target."""
    sides = [(case.domain, *next(enclosures(network, _union(case)))) for case in stated.cases]
    if any(outer != inner for _, outer, inner in sides):
        raise not_certifiable(network)
    whole = Box(np.full(network.inputs, -np.inf), np.inf)
    return [(domain, outer) for domain, outer, _ in sides] or [(whole, [])]


def _verdict(network: Network, stated: Property, options: Options) -> Verdict:
    cases = stated.cases
    fingerprint = partial(fingerprint_of_list, "SafeSets", network, map(_description, cases))
    tally = Tally(len(cases), options.for_part(".safe"), fingerprint if len(cases) >= _MANY_CASES else None)
    try:
        with tally.running():
            merged = cache(partial(without_twins, network))
            for case, proof in _with_proofs(network, merged, cases[tally.done :]):
                if not (proof and _is_quickly_complete(proof)):
                    own = options.for_part(f".{tally.done + 1}" if len(cases) > 1 else "")
                    rounded = partial(stated.rounded_case, tally.done)
                    if (x := _violation_in_turns(network, merged, case, proof, own, rounded)) is not None:
                        return Verdict(False, brief(read_only(x)))
                tally.done += 1
                if tally.done < len(cases):
                    poll()
    except TimeLimitError as stop:
        raise TimeLimitError(
            f"stopped by the timeout of {options.timeout:g} s, "
            f"with {tally.done:,} of {len(cases):,} sets of inputs proved safe",
            stop.regions,
        ) from None
    return Verdict(True, None)


def _description(case: Case) -> tuple[object, ...]:
    constraints = case.domain._constraints
    return constraints.lower, constraints.upper, tuple(constraints.rows), case.alternatives


def _with_proofs(
    network: Network, merged: Callable[[], Network], cases: Sequence[Case]
) -> Iterator[tuple[Case, Proof | None]]:
    """Where there are many, those that bounds may settle share one set-up."""
    claims = [_claim(network, case) if len(cases) >= _MANY_CASES else None for case in cases]
    attempts = proofs(merged()._values, [claim for claim in claims if claim]) if any(claims) else iter(())
    return ((case, claim and next(attempts)) for case, claim in zip(cases, claims, strict=True))


def _claim(network: Network, case: Case) -> tuple[Box, Union] | None:
    """A box and what its values must miss, unless the case needs more than bounds or is to be refused."""
    poll()
    box, allowed = case.domain, network.input_range
    if not isinstance(box, Box) or not np.isfinite(to_floats(np.append(box.lower, box.upper))).all():
        return None
    if allowed is not None and input_outside(allowed, box, box._chart()) is not None:
        return None
    try:
        check_shape("a point of the Box", box._shape, network.input_shape)
        return box, next(enclosures(network, _union(case)))[0]
    except (InvalidInputError, UnsupportedError):
        return None


def _is_quickly_complete(proof: Proof) -> bool:
    return not all(proof.step() for _ in range(_QUICK_STEPS)) and proof.is_complete


def _violation_in_turns(
    network: Network,
    merged: Callable[[], Network],
    case: Case,
    proof: Proof | None,
    options: Options,
    rounded: Callable[[], Case | None],
) -> Array | None:
    """A search cuts a wide layer into very many cells, where halving a few inputs may soon be done.

    Neither can be known to win. So they take ever longer turns, for as long as halving keeps a fair pace.
    """
    if case.domain.dimension > _FEW_INPUTS or max(layer.units for layer in network.layers) < _WIDE_LAYER:
        return _violation(network, case, options, rounded)
    searched = network if options.checkpoint else merged()  # saved paths name the units as they are given
    halving = 0.0
    for seconds in _TURNS:
        if Monitor(options).seconds_left <= seconds or not (claim := _claim(network, case)):
            break
        with suppress(TimeLimitError):
            return _violation(searched, case, replace(options, timeout=seconds, executor=None), rounded)
        proof, clock = proof or next(proofs(merged()._values, [claim])), Clock()
        while (goes_on := proof.step()) and clock.seconds < 2 * seconds:
            pass
        if proof.is_complete:
            return None
        halving += clock.seconds
        if not goes_on or halving > proof.share * _LONGEST_HALVING:
            break
    return _violation(searched, case, options, rounded)


def _violation(
    network: Network, case: Case, options: Options, rounded: Callable[[], Case | None]
) -> Array | None:
    """`rounded` gives the case with its decimals rounded to doubles, as an old checkpoint may hold it."""
    network = network._clipping_for(case.domain)
    if (chart := checked_chart(network, case.domain)) is None:
        return None
    is_another = (
        options.checkpoint and os.path.isfile(options.checkpoint) and not _is_begun(network, case, options)
    )
    if is_another and (begun := rounded()) is not None and _is_begun(network, begun, options):
        # Its counterexample may hold for the decimals too, but its proof says nothing of them.
        x, (_, inner) = _violation(network, begun, options, rounded), next(enclosures(network, _union(case)))
        if x is not None and (x := _checked(network, case, inner, tuple(x))) is not None:
            return x
        options = options.for_part(".decimals")
    if (found := find(network, chart, _union(case), options)) is None:
        return None
    if (x := _checked(network, case, found[1], chart.to_input(found[0]))) is None:
        raise AssertionError("a counterexample failed its exact check; please report this")
    return x


def _is_begun(network: Network, case: Case, options: Options) -> bool:
    target = Target.of(network._values, next(enclosures(network, _union(case)))[0])
    return is_begun(PreimagePoint(target.alternatives), target.network, case.domain._chart(), options)


def _checked(network: Network, case: Case, inner: Union, x: Vector) -> Array | None:
    """The simplest point near x that is a counterexample, if any is."""
    for point in _roundings(np.array(x, dtype=object), case.domain):
        if case.domain.contains(point) and is_met(inner, list(point), network._values.exact(point)):
            return point
    return None


def _union(case: Case) -> Union:
    return [list(map(_condition, rows)) for rows in case.alternatives]


def _condition(row: Row) -> Condition:
    outputs, inputs = (tuple((i, -c) for i, c in terms) for terms in (row.outputs, row.inputs))
    return Condition(outputs, row.bound, inputs, row.strict)


def _roundings(x: Array, domain: Box | Polyhedron) -> Iterator[Array]:
    """In float32, in float64, and as it is."""
    constraints = (Polyhedron.from_box(domain) if isinstance(domain, Box) else domain)._constraints
    for kind in (np.float32, np.float64):
        rounded = _rounded(x, kind)
        if not np.isfinite(rounded).all():
            continue
        point = to_fractions(rounded.astype(float))
        for i, sign, bound in constraints.bounds():
            if sign * (point[i] - bound) < 0 and abs(rounded[i]) < np.finfo(kind).max:
                point[i] = Fraction(float(np.nextafter(rounded[i], kind(sign * np.inf))))
        # An input that the property fixes may have no such value, and stays as it is.
        for i, sign, bound in constraints.bounds():
            if sign * (point[i] - bound) < 0:
                point[i] = x[i]
        yield point
    yield x


@ieee
def _rounded(x: Array, kind: type[np.floating]) -> Array:
    with np.errstate(over="ignore"):
        return to_floats(x).astype(kind)
