"""Simulated samples, as rows and as files."""

import csv
import io

import numpy as np

MARKUP = "<img src=x onerror=console.error('run')><b>&amp;"
AXIS = np.arange(400, 520, 2)


def mixtures(count, seed=0):
    """Spectra of two components, of which one is to be predicted."""
    rng = np.random.default_rng(seed)
    sugar, salt = rng.uniform(1, 9, (2, count, 1))
    peaks = [np.exp(-(((AXIS - centre) / 8) ** 2)) for centre in (430, 480)]
    spectra = sugar * peaks[0] + salt * peaks[1] + rng.normal(0, 0.02, (count, len(AXIS)))
    return [
        {"id": f"s{row}", "sugar": round(sugar[row, 0], 2)}
        | dict(zip(AXIS, spectra[row].round(4), strict=True))
        for row in range(count)
    ]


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
    path.write_text("".join(f"{x}\t{row[x]}\n" for x in AXIS))
    return path
