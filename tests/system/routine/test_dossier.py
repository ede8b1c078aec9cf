"""The dossier holds the whole record, needs nothing else, and keeps users' text as text."""

import re
from html.parser import HTMLParser

import pytest

from app.core.methods.recipe import Recipe
from app.service.records.dossier.recipes import describe_members
from app.service.records.dossier.words import in_plain_words
from benchmarks.support.routine import Lab, make_samples, ok

MARKUP = '</style><script>alert("x")</script><img src=x>'
KINDS = "savgol|snv|msc|minmax|zscore|knn|pls|rbf|matern|pds"
CODES = re.compile(rf'[a-z]_[a-z]|[`{{}}\[\]]|"auto"|\b({KINDS})\b')


class Dossier(HTMLParser):
    def __init__(self, lab, **options):
        super().__init__()
        reply = lab.client.get("/models/meat/dossier", params=options)
        assert reply.headers["content-type"].startswith("text/html"), reply.text
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(reply.text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        if self.tags[-1:] != ["style"]:
            self.text += data + " "

    @property
    def first_page(self):
        return " ".join(self.text.partition("on the following pages")[0].split())


def test_it_holds_the_record_of_its_version(lab):
    first = lab.record(make_samples(20, 1), "/evaluate", measured="2026-02-03T04:05")
    standards = make_samples(60, 0, offset=0.1)[:10]
    report = ok(lab.client.put("/models/meat/instruments/line2", json={"samples": standards}))
    lab.day(1, make_samples(20, 2, shift=3))
    dossier = Dossier(lab)
    figures = report["validation"]["rmse"], first["rmse"], first["sep"], first["rpd"]
    expected = [report["fingerprint"], first["fingerprint"][:16], "2026-02-03 04:05", "line2"]
    expected += [
        "least squares regression with 3 components",
        "correct the bias",
        "0-59",
        *(f"{x:.4g}" for x in figures),
    ]
    assert [words for words in expected if words not in dossier.text] == []
    assert dossier.tags.count("svg") == 9
    assert not CODES.search(dossier.text)
    assert "It is out of control" in dossier.first_page
    assert not dossier.attributes & {"src", "href"}
    earlier = Dossier(lab, version=1).text
    assert first["fingerprint"] in earlier
    assert "not the current version" in earlier
    assert "correct the bias" in earlier  # It too is judged on the latest results.


def test_an_evaluation_of_training_samples_is_no_validation(client):
    lab = Lab(client)
    lab.fit(recipe={})
    lab.record(make_samples(60, 0), "/evaluate", measured="2026-02-03")
    text = Dossier(lab).text
    assert "Independent validations" not in text
    assert "2026-02-03" in text.partition("Evaluations that are no independent validation")[2]
    lab.record(make_samples(20, 1), "/evaluate", measured="2026-02-01")
    independent, _, others = Dossier(lab).text.partition("Evaluations that are no independent")
    assert "2026-02-01" in independent.partition("Independent validations")[2]
    assert "2026-02-03" in others
    assert "2026-02-03" not in independent


@pytest.mark.parametrize("classes", [False, True])
def test_users_text_stays_text(client, classes):
    rows = [
        {
            "id": f"{MARKUP}{n}",
            MARKUP: f"{MARKUP}{n % 2}" if classes else n,
            "<b>": n**2,
            "<i>": MARKUP * (1 + n % 2),
        }
        for n in range(12)
    ]
    lab, columns = Lab(client), {} if classes else {MARKUP: {"unit": '"><u>'}}
    lab.fit(samples=rows, target=MARKUP, ignore=[], recipe={}, columns=columns)
    lab.record(rows, "/evaluate")
    dossier = Dossier(lab)
    assert not {"script", "img", "i", "u"} & set(dossier.tags)
    assert f"{MARKUP}11" in dossier.text


@pytest.mark.parametrize(
    "options",
    [
        {"validation": "none"},
        {"target": ["fat", "water"], "ignore": []},
        {"samples": [{"spectrum": [1.0] * 40, "fat": 0, "water": 0}], "recipe": {}},
        {"recipe": {"learner": {"kind": "ensemble", "members": [{"k": 1}, {"learner": "pls"}]}}},
    ],
)
def test_every_kind_of_model_has_one(client, options):
    lab = Lab(client)
    fingerprint = lab.fit(**options)["fingerprint"]
    lab.record(make_samples(1, 1), "/evaluate")
    dossier = Dossier(lab)
    assert fingerprint in dossier.first_page
    assert not CODES.search(dossier.text)


def test_the_first_page_has_what_is_signed_and_says_whether_it_is_released(client):
    def first_page(version):
        return Dossier(lab, version=version).first_page

    lab, fats = Lab(client), [one["fat"] for one in make_samples(60, 0)]
    report = lab.fit(columns={"fat": {"unit": "%", "allowed_error": 50}})
    assert "Not released This version answers scans" in first_page(1)
    ok(client.post("/models/meat/releases", json={"reason": "Checked on site"}))
    tested = lab.record(make_samples(20, 1), "/evaluate")
    lab.fit(columns={"fat": {"unit": "%", "allowed_error": 0.001}})
    expected = ["Released and in use", "Predicts fat (%) from a spectrum", "Checked on site"]
    expected += [f"{min(fats):.4g} to {max(fats):.4g}", f"{report['validation']['rmse']:.3g}"]
    expected += [f"Typical error {tested['rmse']:.3g} % on 20 new samples", "Name Signature Date"]
    expected += [f"Fit for purpose {report['fitness']['summary']}", report["fingerprint"]]
    signed = first_page(1)
    assert [words for words in expected if words not in signed] == []

    candidate = first_page(2)
    expected = ["Candidate, not released", "Not fit for purpose", "None is recorded for this"]
    assert [words for words in expected if words not in candidate] == []
    assert "Checked on site" not in candidate
    ok(client.post("/models/meat/releases", json={"reason": "Tighter", "force": True}))
    assert "No longer in use" in first_page(1)


def test_one_class_is_not_said_to_be_always_right(client):
    lab = Lab(client)
    lab.fit(samples=[one | {"fat": "pork"} for one in make_samples(20, 0)], recipe={})
    dossier = Dossier(lab)
    assert "Error not known" in dossier.first_page
    assert "100%" not in dossier.text


def test_every_part_of_a_recipe_has_words():
    steps = [{"kind": "crop", "ranges": [[1, 9]]}, "savgol", "snv", "msc", "baseline", "unit_norm"]
    steps += [{"kind": "msc", "order": 2}, {"kind": "baseline", "method": "modpoly"}]
    manual = {"kind": "manual", "features": ["age", 3.5, [4, 8]]}
    members = [{"preprocess": [step]} for step in steps]
    members += [{"normalise": kind} for kind in ("none", "minmax", "zscore", "relevance")]
    members += [{"select": kind} for kind in (manual, "local_maxima", "genetic")]
    members += [{"project": "pca"}, {"project": "pls"}, {"transform": "log"}, {"k": 7}]
    members += [{"weighting": "uniform"}, {"distance": "cosine"}, {"attribute_weights": "learned"}]
    learners = "pls", "ridge", "local_pls", "kernel_ridge", "neural_net"
    members += [{"learner": kind} for kind in learners]
    recipe = Recipe.model_validate({"learner": {"kind": "ensemble", "members": members}})
    schemas = Recipe.model_json_schema()["$defs"].values()
    kinds = {one["properties"]["kind"]["const"] for one in schemas if "kind" in one["properties"]}
    assert [kind for kind in kinds if f'"{kind}"' not in recipe.model_dump_json()] == []
    texts = [" ".join(one.preprocessing + one.calculation) for one in describe_members(recipe)]
    assert len(set(texts)) == len(members)
    assert not CODES.search(" ".join(texts))


@pytest.mark.parametrize(
    ("detail", "plain"),
    [
        ("It was kept. `refit` validates them all again.", "It was kept."),
        ('PLS errs by 0.4. Try the recipe "auto".', "PLS errs by 0.4."),
        ("`references` was joined on 'id'.", "The reference sheet was joined on 'id'."),
        ("recipe[1] was not compared. Add samples.", "Recipe 2 was not compared. Add samples."),
        ("It is wider than the `allowed_error`.", "It is wider than the allowed error."),
    ],
)
def test_a_warning_keeps_its_finding_and_loses_its_options(detail, plain):
    assert in_plain_words(detail) == plain
