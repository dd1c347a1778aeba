"""Plain files and plain rosters, which come from no LMS."""

import re
from collections import defaultdict
from typing import override

from judge.course.lms.base import DownloadSource, LmsAdapter
from judge.course.lms.file_names import INSTRUCTOR_FILE
from judge.course.students.model import Student
from judge.course.uploads.archive import UploadedFile
from judge.course.uploads.model import Download, Upload

_EXTENSIONS = re.compile(r"(?i)(\.py|\.ipynb|\.tar)?\.\w+$")


class PlainAdapter(LmsAdapter):
    """The fallback: each file's stem, or each subdirectory's name, is a student's id."""

    name = "plain"
    display_name = "plain files"

    @override
    def read_download(self, source: DownloadSource) -> Download:
        files = source.files
        entries = {(file.path[0], len(file.path) > 1) for file in files if not INSTRUCTOR_FILE.fullmatch(file.name)}
        if source.is_archive and [is_directory for _, is_directory in entries] == [True]:  # a zipped directory
            files = [UploadedFile(file.path[1:], file.load) for file in files if any(file.path[1:])]
        files_by_student: defaultdict[str, list[UploadedFile]] = defaultdict(list)
        skipped_names, markdown_files = [], []
        for file in files:
            entry_name, *inner_path = file.path
            if inner_path:
                files_by_student[entry_name].append(UploadedFile(tuple(inner_path), file.load))
            elif file.suffix == ".md":
                markdown_files.append(file)
            elif INSTRUCTOR_FILE.fullmatch(entry_name):
                skipped_names.append(entry_name)
            else:
                files_by_student[_EXTENSIONS.sub("", entry_name)].append(file)
        uploads = [Upload(Student(student_id), student_files) for student_id, student_files in files_by_student.items()]
        for file in markdown_files:
            if (student_id := _EXTENSIONS.sub("", file.name)) in files_by_student:
                skipped_names.append(file.name)
            else:
                uploads.append(Upload(Student(student_id), [file], is_optional=True))
        return Download(uploads, skipped_names)
