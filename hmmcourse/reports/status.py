"""`reports/A/status.csv`: one row for each student."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from hmmcourse.course import Course
from hmmcourse.errors import CourseError
from hmmcourse.grading.folder import write_whole
from hmmcourse.results import Result


def write_status(course: Course, assignment: str, results: Iterable[Result]) -> Path:
    """The score is blank, never 0, for work that is missing or could not be read."""
    text = io.StringIO()
    sheet = csv.writer(text)
    sheet.writerow(["student", "status", "score", "max_score", "note"])
    for result in results:
        score = "" if result.score is None else f"{result.score:.10g}"
        most = f"{result.max_score:.10g}"
        sheet.writerow([inert(result.student), result.status, score, most, inert(result.note)])
    path = course.reports(assignment) / "status.csv"
    try:
        write_whole(path, text.getvalue().encode(errors="replace"))
    except PermissionError as error:
        raise CourseError(f"The marks are saved, but {path} is open in another program.") from error
    return path


def inert(text: str) -> str:
    """A text that no spreadsheet takes for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
