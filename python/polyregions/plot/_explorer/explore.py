"""Checking what to explore, and gathering the content of its page."""

from collections.abc import Iterable, Sequence
from typing import Any, Unpack

import numpy as np

from ..._base.arguments import assume, listed
from ..._base.errors import RegionLimitError
from ..._geometry.chart import Domain
from ..._network.network import Network, check_network
from ..._questions.classes import checked_classes
from ..._questions.counts import count_regions
from ..._questions.partition import Partition
from ..._search.keywords import ListingKeywords, spelled_out
from ..._search.options import Options
from .. import _fills, _regions, _style
from .._plane import is_stretched
from .._tiling import Subject
from . import colors, marks
from .page import Explorer, html_of
from .scene import Scene

MOST_REGIONS = 500_000  # for up to ten outputs. That makes a page of about 50 MB
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_FINER = 200  # than a still picture. Areas are proved to this too, which places the corners of tiny regions


@spelled_out
def explore(
    source: Network | Iterable[Network],
    domain: Domain | None = None,
    *,
    color: Any = "class",
    edges: bool | str = "layer",
    boundary: bool | None = None,
    anchors: Any = None,
    points: Any = None,
    labels: Any = None,
    output: int | None = None,
    classes: Iterable[int] | None = None,
    palette: _style.Palette = None,
    cmap: Any = None,
    norm: Any = None,
    title: str | None = None,
    names: Sequence[Any] | None = None,
    class_names: Sequence[Any] | None = None,
    **keywords: Unpack[ListingKeywords],
) -> Explorer:
    """Make a page on which to zoom into the regions of a plane, and to inspect each.

    The page holds at most 500,000 regions, of all networks together, and fewer in proportion if they have
    more than 10 outputs. More raise `RegionLimitError`. After an `ending`, maps and slopes are the scores'.

    Parameters
    ----------
    source : Network or list of Network
        A list, such as the stages of training, gets a slider. Its networks need equally many inputs and
        outputs, and share their scales of colour.
    domain : Box, Polyhedron or Slice
        Bounded, and of dimension 2.
    color, edges, boundary
        As for `regions`. They set what the page shows first, and the reader can change them. "random" gives
        a pattern the same colour in each network. An array of numbers needs a single network.
    anchors, output, classes, palette, cmap, norm
        As for `regions`. `norm` is the scale of `color` alone.
    points, labels : array_like, optional
        Up to 200,000 inputs, and the class of each, as for `plot.points`.
    title : str, optional
    names, class_names : list of str, optional
        Of each network, and of each class. Like the title, they are shown as plain text.
    threads, progress, timeout, limit
        As for `regions`, and for each search. A network is counted, and then listed twice.

    Examples
    --------
    >>> import polyregions as pr
    >>> nets = [pr.Network([pr.ReLU([[1, 0], [0, 1]], [shift, 0])]) for shift in (0, 2)]
    >>> pr.plot.explore(nets, pr.Box.cube(2), points=[[0.5, 0.5]], names=["before", "after"])
    <Explorer of 6 regions in 2 networks>
    """
    networks = _networks(source)
    first, labelled = networks[0], checked_classes(networks[0], classes).labels
    options: dict[str, Any] = dict(keywords)
    subjects = [Subject(network, domain, labelled, options, finer=_FINER) for network in networks]
    plane, outputs = subjects[0].plane, subjects[0].outputs
    corners = np.array(plane.corners(), dtype=float)

    kind = _regions._kind(color, subjects[0], output)
    assume(
        kind != "values" or len(networks) == 1, "color can hold a number for each region of one network only"
    )
    _regions.check_lines(edges, boundary)
    scale = _fills.color_map(cmap), _fills.color_scale(norm, "log" if kind == "area" else "linear")
    count = max(outputs, 2)
    content = {
        "title": "Regions" if title is None else str(title),
        "names": _names("names", names, len(networks), "network", 1),
        "classNames": _names("class_names", class_names, count, "class", 0),
        "classColors": colors.of_classes(count, palette),
        "outputs": outputs,
        "outputWord": "score" if any(network.ending for network in networks) else "output",
        "axes": [plane.letter + str(axis + 1).translate(_SUBSCRIPTS) for axis in plane.frame.free],
        "bounds": [corners.min(axis=0).tolist(), corners.max(axis=0).tolist()],
        "isStretched": is_stretched(corners),
        "points": marks.points(points, labels, plane, count),
        "anchors": marks.anchors(anchors, plane, first.input_shape),
        "start": {
            "fill": kind or "none",
            "edges": bool(edges),
            "byLayer": edges == "layer" or not edges,
            "boundary": kind == "class" if boundary is None else bool(boundary),
        },
    }

    regions = _count(networks, domain, outputs, options)
    scenes = []
    while subjects:  # so that only one network's partitions are held at a time
        scenes.append(Scene(subjects.pop(0), output, color if kind == "values" else None))
    content["fills"] = colors.fills(scenes, kind, output, palette, *scale)
    content["layerColors"] = colors.of_layers(max(len(scene.layers) for scene in scenes))
    content["scenes"] = [scene.content for scene in scenes]
    return Explorer._of(html_of(content), regions, len(networks))


def _networks(source: Any) -> list[Network]:
    is_list = isinstance(source, Iterable) and not isinstance(source, Network | Partition | str)
    assume(
        not isinstance(source, Partition), "a Partition cannot show classes; pass the network and its domain"
    )
    networks = [check_network(network) for network in (listed("source", source) if is_list else [source])]
    shapes = {(network.inputs, network.scores.outputs) for network in networks}
    assume(
        len(shapes) == 1, f"the networks must agree in their inputs and outputs, but have {sorted(shapes)}"
    )
    return networks


def _names(what: str, names: Any, count: int, noun: str, start: int) -> list[str]:
    if names is None:
        return [f"{noun} {start + index}" for index in range(count)]
    texts = list(map(str, listed(what, names)))
    assume(len(texts) == count, f"{what} must have {count} entries, one for each {noun}, not {len(texts)}")
    return texts


def _count(networks: list[Network], domain: Domain | None, outputs: int, options: dict[str, Any]) -> int:
    """Counting is far quicker than listing, and takes no memory."""
    most, total = MOST_REGIONS * 10 // max(outputs, 10), 0
    limit = Options(**options).limit
    for network in networks:
        is_own_limit = limit is not None and limit <= most - total
        capped: dict[str, Any] = options | {"limit": limit if is_own_limit else most - total}
        try:
            depths = [2**k for k in range((len(network.layers) - 1).bit_length())]
            for depth in depths:  # the first layers have no more regions than all, and show an excess sooner
                count_regions(network.scores[:depth], domain, **capped)
            total += count_regions(network, domain, **capped)
        except RegionLimitError as error:
            if is_own_limit:
                raise
            cause = f" with {outputs} outputs" * (outputs > 10)
            fewer = ", give fewer networks" * (len(networks) > 1) + ", keep fewer outputs" * (outputs > 10)
            raise RegionLimitError(
                f"an explorer holds at most {most:,} regions{cause}, and there are more; narrow the window "
                f"with a smaller box or half_width{fewer}, or draw a still picture with plot.regions",
                total + error.regions,
            ) from None
    return total
