"""A large batch while small requests arrive."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import Context
from threading import Barrier
from types import SimpleNamespace

import pytest

from app.core.model import answers
from app.core.neighbours.index import Index
from app.service import courtesy
from tests.support.making import fit, predict, spectra_table


@pytest.mark.parametrize(
    ("recipe", "small_request", "in_pieces"),
    [({}, True, True), ({}, False, False), ({"learner": "pls"}, True, False)],
)
def test_it_pauses_for_them_and_gives_the_same_answers(
    monkeypatch, recipe, small_request, in_pieces
):
    model, host = fit(spectra_table(), recipe, validation=3), courtesy.Courtesy()
    sizes, pauses = [], []
    clock = SimpleNamespace(perf_counter=lambda: sum(pauses), sleep=pauses.append)
    monkeypatch.setattr(courtesy, "time", clock)

    def answer(piece):
        sizes.append(len(piece.ids))
        return answers.predict(model, piece, answers.Question(0.9))

    def queries():
        return model.encode(spectra_table(200, 1), None)

    # The small request never ends, and the batch must all the same.
    with host.small_request() if small_request else nullcontext():
        found = Context().run(host.polite, model, answer)(queries())
    assert found == answers.predict(model, queries(), answers.Question(0.9))
    assert (len(sizes) > 1) == bool(pauses) == in_pieces


def test_a_small_request_does_not_wait_for_itself():
    host = courtesy.Courtesy()
    with host.small_request():
        assert host.polite(fit(spectra_table()), list) is list


def test_two_threads_search_at_once(monkeypatch):
    model, both, search = fit(spectra_table()), Barrier(2, timeout=20), Index.search
    expected = predict(model, spectra_table(3, 1))

    def search_together(*arguments):
        both.wait()
        return search(*arguments)

    monkeypatch.setattr(Index, "search", search_together)
    with ThreadPoolExecutor(2) as threads:
        found = threads.map(lambda _: predict(model, spectra_table(3, 1)), range(2))
        assert list(found) == [expected, expected]
