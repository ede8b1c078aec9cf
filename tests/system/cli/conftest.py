import pytest

from tests.support.commands import _log_as_in_a_new_process, furnished, lab, meat, vicinal
from tests.support.server import serve

__all__ = ["_log_as_in_a_new_process", "furnished", "lab", "meat", "vicinal"]


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("served")) as server:
        yield server
