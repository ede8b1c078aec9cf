"""What a column is stays settled: through a refit, and when bad rows are skipped."""

import pytest

from .test_tables import send

WEAR = ["low", "middle", "high"]
ROWS = [
    {"km": 7 * n, "doors": 2 + n % 3, "wear": WEAR[n % 3], "code": "aAb"[n % 3], "price": 90 - n}
    for n in range(12)
]
COLUMNS = {
    "doors": {"kind": "nominal", "differences": [[2, 3, 0.5]]},
    "wear": {"levels": WEAR},
    "code": {"kind": "nominal", "levels": ["a", "A"]},
}


def columns_after(client, route, **body):
    reply = client.post(route, json=body)
    assert reply.is_success, reply.text
    return {one.pop("name"): one for one in reply.json()["columns"]}


@pytest.fixture
def first(client):
    return columns_after(client, "/fit", samples=ROWS, target="price", columns=COLUMNS)


@pytest.mark.parametrize("name", ["km", "doors", "wear", "code"])
def test_a_refit_that_weighs_one_column_keeps_every_kind(client, first, name):
    found = columns_after(client, "/models/default/refit", columns={name.upper(): {"weight": 2}})
    assert found == first | {name: first[name] | {"weight": 2}}


def test_a_refit_changes_the_kinds_that_it_names(client, first):
    columns = {"doors": {"kind": "continuous"}, "wear": {"levels": WEAR[::-1]}}
    found = columns_after(client, "/models/default/refit", columns=columns)
    assert (found["doors"]["kind"], found["doors"]["differences"]) == ("continuous", [])
    assert (found["wear"]["levels"], found["code"]) == (WEAR[::-1], first["code"])


def test_beside_a_spectrum_a_refit_still_uses_only_the_named_columns(client):
    rows = [row | {"spectrum": [n, 1, n % 4]} for n, row in enumerate(ROWS)]
    first = columns_after(client, "/fit", samples=rows, target="price", columns=COLUMNS)
    found = columns_after(client, "/models/default/refit", columns={"doors": {}})
    assert found == {"doors": first["doors"]}


def test_skipping_bad_rows_drops_a_slip_but_not_an_omitted_level(client):
    def fit(cells, levels):
        text = "wear,y\n" + "".join(f"{cell},{n}\n" for n, cell in enumerate(cells))
        options = {"target": "y", "columns": {"wear": {"levels": levels}}, "skip_bad": True}
        return send(client, "/fit", text, **options)

    assert "holds 'middle', which its `levels` left out" in fit(4 * WEAR, ["low", "high"])["detail"]
    report = fit([*4 * WEAR, "hihg", "LOW", "LOW"], WEAR)
    assert (report["n_samples"], len(report["skipped"])) == (14, 1)


def test_inspect_names_the_columns_that_a_fit_takes_for_ids(client):
    text = "plate,row no,km,y\n" + "".join(f"AB{n}C,{n + 1},{n * n},{n}\n" for n in range(12))
    contents = send(client, "/inspect", text)["contents"]
    assert [name for name, one in contents.items() if one["id_like"]] == ["plate", "row no"]
    assert [one["name"] for one in send(client, "/fit", text, target="y")["columns"]] == ["km"]
