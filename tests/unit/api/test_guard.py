"""Keys, and what stands in for them on a machine that has none."""

import re

import pytest

from tests.support.samples import CAR, CARS, answered, fit_cars, refused

CHANGES = {"fit", "refit", "publish_version", "add_samples", "retire_sample", "cancel_job"}
CHANGES |= {"set_instrument", "remove_instrument", "make_current", "delete_version", "delete_model"}
CHANGES |= {"add_references", "delete_results"}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def guarded(client):
    """Every operation in the OpenAPI document but /health."""
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            if path != "/health":
                yield operation["operationId"], method, re.sub(r"\{\w+\}", "x", path)


def test_each_key_opens_its_own_routes(start):
    client = start(api_key="all", predict_key="some")
    for name, method, path in guarded(client):
        for headers in {}, bearer("al"), bearer(""), {"Authorization": "Basic all"}:
            reply = client.request(method, path, headers=headers)
            refused(reply, 401)
            assert reply.headers["www-authenticate"] == "Bearer"
        limited = client.request(method, path, headers=bearer("some")).status_code
        assert limited == 403 if name in CHANGES else limited in (200, 404, 422)
        assert client.request(method, path, headers=bearer("all")).status_code in (200, 404, 422)


def test_health_and_static_pages_need_no_key(start):
    client = start(api_key="all")
    for path in "/health", "/", "/static/js/main.js", "/docs", "/openapi.json":
        assert client.get(path).status_code == 200


def test_with_a_predict_key_alone_nothing_can_be_changed(start):
    client = start(predict_key="sömé")
    refused(client.get("/models"), 401)
    headers = {"Authorization": "bearer sömé".encode()}
    answered(client.get("/models", headers=headers))
    refused(client.post("/fit?target=price", json=CARS, headers=headers), 403)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://foreign.example"},
        {"Origin": "null"},
        {"Host": "localhost:8000", "Origin": "http://localhost:3000"},
        {"Host": "rebound.example:8000"},
        {"Host": "rebound.example.:8000", "Origin": "http://rebound.example.:8000"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Host": "localhost@rebound.example"},
    ],
    ids=str,
)
def test_with_no_key_a_foreign_page_reaches_nothing(client, headers):
    for _, method, path in guarded(client):
        assert refused(client.request(method, path, headers=headers), 403)


@pytest.mark.parametrize(
    "host", ["localhost:8000", "127.0.0.1", "[::1]:80", "192.0.2.7:8000", "LAB_PC", "nir.local"]
)
def test_with_no_key_instruments_and_the_own_page_work(client, host):
    fit_cars(client, {"Host": host})
    own_page = {"Host": host, "Origin": f"http://{host}"}
    answered(client.post("/predict", json=[CAR], headers=own_page))


def test_public_names_can_be_allowed(start):
    client = start(allowed_hosts="Vicinal.example.org:443, *.lab.example")
    behind_proxy = {"Host": "127.0.0.1:8000", "Origin": "https://vicinal.example.org"}
    for headers in {"Host": "vicinal.example.org"}, {"Host": "nir.lab.example"}, behind_proxy:
        answered(client.get("/models", headers=headers))
    assert "ALLOWED_HOSTS" in refused(client.get("/models", headers={"Host": "example.org"}), 403)


def test_a_key_makes_any_name_safe(start):
    answered(start(api_key="all").get("/models", headers=bearer("all") | {"Host": "a.example"}))
