"""Builds the autograder zip. It includes the judge's source, so Gradescope runs the version that exported it."""

import sys
from importlib import metadata
from pathlib import Path

import msgspec

from judge.cluster.archive import read_set_files
from judge.course.assignment.model import Assignment
from judge.course.assignment.seed import load_assignment_seed
from judge.course.gradescope import Options, Visibility
from judge.problem.loader import ProblemLoader
from judge.problem.problem_set import ProblemSet
from judge.sandbox.bundle import collect_source_files, pin_requirements
from judge.util.files import create_zip

_SCRIPTS = ("setup.sh", "run_autograder")  # Gradescope requires them at the root of the zip


def build_autograder_zip(
    assignment: Assignment, assignment_path: Path, problem_set: ProblemSet, visibility: Visibility
) -> bytes:
    """Return the zip. It contains the references and the assignment's seed, so students must not get it."""
    loader = ProblemLoader(problem_set)
    for problem in assignment.problems:
        loader.load_full_problem(problem)  # report an error in the problem now, not on the first submission
    packages = {name for problem in assignment.problems for name in problem_set[problem].config.packages}
    core_requirements = [line for line in metadata.requires("layerjudge") or () if "extra ==" not in line]
    source_files = collect_source_files("course")
    return create_zip(
        {
            **{name: source_files[f"judge/course/gradescope/{name}"] for name in _SCRIPTS},
            "python-version": f"3.{sys.version_info.minor}\n".encode(),
            "requirements.txt": "\n".join([*core_requirements, *pin_requirements(packages), ""]).encode(),
            "assignment.toml": assignment_path.read_bytes(),
            "autograder.json": msgspec.json.encode(Options(1, load_assignment_seed(assignment_path), visibility)),
            **{f"set/{name}": content for name, content in read_set_files(problem_set).items()},
            **source_files,
        }
    )
