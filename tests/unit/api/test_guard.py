"""Keys, and what stands in for them on a machine that has none."""

import json
import re

import pytest

from app.core.errors import InputError
from app.operations import OPERATIONS
from app.settings import read_settings
from tests.support.samples import CAR, CARS, answered, fit_cars, refused

ROLES = "predict", "develop", "admin"
KEYS = {f"the {role}": {"key": f"{role}-key", "role": role} for role in ROLES}
QUESTIONS = {"predict", "neighbours", "identify", "evaluate", "inspect", "explore", "compare"}


def role_needed(operation):
    """Go by the route and not by the row's own word, so that a new row cannot be left open."""
    if operation.method == "GET" or operation.command in QUESTIONS or operation.path == "/sheet":
        return "predict"
    loses_nothing = operation.starts_job or operation.command == "cancel"
    deletes = operation.method == "DELETE" and not loses_nothing
    return "admin" if deletes or "releases" in operation.path else "develop"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def guarded():
    """Every operation but /health, with a path to call it by."""
    for operation in OPERATIONS:
        if operation.path != "/health":
            yield operation, operation.method, re.sub(r"\{.*?\}", "x", operation.path)


def test_each_role_is_refused_everything_beyond_it(start):
    client = start(api_key="all", predict_key="some", keys=KEYS)
    roles = {"all": "admin", "some": "predict"} | {f"{role}-key": role for role in ROLES}
    for operation, method, path in guarded():
        for headers in {}, bearer("al"), bearer(""), {"Authorization": "Basic all"}:
            reply = client.request(method, path, headers=headers)
            refused(reply, 401)
            assert reply.headers["www-authenticate"] == "Bearer"
        for key, role in roles.items():
            status = client.request(method, path, headers=bearer(key)).status_code
            may = ROLES.index(role) >= ROLES.index(role_needed(operation))
            assert status in ((200, 404, 422) if may else (403,)), (operation.route, role)


def test_only_an_admin_may_force(start):
    client = start(keys=KEYS)
    needed = {"values": {"price": 1}, "reason": "Try"}
    forcing = [one for one in guarded() if "force" in one[0].options.model_fields]
    assert len(forcing) >= 5
    for operation, method, path in forcing:
        body = {name: one for name, one in needed.items() if name in operation.options.model_fields}
        body["force"] = True
        reply = client.request(method, path, json=body, headers=bearer("develop-key"))
        assert "the role admin, and the key 'the develop'" in refused(reply, 403)
        refused(client.request(method, path, json=body, headers=bearer("admin-key")), 404)


def test_the_two_single_keys_are_named_by_their_role(start):
    assert fit_cars(start(api_key="all"), bearer("all"))["change"]["by"] == "admin"


@pytest.mark.parametrize(
    "keys",
    [
        "s3cret",
        '"s3cret"',
        {"s3cret": "predict"},
        {"lab": {"key": "s3cret"}},
        {"lab": {"key": "x", "role": "s3cret"}},
        {"lab": {"key": " ", "role": "admin"}},
        {"lab": {"key": "s3cret-too", "role": "predict"}},
        {"admin": {"key": "s3cret", "role": "predict"}},
    ],
    ids=str,
)
def test_faulty_keys_stop_the_start_and_are_not_shown(monkeypatch, keys):
    monkeypatch.setenv("VICINAL_API_KEY", "s3cret-too")
    monkeypatch.setenv("VICINAL_KEYS", json.dumps(KEYS))
    assert len(read_settings().named_keys) == 4
    monkeypatch.setenv("VICINAL_KEYS", keys if isinstance(keys, str) else json.dumps(keys))
    with pytest.raises(InputError, match="VICINAL_KEYS") as refusal:
        read_settings()
    assert "s3cret" not in str(refusal.value)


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
    for _, method, path in guarded():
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
