"""Read a network from an ONNX file."""

import functools
from pathlib import Path

from ..._base.extras import require
from ..._base.numbers import ieee
from ..._network.network import Network
from ..._storage.atomic import PathLike
from ..._storage.reading import naming, read_bytes


@ieee
def read_network(path: PathLike, check: bool = True) -> Network:
    """The network of an ONNX model. With `check`, it is compared with the model on random inputs."""
    require("onnx", extra="onnx")
    from .batch import without_batch
    from .check import verify
    from .file import parse_model, read_tensor
    from .graph import Translation

    content = read_bytes(path)
    with naming(path):
        model = parse_model(content)
        translation = Translation(model, functools.partial(read_tensor, model=Path(path)))
        if check:
            verify(translation)
        network = without_batch(
            translation.readout.ended(translation.network), [x.shape for x in translation.inputs]
        )
    if len(translation.inputs) > 1:
        rows = translation.network.inputs // network.inputs
        network._set(_input_names=tuple((value.name, value.size // rows) for value in translation.inputs))
    return network


def data_files(path: PathLike) -> list[str]:
    """The files in which a model keeps its weights, if not in itself."""
    require("onnx", extra="onnx")
    from .file import external_locations, parse_model

    content = read_bytes(path)
    with naming(path):
        return [str(Path(path).parent / location) for location in external_locations(parse_model(content))]
