"""A short pass in Firefox: a fit, a prediction, and every other screen."""

import shutil

import pytest

from . import firefox
from .answers import value_of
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
        browser.find(chart("The spectra as read"))
        browser.click(f"{labelled('Target')}/option[.='sugar']")
        browser.type(labelled("Model name"), "foxed")
        browser.click("//button[starts-with(., 'Recipe')]")
        browser.click("//label[starts-with(., 'PLS')]")
        browser.click("//button[.='Done']")
        browser.click("//button[.='Fit model']")
        browser.click("//button[.='Outliers']")
        browser.find(chart("T² against Q"))

        browser.click("//a[.='Predict']")
        browser.click("//label[.='Record the results']")
        browser.type(CHOOSER, write_table(tmp_path / "new.csv", new))
        browser.click("//button[.='new2']")
        shown = browser.text("//section[@aria-label='Sample new2']//dd")
        expected = ask(server, "/predict", new, model="foxed")["predictions"][2]["value"]
        assert value_of(shown) == pytest.approx(expected, abs=0.01)
        browser.find(chart("The sample's spectrum over its neighbours'"))
        browser.find("//a[.='Recorded']")

        browser.click("//a[.='Versions']")
        browser.click("//button[.='Release']")
        browser.type(labelled("Reason"), "Validated\ue007")  # Then Enter.
        browser.find("//*[.='Version 1, released']")
        browser.click("//a[.='Bench']")
        browser.find("//a[.='Leave']")
        browser.type(CHOOSER, write_table(tmp_path / "one.csv", new[2:]))
        assert value_of(browser.text("//dd")) == value_of(shown)

        for link, awaited in [
            ("Leave", "//h1[contains(., 'Predict')]"),
            ("Results", "//td[.='new2']"),
            ("Monitor", "//*[@role='img']"),
            ("Samples", "//a[.='s1']"),
            ("s1", chart("The sample's spectrum among the others")),
            ("Explore", "//button[.='Use recorded results']"),
            ("Instruments", "//button[.='Add an instrument']"),
            ("Report", chart("Predicted against reference")),
            ("Fit again", chart("The spectra as read")),
        ]:
            browser.click(f"//a[.='{link}']")
            browser.find(awaited)
            assert browser.run("return document.querySelector('[role=alert]')?.textContent") is None
        assert browser.run("return document.body.dataset.fault") is None
