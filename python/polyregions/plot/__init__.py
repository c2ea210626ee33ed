"""Pictures of regions, decision boundaries, preimages, meshes, graphs and Newton polytopes, on Matplotlib.

`explore` makes a page for the browser. Every other function takes ``ax=``, draws on a new figure without it,
and returns its artists. This needs the extra ``polyregions[plot]``.

>>> import polyregions as pr
>>> net = pr.init.he(inputs=2, widths=[10, 10], outputs=3, rng=0)
>>> pr.plot.regions(net, pr.Box.cube(2, 3), color="class").save("regions.png")
"""

from .._base.extras import require as _require
from .._base.public import publish as _publish

_require("matplotlib", extra="plot")

from ._explorer.explore import explore  # noqa: E402
from ._explorer.page import Explorer  # noqa: E402
from ._functions import function  # noqa: E402
from ._newton import PolytopePicture, newton_polytope  # noqa: E402
from ._points import anchors, points  # noqa: E402
from ._preimage import preimage  # noqa: E402
from ._regions import Picture, boundary, regions  # noqa: E402
from ._surface import MeshPicture, mesh  # noqa: E402

__all__ = [
    "Explorer",
    "MeshPicture",
    "Picture",
    "PolytopePicture",
    "anchors",
    "boundary",
    "explore",
    "function",
    "mesh",
    "newton_polytope",
    "points",
    "preimage",
    "regions",
]
_publish(globals())
