"""The flags that tell the reader of an answer what else to know about it."""

from ..errors import quote, quote_some
from ..frozen import Notice
from ..numerics.arrays import Floats
from .held_out_errors import groups_needed

_WORTH_A_FLAG = 1.5

NO_SKILL = Notice(
    code="no_skill",
    detail="In validation, the model did no better than always giving the same answer.",
)
TOO_WIDE = Notice(
    code="wide_interval",
    detail="The interval is as wide as one round the training mean would be, so the answer says "
    "no more than a guess.",
)
NO_INTERVAL = Notice(
    code="no_interval",
    detail="The model was not validated, so its error is unknown. Fit it with validation.",
)
EXTRAPOLATED = Notice(
    code="extrapolated", detail="The value lies beyond the reference values of the training set."
)
TIED_VOTE = Notice(
    code="tied_vote", detail="The vote was tied, and went to the class with the nearest member."
)
BLANK_SPECTRUM = Notice(code="unusable", detail="The spectrum is blank or flat. Measure it again.")
UNUSABLE = Notice(
    code="unusable",
    detail="No distance can be computed: the spectrum is blank or flat, or the sample shares no "
    "known value with the training set. Measure it again.",
)


def at_bound(value: float, bound: float, whole_interval: bool) -> Notice:
    detail = f"The model gave {value:.4g}, which was changed to the target's bound of {bound:g}."
    if whole_interval:
        detail += " Its whole interval lay beyond the bound, so check the sample and `bounds`."
    return Notice(code="at_bound", detail=detail)


def approximate_interval(confidence: float, n_groups: int) -> Notice:
    detail = (
        f"The interval is an estimate: an exact {100 * confidence:g}% quantile needs "
        f"{groups_needed(confidence)} validated samples or groups, and the model has {n_groups}."
    )
    return Notice(code="approximate_interval", detail=detail)


def wider_than_allowed(allowed_error: float) -> Notice:
    detail = f"The interval is wider than the target's `allowed_error` of ±{allowed_error:g}."
    return Notice(code="wide_interval", detail=detail)


def widened(factors: Floats) -> list[tuple[int, Notice]]:
    """Flag each row whose interval grew much because part of the sample was not measured."""
    cause = "because values are missing, new or interpolated"
    return [
        (
            row,
            Notice(
                code="wide_interval",
                detail=f"The interval is {factors[row]:.3g} times as wide, {cause}.",
            ),
        )
        for row in (factors > _WORTH_A_FLAG).nonzero()[0].tolist()
    ]


def in_training(sample: str) -> Notice:
    detail = f"It is the training sample {quote(sample)}, so its answer is no test of the model."
    return Notice(code="in_training", detail=detail)


def odd_training_samples(ids: list[str]) -> Notice:
    names = quote_some(dict.fromkeys(ids), 10)
    detail = (
        f"Beside the other training samples, these are gross outliers: {names}. A query like them "
        "is an outlier too. Retire them if they are faulty, or else add more of their kind."
    )
    return Notice(code="odd_training_sample", detail=detail)
