"""Error and cost of the auto and default recipes on the public data sets.

`python -m benchmarks.accuracy` writes the tables of docs/accuracy.md. With the names of some sets
it only prints theirs.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, geometric_mean

from app.core.data.folds import make_folds, others
from app.core.data.samples import Samples
from app.core.data.training_set import DataOptions, build_training_set
from app.core.methods.recipe import Recipe
from app.core.numerics.arrays import Floats
from app.core.training.auto import AutoRecipe
from app.core.training.predictor import Predictor
from app.jobs.cores import pin_blas
from tests.support.datasets import DataSet, data_sets
from tests.support.peers import grid_search, tuned_pls
from tests.support.simulate import TARGET, Mixtures

from .accuracy_runs import Cost, Run, error_of, measured, run, timed_fit
from .report import hardware_line, markdown_table, publish

_SIMULATED_SHAPES = ((36, 510), (600, 1000))
_MOST_REDRAWN_ROWS = 150


@dataclass(frozen=True)
class Result:
    data: DataSet
    auto: Run
    default: Run
    peer: tuple[Cost, float] | None
    """GridSearchCV's cost and test error."""

    @property
    def name(self) -> str:
        return f"`{self.data.name}`" + " (computed)" * self.data.simulated

    @property
    def expert(self) -> float:
        return float(self.data.meta["baselines"]["expert"])

    @property
    def ratio(self) -> float:
        return self.auto.error / self.expert


def _peer(samples: Samples, queries: Floats, y: Floats) -> tuple[Cost, float]:
    with measured() as cost:
        predicted = grid_search(samples, queries)
    return cost, error_of(samples, predicted, y)


def measure(data: DataSet) -> Result:
    print(data.name, file=sys.stderr, flush=True)
    queries, y = data.test
    peer = _peer(data.training.samples, queries.values, y) if data.has_spectra else None
    return Result(data, run(data, AutoRecipe()), run(data, Recipe()), peer)


def errors(results: list[Result]) -> Iterator[str]:
    header = ["Set", "Auto", "Auto's own estimate", "Expert", "Auto ÷ expert"]
    header += ["Default recipe", "scikit-learn kNN"]
    rows = []
    for one in results:
        form = ".1%" if one.data.has_classes else ".4g"
        figures = one.auto.error, one.auto.reported_error, one.expert
        plain = one.default.error, one.data.meta["baselines"]["knn"]
        cells = [format(figure, form) for figure in (*figures, *plain)]
        rows.append([one.name, *cells[:3], f"{one.ratio:.2f}", *cells[3:]])
    yield markdown_table(header, rows)
    numeric = [one for one in results if not (one.data.has_classes or one.data.simulated)]
    for spectra, words in (
        (True, "Measured spectra, against PLS"),
        (False, "Tables, against a forest"),
    ):
        if ratios := [one.ratio for one in numeric if one.data.has_spectra == spectra]:
            yield f"- {words}: {_summary(ratios)}"
    if gaps := [one.auto.error - one.expert for one in results if one.data.has_classes]:
        yield f"- Classes: on average **{100 * fmean(gaps):+.1f}** points from the expert's rate."


def _summary(ratios: list[float]) -> str:
    return (
        f"the geometric mean of the {len(ratios)} ratios is **{geometric_mean(ratios):.2f}**, "
        f"and the highest is {max(ratios):.2f}."
    )


def costs(results: list[Result], simulated: bool) -> Iterator[str]:
    def row(
        name: str, samples: Samples, cost: Cost, error: float, peer: tuple[Cost, float] | None
    ) -> list[str]:
        own = [name, "{:,} × {:,}".format(*samples.values.shape)]
        own += [f"{cost.seconds:.1f}", f"{cost.megabytes:,.0f}"]
        if not peer:
            return [*own, "–", "–"]
        return [*own, f"{peer[0].seconds:.1f}", f"{error / peer[1]:.2f}"]

    rows = [
        row(r.name, r.data.training.samples, r.auto.cost, r.auto.error, r.peer) for r in results
    ]
    for n_rows, channels in _SIMULATED_SHAPES if simulated else ():
        mixtures = Mixtures(channels=channels)
        training = build_training_set(mixtures.table(n_rows), DataOptions(target=TARGET))
        (queries, y), samples = mixtures.draw(500, batch=1), training.samples
        model, cost = timed_fit(training, AutoRecipe())
        error = error_of(samples, model.calibration().predictor.predict(queries)[1], y)
        rows.append(row("Simulated mixtures", samples, cost, error, _peer(samples, queries, y)))
    header = ["Set", "Size", "Auto, s", "Peak MB", "GridSearchCV, s", "Auto's error ÷ its error"]
    yield markdown_table(header, rows)
    yield hardware_line("scikit-learn")


def _ratio_to_pls(samples: Samples, queries: Floats, y: Floats) -> float:
    predictors = Predictor.fit(AutoRecipe().search(samples, 0), samples, 0), tuned_pls(samples)
    auto, pls = (error_of(samples, one.predict(queries)[1], y) for one in predictors)
    return auto / pls


def _redrawn(data: DataSet) -> tuple[Samples, Floats, Floats]:
    """A half or less of all the samples to fit, and the rest to test."""
    whole = data.pooled
    part = make_folds(whole, max(2, len(whole) // _MOST_REDRAWN_ROWS), seed=1)[0]
    rest = others(part, len(whole))
    return whole.take(part, share=False), whole.values[rest], whole.y[rest]


def further(sets: list[DataSet]) -> Iterator[str]:
    rows, given, redrawn = [], [], []
    for main in sets:
        if not main.has_spectra or main.has_classes or main.simulated:
            continue
        for data in main, *main.other_targets():
            cell = "–"
            if data is not main:
                samples = data.training.samples
                given.append(_ratio_to_pls(samples, data.test[0].values, data.test[1]))
                cell = f"{given[-1]:.2f}"
            redrawn.append(_ratio_to_pls(*_redrawn(data)))
            rows.append([f"`{data.name}`", data.target, cell, f"{redrawn[-1]:.2f}"])
    yield markdown_table(["Set", "Target", "Given split", "Redrawn split"], rows)
    for words, ratios in ("Other targets", given), ("Redrawn splits", redrawn):
        if ratios:
            yield f"- {words}: {_summary(ratios)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SET")
    names = parser.parse_args().names
    pin_blas()
    results = [measure(data) for data in data_sets(names)]
    sections = {
        "errors": errors(results),
        "costs": costs(results, simulated=not names),
        "further": further([one.data for one in results]),
    }
    for name, paragraphs in sections.items():
        if names:
            print(*paragraphs, sep="\n\n", end="\n\n")
        else:
            publish("accuracy.md", name, *paragraphs)


if __name__ == "__main__":
    main()
