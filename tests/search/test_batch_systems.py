"""What a batch system does to a search with a checkpoint: it sends SIGTERM, and may start a job twice."""

import errno
import fcntl
import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import polyregions as pr
import pytest
from scale_cases import endless, hyperplanes, python

# After the first save no other is due, so whatever the file gains is the work of SIGTERM.
NO_SAVES = """
from polyregions._search import checkpoints
checkpoints.SHORTEST_INTERVAL = checkpoints.LONGEST_INTERVAL = 1000
"""
CALLS = {
    "command": """
        from polyregions._cli import main
        network, box = endless()
        network.save(sys.argv[1] + ".npz", domain=box)
        main(["count", sys.argv[1] + ".npz", "--checkpoint", sys.argv[1]])""",
    "script": "pr.count_regions(*endless(), checkpoint=sys.argv[1])",
    "pool": """
        from concurrent.futures import ThreadPoolExecutor
        pr.count_regions(*endless(), checkpoint=sys.argv[1], executor=ThreadPoolExecutor(1))""",
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state"


def regions_in(path):
    return json.loads(path.read_bytes().splitlines()[2])["regions"]


def wait_for(path, process=None):
    while not path.exists():
        assert process is None or process.poll() is None
        time.sleep(0.005)


@pytest.mark.parametrize("call", CALLS)
def test_sigterm_saves_and_then_ends_the_process(call, path):
    with python(NO_SAVES + CALLS[call].replace("\n        ", "\n"), path) as process:
        wait_for(path, process)
        time.sleep(0.5)
        assert regions_in(path) == 0
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert regions_in(path) > 0
    assert not list(path.parent.glob(".*"))


def test_a_programs_own_handler_runs_after_the_save_and_the_search_goes_on(path, monkeypatch):
    network, expected = hyperplanes(30, 2)
    seen, walk = [], pr._search.tree.Tree.walk

    def terminated_once(tree, visit, tasks, **options):
        if tasks and not seen:
            os.kill(os.getpid(), signal.SIGTERM)
            options["limit"] = 5
        return walk(tree, visit, tasks, **options)

    def handler(*_):
        seen.append(regions_in(path))

    monkeypatch.setattr(pr._search.tree.Tree, "walk", terminated_once)
    usual = signal.signal(signal.SIGTERM, handler)
    try:
        assert pr.count_regions(network, checkpoint=path) == expected
        assert signal.getsignal(signal.SIGTERM) is handler
    finally:
        signal.signal(signal.SIGTERM, usual)
    assert seen[0] > 0 and len(seen) == 1


def test_a_checkpoint_is_refused_while_another_process_lives(path):
    with python(CALLS["script"], path) as process:
        wait_for(path, process)
        (link := path.with_name("link")).symlink_to(path)
        for name in (path, link):
            with pytest.raises(pr.InvalidInputError, match=f"another search is writing to {name}"):
                pr.count_regions(*endless(), checkpoint=name, timeout=5)
        process.kill()
    with pytest.raises(pr.TimeLimitError):
        pr.count_regions(*endless(), checkpoint=path, timeout=0)
    assert not list(path.parent.glob(".*.lock"))


def test_a_checkpoint_is_refused_while_another_thread_searches(path):
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(pr.count_regions, *endless(), checkpoint=path, timeout=1.5, threads=1)
        wait_for(path)
        with pytest.raises(pr.InvalidInputError, match="another search is writing"):
            pr.count_regions(*endless(), checkpoint=path, timeout=0)
        assert isinstance(first.exception(), pr.TimeLimitError)


def test_a_file_system_without_locks_is_refused(path, monkeypatch):
    def lockf(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    network, expected = hyperplanes(5, 2)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="with POSIX locks") as caught:
        patch.setattr(fcntl, "lockf", lockf)
        pr.count_regions(network, checkpoint=path)
    assert caught.value.filename == str(path) and not path.exists()
    assert pr.count_regions(network, checkpoint=path) == expected


def test_a_lock_whose_file_was_removed_meanwhile_does_not_count(path, monkeypatch):
    hidden, lockf = path.with_name(".state.lock"), fcntl.lockf

    def overtaken(*arguments):
        hidden.unlink()  # by its last holder
        hidden.touch()  # by the next
        lockf(*arguments)

    monkeypatch.setattr(fcntl, "lockf", overtaken)
    with pytest.raises(pr.InvalidInputError, match="another search is writing"):
        pr.count_regions(hyperplanes(5, 2)[0], checkpoint=path)
    assert hidden.exists()
