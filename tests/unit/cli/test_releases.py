"""Editing, comparing and releasing from the command line."""

import io
import json
import sys

import pytest

pytestmark = pytest.mark.usefixtures("meat")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_release_asks_for_its_reason(vicinal, monkeypatch):
    assert "never released" in vicinal("releases meat").out
    assert "Add --reason" in vicinal("release meat", code=2).err
    monkeypatch.setattr(sys, "stdin", Terminal("Checked on site\n"))
    outcome = vicinal("release meat")
    assert "Why is this version released?" in outcome.err
    assert "version 1 is released" in outcome.out
    vicinal("release meat --version 1 --reason 2")
    listed = json.loads(vicinal("releases meat --json").out)["releases"]
    assert [one["reason"] for one in listed] == ["Checked on site", "2"]
    assert "Checked on site" in vicinal("releases meat").out


def test_an_edit_makes_a_candidate_that_compare_shows(vicinal):
    vicinal("release meat --reason First")
    sample = json.loads(vicinal("samples meat --json").out)["samples"][0]
    fat = round(sample["target"] + 0.1, 1)
    assert "as in fat=12.1" in vicinal("edit meat", sample["id"], "fat", code=2).err
    report = vicinal("edit meat", sample["id"], f"fat={fat}", "--reason", "Mistyped").out
    for words in f"fat from {sample['target']} to {fat}", "Mistyped", "candidate":
        assert words in report
    shown = vicinal("compare meat").out
    for words in (
        "version 2 (candidate)",
        "RMSE",
        f"1 sample: {sample['id']}",
        f"{sample['id']}: fat {sample['target']} -> {fat}",
        "no clear difference",
    ):
        assert words in shown
    assert vicinal("compare meat --csv").out.startswith(
        "target,version,status,basis,n_samples,rmse"
    )
    assert "candidate" in vicinal("versions meat").out


@pytest.mark.parametrize("line", ["predict", "neighbours", "evaluate --references lab.xlsx"])
def test_a_question_can_insist_on_a_version(vicinal, line):
    fingerprint = vicinal("report meat --json").json()["fingerprint"]
    vicinal(f"{line} new --model meat --if-match {fingerprint}")
    assert "If-Match" in vicinal(f"{line} new --model meat --if-match {'0' * 64}", code=1).err
