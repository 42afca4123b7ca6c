from itertools import count

import pytest

from support.browser import OpenReport, chromium
from tracewind import api


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def open_report(browser, module_lab):
    """Writes a report on runs of `module_lab`, and opens it. No page may have a fault by the end."""
    opened, numbers = [], count()

    def open_report(*runs, **options):
        path = module_lab.directory / f"report{next(numbers)}.html"
        api.report(runs, path, store=module_lab.store, **options)
        opened.append(OpenReport(browser, path))
        return opened[-1]

    yield open_report
    assert [fault for report in opened for fault in report.faults] == []
