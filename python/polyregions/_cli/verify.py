"""``polyregions verify``."""

import argparse
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction
from math import prod

from .._base.errors import RegionLimitError, TimeLimitError
from .._network.network import Network
from .._questions.verify import verify_property
from .._readers.load import load
from .._readers.vnnlib.property import Property, Tensor
from .._readers.vnnlib.read import read_property
from .._search.clock import Clock
from .._search.options import Options
from .._storage.atomic import atomic_write
from . import arguments
from .outputs import standard_stream

_OUTPUT_DIGITS = 17


def add_parser(subparsers: arguments.Subparsers) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "verify",
        help="prove a VNN-LIB property, or find a counterexample",
        description="Print unsat if the property holds, sat and a counterexample if it fails, timeout, or "
        "unknown at the --limit, as in VNN-COMP. The exit status is 0 for all four.",
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="MODEL", help="the network: a .npz, .json, .onnx or .nnet file")
    parser.add_argument("property", metavar="PROPERTY", help="a .vnnlib file")
    arguments.add_reading_arguments(parser)
    arguments.add_checkpoint_argument(arguments.add_search_arguments(parser))
    parser.add_argument("-o", "--out", metavar="FILE", help="write the result to this file too")
    return parser


def run(args: argparse.Namespace) -> None:
    clock, options = Clock(), Options(**arguments.search_options(args), checkpoint=args.checkpoint)
    if args.out is not None:
        arguments.check_folder_of(args.out)
    network = load(args.file, normalize=args.normalize, check=args.check)
    stated = read_property(args.property)
    if options.timeout is not None:
        options = replace(options, timeout=max(options.timeout - clock.seconds, 0))
    result = _result(network, stated, options)
    print(result, flush=True)
    if args.out is not None and (stream := standard_stream(args.out)) != "/dev/stdout":
        with atomic_write(stream or args.out) as file:
            file.write(f"{result}\n".encode())


def _result(network: Network, stated: Property, options: Options) -> str:
    try:
        x = verify_property(network, stated, options).counterexample
    except TimeLimitError:
        return "timeout"
    except RegionLimitError:
        return "unknown"
    if x is None:
        return "unsat"
    inputs = [_decimal(value, _digits_if_finite(value)) for value in x]
    if any(Fraction(Decimal(text)) != value for text, value in zip(inputs, x, strict=True)):
        warnings.warn(
            "the counterexample has no finite decimals, and is printed rounded; "
            "polyregions.verify gives it exactly",
            stacklevel=1,
        )
    outputs = [_decimal(value, _OUTPUT_DIGITS) for value in network.exact(x)]
    if stated.input_tensors:
        return "\n".join(
            ["sat", *_tensors(stated.input_tensors, inputs), *_tensors(stated.output_tensors, outputs)]
        )
    pairs = [
        f"({name}_{i} {text})"
        for name, texts in (("X", inputs), ("Y", outputs))
        for i, text in enumerate(texts)
    ]
    return "sat\n(" + "\n ".join(pairs) + ")"


def _tensors(tensors: Sequence[Tensor], values: list[str]) -> Iterator[str]:
    """Version 2 has a line for each declaration, and then one for each of its entries."""
    for name, element_type, shape, first in tensors:
        yield f"{name} {element_type} [{','.join(map(str, shape))}]"
        yield from values[first : first + prod(shape)]


def _digits_if_finite(value: Fraction) -> int:
    """Enough significant digits to write the value exactly, if any number is."""
    return _OUTPUT_DIGITS + value.numerator.bit_length() + value.denominator.bit_length()


def _decimal(value: Fraction, digits: int) -> str:
    """With a point and no exponent, as SMT-LIB has it."""
    text = format(Context(prec=digits).divide(Decimal(value.numerator), Decimal(value.denominator)), "f")
    return text if "." in text else f"{text}.0"
