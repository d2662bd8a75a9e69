"""Shared by the unit tests and by nbval."""

import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=40, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_configure(config):
    """Tests never reach the network or the user's cache, and save no figures."""
    cache = tempfile.TemporaryDirectory()
    config.add_cleanup(cache.cleanup)
    os.environ.update(CHAOSLIB_OFFLINE="1", CHAOSLIB_CACHE=cache.name)
    os.environ.pop("CHAOSLIB_OUT", None)
    if config.getoption("numprocesses", None):  # the workers already fill the cores
        os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A test or notebook is skipped, with the reason, if it needs a download or TensorFlow and there is none."""
    from chaoslib import DataUnavailable, NetworksUnavailable

    if reason := getattr(item.parent, "cannot_run", None):
        pytest.skip(reason)
    try:
        return (yield)
    except (DataUnavailable, NetworksUnavailable) as error:
        pytest.skip(str(error))
    except Exception as error:
        shown = (getattr(error, "inner_traceback", None) or "").strip()
        if not shown.startswith(("DataUnavailable", "NetworksUnavailable")):
            raise
        item.parent.cannot_run = f"{item.path.name}: {shown}"
        pytest.skip(item.parent.cannot_run)
