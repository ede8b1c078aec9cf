"""Answers in a sheet: every row in its place, for a program or, if `readable`, for a person."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..replies import File
from .digits import to_decimals, to_digits, to_interval
from .files import Row, as_file, tabulate
from .rows import answer_row, check_cells, target_names, verdict_of

if TYPE_CHECKING:
    from ..options import FormatOptions


def answers_as_file(options: "FormatOptions", reply: Mapping[str, Any]) -> File:
    """Write the reply of /predict or /identify, with each skipped row in its place."""
    readable = options.readable
    source = {key: reply[key] for key in ("model", "version", "fingerprint")}
    answers = reply["predictions"] if "predictions" in reply else reply["results"]
    rows = [sheet_row(one, readable) | source | _checks(one, readable) for one in answers]
    headings = [key for row in rows for key in row]
    outcome = {key: "skipped" for key in ("decision", "verdict", "flags") if key in rows[0]}
    for one in reversed(list(map(dict, reply["skipped"]))):
        rows.insert(one["position"], {"id": one["id"], "detail": one["detail"]} | outcome | source)
    return as_file(options, f"{reply['model']}-answers", tabulate(rows, headings))


def sheet_row(answer: Mapping[str, Any], readable: bool, void: bool = False) -> Row:
    """Give an answer's row. A void result is not `ok`, and does not pass."""
    row = answer_row(answer) | target_names(answer)
    if readable:
        row = _readable_identity(row, answer) if "hits" in answer else _readable_values(row, answer)
    judgements = ("verdict", "conformity") if void else ()
    return row | {key: "void" for key in row if key.partition(".")[0] in judgements}


def _verdict(verdict: str, is_flagged: bool) -> str:
    return "flagged" if verdict == "ok" and is_flagged else verdict


def _readable_identity(row: Row, answer: Mapping[str, Any]) -> Row:
    """Round the score and the amounts, and add a verdict that covers the label and the flags."""
    first = {key: row[key] for key in ("id", "identity", "decision")}
    verdict = {"verdict": _verdict(verdict_of(answer), bool(row["flags"]))}
    amounts = {key: to_digits(one, 3) for key, one in row.items() if key.startswith("amount.")}
    return (
        first | verdict | row | amounts | {"score": row["score"] and to_decimals(row["score"], 3)}
    )


def _readable_values(row: Row, answer: Mapping[str, Any]) -> Row:
    row = row | _rounded(answer) | {"verdict": _verdict(row["verdict"], bool(row["flags"]))}
    if len(targets := answer.get("targets", {})) > 1:
        # A flag that no target has is about the sample, and so about each of its values.
        own = [flag for one in targets.values() for flag in one["flags"]]
        shared = any(flag not in own for flag in answer["flags"])
        for name, one in targets.items():
            row |= {f"{key}.{name}": value for key, value in _rounded(one).items()}
            row[f"verdict.{name}"] = _verdict(one["verdict"], shared or bool(one["flags"]))
    return row


def _rounded(answer: Mapping[str, Any]) -> Row:
    if chances := answer["probabilities"]:
        if answer.get("decision", "identified") != "identified" and answer["verdict"] != "ok":
            return {"value": None, "probability": None}  # It has no class, whichever is nearest.
        # The only class of a model gets every vote, which says nothing.
        is_alone = len(chances) == 1 and "decision" in answer
        return {"probability": None if is_alone else to_decimals(max(chances.values()), 3)}
    row: Row = {}
    if isinstance(answer["value"], float):
        numbers = answer["value"], *(answer["interval"] or ())
        rounded = (to_interval(number, answer["interval"]) for number in numbers)
        row |= zip(("value", "lower", "upper"), rounded, strict=False)
    if answer.get("spread") is not None:
        row["spread"] = to_digits(answer["spread"], 2)
    return row


def _checks(answer: Mapping[str, Any], readable: bool) -> Row:
    cells = check_cells(answer)
    return {key: one and to_digits(one, 3) for key, one in cells.items()} if readable else cells
