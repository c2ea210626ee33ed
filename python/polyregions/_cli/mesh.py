"""``polyregions mesh``."""

import argparse
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

from .._base.errors import InvalidInputError
from .._base.extras import require
from .._questions.mesh import FORMATS, Mesh
from .._questions.preimage import decision_region, level_set
from . import arguments

_PICTURES = ("png", "svg", "pdf")
_DPI = 300


def add_parser(subparsers: arguments.Subparsers) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "mesh",
        help="write the exact mesh of a level set or a decision region",
        description="Mesh a level set of a network, or the boundary of a decision region, on a domain of "
        "dimension 3. On one of dimension 2, draw its curves.",
        allow_abbrev=False,
    )
    arguments.add_network_arguments(parser)
    group = parser.add_argument_group("mesh")
    group.add_argument(
        "-o",
        "--out",
        required=True,
        metavar="FILE",
        help="a .ply, .obj or .stl mesh, or a .png, .svg or .pdf",
    )
    group.add_argument("--level", type=_number, metavar="VALUE", help="of the level set; by default 0")
    group.add_argument("--output-index", type=int, metavar="K", help="whose level set it is")
    group.add_argument(
        "--label", type=int, metavar="K", help="mesh the decision region of this class instead"
    )
    arguments.add_search_arguments(parser)
    return parser


def _number(text: str) -> Fraction | float:
    if len(values := arguments.numbers(text)) != 1:
        raise argparse.ArgumentTypeError("give one number")
    return values[0]


def run(args: argparse.Namespace) -> None:
    if args.label is not None and (args.level, args.output_index) != (None, None):
        raise InvalidInputError("--label is for a decision region, so it takes no --level or --output-index")
    save = _saver(args.out)
    network, domain = arguments.read_network_and_domain(args)
    dimension = arguments.dimension_of(domain, network)
    if dimension not in (-1, 2, 3):
        advice = "; fix all inputs but three with --box" if dimension > 3 else ""
        raise InvalidInputError(
            f"a mesh needs a domain of dimension 2 or 3, but this has dimension {dimension}{advice}"
        )
    if dimension == 2 and save is Mesh.save:
        raise InvalidInputError(
            f"{args.out}: in the plane there are only curves; draw them in a .png, .svg or .pdf"
        )
    if args.label is not None:
        found = decision_region(network, domain, label=args.label)
    elif args.output_index is None and network.outputs > 1:
        raise InvalidInputError(
            f"this network has {network.outputs} outputs; choose a level set's with --output-index, "
            "or a decision region with --label"
        )
    else:
        found = level_set(network, domain, level=args.level or 0, output=args.output_index or 0)
    mesh = found.mesh(**arguments.search_options(args))
    save(mesh, args.out)
    print(mesh._counts())


def _saver(path: str) -> Callable[[Mesh, str], None]:
    """Whatever would keep the file from being written should show now, not after a long search."""
    suffix = Path(path).suffix.lower()[1:]
    if suffix not in FORMATS + _PICTURES:
        raise InvalidInputError(
            f"{path}: the name must end in .ply, .obj or .stl, or for a picture in .png, .svg or .pdf"
        )
    arguments.check_folder_of(path)
    if suffix == "stl":
        require("trimesh", extra="mesh")
    if suffix in FORMATS:
        return Mesh.save
    figures = require("matplotlib.figure", extra="plot")  # without pyplot, so no display is needed
    from .. import plot

    def draw(mesh: Mesh, path: str) -> None:
        projection = "3d" if mesh.vertices.shape[1] == 3 else None
        ax = figures.Figure(layout="compressed").add_subplot(projection=projection)
        plot.mesh(mesh, ax=ax).save(path, dpi=_DPI)

    return draw
