"""Headless Chromium, and a report opened in it."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

# Without these, Chromium calls home as it starts.
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "Chromium is not on the PATH. .ci/setup installs it."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser
        browser.close()


class OpenReport:
    """`faults` gathers console errors, exceptions, dialogs, and requests for anything but the file itself."""

    def __init__(self, browser, path, color_scheme="light", width=1400):
        self.faults = []
        self.page = page = browser.new_page(
            viewport={"width": width, "height": 1000}, color_scheme=color_scheme, offline=True
        )
        address = Path(path).absolute().as_uri()
        page.on("console", lambda line: line.type in ("error", "warning") and self.faults.append(line.text))
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("dialog", lambda dialog: self.faults.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url != address and self.faults.append(request.url))
        page.goto(address)
        self.settle()

    def settle(self):
        try:
            self.page.wait_for_selector("main[aria-busy=false]", timeout=60_000)
        finally:
            assert self.faults == []

    def figure(self, name):
        return self.page.locator("figure").nth(self.figure_names().index(name))

    def figure_names(self):
        return self.page.locator("figure").evaluate_all("all => all.map(each => each.dataset.name)")

    def plotted(self, name):
        """Plotly's traces and layout."""
        return self.figure(name).locator(".plot").evaluate("plot => [plot.data, plot.layout]")

    def press(self, label, within="body"):
        self.page.locator(within).get_by_text(label, exact=True).first.click()
        self.settle()

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def rows(self, selector):
        return [row.split("\t") for row in self.page.locator(f"{selector} tbody tr").all_inner_texts()]

    def saved_svg(self, name):
        with self.page.expect_download() as download:
            self.figure(name).get_by_text("Save SVG").click()
        return download.value.suggested_filename, download.value.path().read_text(encoding="utf-8")
