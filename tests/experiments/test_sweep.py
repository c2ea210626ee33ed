"""The building blocks of experiments: sweeps, their folders, tables and trackers."""

import csv
import io
import json
import math
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polyregions as pr
import pytest
from polyregions.experiments import Results, Tracker, load_results, split_units, sweep

SAMPLE = Path(__file__).parents[1] / "data" / "results-v1"
CASES = {"units": [2, 5], "rank": [None, 3]}
SQUARE = pr.Box.cube(2, 1)


def regions(rng, units, rank, half_width=1):
    network = pr.init.he(2, [units, units], rank, rng=rng)
    return {"regions": pr.count_regions(network, pr.Box.cube(2, half_width), threads=1)}


def counting_calls(calls):
    def measure(rng, **case):
        calls.append(case)
        return regions(rng, **case)

    measure.__name__ = regions.__name__
    return measure


def every_kind(rng, widths, note):
    tiny = Fraction(1, 3**10_000)  # more digits than Python prints
    return [
        {
            "exact": Fraction(1, 3),
            "float": 0.1,
            "flag": np.True_,
            "net": pr.Network([pr.ReLU([[widths[0]]])]),
        },
        {"exact": tiny if note == "long" else 2**70, "float": -math.inf},
    ]


def test_text_is_no_formula_in_a_table_and_unchanged_in_the_journal(tmp_path):
    texts = ["=1+1", "-x", "\t@A1", "+1", "a\r=1", "plain"]
    sweep(lambda rng, text: {"=n": -1, "both": [text, 1]}, {"text": texts}, repeats=1, out=tmp_path)
    with open(tmp_path / "results.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    written = ["'=1+1", "'-x", "'\t@A1", "'+1", "a\r=1", "plain"]
    assert [(row["text"], row["both"], row["'=n"]) for row in rows] == [(t, f"{t} 1", "-1") for t in written]
    assert load_results(tmp_path)["text"].tolist() == texts


def test_each_row_can_be_replayed_from_its_seed():
    results = sweep(regions, CASES, repeats=3, settings={"half_width": 2})
    assert results.columns == ("units", "rank", "repeat", "seed", "regions")
    assert len(results) == 12 and len(set(results["seed"])) == 3
    for row in results:
        assert regions(row["seed"], row["units"], row["rank"], 2)["regions"] == row["regions"]


def test_more_repeats_or_cases_change_no_earlier_run_and_another_seed_changes_all():
    results = sweep(regions, CASES, repeats=3)
    assert (
        list(sweep(regions, [{"units": 5, "rank": 3}], repeats=2)) == list(results.where(units=5, rank=3))[:2]
    )
    assert not set(results["seed"]) & set(sweep(regions, CASES, repeats=3, rng=1)["seed"])


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=get_context("spawn"))]
)
def test_an_executor_changes_nothing(pool, tmp_path):
    with pool(2) as executor:
        assert sweep(regions, CASES, repeats=3, executor=executor, out=tmp_path) == sweep(
            regions, CASES, repeats=3
        )


def test_a_journal_cut_at_any_byte_resumes_to_the_same_table(tmp_path):
    sweep(counting_calls([]), CASES, repeats=1, out=tmp_path)
    table, journal = (tmp_path / "results.csv").read_bytes(), (tmp_path / "runs.jsonl").read_bytes()
    second_line = journal.index(b"\n") + 1
    for size in [*range(0, second_line + 2, 5), second_line - 1, second_line, len(journal) - 1, len(journal)]:
        (tmp_path / "results.csv").unlink()
        (tmp_path / "runs.jsonl").write_bytes(journal[:size])
        whole_lines, calls = journal[: size + 1].count(b"\n"), []  # a line without its end is whole
        assert load_results(tmp_path).complete == (whole_lines == 4)
        sweep(counting_calls(calls), CASES, repeats=1, out=tmp_path)
        assert len(calls) == 4 - whole_lines
        assert (tmp_path / "results.csv").read_bytes() == table
        assert load_results(tmp_path).complete


def test_a_folder_has_one_writer_and_survives_its_kill(tmp_path):
    script = f"""if True:
        import sys
        from polyregions.experiments import sweep
        def square(rng, n):
            if n == 3:
                print("waiting", flush=True)
                sys.stdin.read()
            return {{"square": -n * n}}
        sweep(square, {{"n": [1, 2, 3]}}, repeats=1, out={str(tmp_path)!r})
    """

    def square(rng, n):
        return {"square": n * n}

    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        assert child.stdout.readline() == b"waiting\n"
        with pytest.raises(pr.InvalidInputError, match="another process is writing"):
            sweep(square, {"n": [1, 2, 3]}, repeats=1, out=tmp_path)
        child.send_signal(signal.SIGKILL)
    resumed = sweep(square, {"n": [1, 2, 3]}, repeats=1, out=tmp_path, check=False)
    assert resumed["square"].tolist() == [-1, -4, 9]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"repeats": 2}, "repeats is 1 there and 2 here"),
        ({"rng": 7}, "the seed is 0 there and 7 here"),
        ({"settings": {"half_width": 2}}, "half_width is 'not set' there and 2 here"),
        ({"cases": {**CASES, "units": [2]}}, "the number of cases is 4 there and 2 here"),
        ({"cases": {**CASES, "units": [2, 6]}}, "case 2 is {'units': 5, 'rank': None} there"),
        ({"measure": every_kind}, "the name is 'regions' there and 'every_kind' here"),
    ],
)
def test_a_folder_made_with_other_settings_is_refused_and_left_alone(change, message, tmp_path):
    arguments = {"measure": regions, "cases": CASES, "repeats": 1, "out": tmp_path}
    sweep(**arguments)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(pr.InvalidInputError, match=message):
        sweep(**{**arguments, **change})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_table_from_elsewhere_is_not_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(pr.InvalidInputError, match=r"no settings\.json"):
        sweep(regions, CASES, out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("pool", [None, ThreadPoolExecutor(1)])
def test_a_failure_names_its_case_and_keeps_the_runs_before_it(pool, tmp_path):
    with pytest.raises(ZeroDivisionError) as caught:
        sweep(lambda rng, n: {"inverse": 1 / n}, {"n": [1, 2, 0]}, repeats=1, out=tmp_path, executor=pool)
    assert "{'n': 0}, repeat 0" in caught.value.__notes__[0]
    assert load_results(tmp_path)["inverse"].tolist() == [1, 0.5]


@pytest.mark.parametrize("pool", [None, ThreadPoolExecutor(1)])
def test_a_timeout_stops_between_runs(pool, tmp_path):
    with pytest.raises(pr.TimeLimitError, match="0 of 4 runs"):
        sweep(regions, CASES, repeats=1, out=tmp_path, timeout=0, executor=pool)
    assert sweep(regions, CASES, repeats=1, out=tmp_path, executor=pool).complete
    assert sweep(regions, CASES, repeats=1, out=tmp_path, timeout=0).complete


def test_progress_goes_to_standard_error_on_request(capsys, monkeypatch):
    monkeypatch.setattr("polyregions._search.progress.DELAY", 0)
    sweep(regions, CASES, repeats=1)
    assert capsys.readouterr() == ("", "")
    sweep(regions, CASES, repeats=1, progress=True)
    assert "runs/s" in capsys.readouterr().err


def test_values_survive_the_folder_exactly(tmp_path):
    results = sweep(every_kind, [{"widths": [3, 4]}], settings={"note": "long"}, repeats=1, out=tmp_path)
    assert load_results(tmp_path) == results
    assert load_results(tmp_path)["exact"].tolist() == [Fraction(1, 3), Fraction(1, 3**10_000)]
    json.loads((tmp_path / "runs.jsonl").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize("sample", [SAMPLE, SAMPLE.with_name("results-v2")])
def test_each_version_is_read_and_resumed(sample, tmp_path):
    results = load_results(sample)
    assert results.complete and results.settings == {"note": "short"} and results.cpu_seconds > 0
    assert results["exact"].tolist() == [Fraction(1, 3), 2**70] * 2
    assert pr.load(sample / results["net"][2]) == pr.Network([pr.ReLU([[5]])])
    shutil.copytree(sample, tmp_path / "resumed")
    for folder in (tmp_path / "resumed", tmp_path / "fresh"):
        cases = {"widths": [[3, 4], [5]]}
        assert sweep(every_kind, cases, settings={"note": "short"}, repeats=1, out=folder) == results
        assert (folder / "results.csv").read_text() == (SAMPLE / "results.csv").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("settings.json", '"version": 1', '"version": 3', "version 3 .* reads versions 1 to 2"),
        ("settings.json", '"cases"', '"other"', "damaged"),
        ("settings.json", "{", "", "damaged"),
        ("runs.jsonl", '"case":1', '"case":9', "line 2"),
        ("runs.jsonl", '"0x3"', '"0x0"', "line 1"),
        ("runs.jsonl", "{", "\0", "line 1"),
    ],
)
def test_damage_is_named(file, old, new, message, tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "copy")
    (folder / file).write_text((folder / file).read_text().replace(old, new))
    with pytest.raises(pr.FormatError, match=message):
        load_results(folder)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sweep(regions, {"units": 3}), "must be a list"),
        (lambda: sweep(regions, []), "at least one"),
        (lambda: sweep(regions, {"seed": [1]}), "adds the column 'seed'"),
        (lambda: sweep(regions, {"domain": [SQUARE]}), "'domain' in case 0 is a Box"),
        (lambda: sweep(regions, CASES, settings={"units": 1}), "both"),
        (lambda: sweep(regions, CASES, repeats=0), "repeats"),
        (lambda: sweep(regions, CASES, rng=None), "rng"),
        (lambda: sweep(partial(regions, half_width=2), CASES, out="unused"), "as settings"),
        (lambda: sweep(lambda rng: 3, [{}]), "must be a dict"),
        (lambda: sweep(lambda rng, n: {"n": 1}, {"n": [1]}), "a column already"),
        (lambda: Results([{"a": 1}])["b"], "no column 'b'; there are a"),
        (lambda: Results([{"a": "x"}]).summary("a"), "not only numbers"),
        (lambda: Tracker(SQUARE, [pr.count_regions]), "must be a dict"),
        (lambda: Tracker().record(pr.constructions.tent_map(1), regions=1), "a quantity already"),
        (lambda: split_units(2, 3), "cannot fill"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        call()


def test_summary_and_plot_show_the_statistics_of_each_group():
    from matplotlib.figure import Figure

    samples = {(2, 20): range(11), (2, 10): [1, 3], (None, 10): [5, None]}
    results = Results({"rank": k, "units": n, "y": y} for (k, n), values in samples.items() for y in values)
    summary = results.summary("y", by=["rank", "units"])
    assert summary["count"].tolist() == [11, 2, 1] and summary["mean"].tolist() == [5, 2, 5]
    np.testing.assert_allclose(summary["std"], [math.sqrt(11), math.sqrt(2), math.nan])
    ax = results.plot("units", "y", by="rank", ax=Figure().subplots())
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[10, 2], [20, 5]], [[10, 5]]]
    assert {y for x, y in ax.collections[0].get_paths()[0].vertices if x == 20} == {1, 9}


def test_text_in_a_plot_stays_text():
    import matplotlib as mpl
    from matplotlib.figure import Figure

    results = Results([{"$x_$": 1, r"\$y^$": 2, "_budget": "$5_to_$10"}])
    ax, picture = results.plot("$x_$", r"\$y^$", by="_budget", ax=Figure().add_subplot()), io.StringIO()
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(picture, format="svg")
    for text in ("$x_$<", r"\$y^$<", "_budget = $5_to_$10<"):
        assert text in picture.getvalue()


def test_columns_round_no_integer():
    assert Results([{"n": 2**63 + 1}, {"n": 1}])["n"].tolist() == [2**63 + 1, 1]


def test_tracking_does_not_disturb_training():
    import torch
    from torch import nn

    def train(tracker):
        torch.manual_seed(0)
        model = nn.Sequential(pr.torch.Maxout(2, 6, 3), nn.Dropout(0.2), nn.Linear(6, 2))
        optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
        for step in range(3):
            optimizer.zero_grad()
            loss = model(torch.randn(8, 2)).square().mean()
            loss.backward()
            if tracker:
                row = tracker.record(model, step=step, loss=loss)
                assert row["regions"] == pr.count_regions(pr.from_torch(model), SQUARE, method="ppl")
                assert row["loss"] == loss.item()
            optimizer.step()
        return pr.from_torch(model)

    tracker = Tracker(SQUARE)
    assert train(tracker) == train(None)
    assert tracker.results.columns == ("step", "loss", "regions") and len(tracker.results) == 3


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_journal_loses_no_run_to_an_editor(line_end, tmp_path):
    """The first line is deleted, as the message about a damaged one advises, and the last loses its end."""
    calls = []

    def square(rng, n):
        calls.append(n)
        return {"square": n * n}

    sweep(square, {"n": [2, 3, 4]}, repeats=1, out=tmp_path)
    journal = tmp_path / "runs.jsonl"
    journal.write_bytes(line_end.join(journal.read_text().splitlines()[1:]).encode())
    assert load_results(tmp_path)["square"].tolist() == [9, 16]
    sweep(square, {"n": [2, 3, 4]}, repeats=1, out=tmp_path)
    assert calls == [2, 3, 4, 2]
    assert load_results(tmp_path)["square"].tolist() == [4, 9, 16]


def test_a_folder_is_held_against_its_own_process_too(tmp_path):
    def nested(rng, n):
        with pytest.raises(pr.InvalidInputError, match="is writing to"):
            sweep(nested, {"n": [1]}, repeats=1, out=tmp_path)
        return {"refused": True}

    assert sweep(nested, {"n": [1]}, repeats=1, out=tmp_path)["refused"].tolist() == [True]
