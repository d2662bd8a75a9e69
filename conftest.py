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
    """A test or notebook that needs a record which is not bundled is skipped, with the reason."""
    from chaoslib import DataUnavailable

    if reason := getattr(item.parent, "missing_data", None):
        pytest.skip(reason)
    try:
        return (yield)
    except DataUnavailable as error:
        pytest.skip(str(error))
    except Exception as error:
        if item.path.suffix != ".ipynb" or "DataUnavailable" not in getattr(error, "inner_traceback", ""):
            raise
        item.parent.missing_data = f"{item.path.name} needs a download: see docs/data.md."
        pytest.skip(item.parent.missing_data)
