"""Where work runs, and how a batch shares the time with small requests."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, get_ident
from types import SimpleNamespace

import pytest

from app.core.neighbours.index import Index
from app.core.numerics.arrays import blocks
from app.service import scheduler
from app.service.scheduler import SMALL_BYTES, Scheduler, Task
from tests.support.making import fit, predict, spectra_table

ROW_SECONDS = 1e-4


@pytest.mark.parametrize(
    ("size", "seconds", "on_loop"),
    [(10, 0, [True, True]), (10, 1, [True, False]), (SMALL_BYTES + 1, 0, [False, False])],
)
def test_only_small_and_quick_work_stays_on_the_event_loop(size, seconds, on_loop):
    host = Scheduler()

    async def work():
        before = get_ident()
        await host.expect(seconds)
        return before, get_ident()

    assert [one == get_ident() for one in asyncio.run(host.serve(work(), size))] == on_loop
    assert host.blocking(work()) == (get_ident(),) * 2


def test_work_may_await_nothing_else():
    async def work():
        await asyncio.get_running_loop().create_future()

    async def run():
        Scheduler().blocking(work())

    with pytest.raises(TypeError, match="only the scheduler"):
        asyncio.run(run())


def run_batch(monkeypatch, kind, is_asked):
    """On a clock of its own. The sizes of its pieces, and the seconds that it worked and paused."""
    host, sizes, pauses = Scheduler(cores=1), [], []

    def worked():
        return ROW_SECONDS * sum(sizes)

    def now():
        return worked() + sum(pauses)

    def work(rows):
        sizes.append(len(rows))
        return [-row for row in rows]

    clock = SimpleNamespace(perf_counter=now, thread_time=worked, sleep=pauses.append)
    monkeypatch.setattr(scheduler, "time", clock)
    monkeypatch.setattr(host, "_asked_within", lambda seconds: is_asked(now(), seconds))
    task = Task(work, range(20_000), 20_000, ROW_SECONDS, lambda n: blocks(n, 1, 500), None, kind)
    assert host.blocking(host.map(task)) == [-row for row in range(20_000)]
    host.close()
    return sizes, worked(), sum(pauses)


@pytest.mark.parametrize(("kind", "asked"), [("any", False), (None, True)])
def test_a_batch_goes_whole_if_it_is_alone_or_cannot_be_cut(monkeypatch, kind, asked):
    sizes, _, paused = run_batch(monkeypatch, kind, lambda *_: asked)
    assert (set(sizes), paused) == ({500}, 0)


def test_it_goes_in_the_lulls_between_occasional_requests(monkeypatch):
    sizes, _, paused = run_batch(
        monkeypatch, "any", lambda now, within: now % 0.02 < 0.002 + within
    )
    assert max(sizes) <= 30
    assert paused > 0


def test_a_client_that_never_pauses_gets_its_share_and_no_more(monkeypatch):
    sizes, worked, paused = run_batch(monkeypatch, "any", lambda *_: True)
    assert paused / worked == pytest.approx(scheduler._PAUSE_SHARE, abs=0.05)
    assert set(sizes) == {500}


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
