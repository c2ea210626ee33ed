"""``polyregions plot``."""

import argparse
from pathlib import Path
from typing import Any

from .._base.errors import InvalidInputError
from .._base.extras import require
from .._base.numbers import Array
from .._geometry.slice import Slice
from .._network.network import Network
from .._storage.points import read_points
from . import arguments

_EDGES: dict[str, bool | str] = {"plain": True, "layer": "layer", "none": False}


def add_parser(subparsers: arguments.Subparsers) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "plot",
        help="draw the regions of a network",
        description="Draw the regions of a network on a 2-D domain, or on the plane through three inputs.",
        allow_abbrev=False,
    )
    arguments.add_network_arguments(parser)
    plane = parser.add_argument_group("slice", "A domain given by --box or --domain clips the slice.")
    plane.add_argument(
        "--through", metavar="FILE", help="three inputs: a .npy array, or text with one a line"
    )
    plane.add_argument(
        "--half-width", type=float, metavar="W", help="of the window; by default it fits the three inputs"
    )
    picture = parser.add_argument_group("picture")
    picture.add_argument(
        "-o", "--out", required=True, metavar="FILE", help="a .png, .svg or .pdf picture, or a .html explorer"
    )
    picture.add_argument(
        "--color",
        choices=["random", "class", "output", "gradient", "area", "none"],
        help="what the colour of a region shows; by default random, and class in an explorer",
    )
    picture.add_argument("--output-index", type=int, metavar="K", help="for --color output or gradient")
    picture.add_argument("--edges", choices=list(_EDGES), help="by default plain, and layer in an explorer")
    picture.add_argument(
        "--boundary",
        action=argparse.BooleanOptionalAction,
        help="draw the decision boundary; by default, with --color class",
    )
    picture.add_argument("--dpi", type=float, default=300, metavar="N", help="by default 300")
    arguments.add_search_arguments(parser)
    return parser


def run(args: argparse.Namespace) -> None:
    figures = require("matplotlib.figure", extra="plot")  # without pyplot, so no display is needed
    from .. import plot
    from ..plot._explorer.page import is_page
    from ..plot._files import checked_format

    if not is_page(args.out):
        checked_format(args.out, args.dpi)
    arguments.check_folder_of(args.out)
    network, domain = arguments.read_network_and_domain(args)
    anchors = None
    if args.through is not None:
        anchors = _anchors(args.through, network)
        within = None if args.box is None and args.domain is None else domain
        domain = Slice.through(*anchors, half_width=args.half_width, within=within)
    elif args.half_width is not None:
        raise InvalidInputError("--half-width is the size of a slice, so it needs --through")
    else:
        _check_drawable(domain, network)
    if args.color == "output" and args.output_index is None and network.outputs > 1:
        raise InvalidInputError(f"--color output needs --output-index, from 0 to {network.outputs - 1}")
    options = arguments.search_options(args)
    options |= {"boundary": args.boundary, "anchors": anchors, "output": args.output_index}
    if args.color is not None:
        options["color"] = None if args.color == "none" else args.color
    if args.edges is not None:
        options["edges"] = _EDGES[args.edges]
    if is_page(args.out):
        plot.explore(network, domain, title=Path(args.file).name, **options).save(args.out)
    else:
        ax = figures.Figure(layout="compressed").add_subplot()
        plot.regions(network, domain, ax=ax, **options).save(args.out, dpi=args.dpi)


def _anchors(path: str, network: Network) -> Array:
    points = read_points(path, 3, network._input_names)
    if points.ndim < 2 or len(points) != 3 or points[0].size != network.inputs:
        raise InvalidInputError(
            f"{path} must hold 3 inputs of {network.inputs} numbers each, but has shape {points.shape}"
        )
    return points


def _check_drawable(domain: Any, network: Network) -> None:
    """The library would refuse these too, but could not name the options that help."""
    if (dimension := arguments.dimension_of(domain, network)) > 2:
        raise InvalidInputError(
            f"a picture needs a domain of dimension 2, but this has dimension {dimension}; "
            "give three inputs with --through, or fix all inputs but two with --box"
        )
    if domain is None:
        raise InvalidInputError("a picture needs a bounded domain; give one with --box or --domain")
