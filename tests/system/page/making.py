"""Simulated samples, as rows and as files."""

import csv
import io
import json

import numpy as np

NO_CONNECTION = 0
"""In place of the status of a request that got no reply."""
MARKUP = "<img src=x onerror=console.error('run')><b>&amp;"
AXIS = np.arange(400, 520, 2)


PLS = {"normalise": "none", "learner": {"kind": "pls", "components": 2}}
SLOW = {"select": {"kind": "genetic", "patience": 1000}, "learner": "neural_net"}
SUBSTANCES = ["caffeine", "glucose", "lactose", "menthol", "starch", "talc", "urea", "xylitol"]


def fit(server, model, rows, target, **options):
    fields = {"model": model, "target": target, **options}
    data = {key: one if isinstance(one, str) else json.dumps(one) for key, one in fields.items()}
    return ask(server, "/fit", rows, **data)


def ask(server, route, rows, **options):
    reply = server.client.post(route, data=options, files={"file": as_csv(rows)})
    assert reply.is_success, reply.text
    return reply.json()


def release(server, model, reason="Validated", **options):
    reply = server.client.post(f"/models/{model}/releases", json={"reason": reason, **options})
    assert reply.is_success, reply.text


def report_of(server, model):
    return server.client.get(f"/models/{model}").json()


def stored(server, model):
    return server.client.get(f"/models/{model}/samples?limit=1000").json()["samples"]


def without(rows, *names):
    return [{key: value for key, value in row.items() if key not in names} for row in rows]


def mixtures(count, seed=0, prefix="s"):
    """Spectra of two components, with the amount of each."""
    rng = np.random.default_rng(seed)
    sugar, salt = rng.uniform(1, 9, (2, count, 1))
    peaks = [np.exp(-(((AXIS - centre) / 8) ** 2)) for centre in (430, 480)]
    spectra = sugar * peaks[0] + salt * peaks[1] + rng.normal(0, 0.02, (count, len(AXIS)))
    return [
        {"id": f"{prefix}{row}", "sugar": round(sugar[row, 0], 2), "salt": round(salt[row, 0], 2)}
        | dict(zip(AXIS, spectra[row].round(4), strict=True))
        for row in range(count)
    ]


def substance(number, seed=0):
    """A noisy spectrum of sharp peaks, whose places follow from the number."""
    axis = np.arange(400, 1000, 2)
    centres = np.random.default_rng(number).uniform(420, 980, (7, 1))
    peaks = np.exp(-(((axis - centres) / 6) ** 2)).sum(axis=0)
    noise = np.random.default_rng([number, seed]).normal(0, 0.005, len(axis))
    return dict(zip(axis, (peaks + noise).round(4), strict=True))


def cars(count):
    rng = np.random.default_rng(0)
    fuels = ["diesel", "petrol", "driver's gas"]
    return [
        {"id": f"c{row}", "km": km, "fuel": fuels[row % 3], "doors": 2 + 2 * (row % 2)}
        | {"price": 20_000 - km // 10 - 500 * (row % 3)}
        for row, km in enumerate(rng.integers(0, 100_000, count).tolist())
    ]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def write_table(path, rows):
    path.write_bytes(as_csv(rows))
    return path


def write_scan(path, row):
    path.write_text("".join(f"{x}\t{row[x]}\n" for x in row if not isinstance(x, str)))
    return path
