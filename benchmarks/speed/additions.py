"""What one more sample costs, on the disk and in CPU time, beside the fit itself."""

import time
from pathlib import Path

from app.core.data.references import LabelOptions
from app.core.data.table import Spectra, Table
from app.core.data.training_set import DataOptions, build_training_set
from app.core.limits import MEGABYTE
from app.core.methods.recipe import Recipe
from app.core.model.fitting import Fit, Update
from app.jobs.cores import pin_blas
from app.store import Store, write_version

from .figures import duration, publish_table
from .spectra import CHANNELS, even_mixtures


def _table(n_rows: int, batch: int, precision: str) -> Table:
    spectra, y = even_mixtures(n_rows, batch)
    return Table(n_rows, {"y": y.tolist()}, (Spectra(spectra.astype(precision)),))


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / MEGABYTE


def _measure(folder: Path, n_rows: int, precision: str, additions: int) -> list[str]:
    store, draft, table = Store(folder), folder / ".draft", _table(n_rows, 0, precision)
    folder.mkdir()
    started = time.process_time()
    write_version(Fit(build_training_set(table, DataOptions()), [Recipe()]).run(), draft)
    store.publish("m", draft, None)
    fitting, first = time.process_time() - started, _megabytes(folder)
    started = time.process_time()
    for batch in range(1, additions + 1):
        base, sample = store.open("m"), _table(1, batch, precision)
        fit = Update.adding(base.model, base.version_id.version, sample, LabelOptions())
        write_version(fit.run(), draft, base)
        store.publish("m", draft, base.version_id)
    adding, last = (time.process_time() - started) / additions, _megabytes(folder)
    disk = f"{first:.1f} MB → {last:.1f} MB ({last / first:.2f}×)"
    return [
        f"{n_rows:,} × {CHANNELS}",
        duration(fitting),
        str(additions),
        duration(adding),
        disk,
    ]


def run(scratch: Path) -> None:
    pin_blas()
    rows = [
        _measure(scratch / "knn", 500, "f8", 50),
        _measure(scratch / "library", 60_000, "f4", 2),
    ]
    publish_table("additions", ("Model", "Its fit", "Additions", "Each", "Disk"), rows)
