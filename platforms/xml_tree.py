"""Reads XML into elements that know their line. It fetches nothing and expands no entity."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from xml.parsers import expat

from ..store.errors import TracewindError

_MAX_DEPTH = 100
_START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*""")
_UNKNOWN_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)([\w.:-]+);")


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    place: str  # file and line
    children: list["Element"] = field(default_factory=list)

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def required(self, attribute: str) -> str:
        if attribute not in self.attributes:
            raise TracewindError(f'<{self.tag}> lacks {attribute}="...". Add it.')
        return self.attributes[attribute]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Puts this element's file and line before any error raised inside."""
        try:
            yield
        except TracewindError as error:
            raise TracewindError(f"{self.place}: {error}") from error


def _encoding_override(content: bytes) -> str | None:
    """SimGrid takes any bytes, so a file may have Latin-1 in its comments without saying so."""
    try:
        content.decode()
    except UnicodeDecodeError:
        return None if b"\0" in content else "ISO-8859-1"  # the parser knows UTF-16 by itself
    return None


def read_xml(content: bytes, file_name: str) -> Element:
    # XML allows nothing before its declaration, but SimGrid takes blank lines there, so people write them.
    padding = re.match(rb"(?:\xef\xbb\xbf)?\s*", content)
    assert padding
    parser = expat.ParserCreate(_encoding_override(content))
    open_elements = [Element("", {}, file_name)]

    def place() -> str:
        lines_skipped = padding[0].count(b"\n")
        return f"{file_name}, line {parser.CurrentLineNumber + lines_skipped}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > _MAX_DEPTH:
            raise TracewindError(f"{place()}: elements nest more than {_MAX_DEPTH} deep. Flatten the file.")
        # Where a DTD is named but not read, the parser drops an unknown entity from a value in silence.
        written = _START_TAG.match(content, padding.end() + parser.CurrentByteIndex)
        if written and (entity := _UNKNOWN_ENTITY.search(written[0])):
            refuse_entity(entity[1].decode(errors="replace"))
        element = Element(tag, attributes, place())
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def refuse_entity(name: str, *_: object) -> None:
        raise TracewindError(f"{place()}: the entity '{name}' is not expanded. Write its value in its place.")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(content[padding.end() :], True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        fault = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
        raise TracewindError(
            f"{place()}: this is not well-formed XML ({fault}). Correct it there."
        ) from error
    return open_elements[0].children[0]
