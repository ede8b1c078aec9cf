"""The page behind nginx, under a path prefix."""

import shutil
import subprocess

import pytest

from benchmarks.support.server import free_port, wait_until

from .conftest import require
from .making import mixtures

PREFIX = "/lab/vicinal"
CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port};
        location / {{ return 404; }}
        location {prefix}/ {{
            proxy_pass {service}/;
            proxy_set_header Host $http_host;
        }}
    }}
}}
"""


@pytest.fixture
def proxy(server, tmp_path):
    nginx = require(shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"), "nginx")
    port = free_port()
    (tmp_path / "nginx.conf").write_text(
        CONFIGURATION.format(port=port, prefix=PREFIX, service=server.url)
    )
    process = subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
    try:
        # nginx writes this once it listens.
        wait_until((tmp_path / "nginx.pid").exists, what="nginx's start")
        yield f"http://127.0.0.1:{port}{PREFIX}"
    finally:
        process.terminate()
        process.wait()


def test_a_whole_round_under_a_prefix(proxy, visit):
    """Any request outside the prefix fails the test."""
    user = visit(proxy)
    user.open("fit")
    user.choose_table(mixtures(12))
    user.fill_fit("proxied", "sugar")
    user.press("Fit model")
    user.chart("Predicted against reference")
    assert b"proxied" in user.save("Save dossier")
    user.turn_to("Predict")
    user.choose_table(mixtures(3, seed=1))
    user.press("Save")
    assert user.save("Excel").startswith(b"PK")
    user.page.get_by_text("As a curl command").click()
    user.sees(f"curl {proxy}/predict")
    user.turn_to("Samples")
    user.press("Retire s0")
    user.confirm("Retire")
    user.sees("from 11 known samples")
    user.follow("API reference")
    user.sees("OAS 3.1")
