import pytest

from .making import SUBSTANCES, ask, fit, substance, write_scan


@pytest.fixture(scope="module")
def library(server):
    rows = [{"id": f"lib{n}", "name": name} | substance(n) for n, name in enumerate(SUBSTANCES)]
    fit(server, "library", rows, "name", recipe="auto")


@pytest.mark.usefixtures("library")
def test_decisions_hits_and_a_claim(user, server):
    rows = [{"id": "bag"} | substance(1, seed=1), {"id": "odd"} | substance(99)]
    known, _ = ask(server, "/identify", rows, model="library")["results"]
    user.open("models/library/identify")
    user.choose_table(rows)
    assert user.rows("Identifications") == [
        ["bag", "identified", "glucose"],
        ["odd", "unknown", "–"],
    ]
    assert [row[2] for row in user.rows("Hits, best first")] == [hit["id"] for hit in known["hits"]]
    curves = user.chart("The hits over the sample's spectrum").locator("polyline")
    assert set(curves.all_text_contents()) == {
        "This sample",
        *(hit["name"] for hit in known["hits"][:3]),
    }

    user.field("Name on the label").fill("glucose")
    user.page.keyboard.press("Enter")
    user.sees_rows("Identifications", ["confirmed", "not confirmed"], column=3)
    user.follow("odd")
    assert user.figures("Sample odd") == {"Identity": "Not identified"}


@pytest.mark.usefixtures("library")
def test_a_mixtures_parts(user):
    first, second = substance(0, seed=1), substance(6, seed=1)
    user.open("models/library/identify")
    user.field("Look for").select_option("Up to 3 parts")
    user.choose_table([{x: 0.7 * first[x] + 0.3 * second[x] for x in first}])
    parts = user.card("Parts of the mixture").locator(".shares")
    largest, share, other, _ = parts.inner_text().split()
    assert (largest, other) == ("caffeine", "urea")
    assert float(share.strip("%")) == pytest.approx(70, abs=6)


def test_files_named_by_substance_make_a_library(user, tmp_path):
    user.open("fit")
    user.choose(
        [write_scan(tmp_path / f"{name}.txt", substance(n)) for n, name in enumerate(SUBSTANCES)]
    )
    user.field("Model name").fill("shelf")
    user.press("Fit model")
    assert user.figures("A library of substances")["Substances"] == "8"
    user.turn_to("Identify")
    user.choose(write_scan(tmp_path / "bag.txt", substance(5, seed=1)))
    assert user.figures("Sample bag") == {"Identity": "talc"}
