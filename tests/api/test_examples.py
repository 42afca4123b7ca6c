"""Runs every Python block of the README and the docs. support/examples.py says how to mark one."""

import shutil

import pytest

from support.examples import examples_of, run_page
from support.files import REFERENCE_TRACES, ROOT
from tracewind import api

PAGES = [page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))] if examples_of(page)]


def export_melt():
    api.export(api.convert(REFERENCE_TRACES / "lammps_melt", name="melt"), "arrow", "melt-tables")


# What a page takes for granted, beyond the folder `datasets` and an empty store.
PREPARATIONS = {"export.md": export_melt}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TRACEWIND_STORE", raising=False)
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_the_page_shows(folder, page):
    shutil.copytree(ROOT / "datasets", folder / "datasets")
    if page.name in PREPARATIONS:
        PREPARATIONS[page.name]()

    assert len(examples_of(page)) >= page.read_text(encoding="utf-8").count("```python")
    run_page(page)


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("```python\n>>> 1 + 1\n3\n```", AssertionError),
        ("```python\nx = 0\n```\n```sh\nls\n```\n```python\n1 / x\n```", ZeroDivisionError),
        ("```python\n>>> x = 0\n```\n- In a list:\n  ```python\n  1 / x\n  ```", ZeroDivisionError),
        ("<!-- not run: needs Slurm -->\n```python\n1 / 0\n```\n```python\n[][0]\n```", IndexError),
        ("<!-- not run: needs Slurm -->\n```python\n>>> submit(\n```", SyntaxError),
        (
            "<!-- file: a/b.txt -->\n```\n0\n```\n```python\n1 / int(open('a/b.txt').read())\n```",
            ZeroDivisionError,
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_wrong_example_fails(folder, text, failure):
    (folder / "page.md").write_text(text)

    with pytest.raises(failure):
        run_page(folder / "page.md")
