"""Every record is counted again, and the manual's table is that of the data."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import oracle
import polyregions as pr
import pytest
from polyregions.bounds._records import records

TOOL = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "tools" / "improve_records.py")))
ROWS = json.loads(TOOL.DATA.read_text("utf-8"))["records"]


@pytest.mark.parametrize("goal", records(), ids=str)
def test_a_record_has_its_regions(goal):
    network, regions = pr.extremal.record(**goal._asdict()), records()[goal].regions
    hidden = network.layers[:-1]
    assert (network.inputs, tuple(layer.units for layer in hidden)) == (goal.inputs, goal.widths)
    assert {(type(x), x.rank) for x in hidden} == {(pr.Maxout if goal.rank else pr.ReLU, goal.features)}
    assert pr.count_regions(network) == regions
    if regions < 500:
        assert oracle.count_regions(network) == regions
    rows = [row for row in pr.bounds.table(network, count=False).rows if row.quantity == "regions"]
    assert pr.bounds.Bound("regions", "attainable", regions, "the best that we found") in rows
    assert all(row.value <= regions for row in rows if row.kind == "attainable")
    assert all(row.value >= regions for row in rows if row.kind == "upper")
    assert pr.extremal.most_regions(**goal._asdict(), seconds=0).value == regions, "a seed is better or worse"


def test_the_range_of_the_table():
    assert len(records()) == len(ROWS) >= 40
    assert {(goal.inputs, len(goal.widths)) for goal in records()} >= {
        (n, d) for n in (1, 2, 3, 4) for d in (2, 3)
    }


def test_the_manual_shows_the_data():
    assert f"\n\n{TOOL.table_text(ROWS)}\n" in TOOL.PAGE.read_text("utf-8")
    assert TOOL.data_text(ROWS) == TOOL.DATA.read_text("utf-8")


def test_the_tool_never_lowers_a_row():
    poor, best = (
        pr.mlp([[[1, 0]] * 3, [[1, 1, 1]] * 3, [[1, 1, 1]]]),
        pr.extremal.record(inputs=2, widths=[3, 3]),
    )
    others = [row for row in ROWS if TOOL.key(row) != (0, 2, 2, [3, 3])]
    lowered = TOOL.with_network(others, poor)
    assert len(lowered) == len(ROWS) and lowered != ROWS
    assert TOOL.with_network(ROWS, poor) == TOOL.with_network(lowered, best) == ROWS


def test_a_missing_record_names_the_search():
    with pytest.raises(pr.InvalidInputError, match=r"most_regions\(inputs=2, widths=\[9, 2\], rank=None\)"):
        pr.extremal.record(inputs=2, widths=[9, 2])


def test_bounds_use_a_record_only_where_it_applies():
    def found(network, domain=None):
        return [
            row.value
            for row in pr.bounds.table(network, domain, count=False).rows
            if "we found" in row.source
        ]

    assert found(pr.init.he(9, [3, 3], rng=0)) == [39]
    assert found(pr.init.he(9, [3, 3], rng=0), pr.Box([0] * 9, [1, 1] + [0] * 7)) == [34]
    first, second, _ = pr.init.he(2, [3, 3], rng=0)
    assert found(pr.Network([first, pr.Abs(second.weights)])) == []
    assert found(pr.Network([first, pr.Linear([[1, 1, 1]]), pr.ReLU([[1]] * 3)])) == []
