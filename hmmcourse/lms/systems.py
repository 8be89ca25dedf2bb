"""Tells Moodle's files from Canvas's."""

from collections.abc import Container
from pathlib import Path

from hmmcourse.errors import CourseError
from hmmcourse.lms import canvas, moodle
from hmmcourse.lms.sheet import Marks, Origin, Sheet
from hmmcourse.lms.table import read_table
from hmmcourse.roster import folded


def read_sheet(path: Path) -> Sheet:
    table = read_table(path, lambda row: canvas.is_header(row) or bool(moodle.language_of(row)))
    if table is None:
        raise CourseError(
            f"{path} is neither Moodle's grading worksheet (columns Identifier and Grade, in "
            "English, French, German or Spanish) nor Canvas's gradebook export (columns Student, "
            "ID and Section). If a spreadsheet saved it, choose the format CSV UTF-8."
        )
    titles = set(map(folded, table.header))
    language = None if canvas.is_header(titles) else moodle.language_of(titles)
    return moodle.read_sheet(table, language) if language else canvas.read_sheet(table)


def origin(member: str, known_ids: Container[str]) -> Origin | None:
    return moodle.origin(member) or canvas.origin(member, known_ids)


def marks_of(sheet: Sheet, title: str) -> Marks:
    return moodle.MoodleMarks(sheet) if sheet.lms == "moodle" else canvas.CanvasMarks(sheet, title)
