"""The arguments that subcommands share: a network, its domain, and the options of a search."""

import argparse
import errno
import math
import os
import re
import sys
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from .._base.errors import InvalidInputError, quoted
from .._base.numbers import to_fraction
from .._geometry.box import Box
from .._geometry.chart import chart_of
from .._network.network import Network
from .._readers.load import DOMAIN_SUFFIXES, load, load_domains
from .._storage.reading import format_suffix

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

NUMBER_LISTS = ("--box", "--level")  # the options whose values are read by `numbers`

_EXACT = re.compile(r"[+-]?[0-9]+(/[0-9]+)?")
_LOOKS_NUMERIC = re.compile(
    r"[+-]?(\.?[0-9][0-9eE.,:/+\s-]*|(inf|infinity|nan)(:[0-9eE./+-]*)?)((?<=[:+-])(inf|infinity))?",
    re.IGNORECASE,
)


class _Ranges(NamedTuple):
    bounds: list[Fraction | float]
    paired: bool  # by colons


def gather_numbers(argv: Sequence[str]) -> list[str]:
    """Rewrite ``--box -1e3 inf`` as the one word ``--box=-1e3 inf``.

    Otherwise argparse would take -1e3 for an option, and a file name after the numbers for one more number.
    """
    words: list[str] = []
    for word in argv:
        if words and words[-1].partition("=")[0] in NUMBER_LISTS and _LOOKS_NUMERIC.fullmatch(word):
            words[-1] += (" " if "=" in words[-1] else "=") + word
        else:
            words.append(word)
    return words


def numbers(text: str) -> list[Fraction | float]:
    """Integers and ratios are exact, and a decimal is the nearest double."""
    values: list[Fraction | float] = []
    for word in text.split():
        try:
            values.append(to_fraction(word) if _EXACT.fullmatch(word) else float(word))
        except InvalidInputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        except ValueError:
            values.append(math.nan)
        if values[-1] != values[-1]:
            raise argparse.ArgumentTypeError(
                f"{quoted(word)} is not a number; write them with spaces between, like -1 0.5 1/3 inf"
            )
    return values


def add_network_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the network: a .npz, .json, .onnx or .nnet file")
    group = parser.add_argument_group(
        "domain", "By default the box in FILE, or the whole space if it has none."
    )
    add_domain_arguments(group)
    add_reading_arguments(parser)


def add_domain_arguments(group: "argparse._ArgumentGroup") -> "argparse._MutuallyExclusiveGroup":
    choice = group.add_mutually_exclusive_group()
    choice.add_argument(
        "--box",
        type=_ranges,
        action="append",
        metavar="LOW:HIGH",
        help="one range for all inputs, or one for each in turn: --box -50:50, --box 0:1 -inf:1/3; "
        "spaces may replace the colons where that is not ambiguous",
    )
    choice.add_argument("--domain", metavar="FILE", help="a .vnnlib, .npz, .json or .nnet file")
    return choice


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-normalize",
        dest="normalize",
        action="store_false",
        help="leave out the scaling of inputs and outputs that a .nnet file describes",
    )
    parser.add_argument(
        "--clip",
        action=argparse.BooleanOptionalAction,
        help="make a .nnet file's clipping of inputs part of the layers, or drop it; "
        "by default, the domain must stay within the file's range",
    )
    parser.add_argument(
        "--no-check",
        dest="check",
        action="store_false",
        help="do not compare an ONNX import with its source on random inputs",
    )


def read_network(args: argparse.Namespace) -> Network:
    """The file, read as `add_reading_arguments` asked for."""
    return load(args.file, normalize=args.normalize, clip=args.clip, check=args.check)


def read_network_and_domains(args: argparse.Namespace) -> tuple[Network, list[Any]]:
    """What `add_network_arguments` asked for. Only a property that is a union has several domains."""
    network = read_network(args)
    if args.box is not None:
        return network, [_box(args.box, network.inputs)]
    if args.domain is None and format_suffix(args.file) not in DOMAIN_SUFFIXES:
        return network, [None]
    path = args.file if args.domain is None else args.domain
    domains = load_domains(path, normalize=args.normalize)
    if domains[0] is None and args.domain is not None:
        raise InvalidInputError(f"{path} holds no box: it needs the keys lower and upper")
    try:
        for domain in domains:
            network._chart_of(domain)
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}") from None
    return network, domains


def read_network_and_domain(args: argparse.Namespace) -> tuple[Network, Any]:
    network, domains = read_network_and_domains(args)
    if len(domains) > 1:
        raise InvalidInputError(
            f"{args.domain}: its inputs are a union of {len(domains):,} sets, and this command takes one; "
            "give that one with --box"
        )
    return network, domains[0]


def _ranges(text: str) -> _Ranges:
    words = text.split()
    paired = any(":" in word for word in words)
    if paired and not all(re.fullmatch("[^:]+:[^:]+", word) for word in words):
        raise argparse.ArgumentTypeError("with colons, write every range as LOW:HIGH, like 0:1 -inf:1/3")
    return _Ranges(numbers(text.replace(":", " ")), paired)


def _box(given: list[_Ranges], inputs: int) -> Box:
    if len(given) > 1:
        raise InvalidInputError("give --box once, with all ranges after it, like --box 0:1 2:3")
    bounds, paired = given[0]
    if len(bounds) not in (2, 2 * inputs):
        raise InvalidInputError(
            f"--box takes LOW:HIGH once, or once for each of the network's {inputs} inputs, "
            f"but the number of values is {len(bounds)}"
        )
    if len(bounds) > 2 and not paired:
        _check_pairing(bounds)
    bounds = bounds * (2 * inputs // len(bounds))
    return Box(bounds[0::2], bounds[1::2])


def _check_pairing(bounds: list[Fraction | float]) -> None:
    """Refuse numbers that, with the lower bounds first, make another box with as many free inputs."""
    half = len(bounds) // 2
    in_turn = list(zip(bounds[0::2], bounds[1::2], strict=True))
    lower_first = list(zip(bounds[:half], bounds[half:], strict=True))

    def dimension(sides: list[tuple[Fraction | float, Fraction | float]]) -> int:
        return sum(a < b for a, b in sides) if all(a <= b for a, b in sides) else -1

    if in_turn != lower_first and dimension(lower_first) >= max(dimension(in_turn), 0):
        first, second = (" ".join(f"{a}:{b}" for a, b in sides) for sides in (in_turn, lower_first))
        other = f", or else --box {first}" if dimension(in_turn) >= 0 else ""
        raise InvalidInputError(
            f"--box takes a range for each input in turn, but these may be the lower bounds and then the "
            f"upper ones; if so, write --box {second}{other}"
        )


def add_search_arguments(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("search")
    group.add_argument("--threads", type=int, metavar="N", help="by default, all available cores")
    group.add_argument("--timeout", type=float, metavar="SECONDS", help="stop after this long")
    group.add_argument("--limit", type=int, metavar="N", help="stop if there are more than N regions")
    group.add_argument(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show progress on standard error; by default, if that is a terminal",
    )
    return group


def add_file_arguments(search: "argparse._ArgumentGroup") -> None:
    search.add_argument("--certificate", metavar="FILE", help="write a proof, for polyregions check")
    search.add_argument("--checkpoint", metavar="FILE", help="keep the state here, and resume from it")


def check_folder_of(path: str) -> None:
    """That a file cannot be written there should show now, not after a long search."""
    if not Path(path).parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)


def search_options(args: argparse.Namespace) -> dict[str, Any]:
    """What `add_search_arguments` asked for, as the keyword arguments of a question."""
    progress = sys.stderr.isatty() if args.progress is None else args.progress
    return {"threads": args.threads, "timeout": args.timeout, "limit": args.limit, "progress": progress}


def dimension_of(domain: Any, network: Network) -> int:
    """The dimension of a domain; -1 if it is empty."""
    chart = chart_of(domain, network.inputs)
    return -1 if chart is None else chart.dimension
