"""The .npz and .json formats."""

import io
import json
import math
import pickle
import random
import zipfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import polyregions as pr
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polyregions._storage import reading
from polyregions._storage.atomic import atomic_write

SAMPLES = Path(__file__).parents[1] / "data" / "formats"
SUFFIXES = [".json", ".npz"]
PLAIN = {"W0": [[1, 0], [0, 1]], "b0": [0, 1], "W1": [[1, 2]], "b1": [0]}

# What the files in SAMPLES hold. They were written once, and must load in every later release.
VERSIONS = {
    "version1": (
        pr.Network(
            [
                pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0.1, "-1/3"]),
                pr.Maxout([[[1, 0, 2], [0, -1, 0.5]]], [[0, 1]]),
                pr.Linear([[2], [-1e-30]], [0, 3]),
            ]
        ),
        pr.Box([-1, 0], [1, math.inf]),
    ),
    "version2": (
        pr.Network(
            [
                pr.Linear([[1, 0], [0.1, "1/3"]]),
                pr.LeakyReLU([[1, 2], [3, 4]], [0, 1], slope=[0.01, "1/5"]),
                pr.Maxout(pr.SparseMatrix((2, 2), [0, 1, 2], [1, 0], [1, "2/3"]), [[0, 1]]),
                pr.PiecewiseLinear([[1, 1, -1]], [0], [-1, 1], [0, 6], "1/7", 2, sources=[0, 3]),
                pr.Abs([[2**53 + 1]], [-1]),
                pr.ReLU([[1]]),
            ],
            input_shape=(1, 2),
        ),
        pr.Box(["-inf", "1/3"], [0, "1/3"]),
    ),
    "version4_inputs": (
        pr.Network([pr.Linear([[1, 2, 3]])], input_range=pr.Box(["-inf", 0, "1/3"], [5, "inf", 1])),
        pr.Box([0, 0, 1], [1, 1, 1]),
    ),
}


def write(folder, entries, suffix=".json"):
    path = folder / f"net{suffix}"
    if suffix == ".npz":
        np.savez(path, **entries)
    else:
        path.write_text(entries if isinstance(entries, str) else json.dumps(entries))
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("version", VERSIONS)
def test_samples_of_each_version(version, suffix, tmp_path):
    network, box = VERSIONS[version]
    network.save(tmp_path / f"again{suffix}", box)
    for path in (SAMPLES / f"{version}{suffix}", tmp_path / f"again{suffix}"):
        assert (pr.load(path), pr.load_domain(path)) == (network, box)


@given(pr.strategies.networks(skip_connections=True), st.sampled_from(SUFFIXES), st.data())
def test_saving_loses_nothing(tmp_path_factory, network, suffix, data):
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    box = data.draw(st.none() | pr.strategies.boxes(network.inputs))
    network.save(path, box)
    assert (pr.load(path), pr.load_domain(path)) == (network, box)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_bit_is_kept(suffix, tmp_path):
    W = np.array([[-0.0, 5e-324, 1.7976931348623157e308, 2.0**53 + 2, 1e22]])
    b = [Fraction(3**12000, 2**20000)]
    pr.Network([pr.Linear(W, b), pr.ReLU(pr.SparseMatrix((1, 1), [0, 0], [], []))]).save(
        tmp_path / f"a{suffix}"
    )
    layer = pr.load(tmp_path / f"a{suffix}")[0]
    assert layer.weights.tobytes() == W.tobytes() and layer.biases.tolist() == b


def test_a_plain_network_gets_only_the_plain_keys(tmp_path):
    pr.load(write(tmp_path, PLAIN)).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == PLAIN


def test_kinds_in_any_case_and_whole_numbers_with_a_point(tmp_path):
    path = write(tmp_path, PLAIN | {"version": 2.0, "kind1": "ReLU", "sources1": [0.0]})
    assert pr.load(path)[1] == pr.ReLU([[1, 2]], sources=[0])


def test_only_quoted_decimals_are_exact(tmp_path):
    path = write(tmp_path, '{"W0": [[0.1, "0.1", 9007199254740993, 9007199254740993.0]], "b0": [0]}')
    assert pr.load(path)[0].weights.tolist() == [[0.1, Fraction(1, 10), 2**53 + 1, 2**53]]


@pytest.mark.parametrize("dtype", ["<f2", ">f4", "i1", "U3", "S3"])
def test_arrays_of_any_dtype_and_order(dtype, tmp_path):
    W = np.asfortranarray(np.array([[1, 2], [3, 4]]).astype(dtype))
    assert pr.load(write(tmp_path, {"W0": W, "b0": [0, 0]}, ".npz"))[0].weights.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "latin-1"])
def test_other_encodings_are_told_how_to_save(encoding, tmp_path):
    (tmp_path / "net.json").write_text(json.dumps(PLAIN | {"name": "é"}, ensure_ascii=False), encoding)
    with pytest.raises(pr.FormatError, match="line 1 is not UTF-8 text; save it as UTF-8"):
        pr.load(tmp_path / "net.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_byte_order_marks_and_line_ends(encoding, line_end, tmp_path):
    text = (SAMPLES / "version2.json").read_text().replace("\n", line_end)
    (tmp_path / "NET.JSON").write_bytes(text.encode(encoding))
    assert pr.load(tmp_path / "NET.JSON") == VERSIONS["version2"][0]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"b1": None}, "the key b1 is missing"),
        ({"W3": [[1]]}, "the key W2 is missing"),
        ({"W0": None, "W1": None}, "there is no network"),
        ({"b2": [0]}, "'b2' is misspelt or belongs to no layer"),
        ({"w2": [[1]]}, "'w2' is misspelt"),
        ({"activation": "tanh"}, "'activation' is misspelt"),
        ({"version": 2, "slope0": 0.1}, "'slope0' is misspelt"),
        ({"kind0": "abs"}, 'kind0 needs "version": 2'),
        ({"version": 2, "kind0": "tanh"}, "kind0 is 'tanh'; use one of linear, relu"),
        ({"version": 2, "kind0": "leaky_relu"}, "the key slope0 is missing"),
        ({"version": 2, "sources1": [0.5]}, "sources1 must hold whole numbers"),
        ({"version": 5}, "reads versions 1 to 4"),
        ({"input_lower": [0, 0], "input_upper": [1, 1]}, 'input_lower needs "version": 4'),
        ({"version": 4, "input_lower": [0], "input_upper": [1]}, "the network has 2 inputs"),
        ({"version": 4, "input_names": ["a", "b"], "input_sizes": [1, 2]}, "must add up to 2"),
        ({"W1": [[1, math.nan]]}, r"W1\[0, 1\]: nan"),
        ({"W1": [[1, 2, 3]]}, "layer 1 .* takes 3 inputs, but layer 0 gives 2"),
        ({"W1": [[[1, 2]]]}, "must have two axes"),
        ({"b0": [0]}, r"layer 0 \(W0, b0\): .* shape \(2,\)"),
        ({"b1": ["1e999999999"]}, r"b1\[0\]: .* over the limit"),
        ({"b1": ["1e9999"] * 2000}, "sum of the exponents"),
        (
            {"version": 2, "W0_shape": [2, 2**30], "W0_indptr": [0, 0, 0], "W0_indices": [], "W0_data": []},
            "columns of W0",
        ),
    ],
)
def test_a_bad_network_is_explained(change, message, suffix, tmp_path):
    path = write(tmp_path, {k: v for k, v in (PLAIN | change).items() if v is not None}, suffix)
    with pytest.raises(pr.FormatError, match=f"net{suffix}: .*{message}"):
        pr.load(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON at line 1"),
        ('{"W0": [[1]],\n "b0": [0,]}', "line 2"),
        ("[1]", "one JSON object"),
        ('{"W0": [[1]], "b0": [0], "b0": [1]}', "'b0' appears twice"),
        ('{"W0": [[true]], "b0": [0]}', "true, false or null"),
        ('{"W0": [[1e999]], "b0": [0]}', "inf is not a finite"),
        pytest.param("[" * 100_000, "nested too deeply", id="nesting"),
        pytest.param('{"W0": ' + "[" * 200 + "]" * 200 + "}", "axes of W0 .* over the limit", id="axes"),
        pytest.param('{"W0": [[1' + "0" * 20_000 + "]]}", "over the limit", id="digits"),
    ],
)
def test_bad_json_is_explained(text, message, tmp_path):
    with pytest.raises(pr.FormatError, match=message):
        pr.load(write(tmp_path, text))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("read", [pr.load, pr.load_domain])
def test_notes_are_allowed_and_other_keys_are_refused(read, suffix, tmp_path):
    boxed = PLAIN | {"lower": [0, 0], "upper": [1, 1]}
    plain = read(write(tmp_path, boxed, suffix))
    assert read(write(tmp_path, boxed | {"comment": "[" * 100, "Name": "n"}, suffix)) == plain
    for key in ["negative_slope", "act", "W0_scale", "accuracy", "lower "]:
        with pytest.raises(pr.FormatError, match=f"'{key}' is misspelt.*under name, description or comment"):
            read(write(tmp_path, boxed | {key: 0.5}, suffix))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_long_boxes_and_names_of_inputs_come_back(suffix, tmp_path):
    network, path = pr.Network([pr.Abs(np.ones((1, 40)))], input_range=pr.Box(0, [math.inf] * 40)), tmp_path
    network._set(_input_names=tuple((f"größe {k}%20", 2) for k in range(20)))
    pickle.loads(pickle.dumps(network)).save(path / f"a{suffix}", pr.Box.cube(40))
    again = pr.load(path / f"a{suffix}")
    assert (again, again._input_names) == (network, network._input_names)
    assert pr.load_domain(path / f"a{suffix}") == pr.Box.cube(40)
    assert pr.load(SAMPLES / f"version4_inputs{suffix}")._input_names == (("âge", 1), ("dose", 2))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"lower": [0]}, "upper is missing"),
        ({"lower": [2], "upper": [1]}, "lower <= upper"),
        ({"low": [0], "high": [1]}, "there is no box"),
        ({"lower": [0], "upper": [1], "A": [[1]], "b": [0]}, "'A' is misspelt"),
        (PLAIN | {"Lower": [0, 0], "Upper": [1, 1]}, "misspelt"),
    ],
)
def test_a_bad_box_is_explained(entries, message, tmp_path):
    with pytest.raises(pr.FormatError, match=message):
        pr.load_domain(write(tmp_path, entries))


def test_nothing_is_unpickled(tmp_path):
    class Witness:
        def __reduce__(self):
            return Path.touch, (tmp_path / "unpickled",)

    (tmp_path / "model.pt").write_bytes(pickle.dumps(Witness()))
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps(Witness()))
    archive = write(tmp_path, PLAIN | {"W0": np.array([[Witness()]])}, ".npz")
    for name, message in [
        ("model.pt", "from_torch"),
        ("pickle.npz", "not a .npz"),
        (archive, "dtype object"),
    ]:
        with pytest.raises(pr.FormatError, match=message):
            pr.load(tmp_path / name)
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize(
    ("descr", "shape", "message"),
    [
        ("<f8", (10**6, 10**6), "unpacked size"),
        ("<U0", (10**12,), "unpacked size"),
        ("<f8", (100, 100), "does not match its shape"),
    ],
)
def test_a_header_cannot_ask_for_memory(descr, shape, message, tmp_path):
    with zipfile.ZipFile(tmp_path / "net.npz", "w") as archive, archive.open("W0.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": descr, "fortran_order": False, "shape": shape})
    with pytest.raises(pr.FormatError, match=message):
        pr.load(tmp_path / "net.npz")


@pytest.mark.parametrize(
    ("suffix", "limit"), [(".json", reading.MAX_TEXT_BYTES), (".npz", reading.MAX_BINARY_BYTES)]
)
def test_a_huge_file_is_refused_unread(suffix, limit, tmp_path):
    path = tmp_path / f"holes{suffix}"
    with open(path, "wb") as file:
        file.truncate(limit + 1)
    with pytest.raises(pr.FormatError, match=f"size in bytes .* over the limit of {limit:,}"):
        pr.load(path)
    path.unlink()


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = write(tmp_path, PLAIN)
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    with pytest.raises(pr.FormatError, match="digits of an entry of W0"):
        pr.Network([pr.Linear([[3**30000]])]).save(path)
    with pytest.raises(pr.InvalidInputError, match="dimension 3"):
        pr.load(path).save(path, pr.Box.cube(3))
    assert list(tmp_path.iterdir()) == [path] and json.loads(path.read_text()) == PLAIN


def test_saving_keeps_links_and_permissions(tmp_path):
    path, link = write(tmp_path, PLAIN), tmp_path / "link.json"
    path.chmod(0o640)
    link.symlink_to(path)
    network = VERSIONS["version2"][0]
    network.save(link)
    assert pr.load(path) == network and link.is_symlink() and path.stat().st_mode & 0o777 == 0o640
    with pytest.raises(FileNotFoundError, match=r"absent/net\.json"):
        network.save(tmp_path / "absent" / "net.json")


def damaged_bytes(data, rng):
    start = rng.randrange(len(data))
    patch = rng.choice(
        [b"", rng.randbytes(1), bytes([rng.choice(b'[]{}",-e/019')]), data[rng.randrange(start + 1) : start]]
    )
    return data[:start] + patch + data[start + rng.choice([0, 1, 1, 1, 5]) :]


def damaged_member(data, rng):
    """Damage inside an archive, behind a valid checksum."""
    source, result = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    victim = rng.choice(source.namelist())
    with zipfile.ZipFile(result, "w") as archive:
        for name in source.namelist():
            archive.writestr(
                name, damaged_bytes(source.read(name), rng) if name == victim else source.read(name)
            )
    return result.getvalue()


def damaged_value(data, rng):
    document = json.loads(data)
    oddities = [
        None,
        {},
        [],
        [[]],
        "",
        "inf",
        -1,
        0.5,
        10**30,
        [10**30],
        [-1, 2],
        [[1], 2],
        [{}],
        *document.values(),
    ]
    document[rng.choice(list(document))] = rng.choice(oddities)
    return json.dumps(document).encode()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("suffix", "damage"),
    [(".json", damaged_bytes), (".json", damaged_value), (".npz", damaged_bytes), (".npz", damaged_member)],
)
@given(rng=st.integers(0, 2**32).map(random.Random))
def test_damage_gives_a_format_error_or_a_working_network(suffix, damage, rng, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / f"damaged{suffix}"
    for version in [*VERSIONS] * 2:
        path.write_bytes(damage((SAMPLES / f"{version}{suffix}").read_bytes(), rng))
        try:
            pr.load_domain(path)
            network = pr.load(path)
        except pr.FormatError as error:
            assert path.name in str(error)
        else:
            assert len(network.exact([0] * network.inputs)) == network.outputs
            assert network._native
