import ast
import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from contextlib import suppress
from importlib.metadata import distribution, packages_distributions

import httpx2
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from app import __version__
from tests.support.server import ROOT, environment, free_port, wait_until

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
RUN_TIME = [Requirement(text) for text in PROJECT["dependencies"] + EXTRAS["cluster"]]
USED_BY_UVICORN = {"httptools", "uvloop"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built through the source distribution, from just what the Dockerfile copies."""
    source = tmp_path_factory.mktemp("source")
    for line in re.findall(r"^COPY ([^-].*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        for name in line.split()[:-1]:
            assert f"!{name}" in (ROOT / ".dockerignore").read_text().split()
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, source / name)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=source, check=True)
    with zipfile.ZipFile(source / f"dist/vicinal-{__version__}-py3-none-any.whl") as wheel:
        yield wheel


def test_the_wheel_holds_every_file_of_app_as_vicinal(wheel):
    files = (path for path in (ROOT / "app").rglob("*") if path.is_file())
    wanted = {
        f"vicinal/{path.relative_to(ROOT / 'app').as_posix()}"
        for path in files
        if path.suffix != ".pyc" and not path.name.startswith(".")
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted


def test_the_wheel_serves_and_fits_outside_the_checkout(wheel, tmp_path):
    site, port = tmp_path / "site", free_port()
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--target", site]
    subprocess.run([*pip, wheel.filename], check=True)
    command = [site / "bin/vicinal", "serve", "--examples", "--port", str(port)]
    server = subprocess.Popen(command, cwd=tmp_path, env=environment(PYTHONPATH=site))
    client = httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False)

    def is_up():
        assert server.poll() is None
        with suppress(httpx2.TransportError):
            return client.get("/health").json() == {"status": "ok", "version": __version__}

    try:
        wait_until(is_up)
        names = [one["model"] for one in client.get("/models").json()["models"]]
        assert names == ["cars", "meat", "penguins"]
        for page in "/", "/docs":
            assets = re.findall(r'(?:src|href)="([^"#]+\.(?:js|css))"', client.get(page).text)
            assert {client.get(asset).status_code for asset in assets} == {200}
        # Long enough for a child process, which must find the package by its installed name.
        options = {"target": "fat", "recipe": json.dumps({"learner": "local_pls"})}
        files = {"file": (site / "vicinal/examples/meat.csv").read_bytes()}
        assert client.post("/fit", data=options, files=files).status_code == 201
    finally:
        client.close()
        server.terminate()
        server.wait()


def imported_modules():
    for path in (ROOT / "app").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_the_dependencies_are_what_is_imported():
    modules = set(imported_modules()) - sys.stdlib_module_names
    assert not modules & {"app", "vicinal"}, "Only relative imports work under both names"
    owners = packages_distributions()
    imported = {canonicalize_name(owners[module][0]) for module in modules}
    assert {one.name for one in RUN_TIME} == imported | USED_BY_UVICORN


def test_every_requirement_is_pinned_within_its_bounds():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for one in RUN_TIME + [Requirement(text) for text in EXTRAS["bench"] + EXTRAS["dev"]]:
        assert one.name == "vicinal" or pins[one.name] in one.specifier


def test_nothing_at_run_time_is_under_a_copyleft_licence():
    waiting, licences = list(RUN_TIME), {}
    while waiting:
        one = waiting.pop()
        if one.name not in licences and (not one.marker or one.marker.evaluate({"extra": ""})):
            found = distribution(one.name)
            classifiers = [c for c in found.metadata.get_all("Classifier", []) if "License" in c]
            stated = found.metadata.get("License-Expression") or " ".join(classifiers)
            licences[one.name] = stated or found.metadata["License"]
            waiting += map(Requirement, found.requires or [])
    assert not {name for name, text in licences.items() if re.search("GPL|CeCILL", text)}


def test_compose_publishes_only_the_servers_and_only_on_loopback():
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
    for service in compose["services"].values():
        if service.get("command", "").startswith("dask"):
            assert "ports" not in service
            assert all(compose["networks"][name]["internal"] for name in service["networks"])
            assert "--no-dashboard --dashboard-address 127.0.0.1:" in service["command"]
        elif "image" in service:
            assert "ports" not in service
            assert all(compose["networks"][name]["internal"] for name in service["networks"])
        else:
            assert all(port.startswith("127.0.0.1:") for port in service["ports"])
            assert service["volumes"] == ["models:/models"]
