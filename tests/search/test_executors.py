"""executor=: real pools of threads, processes, Dask workers and MPI ranks, and ones that misbehave."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import polyregions as pr
import pytest
from polyregions._search import fingerprint, worker
from polyregions._search.question import Regions
from polyregions._search.schedule import Schedule
from scale_cases import Inline, endless, hyperplanes, mixed, walked_hyperplanes

LARGE, LARGE_COUNT = walked_hyperplanes(120, 3)  # it takes several slices


@pytest.fixture(autouse=True)
def new_worker(monkeypatch):
    monkeypatch.setattr(worker, "_prepared", {})


@pytest.fixture
def no_time(monkeypatch):
    monkeypatch.setattr("polyregions._search.schedule.LONGEST_SLICE", 0)


def process_pool(method):
    return ProcessPoolExecutor(2, multiprocessing.get_context(method))


def check(executor):
    assert pr.count_regions(LARGE, executor=executor) == LARGE_COUNT
    # A generous limit makes for small tasks.
    assert pr.count_faces(*mixed(), executor=executor, threads=2, limit=1000) == pr.count_faces(*mixed())


def test_a_thread_pool(no_time):
    with ThreadPoolExecutor(3) as pool:
        check(pool)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_process_pool_after_a_threaded_count(method, no_time):
    assert pr.count_regions(LARGE, threads=4) == LARGE_COUNT
    with process_pool(method) as pool:
        check(pool)


def test_dask(no_time):
    distributed = pytest.importorskip("distributed")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        distributed.Client(cluster) as client,
    ):
        check(client.get_executor(pure=False))
        assert pr.count_regions(LARGE, executor=client.get_executor()) == LARGE_COUNT
        with pytest.raises(pr.InvalidInputError, match="get_executor"):
            pr.count_regions(LARGE, executor=client)


def test_mpi(tmp_path):
    pytest.importorskip("mpi4py")
    if shutil.which("mpiexec") is None:
        pytest.skip("there is no MPI")
    LARGE.save(tmp_path / "large.json")
    script = Path(__file__).parents[2] / "examples" / "cluster_count.py"
    open_mpi = {  # MPICH needs none of these, and ignores them
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "^tcp,openib,ofi,uct",  # which leaves shared memory
        "OMPI_MCA_oob_tcp_if_include": "127.0.0.0/8",
    }
    result = subprocess.run(
        ["mpiexec", "-n", "3", sys.executable, "-m", "mpi4py.futures", script, "large.json", "state"],
        cwd=tmp_path,
        env=os.environ | open_mpi,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (result.returncode, result.stdout) == (0, f"{LARGE_COUNT}\n"), result.stderr
    assert pr.count_regions(LARGE, checkpoint=tmp_path / "state", timeout=0) == LARGE_COUNT


def test_long_tasks_are_split_and_the_network_is_sent_once(no_time, monkeypatch):
    preparations = []
    prepare = Regions.prepare
    monkeypatch.setattr(Regions, "prepare", lambda *given: preparations.append(1) or prepare(*given))
    executor = Inline()
    assert pr.count_regions(LARGE, executor=executor) == LARGE_COUNT
    assert len(executor.orders) > 4
    assert sum(order.definition is not None for order in executor.orders) == 1
    assert len(preparations) == 2  # by the caller and by the worker
    assert {order.threads for order in executor.orders} == {1}


def test_workers_that_remember_nothing(no_time):
    network, expected = hyperplanes(20, 2)
    executor = Inline(before=worker._prepared.clear)
    assert pr.count_regions(network, executor=executor, limit=expected) == expected
    assert any(order.definition is None for order in executor.orders)


def test_a_task_that_runs_twice_counts_once():
    network, expected = hyperplanes(20, 2)
    executor = Inline(repeats=2)
    assert pr.count_regions(network, executor=executor, limit=expected) == expected
    assert len(executor.orders) > 4


def test_one_pool_serves_many_searches_at_once():
    cases = [hyperplanes(count, 2) for count in range(20, 28)]
    with ThreadPoolExecutor(2) as pool, ThreadPoolExecutor(8) as callers:
        counts = callers.map(lambda case: pr.count_regions(case[0], executor=pool, limit=case[1]), cases)
        assert list(counts) == [expected for _, expected in cases]
    assert len(worker._prepared) == worker._KEPT


@pytest.mark.parametrize("fails_at", [1, 2, 7])
def test_a_lost_task_stays_in_the_checkpoint(tmp_path, fails_at):
    network, expected = hyperplanes(20, 2)
    options = {"checkpoint": tmp_path / "state", "limit": expected}
    with pytest.raises(pr.ExecutorError, match="the node is gone") as stop:
        pr.count_regions(network, executor=Inline(fails_at=fails_at), **options)
    assert isinstance(stop.value.__cause__, ConnectionError)
    assert (stop.value.regions > 0) == (fails_at > 1)
    assert pr.count_regions(network, **options) == expected


def test_a_killed_worker_leaves_a_valid_checkpoint(tmp_path, no_time, monkeypatch):
    take_back = Schedule.take_back
    with process_pool("spawn") as pool, monkeypatch.context() as patch:
        pool._launch_processes()  # Python 3.11 waits for ever for a worker that starts as its pool breaks

        def kill_a_worker(*report):
            patch.undo()
            next(iter(pool._processes.values())).kill()
            take_back(*report)

        patch.setattr(Schedule, "take_back", kill_a_worker)
        with pytest.raises(pr.ExecutorError) as stop:
            pr.count_regions(LARGE, executor=pool, checkpoint=tmp_path / "state", limit=LARGE_COUNT)
    assert isinstance(stop.value.__cause__, BrokenExecutor)
    assert 0 < stop.value.regions < LARGE_COUNT
    assert pr.count_regions(LARGE, checkpoint=tmp_path / "state") == LARGE_COUNT


def test_a_pool_that_is_shut_down():
    pool = ThreadPoolExecutor(1)
    timer = threading.Timer(0.2, pool.shutdown, kwargs={"cancel_futures": True})
    timer.start()
    for _ in range(2):  # during the search, and before it
        with pytest.raises(pr.ExecutorError):
            pr.count_regions(*endless(), executor=pool)
    timer.join()


def test_a_worker_of_another_release_is_refused(monkeypatch):
    executor = Inline(before=lambda: monkeypatch.setattr(fingerprint, "TREE_VERSION", -1))
    with pytest.raises(pr.UnsupportedError, match="another release"):
        pr.count_regions(*mixed(), executor=executor)


def test_a_stopped_search_leaves_the_pool_free():
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(pr.TimeLimitError):
            pr.count_regions(*endless(), executor=pool, timeout=0.2)
        with pytest.raises(pr.RegionLimitError) as stop:
            pr.count_regions(*endless(), executor=pool, limit=1000)
        assert 1000 < stop.value.regions < 2000
        assert pr.count_regions(hyperplanes(3, 2)[0], executor=pool) == 7


@pytest.mark.parametrize("workers", [1, 30, 1000])
def test_the_window_finds_the_number_of_workers(workers):
    """Every task is endless, and hands back two."""
    schedule, out, now = Schedule([b""]), [], 0.0
    for _ in range(40):
        out += schedule.hand_out(len(out))
        seconds = schedule.slice_at(now)
        running, out, now = out[:workers], out[workers:], now + seconds
        for bundle in running:
            schedule.take_back([bundle[0] + b"0" * 8, bundle[0] + b"1" * 8], seconds, now)
    assert len(running) == workers
    assert len(out) + workers + len(schedule.waiting) <= 8 * workers + 8


def test_what_is_not_an_executor():
    with pytest.raises(pr.InvalidInputError, match="Executor or None, not int"):
        pr.count_regions(*mixed(), executor=4)
