"""The entry point that `run_autograder` calls. With `--check`, it only verifies that everything loads."""

import importlib
import json
import sys
from pathlib import Path

import msgspec
from msgspec.structs import replace

from judge.course.assignment.model import Assignment
from judge.course.assignment.parser import load_assignment
from judge.course.grades.model import JudgedAttempt
from judge.course.gradescope import Options
from judge.course.gradescope.confinement import open_gradescope_sandbox
from judge.course.gradescope.metadata import GROUP_ID, SubmissionMetadata
from judge.course.gradescope.results import build_results
from judge.course.students.model import Student
from judge.course.uploads.archive import open_files
from judge.course.uploads.model import Upload
from judge.course.uploads.selection import SelectedSubmission, select_submissions
from judge.engine.judge import Judge
from judge.errors import JudgeError, UsageError
from judge.problem.problem_set import ProblemSet
from judge.results.model import Result
from judge.util.files import write_atomically

AUTOGRADER_ROOT = Path("/autograder")
SOURCE_DIRECTORY = AUTOGRADER_ROOT / "source"


def check_installation(problem_set: ProblemSet) -> None:
    """Load the assignment and import its packages. The sandbox is not tested: the image may run on another kernel."""
    for problem in load_assignment(SOURCE_DIRECTORY / "assignment.toml", problem_set).problems:
        for module_name in "judge.sandbox.linux.zygote", *problem_set[problem].config.packages:
            importlib.import_module(module_name)


def grade_submission(problem_set: ProblemSet) -> None:
    """Write `results.json`. If the judge fails there is none, which Gradescope reports as an autograder failure."""
    results_path = AUTOGRADER_ROOT / "results" / "results.json"
    results_path.unlink(missing_ok=True)
    options = msgspec.json.decode((SOURCE_DIRECTORY / "autograder.json").read_bytes(), type=Options)
    metadata_content = (AUTOGRADER_ROOT / "submission_metadata.json").read_bytes()
    metadata = msgspec.json.decode(metadata_content, type=SubmissionMetadata)
    attempts, public_results = [], []
    with open_gradescope_sandbox(AUTOGRADER_ROOT) as sandbox, Judge(problem_set, sandbox, jobs=1) as judge:
        assignment = load_assignment(SOURCE_DIRECTORY / "assignment.toml", problem_set)
        for index, selected in enumerate(_read_submissions(assignment, problem_set)):
            result = judge.submit(selected.submission, selected.problem, seed=options.seed)
            attempt = JudgedAttempt(
                id=index,
                student_id=GROUP_ID,
                problem=selected.problem,
                time=metadata.created_at,
                file_name=selected.submission.name,
                result=_explain_memory_limit(result, sandbox.megabytes, problem_set),
            )
            attempts.append(attempt)
            if options.visibility != "visible":
                result = judge.run(selected.submission, selected.problem)
                public_results.append(_explain_memory_limit(result, sandbox.megabytes, problem_set))
    results = build_results(assignment, metadata, attempts, public_results, options.visibility)
    results_path.parent.mkdir(exist_ok=True)
    write_atomically(results_path, json.dumps(results, indent=1).encode())


def _read_submissions(assignment: Assignment, problem_set: ProblemSet) -> list[SelectedSubmission]:
    """Return the uploaded files to judge on each problem."""
    problems = [problem_set[problem] for problem in assignment.problems]
    with open_files(AUTOGRADER_ROOT / "submission") as files:
        return select_submissions([Upload(Student(GROUP_ID), files)], problems).answers


def _explain_memory_limit(result: Result, available_megabytes: int, problem_set: ProblemSet) -> Result:
    """Name the container's memory limit in `result`, if that is the one that was exceeded."""
    if result.verdict == "memory_limit" and available_megabytes < problem_set[result.problem].config.megabytes:
        message = f"The submission needed more than the {available_megabytes} MB of memory available here."
        return replace(result, message=message)
    return result


if __name__ == "__main__":
    try:
        command = check_installation if sys.argv[1:] == ["--check"] else grade_submission
        command(ProblemSet(SOURCE_DIRECTORY / "set"))
    except (JudgeError, UsageError, OSError, msgspec.DecodeError) as error:
        sys.exit(f"The autograder failed, and gave no score. {error}")
