"""The dossier in print: its first page is one sheet, whatever the model."""

import re

import pytest

from .making import PLS, SUBSTANCES, ask, cars, fit, mixtures, release, substance

LONG = " ".join(["WIDE WORDS OF A LONG NAME"] * 5)
REASON = "The committee met, and found this good enough for use. " * 36


def fit_one_target(server, model):
    rows = [row | {LONG: 1e6 * row["sugar"]} for row in mixtures(30)]
    limits = {"allowed_error": 1, "reference_error": 0.5, "specification": [1, 2e6]}
    columns = {LONG: {"unit": "milligrams in 100 g of dry mass", **limits}}
    fit(server, model, rows + rows[:1], LONG, recipe=PLS, columns=columns, reason=REASON)
    tests = [row | {LONG: 2e6 * row["sugar"]} for row in mixtures(12, seed=1, prefix="new")]
    ask(server, "/evaluate", tests, model=model, record="true")


def fit_many_targets(server, model):
    def with_targets(rows):
        return [row | {name: n + row["sugar"] for n, name in enumerate(names)} for row in rows]

    names = [f"{n} {LONG}" for n in range(11)]
    columns = {name: {"allowed_error": 10.0**-n} for n, name in enumerate(names[:8])}
    rows = with_targets(mixtures(12))
    fit(
        server,
        model,
        rows + rows[:1],
        names,
        recipe=PLS,
        columns=columns,
        validation="3",
        reason=REASON,
    )
    tests = with_targets(mixtures(3, seed=1, prefix="new"))
    ask(server, "/evaluate", tests, model=model, record="true")


def fit_classes(server, model):
    rows = [row | {"make": f"{n % 12} {LONG}", LONG: n**2} for n, row in enumerate(cars(36))]
    fit(server, model, rows, "make", reason=REASON)


def fit_library(server, model):
    rows = [{"name": name} | substance(n) for n, name in enumerate(SUBSTANCES)]
    fit(server, model, rows, "name", reason=REASON)


def count_sheets(page, paper):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper)))


@pytest.mark.parametrize("make", [fit_one_target, fit_many_targets, fit_classes, fit_library])
def test_the_first_page_is_one_sheet(user, server, make):
    model = make.__name__.upper().ljust(64, "W")
    make(server, model)
    release(server, model, REASON)
    page = user.page
    page.set_content(server.client.get(f"/models/{model}/dossier").text)
    assert page.evaluate("document.fonts.load('9pt Inter').then((faces) => faces.length)") == 1
    first = page.locator(".first-page")
    assert first.evaluate("sheet => getComputedStyle(sheet).breakAfter") == "page"
    for words in model, "Released and in use", "The committee met", "Signature":
        assert words in first.text_content()
    page.locator("article").evaluate("rest => rest.remove()")
    assert [count_sheets(page, paper) for paper in ("A4", "Letter")] == [1, 1]
