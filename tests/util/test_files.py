import errno
import os

import pytest

from judge.util.files import write_atomically


def test_failed_write_keeps_the_previous_file_and_leaves_no_other(tmp_path, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / "file"
    write_atomically(path, b"old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(OSError, match="No space") as error:
        write_atomically(path, b"new")
    assert (error.value.filename, path.read_bytes(), list(tmp_path.iterdir())) == (str(path), b"old", [path])


def test_mode_applies_to_the_new_file(tmp_path):
    write_atomically(tmp_path / "secret", b"value", mode=0o600)
    assert (tmp_path / "secret").stat().st_mode & 0o777 == 0o600
