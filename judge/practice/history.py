"""The local practice store: a SQLite file that the terminal, notebooks and a single-user site share."""

import contextlib
import sqlite3
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

from judge.config import Variable, get_data_directory
from judge.errors import JudgeError
from judge.practice.attempt import PracticeAttempt
from judge.problem.problem_set import ProblemSet, get_built_in_root
from judge.results.model import Mistake, Result

HISTORY_FORMAT = 1
_LOCK_TIMEOUT_SECONDS = 10

# A file without the `results` table is also format 1, so every statement must be safe to repeat.
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS attempts (
        number INTEGER PRIMARY KEY, problem_set TEXT, problem TEXT, time REAL,
        verdict TEXT, score REAL, graded INTEGER, mistakes TEXT, source TEXT)""",
    "CREATE TABLE IF NOT EXISTS results (number INTEGER PRIMARY KEY, record TEXT)",
    """CREATE TABLE IF NOT EXISTS hints (
        problem_set TEXT, problem TEXT, text TEXT, PRIMARY KEY (problem_set, problem, text))""",
    "CREATE TABLE IF NOT EXISTS given_up (problem_set TEXT, problem TEXT, PRIMARY KEY (problem_set, problem))",
    f"PRAGMA user_version = {HISTORY_FORMAT}",
)
_decode_mistakes = msgspec.json.Decoder(tuple[Mistake, ...]).decode


class HistoryError(JudgeError):
    """The history file cannot be read or written."""


class RecordedSubmission(NamedTuple):
    """The source and the result of a graded attempt."""

    source: str
    result: Result


class HistoryStore:
    """The `PracticeStore` for one problem set in `history.sqlite3`. It is safe across threads and processes.

    A failure raises `HistoryError`, unless `warn` is given. Then the first failure is reported through `warn`, reads
    return nothing and writes are dropped, so that a broken history never withholds a verdict or a hint.
    """

    def __init__(self, problem_set: ProblemSet, warn: Callable[[str], None] | None = None) -> None:
        self.path = get_data_directory() / "history.sqlite3"
        # The path of the built-in set changes with the virtual environment, so it cannot be the key.
        is_built_in = problem_set.root == get_built_in_root()
        self._set_key = "built-in" if is_built_in else _escape_surrogates(str(problem_set.root))
        self._warn = warn
        self._has_warned = False

    def add_attempt(self, result: Result, source: str) -> int | None:
        """Store an attempt and return its number. Return None for a `judge_error`, or if the write was dropped."""
        if result.verdict == "judge_error":
            return None
        mistakes = msgspec.json.encode(result.mistakes).decode()
        row = self._set_key, result.problem, time.time(), result.verdict, result.score, result.graded, mistakes
        with self._handle_errors("write"), self._open_transaction() as connection:
            statement = "INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
            number = connection.execute(statement, (*row, _escape_surrogates(source))).lastrowid
            if result.graded:
                record = msgspec.json.encode(result).decode()
                connection.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", (number, record))
            return number
        return None

    def list_attempts(self, problem_id: str | None = None) -> list[PracticeAttempt]:
        """Return the attempts at one problem, or at all, oldest first."""
        rows = self._query_rows(
            "SELECT problem, verdict, score, mistakes, graded, number, time FROM attempts "
            "WHERE problem_set = ? AND problem = coalesce(?, problem) ORDER BY number",
            self._set_key,
            problem_id,
        )
        return [
            PracticeAttempt(problem, verdict, score, _decode_mistakes(mistakes), bool(graded), number, timestamp)
            for problem, verdict, score, mistakes, graded, number, timestamp in rows
        ]

    def get_submission(self, number: int) -> RecordedSubmission | None:
        """Return graded attempt `number`, or None. With no stored record, its result has only the summary fields."""
        key = str(number)  # SQLite rejects an integer parameter above 64 bits
        columns = "problem, verdict, score, mistakes, source"
        rows = self._query_rows(
            f"SELECT {columns} FROM attempts WHERE problem_set = ? AND number = ? AND graded", self._set_key, key
        )
        if not rows:
            return None
        [(problem, verdict, score, encoded_mistakes, source)] = rows
        has_results = self._query_rows("SELECT 1 FROM sqlite_master WHERE name = 'results'")
        if has_results and (records := self._query_rows("SELECT record FROM results WHERE number = ?", key)):
            [(record,)] = records
            return RecordedSubmission(source, Result.from_dict(msgspec.json.decode(record)))
        mistakes = _decode_mistakes(encoded_mistakes)
        pitfalls = [mistake.id for mistake in mistakes]
        result = Result(problem=problem, verdict=verdict, score=score, pitfalls=pitfalls, mistakes=mistakes, sandbox="")
        return RecordedSubmission(source, result)

    def list_seen_hints(self, problem_id: str) -> list[str]:
        """Return the texts of the hints that were shown, oldest first."""
        query = "SELECT text FROM hints WHERE problem_set = ? AND problem = ? ORDER BY rowid"
        return [text for (text,) in self._query_rows(query, self._set_key, problem_id)]

    def add_seen_hint(self, problem_id: str, text: str) -> None:
        """Record that a hint was shown."""
        with self._handle_errors("write"), self._open_transaction() as connection:
            connection.execute("INSERT OR IGNORE INTO hints VALUES (?, ?, ?)", (self._set_key, problem_id, text))

    def get_given_up_ids(self) -> set[str]:
        """Return the ids of the problems that were given up."""
        rows = self._query_rows("SELECT problem FROM given_up WHERE problem_set = ?", self._set_key)
        return {problem_id for (problem_id,) in rows}

    def mark_given_up(self, problem_id: str) -> None:
        """Record that a problem was given up."""
        with self._handle_errors("write"), self._open_transaction() as connection:
            connection.execute("INSERT OR IGNORE INTO given_up VALUES (?, ?)", (self._set_key, problem_id))

    def _query_rows(self, query: str, *parameters: object) -> list[Any]:
        """Return the rows of `query`. Reading never creates the file."""
        with self._handle_errors("read"):
            if self.path.exists():
                with self._open_connection() as connection:
                    if self._read_format(connection):
                        return connection.execute(query, parameters).fetchall()
        return []

    @contextlib.contextmanager
    def _open_transaction(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection that holds the write lock, creating the file and its tables if necessary."""
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(0o600)  # prevents other users of a shared machine from reading the sources
        with self._open_connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            self._read_format(connection)
            for statement in _SCHEMA:
                connection.execute(statement)
            yield connection
            connection.execute("COMMIT")

    def _open_connection(self) -> contextlib.closing[sqlite3.Connection]:
        # WAL mode is not used, because it fails on the network drives that hold many home directories.
        return contextlib.closing(sqlite3.connect(self.path, timeout=_LOCK_TIMEOUT_SECONDS, isolation_level=None))

    def _read_format(self, connection: sqlite3.Connection) -> int:
        """Return the file's format, which is 0 if it has no tables yet. Raise `HistoryError` if it is unsupported."""
        (file_format,) = connection.execute("PRAGMA user_version").fetchone()
        if file_format not in (0, HISTORY_FORMAT):
            raise HistoryError(
                f"The history in {self.path} has format {file_format}, but this release reads format "
                f"{HISTORY_FORMAT}. Upgrade layerjudge."
            )
        return int(file_format)

    @contextlib.contextmanager
    def _handle_errors(self, operation: str) -> Iterator[None]:
        """Raise a storage failure as `HistoryError`, or suppress it with a warning if `warn` was given."""
        try:
            yield
        except HistoryError as error:
            self._report_failure(str(error))
        except (OSError, sqlite3.Error) as error:
            self._report_failure(
                f"Cannot {operation} the history in {self.path}: {getattr(error, 'strerror', None) or error}. "
                f"Set {Variable.HOME} to use another directory."
            )

    def _report_failure(self, message: str) -> None:
        if not self._warn:
            raise HistoryError(message) from None
        if not self._has_warned:
            self._has_warned = True
            self._warn(message)


def _escape_surrogates(text: str) -> str:
    """Replace lone surrogates, which SQLite rejects, with escape sequences."""
    return text.encode(errors="backslashreplace").decode()
