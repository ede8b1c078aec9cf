"""Answers as a person reads them in a sheet: every row, an honest verdict, and no false digits."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..replies import File
from .digits import to_decimals, to_digits, to_interval
from .files import Row, as_file, tabulate
from .rows import answer_row, check_cells, target_names, verdict_of

if TYPE_CHECKING:
    from ..options import FormatOptions


def answers_as_file(options: "FormatOptions", reply: Mapping[str, Any]) -> File:
    return as_file(options, f"{reply['model']}-answers", answer_sheet(reply))


def answer_sheet(reply: Mapping[str, Any]) -> list[list[Any]]:
    """Lay out the reply of /predict or /identify, with each skipped row in its place."""
    source = {key: reply[key] for key in ("model", "version", "fingerprint")}
    answers = reply["predictions"] if "predictions" in reply else reply["results"]
    rows = [readable_row(one) | source | _rounded_checks(one) for one in answers]
    headings = [key for row in rows for key in row]
    outcome = {key: "skipped" for key in ("decision", "verdict", "flags") if key in rows[0]}
    for one in reversed(list(map(dict, reply["skipped"]))):
        rows.insert(one["position"], {"id": one["id"], "detail": one["detail"]} | outcome | source)
    return tabulate(rows, headings)


def readable_row(answer: Mapping[str, Any], void: bool = False) -> Row:
    """Round an answer's row, and leave it no `ok` or `pass` that a reader should doubt."""
    row = answer_row(answer) | target_names(answer)
    if "hits" in answer:
        first = {key: row[key] for key in ("id", "identity", "decision")}
        row = first | {"verdict": verdict_of(answer)} | row | _rounded_identity(row)
    else:
        row |= _rounded_values(answer)
    row["verdict"] = _verdict(row["verdict"], bool(row["flags"]))
    if len(targets := answer.get("targets", {})) > 1:
        # A flag that no target has is about the sample, and so about each of its values.
        own = [flag for one in targets.values() for flag in one["flags"]]
        shared = any(flag not in own for flag in answer["flags"])
        for name, one in targets.items():
            row |= {f"{key}.{name}": value for key, value in _rounded_values(one).items()}
            row[f"verdict.{name}"] = _verdict(one["verdict"], shared or bool(one["flags"]))
    if void:
        row |= {key: "void" for key in row if key.partition(".")[0] in ("verdict", "conformity")}
    return row


def _verdict(verdict: str, is_flagged: bool) -> str:
    return "flagged" if verdict == "ok" and is_flagged else verdict


def _rounded_values(answer: Mapping[str, Any]) -> Row:
    if chances := answer["probabilities"]:
        return {"probability": to_decimals(max(chances.values()), 3)}
    row: Row = {}
    if isinstance(answer["value"], float):
        numbers = answer["value"], *(answer["interval"] or ())
        rounded = (to_interval(number, answer["interval"]) for number in numbers)
        row |= zip(("value", "lower", "upper"), rounded, strict=False)
    if answer.get("spread") is not None:
        row["spread"] = to_digits(answer["spread"], 2)
    return row


def _rounded_identity(row: Row) -> Row:
    amounts = {key: to_digits(one, 3) for key, one in row.items() if key.startswith("amount.")}
    return amounts | {"score": row["score"] and to_decimals(row["score"], 3)}


def _rounded_checks(answer: Mapping[str, Any]) -> Row:
    return {key: value and to_digits(value, 3) for key, value in check_cells(answer).items()}
