import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.support.server import serve

from .making import PLS, cars, fit, mixtures
from .user import User

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Parts of its own window are web pages, which cost more than ours does.
    "--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def require(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the page's tests need {what}")
    return found


# Playwright keeps an event loop running, which must end before other packages' tests start.
@pytest.fixture(scope="package")
def browser():
    program = require(next(filter(None, map(shutil.which, _BROWSERS)), None), "chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """It has the models `mixtures`, `both` and `cars`, which tests leave as they are."""
    with serve(tmp_path_factory.mktemp("models"), VICINAL_CORES=1) as server:
        fit(server, "mixtures", mixtures(30), "sugar", recipe=PLS)
        units = {"sugar": {"unit": "%"}, "salt": {"unit": "g/l"}}
        fit(server, "both", mixtures(30), ["sugar", "salt"], recipe=PLS, columns=units)
        fit(server, "cars", cars(40), "price")
        yield server


def _window(browser, url, **device):
    device = {"locale": "en-GB", "timezone_id": "UTC", "permissions": ["clipboard-read"]} | device
    return User(browser.new_page(**device), url)


@pytest.fixture(scope="package")
def _usual_window(browser, server):
    """Tests share it, as opening one takes longer than most of them."""
    return _window(browser, server.url)


@pytest.fixture
def user(_usual_window):
    yield _usual_window
    _usual_window.leave()


@pytest.fixture
def own_server(tmp_path):
    """Starts a server for one test, on the folder `tmp_path / "models"`."""
    with ExitStack() as stack:
        yield lambda **env: stack.enter_context(serve(tmp_path / "models", VICINAL_CORES=1, **env))


@pytest.fixture
def visit(browser, own_server):
    """Opens another window: on another address, or of another device.

    It is closed before any `own_server` stops, which the page would complain of.
    """
    with ExitStack() as stack:

        def visit(url, **device):
            user = _window(browser, url, **device)
            stack.callback(user.page.close)
            stack.callback(user.leave)
            return user

        yield visit


@pytest.fixture
def curl():
    require(shutil.which("curl") and shutil.which("sh"), "curl and sh on PATH")
