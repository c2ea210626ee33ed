"""Train with PyTorch: a maxout module, the initialisations of `polyregions.init`, and `to_torch`.

This needs the extra ``polyregions[torch]``. The way back is `polyregions.from_torch`.
"""

from .._base.extras import require as _require
from .._base.public import publish as _publish

_require("torch", extra="torch")

from ._conversion import to_torch  # noqa: E402
from ._init import he_, many_regions_, maxout_he_, sphere_, steinwart_shift_  # noqa: E402
from ._maxout import Maxout  # noqa: E402

__all__ = ["Maxout", "he_", "many_regions_", "maxout_he_", "sphere_", "steinwart_shift_", "to_torch"]
_publish(globals())
