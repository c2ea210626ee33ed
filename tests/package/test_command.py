"""The command line."""

import json
import math
import os
import re
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import polyregions as pr
import pytest
from polyregions._cli import arguments, build_parser, main

COMMAND = [sys.executable, "-m", "polyregions"]
THREE_LINES = pr.Network([pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, -1]), pr.Linear([[1, 2, 3]])])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    THREE_LINES.save("lines.json")
    THREE_LINES.save("boxed.npz", pr.Box([0, 0], [1, 1]))
    pr.Network([pr.ReLU([[1, 1, 1]])]).save("three.json", pr.Box.cube(3))
    (tmp_path / "broken.json").write_text("{")
    (tmp_path / "half.vnnlib").write_text(
        "(declare-const X_0 Real) (declare-const X_1 Real) (assert (>= X_0 0))"
    )


@pytest.fixture
def run(capsys):
    def run(line):
        try:
            status = main(line.split())
        except SystemExit as error:
            status = error.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def endless():
    pr.init.he(inputs=5, widths=[100] * 4, rng=0).save("endless.npz", pr.Box.cube(5, 50))
    return "endless.npz"


@pytest.mark.parametrize(
    ("line", "domain"),
    [
        ("lines.json", None),
        ("boxed.npz", pr.Box([0, 0], [1, 1])),
        ("lines.json --domain boxed.npz", pr.Box([0, 0], [1, 1])),
        ("boxed.npz --box -inf inf", pr.Box.cube(2, math.inf)),
        ("--box -inf:inf lines.json", pr.Box.cube(2, math.inf)),
        ("--box -inf:-1/3 -1e3:inf lines.json", pr.Box([-math.inf, -1000], ["-1/3", math.inf])),
        ("lines.json --box -2:-2 2:2", pr.Box([-2, 2], [-2, 2])),
        ("lines.json --box 0 1 0 1", pr.Box([0, 0], [1, 1])),
        ("lines.json --box 0 1 0 2", pr.Box([0, 0], [1, 2])),
        ("lines.json --box -1 1 0 0", pr.Box([-1, 0], [1, 0])),
        ("lines.json --box -1 0 0 1", pr.Box([-1, 0], [0, 1])),
        ("--box -1e3 -.5 lines.json", pr.Box([-1000] * 2, [-0.5] * 2)),
        (
            "lines.json --box=-1/3 0.1 -2 9007199254740993 --json",
            pr.Box([Fraction(-1, 3), -2], [0.1, 2**53 + 1]),
        ),
    ],
)
def test_the_domain(line, domain):
    args = build_parser().parse_args(arguments.gather_numbers(["count", *line.split()]))
    assert arguments.read_network_and_domain(args) == (THREE_LINES, domain)


@pytest.mark.parametrize(
    ("line", "regions"),
    [
        ("lines.json", 7),
        ("boxed.npz --method ppl", 2),
        ("lines.json --domain half.vnnlib --threads 2", 4),
        ("lines.json --box -5 5 --method float --limit 7 --timeout 60", 7),
    ],
)
def test_the_count_is_alone_on_standard_output(run, line, regions):
    assert run(f"count {line}") == (0, f"{regions}\n", "")


@pytest.mark.filterwarnings("default:.*is a union of")
def test_each_box_of_a_union_gets_its_count(run, tmp_path):
    (tmp_path / "two.vnnlib").write_text(
        "(declare-const X_0 Real) (declare-const X_1 Real)"
        "(assert (or (and (<= -1 X_0 1) (<= -2 X_1 -1)) (and (<= 1 X_0 2) (<= 1 X_1 2))))"
    )
    for _ in range(2):
        status, out, err = run("count lines.json --domain two.vnnlib --checkpoint state --timeout 60")
        assert (status, out) == (0, "2\n1\n") and "union of 2 sets" in err
    records = run("count lines.json --domain two.vnnlib --json")[1].splitlines()
    assert [json.loads(record)["regions"] for record in records] == [2, 1]
    status, _, err = run("info lines.json --domain two.vnnlib")
    assert status == 2 and "union of 2 sets" in err


def test_a_property_that_would_be_scaled_twice_is_refused(run, tmp_path):
    header = "2,2,1,3\n2,3,1\n0\n100,100\n300,300\n200,200,0\n50,50,1\n"
    (tmp_path / "scaled.nnet").write_text(header + "1,0\n0,1\n1,1\n0\n0\n-1\n1,2,3\n0\n")
    (tmp_path / "p.vnnlib").write_text(
        "(declare-const X_0 Real) (declare-const X_1 Real) (assert (and (<= -2 X_0 2) (<= -2 X_1 2)))"
    )
    status, out, err = run("count scaled.nnet --domain p.vnnlib")
    assert (status, out) == (2, "") and "--no-normalize" in err
    assert run("count scaled.nnet --domain p.vnnlib --no-normalize") == (0, "7\n", "")


def test_the_record(run):
    record = json.loads(run("count boxed.npz --json")[1])
    assert record.pop("seconds") >= 0
    assert record == {
        "regions": 2,
        "found": 2,
        "complete": True,
        "method": "exact",
        "file": "boxed.npz",
        "inputs": 2,
        "dimension": 2,
    }


@pytest.mark.parametrize(
    ("values", "meant"),
    [
        ("-2 -2 2 2", "-2:2 -2:2"),
        ("0 0 1 1", "0:1 0:1"),
        ("-2 -1 3 4", "-2:3 -1:4"),
        ("-1 -2 3 4", "-1:3 -2:4"),
        ("0 0 0.5 inf", "0:0.5 0:inf"),
    ],
)
def test_lower_bounds_first_are_refused_with_the_box_to_write(run, values, meant):
    status, out, err = run(f"count lines.json --box {values}")
    assert (status, out) == (2, "") and f"write --box {meant}" in err
    assert run(f"count lines.json --box {meant}")[0] == 0


def test_clip_settles_a_domain_outside_the_range(run):
    pr.Network(THREE_LINES.layers, input_range=pr.Box([0, 0], [1, 1])).save("ranged.json")
    assert run("count ranged.json") == (0, "2\n", "")
    assert run("count ranged.json --box 2:3 -2:-1 --clip") == (0, "1\n", "")
    assert run("count ranged.json --box -5:5 --no-clip") == (0, "7\n", "")
    status, out, err = run("count ranged.json --box -5:5")
    assert (status, out) == (2, "") and "--no-clip" in err


@pytest.mark.parametrize("option", ["--limit 100", "--timeout 0.05"])
def test_a_stopped_count_prints_no_count(run, endless, option):
    status, out, err = run(f"count {endless} {option}")
    assert (status, out) == (3, "") and "regions" in err
    status, out, _ = run(f"count {endless} {option} --json")
    assert (status, json.loads(out)["regions"], json.loads(out)["complete"]) == (3, None, False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required: COMMAND"),
        ("count absent.npz", "absent.npz: No such file"),
        ("count lines.txt", "use .npz, .json, .onnx or .nnet"),
        ("info broken.json", "broken.json: not valid JSON"),
        ("count lines.json --box 1 0", "lower <= upper"),
        ("count lines.json --box 0 1 2", "number of values is 3"),
        ("count lines.json --box 0:1 2 3", "write every range as LOW:HIGH"),
        ("count lines.json --box 0:1:2:3", "write every range as LOW:HIGH"),
        ("count lines.json --box 0 1 --box 2 3", "give --box once"),
        ("count lines.json --box -1,1", "'-1,1' is not a number"),
        ("count lines.json --box 0 nan", "'nan' is not a number"),
        ("count lines.json --box 0 1/0", "divides by zero"),
        ("count lines.json --box 0 1 --domain boxed.npz", "not allowed with"),
        ("count lines.json --domain lines.json", "holds no box"),
        ("count lines.json --domain three.json", "three.json: the network has 2 inputs"),
        ("count lines.json --threads 0", "threads"),
        ("count lines.json --timeout nan", "timeout"),
    ],
)
def test_bad_input_gets_a_message(run, line, message):
    status, out, err = run(line)
    assert (status, out) == (2, "") and message in err


def test_info(run):
    status, out, _ = run("info boxed.npz")
    assert status == 0 and "ReLU 2 -> 3" in out and "a box of dimension 2" in out
    record = json.loads(run("info lines.json --json")[1])
    assert (record["nonlinear_units"], record["parameters"], record["layers"][1]["sources"]) == (3, 13, [1])
    upper = [
        row["value"] for row in record["bounds"] if (row["quantity"], row["kind"]) == ("regions", "upper")
    ]
    assert min(map(int, upper)) == 7


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "info", "lines.json"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


def test_progress_stays_off_standard_output(run):
    assert run("count lines.json --progress")[:2] == (0, "7\n")
    for flag, shown in [("--progress", True), ("--no-progress", False), ("--json", False)]:
        assert arguments.search_options(build_parser().parse_args(["count", "x", flag]))["progress"] is shown


def test_ctrl_c_is_clean(run, endless):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)  # a background job ignores SIGINT
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        assert run(f"count {endless} --timeout 20") == (130, "", "polyregions: interrupted\n")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def test_verify_looks_for_the_folder_of_its_result_before_it_searches(run):
    status, out, error = run("verify lines.json half.vnnlib --out absent/result.txt")
    assert (status, out) == (2, "") and "absent/result.txt" in error


def test_the_session_in_the_readme(run, shared, monkeypatch):
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    session = re.findall(r"^\$ polyregions (.*acasxu.*)\n(.*\n)", readme, re.MULTILINE)
    assert "193197\n" in dict(session).values()
    monkeypatch.chdir(shared / "real")
    for line, printed in session:
        assert run(line)[:2] == (0, printed)
