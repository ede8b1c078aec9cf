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
from pathlib import Path

import httpx2
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from app import __version__
from benchmarks.support.server import ROOT, environment, free_port, wait_until

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
OPTIONAL = EXTRAS["cluster"] + EXTRAS["postgres"] + EXTRAS["sklearn"]
RUN_TIME = [Requirement(text) for text in PROJECT["dependencies"] + OPTIONAL]
USED_BY_OTHERS = {"httptools", "tzdata", "uvloop"}
"""uvicorn and zoneinfo load these."""

# The fit is long enough for a child process, which must find the package by its installed name.
CLIENT = """
import pathlib, sys
sys.modules.update(pandas=None, sklearn=None)
import vicinal
print(examples := pathlib.Path(vicinal.__file__).with_name("examples"))
for lab in vicinal.Client("http://127.0.0.1:8000"), vicinal.Client(models="models"):
    recipe = {"learner": "local_pls"}
    lab.fit(examples / "meat.csv", target="fat", recipe=recipe, validation=3)
    print([round(one.value, 6) for one in lab.predict(examples / "meat_new.csv").predictions])
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of just what the Dockerfile copies."""
    source = tmp_path_factory.mktemp("source")
    for line in re.findall(r"^COPY ([^-].*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        for name in line.split()[:-1]:
            assert f"!{name}" in (ROOT / ".dockerignore").read_text().split()
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("*.pyc"))
            else:
                shutil.copy(ROOT / name, source / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "All"]:
        subprocess.run([*git, *words], cwd=source, check=True)
    return source


@pytest.fixture(scope="module")
def wheel(source):
    """Built through the source distribution."""
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=source, check=True)
    with zipfile.ZipFile(source / f"dist/vicinal-{__version__}-py3-none-any.whl") as wheel:
        yield wheel


def install(requirement, site):
    """Its dependencies are this environment's."""
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--no-build-isolation", "--target", site, requirement], check=True)
    return site


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    return install(wheel.filename, tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def served(site, tmp_path_factory):
    """An HTTP client of the installed command's server."""
    command = [site / "bin/vicinal", "serve", "--examples", "--port", str(port := free_port())]
    folder = tmp_path_factory.mktemp("served")
    server = subprocess.Popen(command, cwd=folder, env=environment(PYTHONPATH=site))
    client = httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False)

    def is_up():
        assert server.poll() is None
        with suppress(httpx2.TransportError):
            return client.get("/health").json() == {"status": "ok", "version": __version__}

    try:
        wait_until(is_up, 120)
        yield client
    finally:
        client.close()
        server.terminate()
        server.wait()


def run_installed(code, site, served, folder):
    """What the code prints, with the server's address in place of the manual's."""
    code = code.replace("127.0.0.1:8000", served.base_url.netloc.decode())
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=environment(PYTHONPATH=site), text=True)


def test_the_wheel_holds_every_file_of_app_as_vicinal(wheel):
    files = (path for path in (ROOT / "app").rglob("*") if path.is_file())
    wanted = {
        f"vicinal/{path.relative_to(ROOT / 'app').as_posix()}"
        for path in files
        if path.suffix != ".pyc" and not path.name.startswith(".")
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted


def test_the_wheel_serves_its_examples_and_pages(served):
    names = {one["model"] for one in served.get("/models").json()["models"]}
    assert names >= {"cars", "meat", "penguins"}
    for page in "/", "/docs":
        assets = re.findall(r'(?:src|href)="([^"#]+\.(?:js|css))"', served.get(page).text)
        assert {served.get(asset).status_code for asset in assets} == {200}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_client_works_with_a_server_and_without(
    origin, source, site, served, tmp_path
):
    if origin == "git":
        site = install(f"git+{source.as_uri()}", tmp_path / "site")
    place, *values = run_installed(CLIENT, site, served, tmp_path).splitlines()
    assert Path(place).is_relative_to(site)
    assert values[0] == values[1]
    assert len(json.loads(values[0])) == 5


def example_in(page):
    return re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"))[1]


def test_the_manuals_example_leads_from_a_frame_to_a_served_model(site, served, tmp_path):
    checks = "assert answer.value == pls.predict(X[:1])[0]; assert abs(answer.value - y[0]) < 5"
    assert run_installed(example_in("python.md") + checks, site, served, tmp_path).endswith("ok\n")
    assert served.get("/models/fat").json()["validation"]["r2"] > 0.9


def test_the_manuals_example_of_the_inference_protocol(site, served, tmp_path):
    assert "outlier" in run_installed(example_in("inference-protocol.md"), site, served, tmp_path)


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
    assert {one.name for one in RUN_TIME} == imported | USED_BY_OTHERS


def test_every_requirement_is_pinned_within_its_bounds():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for one in RUN_TIME + [Requirement(text) for text in EXTRAS["bench"] + EXTRAS["dev"]]:
        assert one.name == "vicinal" or pins[one.name] in one.specifier


def test_only_the_optional_database_driver_is_under_a_copyleft_licence():
    waiting, licences = list(RUN_TIME), {}
    while waiting:
        one = waiting.pop()
        if one.name not in licences and (not one.marker or one.marker.evaluate({"extra": ""})):
            found = distribution(one.name)
            classifiers = [c for c in found.metadata.get_all("Classifier", []) if "License" in c]
            stated = found.metadata.get("License-Expression") or " ".join(classifiers)
            licences[one.name] = stated or found.metadata["License"]
            waiting += map(Requirement, found.requires or [])
    copyleft = {name: text for name, text in licences.items() if re.search("GPL|CeCILL", text)}
    assert copyleft.keys() == {"psycopg"}
    assert copyleft["psycopg"].startswith("LGPL")


def test_compose_publishes_only_the_servers_and_only_on_loopback():
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
    for network in compose["networks"].values():
        assert network["driver_opts"]["com.docker.network.bridge.inhibit_ipv4"] == "true"
        assert network["enable_ipv6"] is False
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
