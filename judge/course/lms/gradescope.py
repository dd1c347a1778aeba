"""Gradescope: the export of an assignment's submissions, with `submission_metadata.yml`."""

import re
from collections import defaultdict
from typing import Any, override

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace
lazy import yaml

from judge.course.input_parsing import parse_recorded_time
from judge.course.lms.base import DownloadSource, LmsAdapter
from judge.course.lms.file_names import match_entries
from judge.course.students.model import Student, normalize_identifier
from judge.course.uploads.archive import UnreadableFileError, UploadedFile
from judge.course.uploads.model import Download, Upload
from judge.errors import UsageError

MAX_METADATA_BYTES = 200_000_000
MAX_METADATA_DEPTH = 100
MAX_METADATA_NODES = 1_000_000  # that are kept; a submission has about twelve

_ENTRY = re.compile(r"(?P<id>submission_\d+)(?P<file>)")


class _Submitter(Struct):
    name: str = field(name=":name", default="")
    sid: str = field(name=":sid", default="")
    email: str = field(name=":email", default="")


class _SubmissionMetadata(Struct):
    submitters: list[_Submitter] = field(name=":submitters", default_factory=list)
    created_at: str = field(name=":created_at", default="")


class GradescopeAdapter(LmsAdapter):
    """Gradescope's export. The autograder that runs on Gradescope is in `judge.course.gradescope`."""

    name = "gradescope"
    display_name = "Gradescope"

    @override
    def read_download(self, source: DownloadSource) -> Download | None:
        # Take the outermost file, since a student could submit one with the same name.
        metadata_files = [file for file in source.files if file.path[-1] == "submission_metadata.yml"]
        entries, skipped_names = match_entries(source, _ENTRY) if metadata_files else ([], [])
        if not entries:
            return None
        metadata = _read_metadata(min(metadata_files, key=lambda file: len(file.path)))
        students_by_directory = _identify_submitters(metadata)
        files_by_directory = {entry.match["id"]: entry.files for entry in entries}
        uploads = []
        for directory in {**files_by_directory, **metadata}:
            student, *partners = students_by_directory.get(directory) or [Student(directory)]
            time = parse_recorded_time(metadata[directory].created_at) if directory in metadata else None
            uploads.append(Upload(student, files_by_directory.get(directory, []), time, partners=tuple(partners)))
        return Download(uploads, skipped_names)


class _PrunedYamlParser:
    """Parses the metadata without each submission's results and history, which are most of it.

    Every scalar stays a string, so an id keeps its leading zeros and no tag constructs an object.
    """

    def __init__(self, content: bytes) -> None:
        events = yaml.parse(content, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        self._events = (event for event in events if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent))
        self._anchors: dict[str | None, tuple[Any, int]] = {}
        self._node_count = 0

    def parse_document(self) -> Any:
        """Return the first document's root node."""
        return next((self._parse_node(event, 0, is_kept=True) for event in self._events), None)

    def _parse_node(self, event: Any, depth: int, is_kept: bool) -> Any:
        """Consume the node that `event` opens. A collection that is not kept is returned empty."""
        initial_count = self._node_count
        if depth > MAX_METADATA_DEPTH or self._node_count > MAX_METADATA_NODES:
            raise ValueError(f"it is nested over {MAX_METADATA_DEPTH} deep, or has over {MAX_METADATA_NODES:,} nodes")
        if isinstance(event, yaml.AliasEvent):
            value, node_count = self._anchors.get(event.anchor, ("", 0))
            if is_kept:  # a few aliases can expand to millions of nodes
                self._node_count += node_count
            return value
        if is_kept := is_kept or bool(event.anchor):
            self._node_count += 1
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._parse_sequence(depth, is_kept)
        else:
            value = self._parse_mapping(depth, is_kept)
        if event.anchor:
            self._anchors[event.anchor] = value, self._node_count - initial_count
        return value

    def _parse_sequence(self, depth: int, is_kept: bool) -> list[Any]:
        items = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            item = self._parse_node(event, depth + 1, is_kept)
            if is_kept:
                items.append(item)
        return items

    def _parse_mapping(self, depth: int, is_kept: bool) -> dict[str, Any]:
        mapping = {}
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            key = self._parse_node(event, depth + 1, is_kept)
            is_needed = isinstance(key, str) and (depth != 1 or key in _SubmissionMetadata.__struct_encode_fields__)
            value = self._parse_node(next(self._events), depth + 1, is_kept and is_needed)
            if is_kept and is_needed:
                mapping[key] = value
        return mapping


def _read_metadata(file: UploadedFile) -> dict[str, _SubmissionMetadata]:
    """Return each submission's metadata, by the name of its directory."""
    try:
        content = file.read(MAX_METADATA_BYTES + 1)
        if len(content) > MAX_METADATA_BYTES:
            raise ValueError(f"it is larger than {MAX_METADATA_BYTES // 10**6} MB")
        return msgspec.convert(_PrunedYamlParser(content).parse_document(), dict[str, _SubmissionMetadata])
    except (yaml.YAMLError, ValueError, msgspec.ValidationError, UnreadableFileError) as error:
        reason = " ".join(str(error).split())
        raise UsageError(f"{file.name} is corrupt, so the submitters cannot be identified: {reason}") from None


def _identify_submitters(metadata: dict[str, _SubmissionMetadata]) -> dict[str, list[Student]]:
    """Return each submission's students. Students type their own id, so the email replaces one that two share."""
    students_by_directory = {
        directory: [student for student in map(_convert_submitter, submission.submitters) if student.id]
        for directory, submission in metadata.items()
    }
    owners_by_id = defaultdict(set)
    for students in students_by_directory.values():
        for student in students:
            owners_by_id[normalize_identifier(student.id)].add(normalize_identifier(student.email or student.name))
    return {
        directory: [
            replace(student, id=student.email or f"{student.id} {student.name}")
            if len(owners_by_id[normalize_identifier(student.id)]) > 1
            else student
            for student in students
        ]
        for directory, students in students_by_directory.items()
    }


def _convert_submitter(submitter: _Submitter) -> Student:
    name, sid, email = ("" if text in ("~", "null") else text.strip() for text in msgspec.structs.astuple(submitter))
    return Student(sid or email or name, name, email=email)
