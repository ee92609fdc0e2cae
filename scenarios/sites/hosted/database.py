"""A site's SQLite file."""
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from .site import Verbs


def query(database: Path, statement: str, **values: str) -> list[Any]:
    """The first column of each row."""
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        return [row[0] for row in connection.execute(statement, values)]


def run_script(database: Path, script: str) -> None:
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def database_verbs(database: Path) -> Verbs:
    def sql(statement: str) -> None:
        if ":input" in statement:
            query(database, statement, input=sys.stdin.read())
        else:
            run_script(database, statement)

    def has(rows: str) -> bool:
        return bool(query(database, f"select 1 from {rows}"))

    return {"sql": sql, "has": has, "lacks": lambda rows: not has(rows)}
