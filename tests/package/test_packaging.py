"""Settings that only other machines would try."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def test_wheels_are_for_the_macos_that_builds_them():
    """A plain number, since cibuildwheel evaluates only a part of the shell's language."""
    systems = set(re.findall(r"macos-(\d+)", (ROOT / ".github/workflows/wheels.yml").read_text("utf-8")))
    environment = SETTINGS["tool"]["cibuildwheel"]["macos"]["environment"]
    assert {f"{system}.0" for system in systems} == {environment["MACOSX_DEPLOYMENT_TARGET"]}


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [("linux", "x86_64", True), ("linux", "aarch64", False), ("darwin", "arm64", True)],
)
def test_oineus_is_installed_where_it_has_a_wheel(system, machine, has_wheel):
    (oineus,) = map(Requirement, SETTINGS["project"]["optional-dependencies"]["topology"])
    assert oineus.marker.evaluate({"sys_platform": system, "platform_machine": machine}) == has_wheel
