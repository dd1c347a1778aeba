"""Which directories `ResultCache` opens, and what it preserves in them."""

import json
import shutil
from pathlib import Path

import pytest

from judge.course.grades.records import RESULTS_FILE, STATE_FILE, StudentRecord
from judge.course.grades.result_cache import ResultCache
from judge.errors import UnsupportedFormatError, UsageError
from tests.support.attempts import PROBLEM, build_result

FORMAT_1_DIRECTORY = Path(__file__).parents[2] / "fixtures/format_1/class/graded"
RECORD = StudentRecord.from_result(build_result(1), "ana", "ana.py", "digest", "edition")


def read_tree(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file() and path.name != "lock"}


@pytest.fixture
def stored_directory(tmp_path):
    return shutil.copytree(FORMAT_1_DIRECTORY, tmp_path / "graded")


@pytest.mark.parametrize("name", [RESULTS_FILE, "grades.csv", "notes.txt", "feedback/ana.txt", ".git/HEAD"])
def test_foreign_directory_is_rejected_unchanged(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"loss": 0.25}')
    expected_paths = sorted(tmp_path.rglob("*"))
    with pytest.raises(UsageError, match="did not write"):
        ResultCache(tmp_path)
    assert sorted(tmp_path.rglob("*")) == expected_paths
    assert (tmp_path / name).read_text() == '{"loss": 0.25}'


@pytest.mark.parametrize(
    "files",
    [
        {},
        {".DS_Store": "", "secret.seed": ""},
        {".layerjudge/lock": "", ".seedx1y2": ""},
        {".layerjudge/lock": "", RESULTS_FILE: '{"form'},
        {".layerjudge/draft/new/grades.csv": "", RESULTS_FILE: '{"format":1,"problem":"dense-layer","verd'},
    ],
)
def test_empty_or_interrupted_directory_opens_and_resumes(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    with ResultCache(tmp_path) as cache:
        cache.append_record(RECORD)
    with ResultCache(tmp_path) as cache:
        assert cache.find_record(PROBLEM, "digest", "edition") == RECORD
    assert len((tmp_path / RESULTS_FILE).read_bytes().splitlines()) == 1


def test_directory_copied_without_hidden_files_opens(stored_directory):
    shutil.rmtree(stored_directory / ".layerjudge")
    record = json.loads((stored_directory / RESULTS_FILE).read_bytes().splitlines()[0])
    with ResultCache(stored_directory) as cache:
        assert cache.find_record(record["problem"], record["files"]).verdict == record["verdict"]


def test_foreign_last_line_is_moved_to_history(stored_directory):
    with (stored_directory / RESULTS_FILE).open("a") as file:
        file.write('{"note": "typed by hand"}')
    expected_content = (stored_directory / RESULTS_FILE).read_bytes()
    with ResultCache(stored_directory) as cache:
        cache.append_record(RECORD)
        assert (stored_directory / RESULTS_FILE).read_bytes().startswith(expected_content + b"\n")
        history_directory = cache.publish({RESULTS_FILE: b""})
    assert (history_directory / RESULTS_FILE).read_bytes() == expected_content


@pytest.mark.parametrize("name", [STATE_FILE, RESULTS_FILE])
@pytest.mark.parametrize("header", [b'"format":2,', b'"format": 99, "problems": 1,'])
def test_later_format_is_rejected_unchanged(stored_directory, name, header):
    path = stored_directory / name
    path.write_bytes(path.read_bytes().replace(b'"format":1,', header, 1))
    expected_files = read_tree(stored_directory)
    for _ in range(2):  # the second try shows that the lock was released
        with pytest.raises(UnsupportedFormatError):
            ResultCache(stored_directory)
    assert read_tree(stored_directory) == expected_files


def test_damaged_state_is_rejected(stored_directory):
    (stored_directory / STATE_FILE).write_text("{")
    with pytest.raises(UsageError, match="damaged"):
        ResultCache(stored_directory)


def test_locked_directory_is_rejected(tmp_path):
    with ResultCache(tmp_path), pytest.raises(UsageError, match="Another run"):
        ResultCache(tmp_path)


def test_missing_seed_is_created_only_for_problems_without_results(stored_directory, tmp_path):
    path = tmp_path / "homework.seed"
    with ResultCache(stored_directory) as cache:
        with pytest.raises(UsageError, match="is missing"):
            cache.load_seed(path, ["composite-layer"])
        assert not path.exists()
        assert cache.load_seed(path, ["gelu"]) == cache.load_seed(path, ["composite-layer"])


def test_grade_kept_by_first_release_is_loaded_as_kept(stored_directory):
    (stored_directory / "grades.csv").write_text("student,notes\n4001,The earlier mark is kept.\n4002,\n")
    with ResultCache(stored_directory) as cache:
        previous_grades = cache.load_previous_grades(["composite-layer"])
        assert cache.load_previous_grades(["gelu"]) == {}
    assert [student_id for student_id, grade in previous_grades.items() if grade.is_kept] == ["4001"]
