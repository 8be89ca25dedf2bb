import os
import shutil

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def need():
    """need(condition, reason) skips a test that this machine cannot run, but fails it in CI."""

    def check(condition, reason):
        if not condition:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def program(need):
    """program(name, other_name, ...) is the path of a system program that a test needs."""

    def find(*names):
        path = next(filter(None, map(shutil.which, names)), None)
        need(path, f"needs {names[0]} on PATH")
        return path

    return find
