"""The flags that say why a spectrum is not identified."""

from ...data.target import Target
from ...diagnostics.flags import BLANK_SPECTRUM
from ...errors import quote, quote_some
from ...frozen import Notice
from ...identification.finding import Finding


def identity_flags(finding: Finding, target: Target) -> list[Notice]:
    """Return the flag that explains a finding. An identified spectrum has none."""
    if not len(finding.rows):
        return [BLANK_SPECTRUM]
    if finding.decision == "identified":
        return []
    best = quote(target.label(int(finding.classes[0])))
    if finding.decision == "mixture" and finding.composition:
        parts = map(target.label, finding.composition.classes.tolist())
        opening = f"It is a mixture that holds {quote_some(parts, 10)}."
    elif finding.n_fitting > 1:
        opening = f"It fits each of {quote_some(map(target.label, finding.fitting.tolist()), 5)}."
    elif finding.n_fitting:
        opening = f"It is most like {best}, but that is not proven."
    else:
        opening = f"It is none of the known substances; the nearest is {best}."
    return [Notice(code=finding.decision, detail=f"{opening} {finding.reason}")]
