"""The Python examples of a Markdown page.

A block that starts with `>>>` is a doctest, and any other is a script. A comment on the line before a block marks it:

    <!-- not run: needs Slurm -->    a Python block that is only compiled
    <!-- file: study.toml -->        a block in any language, saved under that name before the examples run
"""

import doctest
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

_BLOCK = re.compile(
    r"^(?: *<!-- (?P<mark>not run|file): (?P<detail>[^\n]+) -->\n+)? *```(?P<language>\w*)[^\n]*\n(?P<text>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Example:
    page: Path
    line: int  # of its fence
    text: str
    is_run: bool

    def compile(self):
        return [compile("\n" * self.line + source, str(self.page), "exec") for source in self._sources()]

    def run(self, names):
        if not self._is_doctest():
            [code] = self.compile()
            exec(code, names)
            return
        test = doctest.DocTestParser().get_doctest(self.text, {}, self.page.name, str(self.page), self.line)
        test.globs = names
        complaints = []
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        assert not runner.run(test, out=complaints.append, clear_globs=False).failed, "".join(complaints)

    def _is_doctest(self):
        return self.text.startswith(">>>")

    def _sources(self):
        if self._is_doctest():
            return [each.source for each in doctest.DocTestParser().get_examples(self.text)]
        return [self.text]


def examples_of(page):
    text = page.read_text(encoding="utf-8")
    return [
        Example(
            page,
            text.count("\n", 0, block.start("text")),
            textwrap.dedent(block["text"]),
            block["mark"] != "not run",
        )
        for block in _BLOCK.finditer(text)
        if block["language"] in ("python", "py", "pycon")
    ]


def run_page(page):
    """In the working directory, with one namespace."""
    for block in _BLOCK.finditer(page.read_text(encoding="utf-8")):
        if block["mark"] == "file":
            Path(block["detail"]).parent.mkdir(parents=True, exist_ok=True)
            Path(block["detail"]).write_text(textwrap.dedent(block["text"]), encoding="utf-8")
    names = {"__name__": "__main__"}
    for example in examples_of(page):
        if example.is_run:
            example.run(names)
        else:
            example.compile()
