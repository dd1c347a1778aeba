"""Archives are read within limits, and never extracted."""

import io
import os
import tarfile
import zipfile

import pytest

from tests.support.classwork import CORRECT_SOLUTION, MISSING_EPSILON, build_notebook, build_zip, write_files


def build_tar(files, compression="gz", links=None):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=f"w:{compression}") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
        for name, target in (links or {}).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, str(target)
            archive.addfile(member)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "compression"),
    [("hw.tar.gz", "gz"), ("hw.tar-1.gz", "gz"), ("hw.TGZ", "gz"), ("hw.tar", ""), ("hw.tar.xz", "xz")],
)
def test_tar_upload_is_opened(grade_with_stub, name, compression):
    archive = build_tar({"./hw/hw.py": CORRECT_SOLUTION, "./hw/._hw.py": "x"}, compression)
    assert grade_with_stub({f"ruizana_4101_9001_{name}": archive}).totals == {"4101": 1}


def test_tar_download_is_opened(grade_with_stub, tmp_path):
    write_files(tmp_path, {"class.tar.gz": build_tar({"all/ana.py": CORRECT_SOLUTION, "all/ben.py": MISSING_EPSILON})})
    assert grade_with_stub("class.tar.gz").totals == {"ana": 1, "ben": 0.8}


def test_unreadable_upload_is_never_a_zero(grade_with_stub, tmp_path):
    files = {
        "pdf.pdf": b"%PDF-1.4",
        "empty.py": "",
        "truncated.ipynb": build_notebook(CORRECT_SOLUTION)[:90],
        "corrupt.zip": b"PK\3\4",
        "corrupt-tar.tar.gz": build_tar({"hw.py": CORRECT_SOLUTION})[:60],
        "tar-link.tar.gz": build_tar({}, links={"hw.py": tmp_path / "mixed/correct.py"}),
        "correct.py": CORRECT_SOLUTION,
    }
    write_files(tmp_path / "mixed", files)
    (tmp_path / "mixed/nothing").mkdir()
    (tmp_path / "mixed/link.py").symlink_to(tmp_path / "mixed/correct.py")
    os.mkfifo(tmp_path / "mixed/pipe.py")
    unreadable_ids = ["pdf", "empty", "truncated", "corrupt", "corrupt-tar", "tar-link", "link", "pipe"]
    expected = dict.fromkeys(unreadable_ids, "unreadable") | {"nothing": "missing", "correct": 1}
    assert grade_with_stub("mixed").totals == expected


def test_archives_are_bounded_and_write_nothing(grade_with_stub, tmp_path, monkeypatch):
    monkeypatch.setattr("judge.course.uploads.archive.MAX_UPLOAD_BYTES", 10**6)
    nested_zip = build_zip({"hw.py": CORRECT_SOLUTION})
    for _ in range(4):
        nested_zip = build_zip({"inner.zip": nested_zip})
    files = {
        "../../parent.py": CORRECT_SOLUTION,
        f"{tmp_path}/absolute/hw.py": CORRECT_SOLUTION,
        "windows\\hw.py": CORRECT_SOLUTION,
        "dataset/hw.py": CORRECT_SOLUTION,
        "dataset/data.tar.gz": build_tar({"data.bin": " " * 2 * 10**6}),
        "bomb.zip": build_zip({f"{number}.ipynb": " " * 10**6 for number in range(5)}),
        "tar-bomb.tar.gz": build_tar({"data.bin": " " * 2 * 10**6, "hw.py": CORRECT_SOLUTION}),
        "bzip.zip": build_zip({"hw.py": CORRECT_SOLUTION}, zipfile.ZIP_BZIP2),
        "nested.zip": nested_zip,
    }
    expected = dict.fromkeys(["parent", tmp_path.parts[1], "windows", "dataset"], 1)
    expected |= dict.fromkeys(["bomb", "tar-bomb", "bzip", "nested"], "unreadable")
    assert grade_with_stub(files, as_zip=True).totals == expected
    assert sorted(os.listdir(tmp_path)) == ["class.zip", "out"]
    assert not (tmp_path.parents[1] / "parent.py").exists()
