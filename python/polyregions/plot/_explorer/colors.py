"""The colours of a page. They are chosen once for all its networks, so that the slider changes none."""

from typing import Any

import numpy as np
from matplotlib.colors import Colormap, LogNorm, Normalize, to_hex

from ..._base.numbers import Floats
from .. import _fills, _lines, _style
from .scene import Scene

_TINT, _SHADE = 0.45, 0.78
_SPECKS = 0.01  # the share of regions whose areas lie below the scale, of which they would take up most


def of_classes(count: int, palette: _style.Palette) -> dict[str, list[str]]:
    strong = _style.class_colors(np.arange(count), palette)
    return {"strong": _names(strong), "pale": _names(_style.tint(strong, _TINT))}


def of_layers(count: int) -> list[str]:
    """Those of the still pictures, a little darker for the stronger fills."""
    return _names(_SHADE * _lines._LAYERS(np.linspace(0, 1, count)))


def fills(
    scenes: list[Scene],
    kind: str | None,
    output: int | None,
    palette: _style.Palette,
    cmap: Colormap,
    norm: Normalize,
) -> dict[str, Any]:
    """What the reader can colour by, under the names that ``color=`` takes. `norm` is the scale of `kind`."""
    which = "" if output is None else f" {output}"
    captions = {
        "gradient": ("slope", f"norm of the derivative of the output{which}"),
        "area": ("size", "area"),
        "output": ("output", f"output{which}"),
        "values": ("value", "value"),
    }
    choices: dict[str, Any] = {"class": {"label": "class"}}
    for name, (label, caption) in captions.items():
        if name in scenes[0].ranges:
            values = np.concatenate([scene.ranges[name] for scene in scenes])
            if name == "area":
                values = np.maximum(values, np.quantile(values, _SPECKS, method="lower"))
            scale = norm if name == kind else LogNorm() if name == "area" else Normalize()
            levels = np.nan_to_num(_fills._levels(_fills._scaled(scale, values)))
            shades = _names(cmap(scale(levels[:-1] / 2 + levels[1:] / 2)))
            choices[name] = {"label": label, "caption": caption, "levels": levels.tolist(), "colors": shades}
    choices["random"] = {"label": "random", "colors": _names(_style.mosaic_colors(palette))}
    return choices | {"none": {"label": "none", "colors": ["#ffffff"]}}


def _names(colors: Floats) -> list[str]:
    return [to_hex(tuple(color)) for color in colors]
