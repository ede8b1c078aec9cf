"""After its first release, a model changes for its users only by another release."""

import io
import json
import zipfile

import pytest

from benchmarks.support.routine import Lab, make_samples, ok
from tests.support.constant import ended
from tests.support.samples import answered, refused

MEAT = "/models/meat"
POOR = {"learner": {"kind": "pls", "components": 1}}


def release(client, headers=None, **options):
    body = {"reason": "It is better."} | options
    return client.post(f"{MEAT}/releases", json=body, headers=headers)


def add(client, seed, headers=None, **options):
    body = {"samples": make_samples(4, seed)} | options
    return client.post(f"{MEAT}/samples", json=body, headers=headers)


def answering(client, **options):
    body = {"model": "meat", "samples": make_samples(1, 99)} | options
    return ok(client.post("/predict", json=body))["version"]


def statuses(client):
    return [one["status"] for one in ok(client.get(f"{MEAT}/versions"))["versions"]]


def releases(client):
    return ok(client.get(f"{MEAT}/releases"))["releases"]


@pytest.fixture
def released(client):
    """The report of the first version, which is released."""
    Lab(client).fit()
    return answered(release(client), 201)


def test_until_its_first_release_each_change_answers_at_once(client):
    report = Lab(client).fit()
    assert (report["status"], report["origin"]) == ("current", None)
    assert report["change"] == {"kind": "fit", "from": None, "ids": [], "by": None, "reason": None}
    assert ok(add(client, 1, reason="More."))["change"]["reason"] == "More."
    assert (answering(client), releases(client)) == (2, [])
    ok(client.put(f"{MEAT}/current", json={"version": 1}))
    assert statuses(client) == ["current", "earlier"]


def test_every_kind_of_change_makes_a_candidate(client, released):
    export, standards = client.get(f"{MEAT}/export").content, make_samples(60, 0, offset=0.1)[:8]
    changes = [
        add(client, 1),
        client.patch(f"{MEAT}/samples/0-1", json={"values": {"water": 1}}),
        client.delete(f"{MEAT}/samples/0-2?reason=Spoilt"),
        client.put(f"{MEAT}/instruments/line2", json={"samples": standards}),
        client.delete(f"{MEAT}/instruments/line2"),
        client.post(f"{MEAT}/refit"),
    ]
    reports = [
        *map(ok, changes),
        Lab(client).fit(),
        ok(client.post(f"{MEAT}/versions", files={"file": export})),
    ]
    assert [one["change"]["from"] for one in reports] == [1, 2, 3, 4, 5, 6, None, None]
    assert ended(client, add(client, 2, wait=False))["result"]["status"] == "candidate"
    assert [one["status"] for one in reports] == statuses(client)[1:-1] == ["candidate"] * 8
    assert (answering(client), answering(client, version=3)) == (1, 3)
    [listed] = ok(client.get("/models"))["models"]
    assert listed["fingerprint"] == released["fingerprint"]
    assert (listed["released"], listed["candidate"]) == (True, 10)
    spectrum = make_samples(1, 99)[0]["spectrum"]
    tensor = {"name": "spectrum", "datatype": "FP64", "shape": [1, 40], "data": spectrum}
    assert (
        ok(client.post("/v2/models/meat/infer", json={"inputs": [tensor]}))["model_version"] == "1"
    )


def test_a_release_takes_the_newest_and_going_back_is_one_too(client, released):
    second = ok(add(client, 1))
    reply = release(client)
    assert (answered(reply, 201)["status"], answering(client)) == ("current", 2)
    assert reply.headers["etag"] == f'"{second["fingerprint"]}"'
    assert "vicinal release" in refused(client.put(f"{MEAT}/current", json={"version": 1}), 409)
    ok(add(client, 2))
    ok(release(client, version=1, reason="Back."))
    assert (answering(client), statuses(client)) == (1, ["current", "earlier", "candidate"])
    # The candidate dates from before that release, so no change starts from it.
    assert ok(add(client, 2, dry_run=True))["version"] == ok(add(client, 2))["change"]["from"] == 1
    assert ok(add(client, 3, dry_run=True))["version"] == 4
    listed = releases(client)
    assert [(one["version"], one["reason"]) for one in listed[1:]] == [
        (2, "It is better."),
        (1, "Back."),
    ]
    assert listed[0] == {
        key: released[key] for key in ("version", "fingerprint", "by", "reason", "time")
    }


def test_an_edit_takes_single_values_that_a_number_can_hold(client, released):
    for values in {}, {"fat": [1]}, {"fat": True}, {"fat": 10**400}:
        refused(client.patch(f"{MEAT}/samples/0-1", json={"values": values}))


def test_a_release_needs_a_reason_and_a_version_that_exists(client, released):
    assert "`reason` is missing" in refused(client.post(f"{MEAT}/releases"))
    refused(release(client, reason=" "))
    refused(release(client, version=2), 404)
    refused(client.get("/models/other/releases"), 404)
    assert len(releases(client)) == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": "water", "ignore": ["fat"]}, "it gives 'water', in place of 'fat'"),
        ({"columns": {"fat": {"unit": "g/kg"}}}, "it gives 'fat in g/kg', in place of 'fat'"),
        ({"recipe": POOR}, "It is worse for 'fat': its RMSE on 60 held-out samples"),
    ],
    ids=["target", "unit", "error"],
)
def test_another_or_a_worse_model_needs_force(client, released, options, words):
    Lab(client).record(make_samples(3, 5), "/evaluate")  # These are too few to go by.
    Lab(client).fit(**options)
    assert words in refused(release(client), 409)
    assert answering(client) == 1
    ok(release(client, force=True))
    assert answering(client) == 2


def test_a_release_obeys_if_match_and_its_idempotency_key(client, released):
    first, second = (
        {"If-Match": released["fingerprint"]},
        {"If-Match": ok(add(client, 1))["fingerprint"]},
    )
    ok(add(client, 2, second))  # A change may name the candidate that it starts from.
    refused(add(client, 3, second), 412)
    refused(release(client, second), 412)
    reply = ok(release(client, first | {"Idempotency-Key": "once"}))
    ok(add(client, 3))
    assert answered(release(client, first | {"Idempotency-Key": "once"}), 201) == reply
    refused(release(client, first), 412)
    assert [one["version"] for one in releases(client)] == [1, 3]


def test_a_cached_report_does_not_keep_its_old_status(client, released):
    held = {"If-None-Match": ok(add(client, 1))["fingerprint"]}
    ok(release(client))
    assert answered(client.get(f"{MEAT}?version=2", headers=held))["status"] == "current"


def test_what_was_released_is_deleted_only_by_force_and_stays_listed(client, released):
    ok(add(client, 1))
    ok(add(client, 2))
    ok(release(client))
    assert client.delete(f"{MEAT}/versions/2").status_code == 204
    for path in f"{MEAT}/versions/1", MEAT:
        assert "has been released" in refused(client.delete(path), 409)
    refused(client.delete(f"{MEAT}/versions/3?force=true"), 409)
    assert client.delete(f"{MEAT}/versions/1?force=true").status_code == 204
    assert [one["version"] for one in releases(client)] == [1, 3]
    assert client.delete(f"{MEAT}?force=true").status_code == 204
    assert (Lab(client).fit()["status"], releases(client)) == ("current", [])


@pytest.mark.parametrize("content", [None, b"", b"9\n", b"junk"], ids=str)
def test_damage_never_lets_a_candidate_answer(client, released, models, content):
    ok(add(client, 1))
    (models / "meat/current").unlink()
    assert answering(client) == 1
    (models / "meat/current").write_text("releases\n")
    path = models / "meat/releases"
    path.unlink()
    if content is not None:
        path.write_bytes(content)
    for reply in client.get(MEAT), client.get(f"{MEAT}/releases"), add(client, 2), release(client):
        assert "`releases`" in refused(reply, 503)
    refused(client.put(f"{MEAT}/current", json={"version": 2}), 409)


def test_a_release_mends_a_backup_that_lacks_the_version_in_service(client, released, models):
    ok(add(client, 1))
    ok(release(client))
    (models / "meat/2").rename(models / ".lost")
    assert Lab(client).fit()["version"] == 3
    refused(client.get(MEAT), 503)
    ok(release(client, version=1))
    assert answering(client) == 1


def test_who_and_why_reach_the_log_the_dossier_and_the_export_but_no_key(start, tmp_path, capfd):
    keys = {
        "ann": {"key": "secret-a", "role": "develop"},
        "<b>bo": {"key": "secret-b", "role": "admin"},
    }
    client = start(keys=keys, audit_log=tmp_path / "audit", log_level="debug")
    client.headers["Authorization"] = "Bearer secret-a"
    fat = make_samples(60, 0)[3]["fat"]
    first = Lab(client).fit()
    body = {"values": {"fat": round(fat, 1)}, "reason": "<i>Rounded"}
    edited = answered(client.patch(f"{MEAT}/samples/0-3", json=body))
    assert edited["change"] == {
        **{"kind": "edit", "from": 1, "ids": ["0-3"], "by": "ann", "reason": "<i>Rounded"},
        **{"old": {"fat": fat}, "new": {"fat": round(fat, 1)}},
    }
    assert ok(release(client, {"Authorization": "Bearer secret-b"}))["by"] == "<b>bo"
    lines = map(json.loads, (tmp_path / "audit").read_text().splitlines())
    assert [(one["event"], one["by"], one["reason"]) for one in lines] == [
        ("fit", "ann", None),
        ("edit_sample", "ann", "<i>Rounded"),
        ("release", "<b>bo", "It is better."),
    ]

    export = client.get(f"{MEAT}/export").content
    copy = ok(client.post("/models/copy/versions", files={"file": export}))
    assert copy["origin"] == {
        key: edited[key] for key in ("model", "version", "fingerprint", "created")
    }
    assert (copy["status"], ok(client.get("/models/copy/releases"))["releases"]) == ("current", [])
    ok(client.delete("/models/copy/samples/0-5"))
    again = client.get("/models/copy/export").content
    assert (
        ok(client.post("/models/third/versions", files={"file": again}))["origin"]["model"]
        == "copy"
    )
    shown = ["&lt;b&gt;bo", "&lt;i&gt;Rounded", "It is better.", first["fingerprint"][:16]]
    shown += [f"fat from {fat:.7g} to {fat:.1f}".removesuffix(".0")]
    dossiers = [client.get(f"/models/{name}/dossier").text for name in ("meat", "copy", "third")]
    for dossier in dossiers:
        assert [words for words in shown if words not in dossier] == []
    assert edited["fitness"]["summary"][:25] in dossiers[0]

    record = zipfile.ZipFile(io.BytesIO(again)).read("model.json").decode()
    written = [record, *dossiers, *capfd.readouterr(), (tmp_path / "audit").read_text()]
    assert "secret-" not in "".join(written)
