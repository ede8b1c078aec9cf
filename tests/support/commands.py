"""Fixtures that run the command line in a furnished folder."""

import logging
import shlex

import pytest

from app.cli import main
from tests.support.lab import Outcome, furnish


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    furnish(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def _log_as_in_a_new_process(monkeypatch, caplog):
    """A server that was started in this process leaves its log switched on."""
    monkeypatch.setattr(logging.getLogger("vicinal"), "handlers", [])
    caplog.set_level(logging.WARNING, "vicinal")


@pytest.fixture
def vicinal(capsys):
    """Runs a command line in this process, and checks its exit code."""

    def vicinal(line, *words, code=0):
        capsys.readouterr()
        outcome = Outcome(main([*shlex.split(line), *map(str, words)]), *capsys.readouterr())
        assert outcome.code == code, outcome.err
        return outcome

    return vicinal


@pytest.fixture
def meat(vicinal):
    vicinal("fit spectra --references lab.xlsx --target fat --model meat")
