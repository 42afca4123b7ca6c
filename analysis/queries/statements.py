"""A user's statements, as DuckDB parses them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...store.session import Session, sql_text
from ..definitions import names_in

Node = dict[str, Any]


@dataclass(frozen=True)
class Statement:
    sql: str
    kind: str  # such as SELECT or CREATE
    tree: Node | None  # DuckDB gives one only for a plain query

    def nodes(self, *types: str) -> list[Node]:
        return [node for node in walk(self.tree) if node.get("type") in types]

    def tables(self) -> set[str]:
        """The names of what it reads. Without a tree, that may be any of its words."""
        if self.tree is None:
            return names_in(self.sql)
        return {table["table_name"].lower() for table in self.nodes("BASE_TABLE")}

    def table_functions(self) -> set[str]:
        return {node["function"]["function_name"].lower() for node in self.nodes("TABLE_FUNCTION")}


def parse(session: Session, sql: str) -> list[Statement]:
    return [
        Statement(each.query, each.type.name, _tree(session, each.query))
        for each in session.extract_statements(sql)
    ]


def walk(tree: object) -> Iterator[Node]:
    pending = [tree]
    while pending:
        match pending.pop():
            case dict() as node:
                yield node
                pending += node.values()
            case list() as nodes:
                pending += nodes


def _tree(session: Session, sql: str) -> Node | None:
    [(text,)] = session.execute(f"SELECT json_serialize_sql({sql_text(sql)})").fetchall()
    try:
        tree: Node = json.loads(text)
    except RecursionError:
        return None
    return None if tree["error"] else tree
