"""What a person does on the page, and what the browser complains of meanwhile."""

import json
import os
import re
import subprocess

from playwright.sync_api import expect

from .making import NO_CONNECTION, as_csv, report_of

_PATIENCE_MS = int(os.environ.get("PAGE_PATIENCE_MS", "60000"))
_REFUSAL = re.compile(r"Failed to load resource: (?:.* status of (\d+)|net::)")
_TEXT_OUTSIDE_CURL = """() => {
    const copy = document.body.cloneNode(true);
    for (const part of copy.querySelectorAll("pre, textarea, #swagger-ui, script")) part.remove();
    const texts = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
    const found = [];
    while (texts.nextNode()) found.push(texts.currentNode.data);
    return found.join(" ");
}"""
# A user's own file names and quoted names may have underscores.
_PROGRAMS_WORDS = re.compile(
    r"""`\w+`|\{\s*"|(?<![\w'“-])[a-z]+(?:_[a-z]+)+(?![\w'”]|\.\w)|\b(?:undefined|null|NaN)\b|\[object"""
)


class User:
    def __init__(self, page, url):
        self.page, self.url, self._viewport = page, url, page.viewport_size
        self.faults = []
        self.refusals = set()
        """The statuses that the test provokes. Chromium logs each as an error."""
        expect.set_options(timeout=_PATIENCE_MS)
        page.set_default_timeout(_PATIENCE_MS)
        # Chromium reports a breach of the content security policy on the console too.
        page.on("console", self._on_message)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", self._on_question)
        page.on("request", self._on_request)

    def _on_message(self, message):
        refusal = _REFUSAL.match(message.text)
        if message.type == "error" and not (
            refusal and int(refusal[1] or NO_CONNECTION) in self.refusals
        ):
            self.faults.append(message.text)

    def _on_question(self, dialog):
        self.faults.append(f"The browser's own dialog: {dialog.message}")
        dialog.dismiss()

    def _on_request(self, request):
        if request.url.startswith("http") and not request.url.startswith(f"{self.url}/"):
            self.faults.append(f"A request to {request.url}")

    def leave(self):
        """Whatever the browser has complained of fails the test, and so do a program's words."""
        print(self.page.locator("h1, h2, .notice").all_inner_texts())  # Shown after a failure.
        if self.page.url.startswith("http"):
            self.faults += self.programs_words()
            self.page.evaluate("sessionStorage.clear()")
        self.page.goto("about:blank")
        self.page.unroute_all()
        self.page.context.set_offline(False)
        self.page.emulate_media(media="null")
        self.page.set_viewport_size(self._viewport)
        faults, self.faults, self.refusals = self.faults, [], set()
        assert not faults, faults

    def programs_words(self):
        """Option names, codes and JSON on the page, outside the panel of curl commands."""
        return _PROGRAMS_WORDS.findall(self.page.evaluate(_TEXT_OUTSIDE_CURL))

    def open(self, address):
        self.page.goto(f"{self.url}/#/{address}")

    def come_back(self):
        """As from another window, which has the page look for changes at once."""
        self.page.evaluate("dispatchEvent(new Event('focus'))")

    def settle(self):
        self.page.locator("h1").wait_for()
        expect(self.page.locator("[aria-busy], .chart > div:empty:visible")).to_have_count(0)

    def save(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path().read_bytes()

    def card(self, heading):
        return self.page.get_by_role("region", name=heading, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True).and_(
            self.page.locator("input, select, textarea")
        )

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def turn_to(self, screen):
        rail = self.page.get_by_role("navigation", name="Screens")
        link = rail.get_by_role("link", name=re.compile(rf"^{screen}\b"))
        link.click()
        expect(link).to_have_attribute("aria-current", "page")

    def unfold(self, summary):
        self.page.locator("summary", has_text=summary).filter(visible=True).first.click()

    def dialog(self):
        """The dialog on top."""
        return self.page.get_by_role("dialog").last

    def confirm(self, action, reason=None):
        """Press a dialog's main button, perhaps after giving a reason."""
        dialog = self.page.get_by_role("dialog").filter(
            has=self.page.get_by_role("button", name=action, exact=True)
        )
        if reason:
            dialog.get_by_label("Reason").fill(reason)
        dialog.get_by_role("button", name=action, exact=True).click()

    def force(self, reason):
        self.page.get_by_label("I have read this").check()
        self.confirm("Force the change", reason)

    def at_each_size(self):
        """Give the window the size of an upright tablet, a tablet and a desk's screen in turn."""
        for width, height in (768, 1024), (1024, 768), (1280, 720):
            self.page.set_viewport_size({"width": width, "height": height})
            yield

    def sees_without_scrolling(self, target):
        self.settle()
        assert self.page.evaluate("scrollY") == 0
        expect(target).to_be_in_viewport(ratio=1)

    def choose(self, path, zone="sample files"):
        self.page.get_by_label(f"Drop or choose {zone}").set_input_files(path)

    def choose_table(self, rows, zone="sample files", name="table.csv"):
        self.choose({"name": name, "mimeType": "text/csv", "buffer": as_csv(rows)}, zone)

    def drop(self, path):
        """As from a file manager. An event made by a script could not carry a folder."""
        box = self.page.get_by_text("Drop or choose sample files").bounding_box()
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        session = self.page.context.new_cdp_session(self.page)
        for kind in "dragEnter", "dragOver", "drop":
            event = {"type": kind, "x": box["x"] + 5, "y": box["y"] + 5, "data": data}
            session.send("Input.dispatchDragEvent", event)

    def fill_fit(self, model, target, recipe="Classic kNN"):
        """`recipe` is the name of a preset, or a recipe."""
        self.field("Target").select_option(target)
        self.field("Model name").fill(model)
        self.pick_recipe(recipe)

    def fit_model(self, server, model, version=1):
        """Press the button, wait for the Report screen, and return the service's report."""
        self.press("Fit model")
        self.page.wait_for_url(f"**/models/{model}/report")
        self.sees(f"Version {version}, in use")
        return report_of(server, model)

    def open_setting(self, name):
        settings = self.page.locator(".settings")
        settings.get_by_role("button", name=re.compile(rf"^{name}\b")).click()

    def pick_recipe(self, recipe):
        if isinstance(recipe, str):
            self.open_setting("Recipe")
            self.page.get_by_role("radio", name=recipe).check()
            self.confirm("Done")
        else:
            self.unfold("As a curl command")
            self.field("Recipe as JSON").fill(json.dumps(recipe))

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def sees_error(self, text):
        expect(self.page.get_by_role("alert").filter(has_text=text).first).to_be_visible()

    def figures(self, heading):
        """A card's large figures, by name."""
        figures = self.card(heading).locator(".figures").first
        figures.wait_for()
        names, values = (figures.locator(tag).all_inner_texts() for tag in ("dt", "dd"))
        return {name: value.replace("−", "-") for name, value in zip(names, values, strict=True)}

    def rows(self, label):
        table = self.page.get_by_role("group", name=label, exact=True)
        table.wait_for()
        return [row.split("\t") for row in table.locator("tbody tr").all_inner_texts()]

    def sees_rows(self, label, names, column=0):
        """Waits until a table's rows start with these."""
        table = self.page.get_by_role("group", name=label, exact=True)
        expect(table.locator(f"tbody td:nth-child({column + 1})")).to_have_text(names)

    def chart(self, label):
        chart = self.page.get_by_role("img", name=label, exact=True)
        chart.wait_for()
        return chart

    def tab_to(self, target):
        target.wait_for()
        for _ in range(60):
            self.page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"Tab does not reach {target}")

    def run_copied_command(self, folder, **variables):
        self.page.get_by_text("As a curl command").click()
        self.press("Copy")
        command = self.page.evaluate("navigator.clipboard.readText()")
        variables = os.environ | {"no_proxy": "*"} | variables
        done = subprocess.run(
            ["sh", "-c", command], cwd=folder, env=variables, capture_output=True, check=True
        )
        return json.loads(done.stdout)
