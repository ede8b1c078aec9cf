"""One HTML file that holds a version's whole record, for an auditor to read with no server."""

from base64 import b64encode
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .... import __version__
from ....core.errors import StorageError, UnavailableError
from ....store import StoredModel
from ... import Service
from ...catalogue.history import imported_histories
from ...catalogue.models import list_versions
from ...options import NoOptions, VersionOptions
from ...replies import File
from ...request import Request
from ...sheets import plain
from ..monitor import monitor
from . import plots, words
from .targets import TargetRecord

if TYPE_CHECKING:
    from jinja2 import Template

_MOST_EVALUATIONS = 100
_TYPEFACE = Path(__file__).parents[3] / "api/static/vendor/inter/inter-latin-wght-normal.woff2"
"""The file carries the page's typeface, so that its first page fits one sheet on any computer."""


def get_dossier(service: Service, request: Request[VersionOptions]) -> File:
    stored = service.store.open(request.name, request.options.version)
    model, in_use = stored.model, _in_use(service, stored)
    version, evaluations = stored.version_id.version, in_use["evaluations"]
    text = _template().render(
        version_id=stored.version_id,
        manifest=stored.manifest,
        summary=model.summary,
        spectra=plots.spectra(model),
        targets=[TargetRecord(one, version, evaluations) for one in model.calibrations],
        history=list_versions(service, Request(NoOptions(), request.path)),
        status=service.store.status(stored.version_id),
        releases=service.store.releases(request.name),
        imported=imported_histories(service.store, stored),
        now=datetime.now(UTC),
        release=__version__,
        most_evaluations=_MOST_EVALUATIONS,
        **in_use,
    )
    return File(text.encode(), "text/html; charset=utf-8")


def _in_use(service: Service, stored: StoredModel) -> dict[str, Any]:
    """Read the recorded evaluations and the monitor, or else why the database cannot be used."""
    name, version, _ = stored.version_id
    found: dict[str, Any] = {"evaluations": [], "monitor": None, "unavailable": None}
    try:
        with service.recorder.reading(name) as reader:
            if reader:
                found["evaluations"] = reader.evaluations(version, _MOST_EVALUATIONS)
        found["monitor"] = monitor(service, name, version)
    except (UnavailableError, StorageError) as error:
        found["unavailable"] = str(error)
    return found


def _shown(value: Any) -> Any:
    """Format a value that the template writes. It is escaped afterwards."""
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return words.number(value)
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M}"
    return plain(value) if type(value) is str else value


@cache
def _template() -> "Template":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    for formatter in words.number, words.percent, words.count, words.limits, words.in_plain_words:
        environment.filters[formatter.__name__] = formatter
    environment.filters["pairs"] = lambda rows: [(one["reference"], one["value"]) for one in rows]
    typeface = b64encode(_TYPEFACE.read_bytes()).decode()
    environment.globals.update(plots=plots, words=words, typeface=typeface)
    return environment.get_template("dossier.html")
