"""Simulated data frames."""

import numpy as np
import pandas as pd

AXIS = np.arange(900, 960, 2)


def spectra_frame(count=30, seed=0):
    """An id, two amounts and a class, beside a spectrum."""
    draws = np.random.default_rng(seed)
    amounts = draws.uniform(10, 30, (count, 2))
    bands = np.exp(-(((AXIS - [[915], [945]]) / 8) ** 2))
    spectra = (amounts @ bands / 30 + draws.normal(0, 0.003, (count, len(AXIS)))).round(5)
    named = {"id": [f"s{seed}-{row}" for row in range(count)], "fat": amounts[:, 0].round(2)}
    named |= {"water": amounts[:, 1].round(2), "grade": np.where(amounts[:, 0] > 20, "B", "Å")}
    return pd.concat([pd.DataFrame(named), pd.DataFrame(spectra, columns=AXIS)], axis=1)


def cars_frame(count=40, seed=0):
    """Numbers, text, truth values and dates, with gaps."""
    draws = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "mileage": draws.uniform(1e4, 9e4, count).round(),
            "colour": draws.choice(["red", "grey", "blå"], count),
            "seats2": draws.integers(2, 7, count),
            "leather": draws.random(count) > 0.5,
            "built": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(draws.integers(0, 999, count), "D"),
        }
    )
    frame["price"] = (12_000 - frame["mileage"] / 10 + 900 * frame["leather"]).round(1)
    frame.loc[1, "mileage"] = frame.loc[2, "colour"] = None
    return frame
