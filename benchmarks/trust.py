"""Whether `ok` can be believed: writes the tables of docs/trust.md."""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from app.core.data.references import LabelOptions
from app.core.data.table import Table
from app.core.data.training_set import build_training_set
from app.core.methods.recipe import Recipe
from app.core.model.answers import Question, predict
from app.core.model.fitting import Fit
from app.core.model.model import Model
from app.core.numerics.arrays import Floats
from app.core.training.auto import AutoRecipe
from app.core.training.plan import Plan
from app.jobs.cores import pin_blas

from .report import markdown_table, publish
from .situations import Case, cases, in_three_groups, with_gross_faults

ORDINARY, GROSS = "ordinary", "gross faults"


@dataclass(frozen=True)
class Outcome:
    """Shares of one table's samples. What needs an interval is NaN for classes."""

    not_ok: float
    ok_and_missed: float = np.nan
    coverage: float = np.nan
    width: float = np.nan
    """The median, in the target's unit."""
    widening: float = np.nan
    """The mean width, as a multiple of the width before any widening."""


Results = dict[tuple[str, str], list[Outcome]]
"""For a case and a situation, the outcome of each plan."""


def fitted(case: Case, plan: Plan) -> Model:
    model = Fit(build_training_set(case.training, case.options), [plan]).run()
    return Fit.adding(model, 1, case.added, LabelOptions()).run() if case.added else model


def outcome(model: Model, table: Table) -> Outcome:
    queries, calibration = model.encode(table, None), model.calibration()
    answers = [
        one
        for rows in model.blocks(table.n_rows)
        for one in predict(model, queries[rows], Question())
    ]
    ok = np.array([one["verdict"] == "ok" for one in answers])
    if calibration.target.classes:
        return Outcome(1 - ok.mean())
    y = calibration.target.encode(table, calibration.target.name)[1]
    low, high = np.transpose([one["interval"] or (np.nan, np.nan) for one in answers])
    covered, intervals = (low <= y) & (y <= high), calibration.reliability.intervals
    scales = [intervals.scale(value) for value in ((low + high) / 2).tolist()]
    widening = np.nanmean((high - low) / scales) / 2 / intervals.quantile(0.95)
    return Outcome(
        1 - ok.mean(), (ok & ~covered).mean(), covered.mean(), np.nanmedian(high - low), widening
    )


def run(chosen: Iterable[Case], plans: list[Plan]) -> Results:
    results: Results = defaultdict(list)
    for case in chosen:
        for plan in plans:
            model = fitted(case, plan)
            for situation, table in ({ORDINARY: case.ordinary} | case.situations).items():
                results[case.name, situation].append(outcome(model, table))
            few = case.ordinary.take(np.arange(min(case.ordinary.n_rows, 50)))
            gross = outcome(model, with_gross_faults(few)) if few.spectra else Outcome(np.nan)
            results[case.name, GROSS].append(gross)
        print(case.name, flush=True)
    return results


def _figures(rows: list[list[Outcome]], field: str) -> Floats:
    """(rows, plans)."""
    return np.array([[getattr(one, field) for one in row] for row in rows])


def _cell(figures: Floats, form: str = ".2f") -> str:
    return "–" if np.isnan(figures).all() else " / ".join(f"{one:{form}}" for one in figures)


def situations_table(results: Results) -> str:
    kinds: dict[str, dict[str, list[Outcome]]] = defaultdict(dict)
    for (name, situation), row in results.items():
        if situation not in (ORDINARY, GROSS):
            kinds[situation][name] = row
    kinds["**All**"] = {
        f"{name}; {kind}": row for kind in kinds for name, row in kinds[kind].items()
    }
    lines = []
    for situation, rows in kinds.items():
        missed, not_ok = (_figures([*rows.values()], one) for one in ("ok_and_missed", "not_ok"))
        where = [*rows][missed.max(axis=1).argmax()] if missed.max() > 0.1 else ""
        cells = missed.mean(axis=0), missed.max(axis=0), not_ok.mean(axis=0)
        lines.append([situation, len(rows), *map(_cell, cells), where])
    header = ["Situation", "Models", "Ok and missed", "At worst", "Not ok", "Worst, if over 0.10"]
    return markdown_table(header, lines)


def ordinary_table(results: Results) -> str:
    rows = {name: row for (name, situation), row in results.items() if situation == ORDINARY}
    fields = "not_ok", "coverage", "widening", "width"
    *shares, widths = (_figures([*rows.values()], field) for field in fields)
    shares.insert(1, _figures([results[name, GROSS] for name in rows], "not_ok"))
    lines = [
        [name, *(_cell(one[place]) for one in shares), _cell(widths[place], ".4g")]
        for place, name in enumerate(rows)
    ]
    lines.append(["**Mean**", *(_cell(np.nanmean(one, axis=0), ".3f") for one in shares), ""])
    header = ["Model", "Not ok", "Gross faults caught", "In the interval", "Widened by", "Width"]
    return markdown_table(header, lines)


def three_groups_table(results: Results) -> str:
    lines = []
    for (name, situation), row in results.items():
        if situation not in (ORDINARY, GROSS):
            rows = [row, results[name, ORDINARY]]
            cells = *_figures(rows, "not_ok"), _figures(rows, "coverage")[1]
            lines.append([name, *map(_cell, cells)])
    return markdown_table(["Model", "Peaks caught", "Ordinary, not ok", "In the interval"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", choices=["low", "default", "high"], default="low")
    effort = parser.parse_args().effort
    pin_blas()
    plans: list[Plan] = [Recipe(), AutoRecipe(effort=effort)]
    results, legend = run(cases(), plans), f"Each cell is kNN / auto, at the effort `{effort}`."
    publish("trust.md", "situations", legend, situations_table(results))
    publish("trust.md", "ordinary", ordinary_table(results))
    publish("trust.md", "three-groups", three_groups_table(run(in_three_groups(), plans)))


if __name__ == "__main__":
    main()
