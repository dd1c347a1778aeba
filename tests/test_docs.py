"""Runs the manual's examples, and checks its links."""

import re
from pathlib import Path

import pytest

from tests.support.manual import FENCED_BLOCK, run_examples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES_WITH_COMMANDS = [page for page in PAGES if re.search("^```console", page.read_text("utf-8"), re.MULTILINE)]


@pytest.mark.usefixtures("judge")  # skips where there is no sandbox
@pytest.mark.parametrize("page", PAGES_WITH_COMMANDS, ids=lambda page: page.name)
def test_commands_give_documented_status_and_output(page, tmp_path):
    run_examples(page.read_text("utf-8"), tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", FENCED_BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_example_runner_accepts_matching_status_and_output(tmp_path):
    page = "```text file=a/b\none\ntwo  three\nfour 0.25\n```\n```console\n$ cat a/b\none\n...\nthree\nfour 0...\n"
    run_examples(page + "$ echo error >&2; exit 2  # exits 2\nerror\n```\n", tmp_path)


@pytest.mark.parametrize(
    "block",
    [
        "$ false",
        "$ true  # exits 1",
        "$ echo NOT proved\nproved twice",
        "$ echo 10\n1",
        "$ echo a b c\na\nc",
        "$ echo a b\nb\n...\na",
    ],
)
def test_example_runner_rejects_wrong_status_or_output(block, tmp_path):
    with pytest.raises(AssertionError):
        run_examples(f"```console\n{block}\n```\n", tmp_path)
