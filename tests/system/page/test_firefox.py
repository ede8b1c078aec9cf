"""A short pass in Firefox: a fit, a prediction, and every other screen."""

import shutil

import pytest

from . import firefox
from .conftest import require
from .making import ask, mixtures, write_table

CHOOSER = "//input[@aria-label='Drop or choose sample files']"


def labelled(label):
    return f"//*[@id=//label[.='{label}']/@for]"


def chart(label):
    return f'//*[@role="img"][@aria-label="{label}"]'


def test_a_day_in_firefox(server, tmp_path):
    program = require(shutil.which("firefox-esr") or shutil.which("firefox"), "firefox on PATH")
    new = mixtures(3, seed=1, prefix="new")
    with firefox.start(program, tmp_path / "profile") as browser:
        browser.call("Navigate", url=f"{server.url}/#/fit")
        browser.run(
            "addEventListener('error', (event) => (document.body.dataset.fault = event.message))"
        )
        browser.type(CHOOSER, write_table(tmp_path / "known.csv", mixtures(20)))
        browser.find(chart("The spectra, to crop"))
        browser.click(f"{labelled('Target')}/option[.='sugar']")
        browser.click("//label[starts-with(., 'PLS')]")
        browser.type(labelled("Model name"), "foxed")
        browser.click("//button[.='Fit model']")
        browser.find(chart("T² against Q"))

        browser.click("//a[.='Predict']")
        browser.click("//label[.='Record the results']")
        browser.type(CHOOSER, write_table(tmp_path / "new.csv", new))
        browser.click("//a[.='new2']")
        shown = browser.text("//section[h2='Sample new2']//dd").split()[0]
        expected = ask(server, "/predict", new, model="foxed")["predictions"][2]["value"]
        assert float(shown.strip("()")) == pytest.approx(expected, abs=0.01)
        browser.find(chart("The sample's spectrum over its neighbours'"))

        for link, awaited in [
            ("Results", "//td[.='new2']"),
            ("Monitor", "//h2[.='State']"),
            ("Samples", "//a[.='s19']"),
            ("s19", chart("The sample's spectrum among the others")),
            ("Instruments", "//h2[.='Add an instrument']"),
            ("Versions", "//td[.='Fitted on files']"),
            ("Fit again", chart("The spectra, to crop")),
        ]:
            browser.click(f"//a[.='{link}']")
            browser.find(awaited)
            assert browser.run("return document.querySelector('[role=alert]')?.textContent") is None
        assert browser.run("return document.body.dataset.fault") is None
