"""Headless Chromium, and a report opened in it."""

import re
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
_RECTANGLE = re.compile(r"M([\d.]+),([\d.]+)H([\d.]+)V([\d.]+)H")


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
        self.path, self.faults = Path(path), []
        self.page = page = browser.new_page(
            viewport={"width": width, "height": 1000}, color_scheme=color_scheme, offline=True
        )
        address = self.path.resolve().as_uri()
        page.on("console", lambda line: line.type in ("error", "warning") and self.faults.append(line.text))
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("dialog", lambda dialog: self.faults.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url != address and self.faults.append(request.url))
        self._tools = page.context.new_cdp_session(page)
        self._tools.send("Performance.enable")
        page.goto(address)
        self.settle()

    def settle(self):
        try:
            self.page.wait_for_selector("main[aria-busy=false]", timeout=60_000)
        finally:
            assert self.faults == []

    def painted_ms(self):
        """The time from the start of the navigation to the end of the next frame."""
        return self.page.evaluate(
            "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
        )

    def cpu_s(self):
        """What the page's main thread has used. Other work on the machine hardly changes it."""
        metrics = self._tools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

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

    def tick(self, label):
        self.page.get_by_label(label, exact=True).click()
        self.settle()

    def pixel(self, name, x, y):
        """Where a point of a figure's axes is in the window, once scrolled to."""
        plot = self.figure(name).locator(".plot")
        plot.evaluate("plot => plot.scrollIntoView({block: 'center'})")
        area = plot.locator(".nsewdrag").bounding_box()
        (left, right), (bottom, top) = plot.evaluate("({layout}) => [layout.xaxis.range, layout.yaxis.range]")
        across, down = (x - left) / (right - left), (y - top) / (bottom - top)
        return area["x"] + across * area["width"], area["y"] + down * area["height"]

    def tip(self, name, x, y):
        """The lines that appear when the pointer is at that point."""
        self.page.mouse.move(*self.pixel(name, x, y))
        return self.page.get_by_role("tooltip").inner_text().splitlines()

    def drag(self, name, start, end):
        self.page.mouse.move(*self.pixel(name, *start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(name, *end), steps=3)
        self.page.mouse.up()
        self.settle()

    def bars(self, name):
        """An exact timeline's rectangles as (row, start, end) in its axes' units, by the name of their shape."""
        _, layout = self.plotted(name)
        (first, last), (bottom, top) = layout["xaxis"]["range"], layout["yaxis"]["range"]

        def bar(left, upper, right, lower):
            row = int(bottom + (upper + lower) / 2 * (top - bottom))
            return row, *(round(first + share * (last - first), 3) for share in (left, right))

        return {
            shape["name"]: [bar(*map(float, found)) for found in _RECTANGLE.findall(shape["path"])]
            for shape in layout["shapes"]
        }

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def rows(self, selector):
        return [row.split("\t") for row in self.page.locator(f"{selector} tbody tr").all_inner_texts()]

    def saved_svg(self, name):
        self.page.wait_for_timeout(150)  # Chromium silently drops the eleventh download within a second
        with self.page.expect_download() as download:
            self.figure(name).get_by_text("Save SVG").click()
        return download.value.suggested_filename, download.value.path().read_text(encoding="utf-8")
