import os
import signal
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from app.api.application import create_app
from app.jobs.cores import pin_blas
from app.settings import Settings


def pytest_sessionstart():
    pin_blas()
    # A shell's background job ignores Ctrl-C, and so would every process that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("VICINAL_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def models(tmp_path):
    return tmp_path / "models"


@pytest.fixture
def start(models):
    """Starts an application in this process, with the given settings, on the folder `models`."""
    with ExitStack() as stack:

        def start(**settings):
            settings = Settings(**{"models": models, "log_level": "warning", **settings})
            return stack.enter_context(TestClient(create_app(settings)))

        yield start


@pytest.fixture
def client(start):
    return start()
