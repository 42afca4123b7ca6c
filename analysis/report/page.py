"""Joins the content, our scripts and Plotly into one HTML file."""

import base64
import hashlib
import html
import re
from graphlib import TopologicalSorter
from importlib.resources import files
from pathlib import Path
from string import Template

from .packing import Json, to_json

_WEB = Path(__file__).parent / "web"
_IMPORT = re.compile(r'^import [^;]* from "\./(\w+)\.js";\n', re.MULTILINE)
_PLOTLY_FACTORY = re.compile(r"\A(.{0,1000}?: this, )(\(\) => \{.*\})(\)\);\s*)\Z", re.DOTALL)
_SIGNATURE = b'<meta name="generator" content="Tracewind report">'


def render_page(content: Json) -> str:
    return _render(", ".join(run["name"] for run in content["runs"]), content, "main")


def render_study(content: Json) -> str:
    return _render(content["name"], content, "study")


def _render(title: str, content: Json, main_module: str) -> str:
    plotly, script = _plotly(), _joined_modules(main_module)
    return Template(_read("page.html")).substitute(
        title=html.escape(title),
        script_hashes=" ".join(map(_script_hash, (plotly, script))),
        style=_read("theme.css") + _read("page.css"),
        content=to_json(content),
        plotly=plotly,
        script=script,
    )


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(256)
    return head.startswith(b"<!doctype html>") and _SIGNATURE in head


def _read(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")


def _plotly() -> str:
    """Brackets tell a browser that a function is called at once. Without them it parses all of Plotly twice."""
    source = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    return _PLOTLY_FACTORY.sub(r"\1(\2)\3", source)


def _joined_modules(main: str) -> str:
    """A lone file cannot import, so each module follows those that it needs. They share their top-level names."""
    sources: dict[str, str] = {}
    needed = [main]
    while needed:
        if (name := needed.pop()) not in sources:
            sources[name] = _read(f"{name}.js")
            needed += _IMPORT.findall(sources[name])
    order = TopologicalSorter({name: _IMPORT.findall(source) for name, source in sources.items()})
    return "\n".join(_IMPORT.sub("", sources[name]) for name in order.static_order())


def _script_hash(script: str) -> str:
    """What the page's Content-Security-Policy knows a script by."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
