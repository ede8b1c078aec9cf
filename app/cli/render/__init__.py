"""Each reply as lines for a person to read."""

from collections.abc import Callable, Iterable

from ...client.call import Json
from ...client.tables import table_of
from . import answers, exploring, listings, releases, reports, routine

_VIEWS: dict[str, Callable[[Json], Iterable[str]]] = {
    "predict": answers.predictions,
    "neighbours": answers.neighbours,
    "identify": answers.identifications,
    "explore": exploring.exploration,
    "add": reports.dry_run,
    "adjust": reports.dry_run,
    "importance": listings.importance,
    "results": routine.results,
    "correct-result": routine.corrected,
    "delete-results": routine.deleted,
    "references": routine.references,
    "monitor": routine.monitor,
    "alarms": routine.alarms,
    "jobs": listings.jobs,
    "evaluate": reports.evaluation,
    "inspect": listings.inspection,
    "models": listings.models,
    "validation": listings.held_out,
    "samples": listings.training_samples,
    "versions": listings.versions,
    "compare": releases.comparison,
    "release": releases.released,
    "releases": releases.releases,
    "job": listings.job,
    "cancel": listings.job,
}


def lines_of(command: str, reply: Json) -> Iterable[str]:
    if reply.keys() == {"job"}:
        return [reply["job"]]
    if "recipe" in reply and command != "release":
        return reports.report(reply)
    return _VIEWS[command](reply) if command in _VIEWS else table_of(command, reply).lines()
