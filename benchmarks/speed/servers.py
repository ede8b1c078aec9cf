"""Servers and commands in child processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil

JSON, NPY, CSV = "application/json", "application/x-npy", "text/csv"
HOST = "127.0.0.1"

_ROOT = Path(__file__).parents[2]
_VICINAL = [sys.executable, "-m", "app"]
_START_SECONDS = 120
_PINNED = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Client:
    """One connection, kept open."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection(HOST, port, timeout=900)
        self._used = time.monotonic()

    def send(self, path: str, body: bytes = b"", label: str = JSON, method: str = "POST") -> bytes:
        if time.monotonic() - self._used > 2:
            self.close()  # before the server does so under a request
        self._connection.request(method, path, body, {"Content-Type": label})
        reply = self._connection.getresponse()
        content, self._used = reply.read(), time.monotonic()
        if reply.status >= 300:
            raise SystemExit(f"{method} {path} gave {reply.status}: {content[:500]!r}")
        return content

    def ask(self, path: str, body: bytes = b"", label: str = JSON, method: str = "POST") -> Any:
        return json.loads(self.send(path, body, label, method))

    def fit(self, npz: bytes, options: str = "") -> Any:
        return self.ask(f"/fit?{options}", npz, "application/octet-stream")

    def close(self) -> None:
        self._connection.close()


class Server:
    def __init__(self, process: psutil.Process, port: int) -> None:
        self._process, self.port, self.client = process, port, Client(port)

    def family(self) -> list[psutil.Process]:
        return [self._process, *self._process.children(recursive=True)]

    def cpu_seconds(self) -> float:
        return sum(sum(member.cpu_times()[:2]) for member in self.family())

    def megabytes(self) -> float:
        return _megabytes(self._process)


def _megabytes(process: psutil.Process) -> float:
    family = process, *process.children(recursive=True)
    return sum(member.memory_info().rss for member in family) / 2**20


def _environment(settings: dict[str, str]) -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if not k.startswith("VICINAL_")} | settings


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def _serve(command: list[str], settings: dict[str, str]) -> Iterator[Server]:
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    command, deadline = [*command, "--port", str(port)], time.monotonic() + _START_SECONDS
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command, cwd=_ROOT, env=_environment(settings), stdout=log, stderr=log
        )
        try:
            while not _listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise SystemExit(f"{' '.join(command)} did not start: {log.read().decode()}")
                time.sleep(0.005)
            server = Server(psutil.Process(process.pid), port)
            with closing(server.client):
                yield server
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()
            process.wait()


@contextmanager
def vicinal(models: Path, workers: int = 1, **settings: str) -> Iterator[Server]:
    """With its defaults, which include a log line for each request."""
    command = [*_VICINAL, "serve", "--models", str(models), "--workers", str(workers)]
    with _serve(command, settings) as server:
        yield server


@contextmanager
def tutorial(model: Path) -> Iterator[Server]:
    """With its threads pinned and its access log off."""
    command = [sys.executable, "-m", "uvicorn", f"{__package__}.tutorial:app", "--no-access-log"]
    with _serve(command, _PINNED | {"TUTORIAL_MODEL": str(model)}) as server:
        yield server


def fit_by_command(file: Path, models: Path, *flags: str, **settings: str) -> tuple[float, float]:
    """The seconds that `vicinal fit` takes, and its peak memory in MB."""
    command = [*_VICINAL, "fit", str(file), "--models", str(models), *flags]
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command, cwd=_ROOT, env=_environment(settings), stdout=log, stderr=log
        )
        watched, peak = psutil.Process(process.pid), 0.0
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, _megabytes(watched))
            time.sleep(0.02)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed: {log.read().decode()}")
    return time.perf_counter() - started, peak
