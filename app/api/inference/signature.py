"""A model's input and output tensors, and how they map to samples and predictions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.data.cells import Cell, as_text
from ...core.data.table import Spectra, Table
from ...core.errors import InputError, quote, quote_some
from ...core.limits import Limits
from ...core.model.model import Model
from ...store import StoredModel
from .tensors import Datatype, Tensor

_OPTIONS = ("confidence", "alarm_rate", "instrument", "record", "measured")
_OF_OTHER_SERVERS = ("binary_data_output", "content_type", "headers", "priority", "timeout")
_QUANTITIES = ("value", "lower", "upper", "verdict")


def describe(stored: StoredModel, versions: list[int]) -> dict[str, Any]:
    model = stored.model
    return {
        "name": stored.version_id.name,
        "versions": list(map(str, versions)),
        "platform": "vicinal",
        "inputs": [
            {"name": name, "datatype": datatype, "shape": shape}
            for name, (datatype, shape) in _inputs(model).items()
        ],
        "outputs": [
            {"name": name, "datatype": datatype, "shape": [-1]}
            for name, datatype in _outputs(model).items()
        ],
    }


def _inputs(model: Model) -> dict[str, tuple[Datatype, list[int]]]:
    layout = model.training.schema.layout
    inputs: dict[str, tuple[Datatype, list[int]]] = {}
    if layout.n_channels:
        inputs["spectrum"] = "FP64", [-1, layout.n_channels]
    for column in layout.columns:
        inputs[column.name] = "FP64" if column.kind == "continuous" else "BYTES", [-1]
    return inputs


def _outputs(model: Model) -> dict[str, Datatype]:
    targets = model.training.schema.targets
    named = [("", targets[0]), *((f".{one.name}", one) for one in targets if len(targets) > 1)]
    outputs: dict[str, Datatype] = {
        quantity + ending: "BYTES"
        if quantity == "verdict" or (quantity == "value" and target.classes)
        else "FP64"
        for ending, target in named
        for quantity in _QUANTITIES
    }
    return outputs | {"flags": "BYTES"}


def options_in(parameters: Mapping[str, Any] | None) -> dict[str, Any]:
    given = {name: value for name, value in (parameters or {}).items() if value is not None}
    if unknown := [name for name in given if name not in _OPTIONS + _OF_OTHER_SERVERS]:
        known = ", ".join(_OPTIONS)
        raise InputError(f"Unknown parameter {quote_some(unknown, 5)}. They are: {known}.")
    return {name: given[name] for name in _OPTIONS if name in given}


def as_table(
    model: Model, tensors: dict[str, Tensor], on_own_axis: bool, limits: Limits
) -> tuple[Table, str | None]:
    """Give the inputs as a table, and the name of its column of ids.

    Another instrument's spectra are `on_own_axis`, so they may have any number of channels.
    """
    inputs, layout = _inputs(model), model.training.schema.layout
    unknown, absent = tensors.keys() - inputs.keys() - {"id"}, inputs.keys() - tensors.keys()
    if unknown or absent:
        fault = "has no input" if unknown else "also needs the input"
        raise InputError(
            f"The model {fault} {quote_some(sorted(unknown or absent))}. "
            f"Its inputs are: {quote_some(inputs, 30)}."
        )
    n_rows = next((one.values.shape[0] for one in tensors.values() if one.values.ndim), 1)
    limits.check("max_samples", n_rows, "The number of samples")
    limits.check_unpacked(8 * sum(one.values.size for one in tensors.values()), "the inputs")
    kinds = {column.name: column.kind for column in layout.columns}
    columns, spectra = {}, []
    for name, tensor in tensors.items():
        shape, kind = list(tensor.values.shape), kinds.get(name, name)
        _check_datatype(tensor, kind)
        if kind == "spectrum":
            width = shape[-1] if on_own_axis and shape else layout.n_channels
            limits.check("max_channels", width, "The number of channels")
            _check_shape(name, shape, [n_rows if len(shape) > 1 else 1, width])
            spectra = [Spectra(tensor.values.astype(float))]
        else:
            _check_shape(name, shape[:1] if shape[1:] == [1] else shape, [n_rows])
            columns[name] = _cells(tensor)
    id_column = "id" if "id" in tensors and "id" not in inputs else None
    return Table(n_rows, columns, tuple(spectra), format="tensors"), id_column


def _check_datatype(tensor: Tensor, kind: str) -> None:
    """Any type of number will do for FP64. Levels and ids may be numbers too."""
    if kind in ("spectrum", "continuous") and tensor.datatype in ("BYTES", "BOOL"):
        wanted = "FP64, or another type of number"
    elif kind == "date" and tensor.datatype != "BYTES":
        wanted = "BYTES, such as 2026-03-01"
    else:
        return
    raise InputError(f"The input {quote(tensor.name)} is {tensor.datatype}, but must be {wanted}.")


def _check_shape(name: str, shape: list[int], wanted: list[int]) -> None:
    if shape != wanted:
        raise InputError(
            f"The input {quote(name)} has the shape {shape}, but must have {wanted}: "
            "one row for each sample, and as many rows as the other inputs."
        )


def _cells(tensor: Tensor) -> list[Cell]:
    """Give a tensor's values as cells, of which NaN is a missing one."""
    return [None if cell != cell else cell for cell in tensor.values.ravel().tolist()]


def choose_outputs(model: Model, asked: Sequence[Any] | None) -> list[str]:
    outputs = _outputs(model)
    names = list(dict.fromkeys(one.name for one in asked or ())) or list(outputs)
    if unknown := [name for name in names if name not in outputs]:
        raise InputError(
            f"The model has no output {quote_some(unknown)}. "
            f"Its outputs are: {quote_some(outputs, 30)}."
        )
    return names


def outputs_of(model: Model, predictions: list[dict[str, Any]], names: list[str]) -> list[Tensor]:
    """Make the named outputs. What a prediction leaves null becomes NaN, or empty text."""
    datatypes, tensors = _outputs(model), []
    for name in names:
        quantity, _, target = name.partition(".")
        answers = [one["targets"][target] for one in predictions] if target else predictions
        if quantity in ("lower", "upper"):
            cells = [one["interval"] and one["interval"][quantity == "upper"] for one in answers]
        elif quantity == "flags":
            cells = list(map(_flag_codes, answers))
        else:
            cells = [one[quantity] for one in answers]
        is_text = datatypes[name] == "BYTES"
        values = np.array([*map(as_text, cells)], object) if is_text else np.array(cells, float)
        tensors.append(Tensor(name, datatypes[name], values))
    return tensors


def _flag_codes(prediction: dict[str, Any]) -> str:
    """Join the codes of a sample's flags, over all its targets, with commas."""
    answers = prediction, *prediction["targets"].values()
    return ",".join(dict.fromkeys(flag.code for one in answers for flag in one["flags"]))
