"""The secret seed file."""

import pytest

from judge.course.assignment.seed import load_or_create_seed
from judge.errors import UnsupportedFormatError, UsageError


def test_seed_is_created_once_and_private(tmp_path):
    path = tmp_path / "hw1.seed"
    assert load_or_create_seed(path) == load_or_create_seed(path) != load_or_create_seed(tmp_path / "hw2.seed")
    assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [(b"", UsageError), (b"seed-1 12ab", UsageError), (b"seed-2 x", UnsupportedFormatError)],
)
def test_unreadable_seed_is_rejected_and_not_replaced(tmp_path, content, expected_error):
    path = tmp_path / "hw1.seed"
    path.write_bytes(content)
    with pytest.raises(expected_error):
        load_or_create_seed(path)
    assert path.read_bytes() == content
