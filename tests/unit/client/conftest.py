import pytest

from app import Client


@pytest.fixture
def lab(models):
    with Client(models=models) as client:
        yield client
