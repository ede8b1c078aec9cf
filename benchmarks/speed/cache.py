"""A server's memory when it is asked about more models than its cache holds."""

import shutil
from pathlib import Path

from ..support.processes import NPY, vicinal
from .figures import megabytes, publish_table
from .spectra import as_npy, as_npz, even_mixtures

_MODELS = 20
_CACHE_MB = 128


def _growth(models: Path, cache_mb: int, idle: float) -> float:
    batch, sizes = as_npy(even_mixtures(200, 1)[0]), []
    with vicinal(models, VICINAL_CACHE_MB=str(cache_mb)) as server:
        for number in range(2 * _MODELS):
            server.client.send(f"/predict?model=m{number % _MODELS}", batch, NPY)
            sizes.append(server.megabytes())
    return max(sizes) - idle


def run(scratch: Path) -> None:
    with vicinal(scratch) as server:
        server.client.send("/health", method="GET")
        idle = server.megabytes()
        server.client.fit(as_npz(*even_mixtures(5000, 0)), "model=m0&recipe=knn")
    for number in range(1, _MODELS):
        shutil.copytree(scratch / "m0", scratch / f"m{number}")
    rows = []
    for cache_mb in _CACHE_MB, 16 * _CACHE_MB:
        grown = _growth(scratch, cache_mb, idle)
        rows.append([f"{cache_mb:,}", megabytes(grown)])
    publish_table("cache", ("`VICINAL_CACHE_MB`", "Most memory beyond idle"), rows)
