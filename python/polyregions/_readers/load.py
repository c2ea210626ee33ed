"""Reading networks and domains. The suffix of a file names its format."""

import os

from .._base.arguments import flag
from .._base.display import shown_briefly
from .._base.errors import FormatError, UnsupportedError
from .._geometry.box import Box
from .._geometry.polyhedron import Polyhedron
from .._network.file import NATIVE_SUFFIXES, native_reader
from .._network.network import Network
from .._storage.atomic import PathLike
from .._storage.reading import checked_suffix
from . import routes

NETWORK_SUFFIXES = (*NATIVE_SUFFIXES, ".onnx", ".nnet")
DOMAIN_SUFFIXES = (*NATIVE_SUFFIXES, ".vnnlib", ".nnet")


def load(path: PathLike, *, normalize: bool = True, clip: bool | None = None, check: bool = True) -> Network:
    """Read a network from a ``.npz``, ``.json``, ``.onnx`` or ``.nnet`` file.

    It may be gzipped, as in ``model.onnx.gz``. Nothing in the file is executed or unpickled.

    Parameters
    ----------
    path : str or path
    normalize : bool
        Whether the network includes the scaling of inputs and outputs that a ``.nnet`` file describes.
        Other formats have none.
    clip : bool, optional
        A ``.nnet`` network clips its inputs to a range. By default that becomes its `input_range`, and
        questions must stay within it. True makes the clipping its first layers, and False drops it.
    check : bool
        Whether to compare an ONNX import with the source model on random inputs.

    Raises
    ------
    FormatError
        If the file is damaged, is over a limit or does not describe a network.
    UnsupportedError
        If a model has an operation that is not piecewise linear.

    Examples
    --------
    >>> import pathlib, tempfile, polyregions as pr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "net.json")
    ...     _ = path.write_text('{"W0": [[1], [-1]], "b0": [0, 0], "W1": [[1, 1]], "b1": [0]}')
    ...     pr.load(path)([-3])
    array([3.])
    """
    normalize, check = flag("normalize", normalize), flag("check", check)
    clip = None if clip is None else flag("clip", clip)
    if not isinstance(path, str | os.PathLike):
        raise routes.wrong_object(path, "the path of a file")
    with routes.explaining(path):
        suffix = checked_suffix(path, NETWORK_SUFFIXES, "read a network from", routes.BY_SUFFIX, gzipped=True)
        if suffix == ".onnx":
            from .onnx.read import read_network

            return read_network(path, check=check)
        if suffix == ".nnet":
            from . import nnet

            network = nnet.read_network(path, normalize=normalize, with_range=clip is not False)
        else:
            network = _read_native(path, suffix)
    if clip is None or network.input_range is None:
        return network
    return network._clipping() if clip else network._without_range()


def _read_native(path: PathLike, suffix: str) -> Network:
    with native_reader(path, suffix) as reader:
        arguments, names = reader.network()
        network = Network(**arguments)
        if names and sum(size for _, size in names) != network.inputs:
            raise FormatError(f"input_sizes must add up to {network.inputs}, the number of inputs")
    network._set(_input_names=names)
    return network


def load_domain(path: PathLike, *, normalize: bool = True) -> Box | Polyhedron | None:
    """Read a domain from a ``.npz``, ``.json``, ``.vnnlib`` or ``.nnet`` file, which may be gzipped.

    Parameters
    ----------
    path : str or path
    normalize : bool
        For a ``.nnet`` file, the value given to `load`, so that the box fits that network.

    Returns
    -------
    Box, Polyhedron or None
        None, which is the whole space, for a network whose file has neither a box nor a range of inputs.

    Raises
    ------
    UnsupportedError
        If a property speaks of a union of several sets of inputs, which `load_domains` reads.

    Examples
    --------
    >>> import pathlib, tempfile, polyregions as pr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "box.json")
    ...     _ = path.write_text('{"lower": [0, "-inf"], "upper": [1, "1/3"]}')
    ...     pr.load_domain(path)
    Box([0, '-inf'], [1, '1/3'])
    """
    domains = load_domains(path, normalize=normalize)
    if len(domains) > 1:
        raise UnsupportedError(
            f"{os.fspath(path)}: its inputs are a union of {len(domains):,} sets, and a domain is one convex "
            "set; load_domains gives them all"
        )
    return domains[0]


@shown_briefly
def load_domains(path: PathLike, *, normalize: bool = True) -> list[Box | Polyhedron | None]:
    """Read the convex sets of inputs whose union a ``.vnnlib`` property speaks of, in the file's order.

    Each set is given once, and sets may overlap. If one box holds all the others, it alone is given. For
    any other file, the list holds just what `load_domain` returns.

    Examples
    --------
    >>> import pathlib, tempfile, polyregions as pr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "two.vnnlib")
    ...     _ = path.write_text("(declare-const X_0 Real) (assert (or (<= 0 X_0 1) (<= 2 X_0 3)))")
    ...     pr.load_domains(path)
    [Box([0], [1]), Box([2], [3])]
    """
    normalize = flag("normalize", normalize)
    with routes.explaining(path):
        suffix = checked_suffix(path, DOMAIN_SUFFIXES, "read a domain from", gzipped=True)
        if suffix == ".vnnlib":
            from .vnnlib.read import read_inputs

            return [*read_inputs(path)]
        if suffix == ".nnet":
            from . import nnet

            return [nnet.read_domain(path, normalize=normalize)]
        with native_reader(path, suffix) as reader:
            return [reader.box()]
