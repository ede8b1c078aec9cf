"""Making a record of results, and reading it off the page."""

from playwright.sync_api import expect

from .making import AXIS, PLS, ask, fit, mixtures

RESULTS = "Recorded results"
SHEET = "the laboratory's sheet"


def sheet_of(rows, shift=0):
    return [{"Sample": row["id"], "sugar": round(row["sugar"] + shift, 2)} for row in rows]


def fit_sugar(server, model, unit="%"):
    return fit(server, model, mixtures(30), "sugar", recipe=PLS, columns={"sugar": {"unit": unit}})


def record(server, model, rows, **options):
    return ask(server, "/predict", rows, model=model, record="true", **options)["predictions"]


def add_instrument(server, model, name="line2"):
    standards = [{"id": row["id"], "spectrum": [row[x] for x in AXIS]} for row in mixtures(30)[:6]]
    body = {"samples": standards, "axis": AXIS.tolist(), "method": "bias"}
    server.client.put(f"/models/{model}/instruments/{name}", json=body).raise_for_status()


def row_of(user, name):
    sample = user.page.get_by_role("button", name=name, exact=True)
    return user.card(RESULTS).get_by_role("row").filter(has=sample)


def sees_names(user, names):
    expect(user.card(RESULTS).locator(".marked > button")).to_have_text(names)
