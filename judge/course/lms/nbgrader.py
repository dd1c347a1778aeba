"""nbgrader: a course directory, with uploads in `submitted/{student}/{assignment}/`."""

from collections import defaultdict
from typing import override

from judge.course.input_parsing import parse_recorded_time
from judge.course.lms.base import DownloadSource, LmsAdapter
from judge.course.lms.file_names import has_code_outside, read_metadata_text
from judge.course.students.model import Student
from judge.course.uploads.archive import UploadedFile
from judge.course.uploads.model import Download, Upload

_TIMESTAMP_PATH = ("timestamp.txt",)


class NbgraderAdapter(LmsAdapter):
    """nbgrader. The source may be the course directory, `submitted` itself, or a renamed copy of it."""

    name = "nbgrader"
    display_name = "nbgrader"

    @override
    def read_download(self, source: DownloadSource) -> Download | None:
        root = _find_submitted_directory(source)
        if root is None:
            return None
        files_by_upload: defaultdict[tuple[str, ...], list[UploadedFile]] = defaultdict(list)
        skipped_names = []
        for file in source.files:
            path = file.path[len(root) :] if file.path[: len(root)] == root else ()
            if len(path) > 2:
                files_by_upload[path[:2]].append(UploadedFile(path[2:], file.load))
            elif path and not file.is_directory:
                skipped_names.append(file.name)
        zone = source.zone or (source.assignment.zone if source.assignment else None)
        uploads = []
        for (student_id, assignment_name), files in files_by_upload.items():
            timestamp = read_metadata_text(next((file for file in files if file.path == _TIMESTAMP_PATH), None))
            student_files = [file for file in files if file.path != _TIMESTAMP_PATH]
            time = parse_recorded_time(timestamp, zone)
            uploads.append(Upload(Student(student_id), student_files, time, assignment_name=assignment_name))
        return Download(uploads, skipped_names) if source.is_forced or _is_plausible(uploads, skipped_names) else None


def _find_submitted_directory(source: DownloadSource) -> tuple[str, ...] | None:
    """Return the path of the directory that holds one subdirectory for each student."""
    paths = [(source.name, *file.path) for file in source.files]
    roots = [path[: path.index("submitted") + 1] for path in paths if "submitted" in path[:-3]]
    roots = roots or [path[:-3] for path in paths if path[-1:] == _TIMESTAMP_PATH and len(path) > 3]
    if not roots:
        return () if source.is_forced else None
    root = min(roots, key=len)
    course_directory = root[1:-1] if root[-1] == "submitted" else root[1:]
    return root[1:] if source.is_forced or not has_code_outside(source.files, course_directory) else None


def _is_plausible(uploads: list[Upload], skipped_names: list[str]) -> bool:
    """Return whether the second-level directories are assignments, which a class shares, and not students' own."""
    student_count = len({upload.student.id for upload in uploads})
    if sum(name.endswith((".py", ".ipynb")) for name in skipped_names) * 2 >= student_count:
        return False
    return student_count == 1 or len({upload.assignment_name for upload in uploads}) < len(uploads)
