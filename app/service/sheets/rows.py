"""An answer as one flat row, with its numbers in full."""

from collections.abc import Mapping
from typing import Any

from .files import Row


def verdict_of(answer: Mapping[str, Any]) -> str:
    """Give `ok`, or the word for what is wrong with a prediction or an identification."""
    if "hits" not in answer:
        return str(answer["verdict"])
    if answer.get("confirmed") is not None:
        return "ok" if answer["confirmed"] else "not_confirmed"
    return "ok" if answer["decision"] == "identified" else str(answer["decision"])


def target_names(answer: Mapping[str, Any]) -> Row:
    """Say what a prediction's `value` is, for a sheet that is read with no report beside it."""
    if not (targets := answer.get("targets")):
        return {}
    units = {f"unit.{name}": one["unit"] for name, one in targets.items() if len(targets) > 1}
    first = next(iter(targets))
    return {"target": first, "unit": targets[first]["unit"]} | units


def answer_row(answer: Mapping[str, Any]) -> Row:
    """Flatten a prediction or an identification into one row."""
    row: Row = {"id": answer["id"]}
    targets = answer.get("targets", {})
    if "hits" in answer:
        row |= _identity(answer)
    else:
        row |= _values(answer)
        if len(targets) == 1:
            row |= _limits(*targets.values())
    row |= {key: answer[key] for key in ("n_replicates", "result") if key in answer}
    row |= {f"notes.{name}": cell for name, cell in answer.get("notes", {}).items()}
    row |= _flags(answer)
    if len(targets) > 1:
        for name, one in targets.items():
            row |= {f"{key}.{name}": value for key, value in _values(one).items()}
    parts = answer.get("components") or ()
    return row | {f"amount.{one['name']}": one["amount"] for one in parts if one.get("amount")}


def check_cells(answer: Mapping[str, Any]) -> Row:
    """Give the figures behind a verdict or a mixture, where the answer has them."""
    checks = answer.get("diagnostics", {})
    row = {"novelty": answer["novelty"]} if checks else {}
    if answer.get("unexplained") is not None:
        row["unexplained"] = answer["unexplained"]
    for name, check in checks.items():
        row |= {name: check["value"], f"{name}.limit": check["limit"]}
    return row


def _identity(answer: Mapping[str, Any]) -> Row:
    best = answer["hits"][0] if answer["hits"] else {}
    row = {key: answer.get(key) for key in ("identity", "decision", "claimed", "confirmed")}
    row |= {"best_hit": best.get("name"), "score": best.get("score")}
    if parts := answer.get("components"):
        row["components"] = ", ".join(f"{one['name']} {one['share']:.0%}" for one in parts)
    return row


def _values(answer: Mapping[str, Any]) -> Row:
    if chances := answer["probabilities"]:
        certainty = {"probability": max(chances.values())}
    else:
        certainty = dict(zip(("lower", "upper"), answer["interval"] or (None, None), strict=True))
    row = {"value": answer["value"], **certainty, "verdict": answer["verdict"]}
    return (
        row
        | {key: answer[key] for key in ("spread", "conformity") if key in answer}
        | _limits(answer)
    )


def _limits(answer: Mapping[str, Any]) -> Row:
    return dict(zip(("lower_limit", "upper_limit"), answer.get("specification", ()), strict=False))


def _flags(answer: Mapping[str, Any]) -> Row:
    """Join the flags of the sample and of all its targets, each once."""
    owners = answer, *answer.get("targets", {}).values()
    flags = [dict(flag) for owner in owners for flag in owner["flags"]]
    return {
        "flags": " ".join(dict.fromkeys(flag["code"] for flag in flags)),
        "detail": " ".join(dict.fromkeys(flag["detail"] for flag in flags)),
    }
