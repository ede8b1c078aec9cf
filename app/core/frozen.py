"""The base of every option and reply, and the notice that flags and warnings share."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """Immutable, and refuses unknown fields."""

    # Validators are built on first use, which keeps start-up short.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Notice(Frozen):
    """A flag on a prediction or a warning on a fit."""

    code: str
    detail: str
