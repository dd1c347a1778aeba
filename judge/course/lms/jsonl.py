"""JSON Lines of `{"id", "problem", "source"}` objects, such as a model's completions."""

import json
from typing import override

from judge.course.lms.base import DownloadSource, LmsAdapter
from judge.course.students.model import Student
from judge.course.uploads.archive import UnreadableFileError, UploadedFile
from judge.course.uploads.model import Download, Upload
from judge.errors import UsageError
from judge.util.text import decode_text, replace_surrogates

MAX_BYTES = 500_000_000
MAX_LINES = 1_000_000
MAX_INVALID_LINES = 10_000


class JsonLinesAdapter(LmsAdapter):
    """One upload on each line. An empty or null `source` is a completion that scores 0."""

    name = "jsonl"
    display_name = "JSON Lines"
    file_suffixes = (".jsonl", ".ndjson", ".json")
    is_benchmark = True

    @override
    def read_download(self, source: DownloadSource) -> Download:
        uploads, skipped_names = [], []
        for line_number, line in enumerate(_read_lines(source.files[0]), 1):
            if upload := _parse_line(line, f"line {line_number}"):
                uploads.append(upload)
            elif line.strip(' \t,;"[]'):
                skipped_names.append(f"line {line_number}")
            if len(skipped_names) > MAX_INVALID_LINES:
                break
        if not uploads or len(skipped_names) > MAX_INVALID_LINES:
            raise UsageError(f'{source.name} is not JSON Lines: each line must be an object with "id" and "source".')
        return Download(uploads, skipped_names)


def _read_lines(file: UploadedFile) -> list[str]:
    try:
        content = file.read(MAX_BYTES + 1)
    except UnreadableFileError as error:
        raise UsageError(str(error)) from None
    if len(content) > MAX_BYTES:
        raise UsageError(f"{file.name} is larger than the limit of {MAX_BYTES // 10**6} MB. Grade it in parts.")
    lines = (decode_text(content) or "").split("\n", MAX_LINES)
    if len(lines) > MAX_LINES and lines[-1].strip():
        raise UsageError(f"{file.name} has more than {MAX_LINES:,} lines. Grade it in parts.")
    return lines


def _parse_line(line: str, location: str) -> Upload | None:
    """Return the upload on `line`, or None unless it is an object with an id and a source that is text or null."""
    try:
        record = json.loads(line.rstrip(", ")) if "{" in line else None
    except ValueError, RecursionError:
        return None
    fields = {name.strip().lower(): value for name, value in record.items()} if isinstance(record, dict) else {}
    student_id = replace_surrogates(str(fields["id"])).strip() if type(fields.get("id")) in (str, int) else ""
    if not student_id or "source" not in fields or not isinstance(fields["source"], str | None):
        return None
    content = replace_surrogates(fields["source"] or "").encode()
    file = UploadedFile(("submission.py",), lambda max_bytes: content[:max_bytes])
    problem = replace_surrogates(str(fields.get("problem") or "")).strip()
    return Upload(Student(student_id), [file], problem=problem, location=location)
