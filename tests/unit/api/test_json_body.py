"""A large body is parsed in pieces, to what the standard library makes of it whole."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.api import json_body
from app.core.errors import InputError, LimitError
from app.core.limits import Limits

TEXTS = ["],[", "},{", '"samples":[[', "samples", "\\", "é"]
NESTED = [None, 0, [0], [[1], [2]], [{"a": 1}, {"a": 2}], {"samples": [[1], [2]]}]
MISLEADING, VALUES = st.sampled_from(TEXTS), st.sampled_from(TEXTS + NESTED)
SAMPLES = st.lists(VALUES.map(lambda one: [one]) | VALUES.map(lambda one: {"a": one}), max_size=9)
FIELDS = st.lists(
    st.tuples(MISLEADING, VALUES) | st.tuples(st.just("samples"), SAMPLES), max_size=3
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(FIELDS, SAMPLES, FIELDS, st.booleans(), st.integers(0, 3))
def test_pieces_give_the_whole(before, samples, after, bare, cut):
    fields = [*before, ("samples", samples), *after]
    inside = ", ".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in fields)
    text = json.dumps(samples) if bare else f"{{{inside}}}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_body, "_PIECE_BYTES", 2)
        assert json_body.parse_body(text.encode(), Limits()) == json.loads(text)
        with pytest.raises(InputError):
            json_body.parse_body(text.encode()[: -1 - cut] + b",", Limits())


@pytest.mark.parametrize("sample", [[0.123456] * 500, {"id": "a", "spectrum": [0.123456] * 500}])
def test_no_piece_is_long(monkeypatch, sample):
    sizes, content = [], {"model": "m", "samples": [sample] * 600, "y": [1] * 600}
    for name in "from_json", "parse_json":
        monkeypatch.setattr(
            json_body, name, lambda text, *_: sizes.append(len(text)) or json.loads(text)
        )
    body = json.dumps(content).encode()
    assert json_body.parse_body(body, Limits()) == content
    assert max(sizes) < 100_000
    with pytest.raises(LimitError, match="VICINAL_MAX_UNPACKED_MB"):
        json_body.parse_body(body, Limits(max_unpacked_mb=5))
