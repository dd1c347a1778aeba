"""Converts a runner's exception report into an error that quotes the submission's lines."""

from judge.protocol.messages import ExceptionReport
from judge.results.model import SourceLine, SubmissionError
from judge.submission.model import Submission
from judge.util.text import replace_surrogates

_MAX_LINE_LENGTH = 200


def build_submission_error(report: ExceptionReport, submission: Submission) -> SubmissionError:
    """Quote the frames of `report` from the judge's own copy of the source, and drop any that is out of range."""
    source_lines = []
    for cell_index, line_number in dict.fromkeys(report.frames):
        if 0 <= cell_index < len(submission.cells):
            cell = submission.cells[cell_index]
            lines = cell.text.split("\n")
            if 1 <= line_number <= len(lines):
                text = replace_surrogates(lines[line_number - 1].strip()[:_MAX_LINE_LENGTH])
                source_lines.append(SourceLine(replace_surrogates(cell.label), cell.line_offset + line_number, text))
    return SubmissionError(report.exception, report.message, tuple(source_lines))
