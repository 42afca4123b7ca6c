"""The HTML report. Python reduces runs to the page's content, and the scripts in `web` draw that."""

from .content import gather_content
from .layouts import Machine, Vertex
from .page import is_report, render_page, render_study

__all__ = ["Machine", "Vertex", "gather_content", "is_report", "render_page", "render_study"]
