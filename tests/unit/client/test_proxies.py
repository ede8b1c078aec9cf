"""Which proxy the environment names. Nothing is sent."""

import os
from importlib.util import find_spec

import httpx2
import pytest

from app import Client, VicinalError
from app.client.proxies import proxy_for

PROXY = "http://proxy.invalid:3128"


@pytest.fixture(autouse=True)
def _no_proxy_settings(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("url", "variables", "wanted"),
    [
        ("http://lab.example", {"http_proxy": "proxy.invalid:3128"}, PROXY),
        ("http://lab.example", {"https_proxy": PROXY}, None),
        ("https://lab.example", {"HTTPS_PROXY": PROXY}, PROXY),
        ("http://lab.example", {"ALL_PROXY": PROXY}, PROXY),
        ("http://lab.example", {"all_proxy": "socks5://s.invalid", "http_proxy": PROXY}, PROXY),
        ("http://localhost:8000", {"http_proxy": PROXY}, None),
    ],
)
def test_the_variable_for_the_scheme_wins(monkeypatch, url, variables, wanted):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(httpx2.URL(url)) == wanted


@pytest.mark.parametrize(
    ("host", "exempt", "is_direct"),
    [
        ("nir.lab.example", "other, LAB.example", True),
        ("lab.example", ".lab.example.", True),
        ("mylab.example", "lab.example", False),
        ("lab.example", "*", True),
        ("lab.example:8000", "lab.example:8000", True),
        ("192.0.2.7:8000", "localhost,192.0.2.0/24", True),
        ("192.0.2.7", "192.0.2.128/25,2.7", False),
        ("[2001:db8::7]", "[::1],2001:db8::/32", True),
    ],
)
def test_no_proxy_takes_domains_addresses_and_ranges(monkeypatch, host, exempt, is_direct):
    monkeypatch.setenv("http_proxy", PROXY)
    monkeypatch.setenv("NO_PROXY", exempt)
    assert (proxy_for(httpx2.URL(f"http://{host}")) is None) == is_direct


@pytest.mark.skipif(bool(find_spec("socksio")), reason="SOCKS5 works where socksio is installed")
@pytest.mark.parametrize(
    "proxy", ["socks5://me:secret@s.invalid", "socks4://s.invalid", "http://:x"]
)
def test_a_proxy_that_cannot_be_used_is_named_unless_it_is_not_needed(monkeypatch, proxy):
    monkeypatch.setenv("all_proxy", proxy)
    with pytest.raises(VicinalError, match=r"SOCKS.*no_proxy") as caught:
        Client("http://lab.example")
    assert "secret" not in caught.value.detail
    monkeypatch.setenv("no_proxy", "lab.example")
    Client("http://lab.example").close()
