"""``polyregions info``."""

import argparse
import json
from fractions import Fraction
from typing import Any

from .. import bounds
from .._base.numbers import fraction_text
from .._network.layers import Layer
from . import arguments


def add_parser(subparsers: arguments.Subparsers) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "info",
        help="show a network's architecture and the bounds on its regions",
        description="Show a network's architecture and the bounds that apply to it. Nothing is counted.",
        allow_abbrev=False,
    )
    arguments.add_network_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON record instead")
    return parser


def run(args: argparse.Namespace) -> None:
    network, domain = arguments.read_network_and_domain(args)
    dimension = arguments.dimension_of(domain, network)
    table = bounds.table(network, domain, count=False) if dimension > 0 else None
    record = {
        "file": args.file,
        "inputs": network.inputs,
        "input_shape": network.input_shape,
        "outputs": network.outputs,
        "ending": network.ending,
        "nonlinear_units": network._pattern_length,
        "parameters": sum(layer._parameters for layer in network),
        "layers": list(map(_layer_record, network.layers, network._sources)),
        "dimension": dimension,
        "bounds": [
            {"quantity": row.quantity, "kind": row.kind, "value": _text(row.value), "source": row.source}
            for row in (table.rows if table else ())
        ],
    }
    if args.json:
        print(json.dumps(record))
        return
    shape = f" ({' x '.join(map(str, network.input_shape))})" if len(network.input_shape) > 1 else ""
    print(f"inputs            {network.inputs:,}{shape}")
    print(f"outputs           {network.outputs:,}")
    if network.ending:
        print(f"ending            {network.ending}")
    print(f"non-linear units  {record['nonlinear_units']:,}")
    print(f"parameters        {record['parameters']:,}")
    print(f"domain            {_domain_text(domain, dimension)}\n")
    for index, layer in enumerate(network):
        print(f"layer {index:<3} {layer._summary().strip('<>')}")
    if table is not None:
        print(f"\n{table}")


def _layer_record(layer: Layer, sources: tuple[int, ...]) -> dict[str, Any]:
    return {
        "type": type(layer).__name__,
        "inputs": layer.inputs,
        "units": layer.units,
        "rank": layer.rank,
        "sparse": layer._is_sparse,
        "sources": sources,
    }


def _text(value: int | Fraction | float) -> str:
    """Bounds are quoted, since most JSON readers would round an integer of a hundred digits."""
    return repr(value) if isinstance(value, float) else fraction_text(Fraction(value))


def _domain_text(domain: Any, dimension: int) -> str:
    if domain is None:
        return "the whole space"
    return "empty" if dimension < 0 else f"a {type(domain).__name__.lower()} of dimension {dimension}"
