"""Parses and runs the examples of a manual page. `docs/contributing.md` describes the convention."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FENCED_BLOCK = re.compile(r"^(`{3,})(\w*)(?: file=(\S+))?\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_EXIT_COMMENT = re.compile(r"#.*\bexits (\d+)\b[^\n]*\Z")


@dataclass(frozen=True)
class ExampleFile:
    """A block fenced with `file=`."""

    path: str
    content: str


@dataclass(frozen=True)
class ExampleCommand:
    """A `$` line of a `console` block, with the output quoted under it."""

    command_line: str
    expected_status: int
    quoted_output: str


def parse_examples(markdown: str) -> Iterator[ExampleFile | ExampleCommand]:
    """Yield the files and commands of a page in order."""
    for _, language, path, body in FENCED_BLOCK.findall(markdown):
        if path:
            yield ExampleFile(path, body)
        elif language == "console":
            for command_line, quoted_output in _COMMAND.findall(body):
                comment = _EXIT_COMMENT.search(command_line)
                yield ExampleCommand(command_line, int(comment[1]) if comment else 0, quoted_output)


def find_missing_quote(quoted_output: str, actual_output: str) -> str | None:
    """Return the first passage between `...` markers that `actual_output` lacks, or None if all appear in order.

    The amount of whitespace is ignored, so line wrapping and column widths do not matter. A passage matches whole
    words, except where it touches a marker, as in `in 0...`.
    """
    actual = f" {' '.join(actual_output.split())} "
    position = 0
    for passage in f" {' '.join(quoted_output.split())} ".split("..."):
        if passage.strip():
            index = actual.find(passage, position)
            if index < 0:
                return passage.strip()
            position = index + len(passage.rstrip())
    return None


def run_examples(markdown: str, directory: Path) -> None:
    """Write the files and run the commands of a page in `directory`, asserting each exit status and quoted output."""
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for example in parse_examples(markdown):
        if isinstance(example, ExampleFile):
            (directory / example.path).parent.mkdir(parents=True, exist_ok=True)
            (directory / example.path).write_text(example.content, encoding="utf-8")
            continue
        process = subprocess.run(
            ["bash", "-c", example.command_line],
            cwd=directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        transcript = f"$ {example.command_line}\n{process.stdout}"
        assert process.returncode == example.expected_status, f"Exit status {process.returncode}:\n{transcript}"
        assert "Traceback (most recent call last)" not in process.stdout or "Traceback" in example.quoted_output, (
            f"Unexpected traceback:\n{transcript}"
        )
        missing_quote = find_missing_quote(example.quoted_output, process.stdout)
        assert missing_quote is None, f"The output lacks {missing_quote!r}:\n{transcript}"
