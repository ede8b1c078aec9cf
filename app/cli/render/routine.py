"""Recorded results, references, and whether a model is in control."""

from collections.abc import Iterator

from ...client import tables
from ...client.call import Json
from ...client.sheet import Sheet
from .words import count, local_time, some, title


def results(reply: Json) -> Iterator[str]:
    shown, total = len(reply["results"]), reply["total"]
    if not total:
        yield f"No recorded result of {reply['model']} matches. `--record` keeps an answer."
        return
    more = ". --offset and --limit choose others" if shown < total else ""
    yield from (f"Model {reply['model']}: {shown:,} of {count(total, 'result')}{more}", "")
    timed = [one | {"measured": local_time(one["measured"])} for one in reply["results"]]
    sheet = tables.results(reply | {"results": timed}).without("detail", "fingerprint")
    if any(heading.startswith("value.") for heading in sheet.headings):
        parts = [name for name in sheet.headings if name.startswith(("lower", "upper", "verdict."))]
        sheet = sheet.without("value", *parts)
    yield from sheet.lines()


def corrected(reply: Json) -> Iterator[str]:
    where = f" on {reply['instrument']}" if reply["instrument"] else ""
    what = f"{reply['id']}, measured {local_time(reply['measured'])}{where}"
    yield f"Result {reply['result']} is {what}.{' It is void.' * reply['void']}"
    for change in reply["history"]:
        fields = (name for name in change["new"] if name != "reference_history")
        parts = [f"{name} was {change['old'][name]}" for name in fields]
        parts += ["its reference values were withdrawn"] * ("reference_history" in change["new"])
        by = f" by {change['by']}" if change["by"] else ""
        yield f"  {local_time(change['time'])}{by}: {change['reason']} ({', '.join(parts)})"


def deleted(reply: Json) -> Iterator[str]:
    yield f"Deleted {count(reply['deleted'], 'result')} of the model {reply['model']}."


def references(reply: Json) -> Iterator[str]:
    matched, found = count(reply["matched"], "id"), count(reply["n_results"], "recorded result")
    yield f"Model {reply['model']}: {matched} matched {found}."
    if unmatched := reply["unmatched"]:
        yield f"{count(len(unmatched), 'id')} matched none: {some(unmatched)}"


def _state(one: Json) -> Iterator[str]:
    yield f"{title(one)}: {one['state'].replace('_', ' ')}"
    for alarm in one["alarms"]:
        where = [alarm["target"], alarm["instrument"] and f"on {alarm['instrument']}"]
        about = " ".join(filter(None, [alarm["code"], *where]))
        yield f"  {about}, since {local_time(alarm['since'])}: {alarm['detail']}"


def monitor(reply: Json) -> Iterator[str]:
    yield from _state(reply)
    if reply["state"] == "unchecked":
        yield "Nothing has tested it. Send reference values, or record a check sample with --check."
    if not reply["charts"]:
        yield "There is nothing to chart yet. `--record` keeps answers."
        return
    rows = [
        {
            "chart": chart["title"],
            "points": len(chart["points"]),
            "signals": sum(bool(point["rules"]) for point in chart["points"]),
            "last": chart["points"][-1]["value"] if chart["points"] else None,
            "action limit": chart["action"] and chart["action"][1],
        }
        | {
            name.replace("_", " ").replace("sep", "SEP"): figure
            for name, figure in (chart["statistics"] or {}).items()
            if name != "n"
        }
        for chart in reply["charts"]
    ]
    yield ""
    yield from Sheet.of(rows).lines()


def alarms(reply: Json) -> Iterator[str]:
    if not reply["models"]:
        yield "No model has recorded results."
    for one in reply["models"]:
        yield from _state(one)
