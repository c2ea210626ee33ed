"""Writing a file loses no input, no log and no pipe, and leaves no verdict that is out of date."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import onnx
import polyregions as pr
import pytest
from onnx_models import model, node
from polyregions._cli import main

ABS = pr.Network([pr.Abs([[1]])])
VERIFY = ["verify", "net.json", "holds.vnnlib", "--threads", "1"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ABS.save("net.json")
    Path("holds.vnnlib").write_text("(declare-const X_0 Real) (declare-const Y_0 Real) (assert (< Y_0 0))")


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("name", ["net.json", "holds.vnnlib", "state"])
def test_a_result_replaces_no_input(name, link, capsys):
    assert main([*VERIFY, "--checkpoint", "state"]) == 0
    if link:
        link(name, name := "alias")
    before = contents()
    assert main([*VERIFY, "--checkpoint", "state", "-o", name]) == 2
    assert "would be lost" in capsys.readouterr().err and contents() == before


def test_a_result_replaces_no_checkpoint_that_is_yet_to_be_written():
    assert main([*VERIFY, "--checkpoint", "state", "-o", "./state"]) == 2


def test_a_result_does_not_replace_external_weights():
    source = model([node("MatMul", "x,w", "z"), node("Abs", "z")], (1, 1), w=[[2.0]])
    onnx.save(source, "m.onnx", save_as_external_data=True, location="weights", size_threshold=0)
    before = contents()
    assert main(["verify", "m.onnx", "holds.vnnlib", "-o", "weights"]) == 2
    assert contents() == before


@pytest.mark.parametrize(("command", "out", "inputs"), [("plot", "a.png", 2), ("mesh", "a.obj", 3)])
def test_a_picture_or_a_mesh_replaces_no_input(command, out, inputs, capsys):
    pr.Network([pr.Linear([[1] * inputs])]).save("flat.json", pr.Box.cube(inputs))
    os.symlink("flat.json", out)
    assert main([command, "flat.json", "-o", out]) == 2
    assert "is the network" in capsys.readouterr().err and pr.load("flat.json").inputs == inputs


@pytest.mark.parametrize("words", [["absent.json", "holds.vnnlib"], [*VERIFY[1:], "--limit", "x"], []])
def test_a_failure_leaves_no_verdict_and_destroys_nothing_else(words):
    Path("result").write_text("sat\n((X_0 1.0))\n")
    Path("notes").write_text("satellites\n")
    for name in ("result", "notes"):
        try:
            status = main(["verify", *words, "-o", name])
        except SystemExit as error:
            status = error.code
        assert status == 2
    assert (Path("result").read_text(), Path("notes").read_text()) == ("", "satellites\n")


def test_a_kill_leaves_no_verdict():
    Path("result").write_text("unsat\n")
    os.mkfifo("slow.vnnlib")
    line = [sys.executable, "-m", "polyregions", "verify", "net.json", "slow.vnnlib", "-o", "result"]
    with subprocess.Popen(line) as child, open("slow.vnnlib", "w"):  # which waits until it is being read
        child.kill()
    assert Path("result").read_text() == ""


@pytest.mark.parametrize(
    ("stream", "out"), [("stdout", "/dev/stdout"), ("stdout", "log"), ("stderr", "/dev/fd/2")]
)
def test_a_log_is_added_to(stream, out):
    with open("log", "w") as log:
        print("timeout", file=log, flush=True)
        subprocess.run([sys.executable, "-m", "polyregions", *VERIFY, "-o", out], check=True, **{stream: log})
        print("later", file=log)
    assert Path("log").read_text() == "timeout\nunsat\nlater\n"


@pytest.mark.parametrize(
    "write",
    [lambda path: main([*VERIFY, "-o", path]), ABS.save, pr.experiments.Results([{"regions": 2}]).save],
    ids=["verify", "network", "table"],
)
def test_a_pipe_is_written_to_and_stays_a_pipe(write):
    os.mkfifo("pipe")
    os.symlink("pipe", "link.json")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write("link.json")
        write("plain.json")
        assert pipe.read() == Path("plain.json").read_bytes()
    assert stat.S_ISFIFO(os.stat("link.json").st_mode)


def test_a_terminal_is_written_to():
    screen, terminal = os.openpty()
    assert main([*VERIFY, "-o", os.ttyname(terminal)]) == 0
    assert os.read(screen, 5) == b"unsat"
    os.close(screen), os.close(terminal)


def test_a_pipe_is_no_checkpoint():
    os.mkfifo("pipe")
    assert main([*VERIFY, "--checkpoint", "pipe"]) == 2
    assert stat.S_ISFIFO(os.stat("pipe").st_mode)
