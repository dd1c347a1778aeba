"""Times the whole `judge grade` command on a Canvas download with its roster, and then an unchanged regrade."""

import csv
import subprocess
import tempfile
import zipfile
from pathlib import Path

from benchmarks.common import JUDGE_COMMAND, PROBLEM_ID, ResourceUsage, create_parser, measure_resources
from tests.support.synthetic_submissions import generate_submissions, is_wrong

POINTS = 10
ASSIGNMENT = f'title = "HW1"\n[problems]\n{PROBLEM_ID} = {POINTS}\n[late]\nflat = 0.1\n'


def write_class(directory: Path, student_count: int) -> None:
    """Write a submissions zip and a gradebook export in Canvas's formats, and the assignment file."""
    with zipfile.ZipFile(directory / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for index, source in enumerate(generate_submissions(student_count)):
            archive.writestr(f"synthetic_{100_000 + index}_{800_000 + index}_hw1.py", source)
    rows = "".join(f"Synthetic {index},{100_000 + index},{index:07},s{index},A,\n" for index in range(student_count))
    (directory / "roster.csv").write_text(f"Student,ID,SIS User ID,SIS Login ID,Section,HW1 (1)\n{rows}")
    (directory / "hw1.toml").write_text(ASSIGNMENT)


def measure_command(directory: Path) -> ResourceUsage:
    """Run `judge grade` on the class in `directory`."""
    command = [
        JUDGE_COMMAND,
        "grade",
        "class.zip",
        "--assignment",
        "hw1.toml",
        "--roster",
        "roster.csv",
        "--out",
        "out",
    ]
    return measure_resources(lambda: subprocess.run(command, cwd=directory, stdout=subprocess.DEVNULL, check=True), 1)


def measure_class(student_count: int) -> None:
    """Grade a class twice, check its grades, and print the measurements."""
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        write_class(directory, student_count)
        usage = measure_command(directory)
        with (directory / "out/grades.csv").open(encoding="utf-8-sig") as file:
            lost_points = [float(row["total"]) < POINTS for row in csv.DictReader(file)]
        if lost_points != list(map(is_wrong, range(student_count))):
            raise RuntimeError("grades.csv does not match the generated submissions.")
        regrade_usage = measure_command(directory)
    print(
        f"{student_count:,} submissions: {usage.seconds:.1f} s, {student_count / usage.seconds:.0f} per second, "
        f"peak {usage.peak_megabytes:.0f} MB; unchanged regrade {regrade_usage.seconds:.2f} s",
        flush=True,
    )


def main() -> None:
    parser = create_parser(__doc__, 2000, "students in the class")
    parser.add_argument("--scale", type=int, default=10, help="also grade a class this many times as large, unless 1")
    options = parser.parse_args()
    for student_count in sorted({options.count, options.count * options.scale}):
        measure_class(student_count)


if __name__ == "__main__":
    main()
