"""A large batch while small requests arrive."""

from types import SimpleNamespace

import pytest

from app.service import courtesy

from ..core.making import fit, spectra_table


@pytest.mark.parametrize(
    ("recipe", "small_requests", "in_pieces"),
    [({}, True, True), ({}, False, False), ({"learner": "pls"}, True, False)],
)
def test_it_pauses_for_them_and_gives_the_same_answers(
    monkeypatch, recipe, small_requests, in_pieces
):
    model = fit(spectra_table(), recipe, validation=3)
    queries, polite = model.encode(spectra_table(200, 1), None), courtesy.Courtesy()
    sizes, pauses, ticks = [], [], iter(range(10**6))
    clock = SimpleNamespace(perf_counter=lambda: next(ticks) / 1000, sleep=pauses.append)
    monkeypatch.setattr(courtesy, "time", clock)

    def answer(piece):
        sizes.append(len(piece.ids))
        if small_requests:
            polite.note_small_request()
        return model.predict(piece, 0.9, False)

    if small_requests:
        polite.note_small_request()
    expected = model.predict(model.encode(spectra_table(200, 1), None), 0.9, False)
    assert polite.answer(model, answer, queries) == expected
    assert (len(sizes) > 1) == in_pieces
    assert len(pauses) == len(sizes) * small_requests
