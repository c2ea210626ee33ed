"""The networks with the most regions that we have found. `tools/improve_records.py` writes their file."""

import json
from functools import cache
from importlib import resources
from typing import Any, NamedTuple


class Architecture(NamedTuple):
    inputs: int
    widths: tuple[int, ...]
    rank: int | None  # None for ReLU

    @property
    def features(self) -> int:
        """Of each unit."""
        return self.rank or 1

    def __str__(self) -> str:
        return f"inputs={self.inputs}, widths={list(self.widths)}, rank={self.rank}"


class Record(NamedTuple):
    regions: int
    layers: list[Any]  # by layer, unit and feature: the integer weights, then the bias


@cache
def records() -> dict[Architecture, Record]:
    text = resources.files(__package__).joinpath("records.json").read_text("utf-8")
    return {
        Architecture(row["inputs"], tuple(row["widths"]), row["rank"]): Record(row["regions"], row["layers"])
        for row in json.loads(text)["records"]
    }
