"""Models that give one answer to everything, so that a reply shows which model made it."""

import hashlib
import json

import numpy as np

from app.store import write_version
from benchmarks.support.server import wait_until

from .making import fit, table_of


def fit_body(value, name="m", n_rows=6, width=4, **options):
    spectra = np.random.default_rng(0).uniform(size=(n_rows, width)).round(4).tolist()
    return {"model": name, "samples": spectra, "y": [value] * n_rows, **options}


def fit_constant(client, value, name="m", **options):
    """The new version's number."""
    reply = client.post("/fit", json=fit_body(value, name, **options))
    assert reply.status_code == 201, reply.text
    return reply.json()["version"]


def ask(client, name="m", width=4, **options):
    return client.post("/predict", json={"model": name, "samples": [[0.5] * width], **options})


def answer(client, name="m", **options):
    """The version that answers, and its value."""
    reply = ask(client, name, **options)
    assert reply.status_code == 200, reply.text
    return reply.json()["version"], round(reply.json()["predictions"][0]["value"], 6)


def refusal(reply, status):
    """What it says."""
    assert reply.status_code == status, reply.text
    return reply.json()["detail"]


def publish(store, value, name="m", shape=(6, 4)):
    """Without a server."""
    spectra = np.random.default_rng(0).uniform(size=shape)
    model = fit(table_of(spectra, y=[float(value)] * shape[0]), validation="none")
    return store_model(store, model, name)


def store_model(store, model, name="m", base=None):
    with store.workspace.locked():
        claim = store.workspace.claim()
    try:
        write_version(model, claim.folder / "draft", base)
        return store.publish(name, claim.folder / "draft", base and base.version_id)
    finally:
        claim.release()


def value_of(stored):
    return stored.model.training.samples.y[0]


def rewrite_manifest(folder, edit):
    """With a checksum to match, as another release or program would."""
    manifest = json.loads((folder / "manifest.json").read_bytes())
    edit(manifest)
    (folder / "manifest.json").write_bytes(content := json.dumps(manifest).encode())
    (folder / "manifest.sha256").write_text(hashlib.sha256(content).hexdigest())


def ended(client, accepted):
    """The last status of the job that a 202 named."""
    assert accepted.status_code == 202, accepted.text

    def status():
        found = client.get(accepted.headers["Location"]).json()
        return found["state"] not in ("queued", "running") and found

    return wait_until(status, 180, "The job's end")
