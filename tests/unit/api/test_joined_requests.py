"""Small predictions that arrive together."""

import asyncio

import httpx2
import pytest

from app.core.model import answers
from app.service import scheduler


@pytest.fixture
def app(client, monkeypatch):
    monkeypatch.setattr(scheduler, "_ALONE", 0)
    for name, slope in ("up", 1), ("down", -1):
        samples = [{"x": x, "y": slope * x} for x in range(40)]
        client.post("/fit", json={"model": name, "target": "y", "samples": samples})
        assert client.post("/predict", json={"model": name, "samples": [{"x": 1}]}).is_success
    return client.app


def send_together(app, bodies):
    async def send():
        transport = httpx2.ASGITransport(app)
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await asyncio.gather(*(client.post("/predict", json=body) for body in bodies))

    return asyncio.run(send())


def test_each_gets_the_answer_that_it_would_get_alone(app, client, monkeypatch):
    bodies = [
        {"model": "up", "samples": [{"x": 3.3, "id": "a"}]},
        {"model": "down", "samples": [{"x": 3.3}]},
        {"model": "up", "samples": [{"x": "many"}]},
        {"model": "up", "samples": [{"x": None}, {"x": 900}, {"x": 7.1}]},
        {"model": "up", "samples": [{"x": 20.2}], "confidence": 0.5},
        {"model": "up", "samples": [{"x": 20.2}]},
    ]
    alone = [client.post("/predict", json=body) for body in bodies]
    sizes, predict = [], answers.predict

    def counted(model, queries, question):
        sizes.append(len(queries.ids))
        return predict(model, queries, question)

    monkeypatch.setattr(answers, "predict", counted)
    together = send_together(app, bodies)
    assert [reply.json() for reply in together] == [reply.json() for reply in alone]
    assert [reply.is_success for reply in together] == [True, True, False, True, True, True]
    assert sorted(sizes) == [1, 1, 5]


def test_a_failure_reaches_all_that_waited_and_no_later_one(app, monkeypatch):
    def fail(*arguments, **options):
        raise MemoryError

    bodies = [{"model": "up", "samples": [{"x": 2}]}] * 3
    with monkeypatch.context() as patch:
        patch.setattr(answers, "predict", fail)
        assert [reply.status_code for reply in send_together(app, bodies)] == [503] * 3
    assert [reply.status_code for reply in send_together(app, bodies)] == [200] * 3
