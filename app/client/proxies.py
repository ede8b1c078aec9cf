"""Which proxy a server is reached through, by the variables that curl reads."""

import re
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import getproxies

import httpx2

from ..core.errors import InputError, UnavailableError

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
"""A company's proxy cannot reach these."""


def proxy_for(url: httpx2.URL) -> str | None:
    settings = getproxies()
    exempt = re.split(r"[,\s]+", settings.get("no", "").lower())
    if url.host in _THIS_MACHINE or any(_covers(entry, url) for entry in exempt if entry):
        return None
    proxy = settings.get(url.scheme) or settings.get("all")
    return proxy and (proxy if "://" in proxy else f"http://{proxy}")


def _covers(entry: str, url: httpx2.URL) -> bool:
    """An entry of no_proxy is `*`, an address, a range of them, or a domain with all under it."""
    entry = entry.removeprefix(f"{url.scheme}://").removesuffix(f":{url.port}")
    try:
        address = ip_address(url.host)
    except ValueError:
        return entry == "*" or f".{url.host.rstrip('.')}".endswith(f".{entry.strip('.')}")
    with suppress(ValueError):
        return address in ip_network(entry.strip("[]"), strict=False)
    return entry == "*"


def transport_for(url: httpx2.URL) -> tuple[httpx2.HTTPTransport, str | None]:
    """And the proxy's address, without any password, for messages."""
    remedy = f"Name an HTTP proxy in {url.scheme}_proxy, or add {url.host} to no_proxy."
    try:
        address = proxy_for(url)
        proxy = httpx2.Proxy(address) if address else None
    except (ValueError, httpx2.InvalidURL):
        raise InputError(
            f"The proxy in {url.scheme}_proxy or all_proxy is not an http, https or SOCKS5 "
            f"address. {remedy}"
        ) from None
    try:
        return httpx2.HTTPTransport(proxy=proxy), str(proxy.url) if proxy else None
    except ImportError:
        raise UnavailableError(
            f"A SOCKS proxy is set, which needs `pip install socksio`. Or else: {remedy}"
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot load the certificates in SSL_CERT_FILE or SSL_CERT_DIR: {error}."
        ) from None
