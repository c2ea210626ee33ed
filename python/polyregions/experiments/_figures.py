"""One look for the figures of all experiments. Matplotlib is imported only when one is drawn."""

import textwrap
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.extras import require
from .._base.numbers import Array
from .._geometry.box import Box
from .._network.network import Network
from .._storage.atomic import atomic_write
from ._results import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INIT_NAMES = {"he": "He", "maxout_he": "maxout-He", "sphere": "sphere", "many_regions": "many regions"}
THEORY: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 1.0}

_AXIS_LABELS = {
    "units": "units $N$",
    "depth": "hidden layers",
    "pieces": "boundary pieces",
    "loss": "training loss",
    "accuracy": "test accuracy",
}
# Okabe and Ito's colours, which colour-blind readers can tell apart, and markers for print in grey.
_COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "osD^vP"
_MOST_MARKERS = 14
_CAPTION_WIDTH = 125  # characters
_WIDTH = 7.2  # inches: a full page
_RC = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 2.8,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}


def paper_style() -> AbstractContextManager[None]:
    context: AbstractContextManager[None] = require("matplotlib", extra="plot").rc_context(_RC)
    return context


def panels(rows: int, columns: int, *, height: float = 1.9, **sharing: Any) -> tuple["Figure", Array]:
    """A figure that pyplot does not know of, so that it needs no display and no closing."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(max(_WIDTH, 1.6 * columns), rows * height + 0.7), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def curve(ax: "Axes", results: Results, x: str, y: str, **style: Any) -> None:
    from matplotlib.ticker import MaxNLocator

    results.plot(x, y, ax=ax, markevery=1 + len(set(results[x])) // _MOST_MARKERS, **style)
    ax.set(xlabel=_AXIS_LABELS.get(x, x), ylabel=_AXIS_LABELS.get(y, y))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.grid(color="0.92", linewidth=0.6)
    ax.set_axisbelow(True)


def round_epochs(last: int) -> list[int]:
    """1, 2, 5, 10, 20 and so on, and then the last."""
    steps = (step * 10**power for power in range(len(str(last))) for step in (1, 2, 5))
    return [*(epoch for epoch in steps if epoch < last), last]


def learning_curve(ax: "Axes", results: Results, quantity: str, last: int, **style: Any) -> None:
    """On a logarithmic axis of epochs. The untrained network is left out: its scores would dwarf the rest."""
    from matplotlib.ticker import LogLocator, NullLocator

    epochs = round_epochs(last)
    curve(ax, Results([row for row in results if row["epoch"]]), "epoch", quantity, **style)
    line = ax.lines[-1]
    line.set_markevery(np.isin(line.get_xdata(), epochs).tolist())
    ax.set_xscale("log")
    ax.set_xticks(epochs, list(map(str, epochs)))
    ax.set_xticks([], minor=True)
    if quantity == "loss":
        ax.set_yscale("log")
        ax.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator())
        ax.yaxis.set_major_formatter("{x:g}")


def picture(ax: "Axes", network: Network, square: Box, classes: list[int] | None = None) -> None:
    """The regions in a square: in colours of their own, or in those of the classes given."""
    from .. import plot

    if classes is None:
        plot.regions(network, square, ax=ax, progress=False)
    else:
        colors = dict(zip(classes, _COLORS, strict=False))
        palette = [colors.get(output, "white") for output in range(network.outputs)]
        options: dict[str, Any] = {"classes": classes, "palette": palette, "legend": False}
        drawn = plot.regions(network, square, color="class", ax=ax, progress=False, **options)
        if drawn.boundary is not None:
            drawn.boundary.set_label("_in the caption")
    ax.locator_params(nbins=2)


def style(index: int) -> dict[str, Any]:
    return {"color": _COLORS[index % len(_COLORS)], "marker": _MARKERS[index % len(_MARKERS)]}


def init_style(init: str) -> dict[str, Any]:
    return {"label": INIT_NAMES[init], **style(list(INIT_NAMES).index(init))}


def finish(figure: "Figure", axes: Array, *sentences: str, legend_columns: int = 5) -> "Figure":
    """Add one legend for all panels and a caption, and drop the labels that a neighbour repeats."""
    for ax in axes[:-1].flat:
        ax.set_xlabel("")
    for first, *others in axes:
        for ax in others:
            if ax.get_ylabel() == first.get_ylabel():
                ax.set_ylabel("")
    entries: dict[str, Any] = {}
    for ax in axes.flat:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        labels = sorted(entries, key=lambda label: label.startswith("$"))  # formulas last
        figure.legend(
            [entries[label] for label in labels], labels, loc="outside upper center", ncols=legend_columns
        )
    caption = " ".join(sentences)
    width = len(caption) // (1 + len(caption) // _CAPTION_WIDTH) + 12
    figure.supxlabel(textwrap.fill(caption, width, break_on_hyphens=False), fontsize=7, color="0.25")
    return figure


def save(figure: "Figure", folder: Path, stem: str) -> None:
    for kind, metadata in (("png", None), ("pdf", {"CreationDate": None})):
        with atomic_write(folder / f"{stem}.{kind}") as file:
            figure.savefig(file, format=kind, dpi=170, metadata=metadata)
        figure.set_layout_engine("none")  # laying out is most of the work, and once is enough


def rank_name(rank: int | None) -> str:
    return "ReLU" if rank is None else f"rank {rank}"


def depth_name(depth: int) -> str:
    return f"{depth} layer{'s' * (depth > 1)}"


def architecture(units: int, depth: int, rank: int | None) -> str:
    return f"{units} {'ReLU units' if rank is None else f'units of rank {rank}'} in {depth_name(depth)}"


def window(half_width: float, power: str = "2") -> str:
    return f"$[-{half_width:g},{half_width:g}]^{power}$"  # without a space, at which a caption could break
