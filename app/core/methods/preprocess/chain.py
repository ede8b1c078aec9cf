"""Several preprocessing steps, fitted and run in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...data.layout import Axis, Layout
from ...data.samples import Samples
from ...errors import InputError, quote
from ...numerics.arrays import Arrays, Flags, Floats, nest, unnest
from .step import Step


@dataclass(frozen=True)
class _Link:
    step: Step
    state: Arrays
    axis: Axis
    """Of the step's input."""

    def apply(self, values: Floats) -> Floats:
        n_channels = len(self.axis)
        spectra = np.ascontiguousarray(values[:, :n_channels], float)
        spectra = self.step.apply(self.state, spectra, self.axis)
        named = values[:, n_channels:]
        return np.hstack([spectra, named]) if named.size else spectra


@dataclass(frozen=True)
class Chain:
    links: tuple[_Link, ...]
    layout: Layout
    """Of the output."""

    @classmethod
    def fit(cls, steps: Sequence[Step], samples: Samples) -> tuple["Chain", Samples]:
        if steps and not samples.layout.n_channels:
            raise InputError("`preprocess` works on spectra, and these samples have none.")
        links = []
        for step in steps:
            link, samples = _fit_step(step, samples)
            links.append(link)
        if steps and not (sound := np.isfinite(samples.spectra).all(axis=1)).all():
            raise InputError(
                f"The spectrum of sample {quote(str(samples.ids[sound.argmin()]))} is blank or "
                "flat, so it cannot be scaled. Leave it out, or drop snv, msc and unit_norm."
            )
        return cls(tuple(links), samples.layout), samples

    def save(self) -> Arrays:
        nested = (nest(str(number), link.state) for number, link in enumerate(self.links))
        return {name: array for state in nested for name, array in state.items()}

    @classmethod
    def load(cls, steps: Sequence[Step], state: Arrays, layout: Layout) -> "Chain":
        links, axis = [], layout.axis
        for number, step in enumerate(steps):
            links.append(_Link(step, unnest(str(number), state), axis))
            axis = step.output_axis(axis)
        return cls(tuple(links), replace(layout, axis=axis))

    def apply(self, values: Floats) -> Floats:
        for link in self.links:
            values = link.apply(values)
        return values

    def needed_channels(self) -> Flags:
        needed = np.ones(self.layout.n_channels, bool)
        for link in reversed(self.links):
            needed = link.step.needs(link.axis, needed)
        return needed


def _fit_step(step: Step, samples: Samples) -> tuple[_Link, Samples]:
    if (key := step.model_dump_json()) not in samples.shared:
        samples.shared[key] = _run_step(step, samples)
    link, changed = samples.shared[key]
    # Steps never see the target, so this may have been made for another one.
    return link, replace(changed, y=samples.y, n_classes=samples.n_classes)


def _run_step(step: Step, samples: Samples) -> tuple[_Link, Samples]:
    if samples.origin and not step.learns:
        # The step treats each spectrum alone, so every fold can take its rows from one run.
        whole, rows = samples.origin
        link, changed = _fit_step(step, whole)
        return link, changed.take(rows)
    axis = samples.layout.axis
    link = _Link(step, step.fit(samples.spectra, axis), axis)
    layout = replace(samples.layout, axis=step.output_axis(axis))
    return link, samples.with_values(link.apply(samples.values), layout)
