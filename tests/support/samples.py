"""Small generated data, and checks on replies."""

import numpy as np

AXIS = np.arange(900.0, 940.0, 2)
CARS = [
    {
        "id": f"00{n}",
        "mileage": 9000 * n + 70 * n * n,
        "colour": "rgb"[n % 3],
        "price": 90 - 7.5 * n,
    }
    for n in range(8)
]
CAR = {"mileage": 20000, "colour": "g"}


def spectra(n_rows, seed=0):
    draws = np.random.default_rng(seed)
    y = draws.uniform(1, 9, n_rows).round(3)
    peak = np.exp(-(((AXIS - 920) / 6) ** 2))
    return (y[:, None] * peak + draws.normal(1, 0.02, (n_rows, len(AXIS)))).round(4), y


def as_csv(values, y=None):
    rows = [AXIS.tolist(), *values.tolist()]
    if y is not None:
        rows = [[first, *row] for first, row in zip(["y", *y.tolist()], rows, strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def answered(reply, status=200):
    assert reply.status_code == status, reply.text
    return reply.json()


def post(client, route, status=200, /, **body):
    return answered(client.post(route, json=body), status)


def warning_codes(reply):
    return {one["code"] for one in reply["warnings"]}


def refused(reply, status=422):
    """The detail of a problem."""
    problem = answered(reply, status)
    assert reply.headers["content-type"] == "application/problem+json"
    assert problem["status"] == status
    assert len(problem["detail"]) < 2000
    return problem["detail"]


def fit_cars(client, headers=None, **options):
    body = {"samples": CARS, "target": "price", **options}
    return answered(client.post("/fit", json=body, headers=headers), 201)


def fit_spectra(client, n_rows=30, **options):
    values, y = spectra(n_rows)
    body = {"samples": values.tolist(), "y": y.tolist(), "axis": AXIS.tolist(), **options}
    return answered(client.post("/fit", json=body), 201)
