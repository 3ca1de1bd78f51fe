"""The database of correct programs, their tests, mined rules, and each file's last faulty version."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from hls_gym.benchmarks.store import store_root
from hls_gym.files import check_version, writing
from hls_gym.repair.examiner import Task
from hls_gym.repair.rules import Rule
from hls_gym.repair.tokens import Text, Token
from hls_service.console.results import Case, Judge
from hls_service.errors import InputError

FORMAT_VERSION = 1

_APPLICATION = int.from_bytes(b"hlsR", "big")
_MAX_RULES = 500  # the most often mined are used
_TAG = "tag TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE"
_TABLES = {
    "tasks": "tag TEXT PRIMARY KEY, pattern TEXT",
    "solutions": f"{_TAG}, source BLOB, tokens TEXT",
    "cases": f"{_TAG}, is_test INTEGER, input BLOB, output BLOB, exit_code INTEGER, operations INTEGER",
    "attempts": f"{_TAG}, path BLOB PRIMARY KEY, source BLOB",
    "rules": "rule TEXT PRIMARY KEY, count INTEGER",
}


def default_database() -> Path:
    return store_root().with_name("repair.sqlite")


@contextlib.contextmanager
def open_store(path: Path | None = None) -> Iterator["Store"]:
    path = path or default_database()
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with contextlib.closing(sqlite3.connect(path.absolute(), timeout=30, isolation_level=None)) as connection:
            yield Store(connection, path)
    except sqlite3.Error as error:
        raise InputError(f"cannot use {path} as the database of programs: {error}.") from None


class Store:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._run = connection.execute
        self._connection = connection
        self._run("PRAGMA foreign_keys = ON")
        if not self._run("SELECT 1 FROM sqlite_master").fetchone():
            with self._transaction():
                for name, columns in _TABLES.items():
                    self._run(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
                self._run(f"PRAGMA application_id = {_APPLICATION}")
                self._run(f"PRAGMA user_version = {FORMAT_VERSION}")
        if self._run("PRAGMA application_id").fetchone() != (_APPLICATION,):
            raise InputError(f"{path} is another program's database. Name a new file with --database.")
        check_version(path, self._run("PRAGMA user_version").fetchone()[0], FORMAT_VERSION)

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        self._run("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def summary(self) -> list[tuple[str, int, int]]:
        """Each tag, with how many solutions and tests it has."""
        counts = (
            "(SELECT count(*) FROM solutions WHERE tag = t.tag), (SELECT sum(is_test) FROM cases WHERE tag = t.tag)"
        )
        return self._run(f"SELECT tag, {counts} FROM tasks t ORDER BY tag").fetchall()

    def solutions(self, tag: str | None = None) -> Iterator[tuple[str, Text]]:
        for own, source, tokens in self._run("SELECT * FROM solutions WHERE ?1 IS NULL OR tag = ?1", (tag,)).fetchall():
            yield own, Text(Path(own), source.decode("latin-1"), [Token(*it) for it in json.loads(tokens)])

    def task(self, tag: str) -> Task | None:
        if not (found := self._run("SELECT pattern FROM tasks WHERE tag = ?", (tag,)).fetchone()):
            return None
        rows = self._run("SELECT * FROM cases WHERE tag = ? ORDER BY rowid", (tag,)).fetchall()
        tests, probes = ([Case(*row[2:]) for row in rows if row[1] == is_test] for is_test in (1, 0))
        return Task(tag, Judge(*found), [text for _, text in self.solutions(tag)], tests, probes)

    def save(self, task: Task, earlier: Task | None) -> None:
        """In the place of the `earlier` task, unless another process has changed that meanwhile."""
        with self._transaction():
            if self.task(task.tag) != earlier:
                raise InputError(f"another hls-gym has just changed the tag {task.tag!r}. Try again.")
            self._run("INSERT OR IGNORE INTO tasks VALUES (?, ?)", (task.tag, task.judge.pattern))
            for table in ("solutions", "cases"):
                self._run(f"DELETE FROM {table} WHERE tag = ?", (task.tag,))
            for text in task.solutions:
                self._run("INSERT INTO solutions VALUES (?, ?, ?)", (task.tag, text.data, json.dumps(text.tokens)))
            for at, case in enumerate([*task.tests, *task.probes]):
                self._run("INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?)", (task.tag, at < len(task.tests), *case))

    def remove(self, tag: str) -> bool:
        return self._run("DELETE FROM tasks WHERE tag = ?", (tag,)).rowcount > 0

    def rules(self) -> dict[Rule, int]:
        rows = self._run("SELECT * FROM rules ORDER BY count DESC, rowid DESC LIMIT ?", (_MAX_RULES,))
        return {Rule(*map(tuple, json.loads(rule))): count for rule, count in rows}

    def attempt(self, tag: str, path: Path) -> bytes | None:
        row = self._run("SELECT source FROM attempts WHERE tag = ? AND path = ?", (tag, _key(path))).fetchone()
        return row and row[0]

    def note_attempt(self, tag: str, text: Text) -> None:
        with _unless_read_only():
            self._run("REPLACE INTO attempts VALUES (?, ?, ?)", (tag, _key(text.path), text.data))

    def note_success(self, path: Path, rules: Iterable[Rule]) -> None:
        with _unless_read_only(), self._transaction():
            self._run("DELETE FROM attempts WHERE path = ?", (_key(path),))
            for rule in rules:
                self._run(
                    "INSERT INTO rules VALUES (?, 1) ON CONFLICT (rule) DO UPDATE SET count = count + 1",
                    (json.dumps(rule),),
                )


@contextlib.contextmanager
def _unless_read_only() -> Iterator[None]:
    """A class may share its teacher's database, which then learns nothing."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if "readonly" not in str(error):
            raise


def _key(path: Path) -> bytes:
    return os.fsencode(path.resolve())
