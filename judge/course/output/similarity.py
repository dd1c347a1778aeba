"""Finds evidence of copying, for staff to review. It never changes a grade."""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace
lazy import numpy as np
lazy from copydetect.utils import filter_code, hashed_kgrams

from judge.course.grades.model import StudentGrade
from judge.problem.problem_set import ProblemMetadata, ProblemSet, get_built_in_root
from judge.problem.reference import read_reference_source
from judge.submission.model import Submission

REFERENCE_ID = "the reference"  # replaces a student id in a pair
MAX_PAIRS = 100  # for each problem
MAX_CHARACTERS = 50_000  # compared of each file

_KGRAM_LENGTH = 25  # consecutive characters that must match, once each identifier is one letter
_MIN_SHARED_KGRAMS = 30
_MIN_SIMILARITY = 0.7
_MAX_AUTHORS = 25  # a k-gram with more authors is an idiom, however large the class
_MIN_REFERENCE_LINES = 6  # a shorter reference is matched by chance
_COMMENT_OR_DOCSTRING = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)

type _Fingerprints = dict[int, range]
"""The line indices that each k-gram spans, by its hash."""


class SimilarPair(Struct, frozen=True):
    """Two similar submissions to one problem."""

    problem: str
    student_ids: tuple[str, str]
    similarity: float  # the shared fraction of the shorter one's distinctive code
    line_indices: tuple[list[int], list[int]]  # the matching lines of each, from 0


def format_source(submission: Submission) -> str:
    """Return the code that was judged, with the modules that it imports, as one text."""
    cells = submission.cells
    return cells[0].text if len(cells) == 1 else "\n\n".join(f"# {cell.label}\n{cell.text}" for cell in cells)


def is_reference_public(metadata: ProblemMetadata) -> bool:
    """Return whether the problem's reference is one that ships with the judge, in whichever set it now is."""
    built_in_path = get_built_in_root() / "reference" / metadata.reference_path.name
    if not built_in_path.is_file():
        return False
    built_in_source, source = map(read_reference_source, (built_in_path, metadata.reference_path))
    return _extract_code_lines(built_in_source) == _extract_code_lines(source)


def flag_reference_copies(
    grades: Iterable[StudentGrade], submissions: Mapping[int, Submission], problem_set: ProblemSet
) -> list[StudentGrade]:
    """Return `grades`, with a flag for each submission that holds most of the reference's own lines."""

    @functools.cache
    def get_reference_lines(problem: str) -> set[str]:
        metadata = problem_set[problem]
        reference_lines = _extract_code_lines(read_reference_source(metadata.reference_path))
        return reference_lines - _extract_code_lines(metadata.starter)

    def is_copy(submission: Submission, problem: str) -> bool:
        lines = get_reference_lines(problem)
        if len(lines) < _MIN_REFERENCE_LINES:
            return False
        return len(lines & _extract_code_lines(submission.text)) >= _MIN_SIMILARITY * len(lines)

    flagged_grades = []
    for grade in grades:
        flags = dict.fromkeys(
            f"{submissions[attempt.id].name} holds most of the reference's lines."
            for attempt in grade.attempts
            if is_copy(submissions[attempt.id], attempt.problem)
        )
        flagged_grades.append(replace(grade, flags=(*grade.flags, *flags)))
    return flagged_grades


def _extract_code_lines(source: str) -> set[str]:
    """Return the non-trivial lines of `source`, without spaces, comments, docstrings and imports."""
    lines = _COMMENT_OR_DOCSTRING.sub("", source).replace(" ", "").split("\n")
    return {line for line in lines if len(line) > 5 and not line.startswith(("import", "from"))}


def find_similar_pairs(
    grades: Sequence[StudentGrade], submissions: Mapping[int, Submission], problem_set: ProblemSet
) -> list[SimilarPair]:
    """Compare the attempts that count. The first member represents a group, so members never form a pair."""
    sources_by_problem: defaultdict[str, dict[str, str]] = defaultdict(dict)
    seen_attempt_ids = set()
    for grade in grades:
        for attempt in grade.counted_attempts:
            if attempt.id not in seen_attempt_ids:
                seen_attempt_ids.add(attempt.id)
                sources_by_problem[attempt.problem][grade.student.id] = format_source(submissions[attempt.id])
    pairs: dict[tuple[str, ...], SimilarPair] = {}
    for problem, sources in sources_by_problem.items():
        for pair in _compare_sources(problem_set[problem], sources):
            # Two files that answer several problems are one pair.
            contents = (sources.get(student_id, problem) for student_id in pair.student_ids)
            pairs.setdefault((*pair.student_ids, *contents), pair)
    return list(pairs.values())


def _compare_sources(metadata: ProblemMetadata, sources: dict[str, str]) -> list[SimilarPair]:
    """Return the similar pairs among `sources`, by student id, and the reference. The most similar is first."""
    sources = {**sources, REFERENCE_ID: read_reference_source(metadata.reference_path)}
    fingerprints = {student_id: _compute_fingerprints(sources[student_id]) for student_id in sorted(sources)}
    authors = _find_distinctive_kgrams(fingerprints, _compute_fingerprints(metadata.starter))
    kgram_counts: Counter[str] = Counter()
    shared_counts: Counter[tuple[str, str]] = Counter()
    for student_ids, count in Counter(authors.values()).items():
        kgram_counts.update(dict.fromkeys(student_ids, count))
        shared_counts.update(dict.fromkeys(itertools.combinations(student_ids, 2), count))
    similarities = {
        student_ids: count / min(kgram_counts[student_id] for student_id in student_ids)
        for student_ids, count in shared_counts.items()
        if count >= _MIN_SHARED_KGRAMS
    }
    ranking = sorted(similarities, key=lambda ids: (-similarities[ids], -shared_counts[ids], ids))
    pairs = []
    for student_ids in ranking[:MAX_PAIRS]:
        if similarities[student_ids] >= _MIN_SIMILARITY:
            first, second = (fingerprints[student_id] for student_id in student_ids)
            shared_kgrams = [kgram for kgram in first.keys() & second.keys() if kgram in authors]
            line_indices = _list_line_indices(first, shared_kgrams), _list_line_indices(second, shared_kgrams)
            pairs.append(SimilarPair(metadata.id, student_ids, similarities[student_ids], line_indices))
    return pairs


def _find_distinctive_kgrams(
    fingerprints: Mapping[str, _Fingerprints], starter_fingerprints: _Fingerprints
) -> dict[int, tuple[str, ...]]:
    """Return the authors of each k-gram that is neither in the starter nor written by much of the class."""
    authors = defaultdict(list)
    for student_id, student_fingerprints in fingerprints.items():
        for kgram in student_fingerprints.keys() - starter_fingerprints.keys():
            authors[kgram].append(student_id)
    max_author_count = min(_MAX_AUTHORS, max(3, len(fingerprints) // 3))
    return {kgram: tuple(ids) for kgram, ids in authors.items() if len(ids) <= max_author_count}


def _compute_fingerprints(source: str) -> _Fingerprints:
    """Hash every k-gram of `source`, ignoring identifiers, comments and whitespace."""
    source = source[:MAX_CHARACTERS]
    text = source.lstrip("\n")  # as the tokenizer does
    filtered_text, removals = filter_code(text, "", "python")
    offsets = np.arange(len(filtered_text))
    # A row of `removals` is an offset where text was removed, and the length removed before it.
    offsets += removals[np.minimum(np.searchsorted(removals[:, 0], offsets), len(removals) - 1), 1]
    newline_offsets = [match.start() for match in re.finditer("\n", text)]
    line_indices = (np.searchsorted(newline_offsets, offsets) + len(source) - len(text)).tolist()
    spans = (
        range(first, last + 1) for first, last in zip(line_indices, line_indices[_KGRAM_LENGTH - 1 :], strict=False)
    )
    return dict(zip(hashed_kgrams(filtered_text, _KGRAM_LENGTH).tolist(), spans, strict=True))


def _list_line_indices(fingerprints: _Fingerprints, kgrams: Iterable[int]) -> list[int]:
    return sorted({index for kgram in kgrams for index in fingerprints[kgram]})
