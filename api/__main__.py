"""Prints docs/python-reference.md."""

from .reference import reference_page

print(reference_page(), end="")
