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
from pathlib import Path
from typing import Any

import psutil

from .paths import ROOT

JSON, NPY, CSV = "application/json", "application/x-npy", "text/csv"
HOST = "127.0.0.1"

_VICINAL = [sys.executable, "-m", "app"]
_START_SECONDS = 120
_KEPT_SECONDS = 2
"""An idle connection is dropped before the server drops it."""
_PINNED = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Client:
    """One connection, kept open. http.client would take longer than some of the answers do."""

    def __init__(self, port: int) -> None:
        self._port, self._used = port, 0.0
        self._socket: socket.socket | None = None

    def _connected(self) -> socket.socket:
        if time.monotonic() - self._used > _KEPT_SECONDS:
            self.close()
        if self._socket is None:
            self._socket = socket.create_connection((HOST, self._port))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._socket

    def send(self, path: str, body: bytes = b"", label: str = JSON, method: str = "POST") -> bytes:
        head = f"{method} {path} HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: {label}\r\n"
        connection = self._connected()
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        with connection.makefile("rb") as reply:
            status, length = reply.readline()[9:12], 0
            while line := reply.readline().strip():
                if line.lower().startswith(b"content-length:"):
                    length = int(line[15:])
            content, self._used = reply.read(length), time.monotonic()
        if not status.startswith(b"2") or len(content) < length:
            raise SystemExit(f"{method} {path} gave {status.decode()}: {content[:500]!r}")
        return content

    def ask(self, path: str, body: bytes = b"", label: str = JSON, method: str = "POST") -> Any:
        return json.loads(self.send(path, body, label, method))

    def fit(self, npz: bytes, options: str = "") -> Any:
        return self.ask(f"/fit?{options}", npz, "application/octet-stream")

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None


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
    with socket.socket() as lookup:
        return lookup.connect_ex((HOST, port)) == 0


@contextmanager
def _serve(command: list[str], settings: dict[str, str]) -> Iterator[Server]:
    with socket.create_server((HOST, 0)) as lookup:
        port = lookup.getsockname()[1]
    command, deadline = [*command, "--port", str(port)], time.monotonic() + _START_SECONDS
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command, cwd=ROOT, env=_environment(settings), stdout=log, stderr=log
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
    """Serve Vicinal with its defaults, which include a log line for each request."""
    command = [*_VICINAL, "serve", "--models", str(models), "--workers", str(workers)]
    with _serve(command, settings) as server:
        yield server


@contextmanager
def peer_app(module: str, model: Path) -> Iterator[Server]:
    """Serve a peer with its threads pinned and its access log off."""
    command = [sys.executable, "-m", "uvicorn", f"{module}:app", "--no-access-log"]
    with _serve(command, _PINNED | {"TUTORIAL_MODEL": str(model)}) as server:
        yield server


def fit_by_command(file: Path, models: Path, *flags: str, **settings: str) -> tuple[float, float]:
    """Give the seconds that `vicinal fit` takes for the classic kNN, and its peak memory in MB.

    The recipe is named, as the default depends on the number of samples.
    """
    command = [*_VICINAL, "fit", str(file), "--models", str(models), "--recipe", "knn", *flags]
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command, cwd=ROOT, env=_environment(settings), stdout=log, stderr=log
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
