"""Settings and fixtures for all tests.

Property tests are seeded and quick. `pytest --hypothesis-profile=long` searches further, from a fresh seed.
"""

import gc
import os
import sys
from pathlib import Path

import pytest
from cell_kinds import EVERY_KIND
from hypothesis import HealthCheck, settings
from polyregions import _core
from polyregions._search.options import available_cores

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=2000, derandomize=False)
settings.load_profile("quick")


class MissingHooks:
    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        pytest.skip("this build has no test hooks; `make test` builds them", allow_module_level=True)


def pytest_configure():
    if not hasattr(_core, "testing"):
        if os.environ.get("CI"):
            raise pytest.UsageError("CI must test a build with the hooks, as `make test` does")
        _core.testing = MissingHooks()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One for each core that this process may use. Each loads PyTorch, so more than 8 gain little."""
    return min(available_cores(), 8)


def pytest_collection_finish():
    gc.freeze()  # or the collector would scan every imported library again and again


def pytest_runtest_teardown():
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")  # or it warns of too many figures, in whichever test comes next


@pytest.fixture(scope="session")
def shared():
    """The folder of published networks beside the checkout. They are not ours to distribute."""
    folder = Path(__file__).absolute().parents[2] / "shared"
    if not (folder / "real").is_dir():
        pytest.skip("the published networks are not beside the checkout")
    return folder


@pytest.fixture(scope="session", params=EVERY_KIND)
def on_cells(request):
    """Run a test on each kind of cell, as in `pr.count_faces(*on_cells(network, domain))`."""
    return request.param


@pytest.fixture
def flush_to_zero():
    """Run a test while this thread reads and writes subnormal numbers as zero."""
    torch = pytest.importorskip("torch")
    if not torch.set_flush_denormal(True):
        pytest.skip("this processor cannot flush subnormal numbers")
    yield
    torch.set_flush_denormal(False)
