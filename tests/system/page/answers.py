"""Reading answers off the page, and making the samples and mishaps that the tests need."""

from .making import NO_CONNECTION, ask, mixtures, without


def unknown(count, prefix="s"):
    return without(mixtures(count, seed=1, prefix=prefix), "sugar", "salt")


def value_of(text):
    return float(text.split()[0].strip("()").replace("−", "-"))


def set_options(user, fields):
    """A field is ticked by True, and a menu is chosen from by a list of one."""
    user.page.get_by_role("button", name="Options").first.click()
    for label, value in fields.items():
        if value is True:
            user.page.get_by_label(label).check()
        elif isinstance(value, list):
            user.field(label).select_option(*value)
        else:
            user.field(label).fill(value)
    user.press("Close the options")


def paste(user, text):
    user.settle()
    user.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    user.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    user.page.keyboard.press("Control+V")


def recorded(server, model):
    return server.client.get(f"/models/{model}/results").json()["results"]


def lose_reply_of_recording(user):
    """The service records, but the page hears nothing. Later recordings go well."""
    user.refusals.add(NO_CONNECTION)
    user.page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (address, request) => {
            const response = await real(address, request);
            if (!request.headers["Idempotency-Key"]) return response;
            window.fetch = real;
            throw new TypeError("Failed to fetch");
        };
    }""")


def put_out_of_control(server, model):
    biased = [row | {"sugar": row["sugar"] + 1} for row in mixtures(25, seed=3, prefix="b")]
    ask(server, "/predict", biased, model=model, record=True)
