"""Arrays as short text. web/unpack.js reads them."""

import base64
import zlib
from typing import Any, TypeAlias

import numpy as np

from ..._base.numbers import Array

Packed: TypeAlias = dict[str, Any]

_DECADES = 400  # on either side of 1, which is more than doubles have


def integers(values: Array) -> Packed:
    """Neighbours are alike, so their differences are kept, with the sign as the lowest bit."""
    steps: Array = np.diff(values.ravel().astype(np.int32), prepend=np.int32(0))
    return {"packed": "integers", "text": _text((steps << 1) ^ (steps >> 31), "<i4")}


def doubles(values: Array) -> Packed:
    return {"packed": "doubles", "text": _text(values, "<f8")}


def rounded(values: Array, digits: int = 6) -> Packed:
    """Each number as its rank among those of so many significant digits. Unlike float32, any size fits."""
    sizes = np.log10(abs(values), out=np.zeros(values.shape), where=values != 0).clip(max=_DECADES)
    decades = np.floor(sizes)
    leading = np.rint(10 ** (sizes - decades + digits - 1))
    ranks = (9 * (decades + _DECADES) - 1) * 10 ** (digits - 1) + leading
    return integers(np.sign(values) * ranks) | {"packed": "rounded", "digits": digits}


def _text(values: Array, dtype: str) -> str:
    """All first bytes come first, then all second ones, and so on, which compresses far better."""
    planes = np.ascontiguousarray(values, dtype=dtype).reshape(-1, 1).view(np.uint8).T
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    return base64.b64encode(compressor.compress(planes.tobytes()) + compressor.flush()).decode()
