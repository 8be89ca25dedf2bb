"""A CSV file as an LMS writes it, or as a spreadsheet saves it again."""

import codecs
import csv
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from hmmcourse.errors import CourseError
from hmmcourse.roster import folded
from hmmcourse.spreadsheets import csv_bytes

LARGEST_SHEET_MB = 100
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
ROWS_ABOVE_HEADER = 30


@dataclass
class Table:
    """The header and the rows under it, all of one length."""

    path: Path
    header: list[str]
    rows: dict[int, list[str]]
    """By the line of the file at which each starts."""
    separator: str
    newline: str
    bom: bool

    def column(self, *titles: str) -> int | None:
        """The position of the column that has one of these titles."""
        found = (self._positions.get(folded(title)) for title in titles)
        return next((position for position in found if position is not None), None)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {folded(title): i for i, title in reversed(list(enumerate(self.header)))}

    def cell(self, line: int, *titles: str) -> str:
        """A cell without its outer spaces. Empty if there is no such column."""
        column = self.column(*titles)
        return "" if column is None else self.rows[line][column].strip()

    def error(self, message: str, line: int | None = None) -> CourseError:
        return CourseError(f"{self.path}{f', line {line}' if line else ''}: {message}")

    def to_bytes(self) -> bytes:
        """Always UTF-8, which is what both systems expect of an upload."""
        rows = [self.header, *self.rows.values()]
        return csv_bytes(rows, self.separator, self.newline, self.bom)


def read_table(path: Path, is_header: Callable[[set[str]], bool]) -> Table | None:
    """The table under the first row whose folded titles `is_header` accepts, if there is one."""
    if path.stat().st_size > LARGEST_SHEET_MB * 10**6:
        raise CourseError(f"{path} is larger than a grading sheet may be ({LARGEST_SHEET_MB} MB).")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path} is a workbook or a zip. Give the grading sheet as a CSV file.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    csv.field_size_limit(LARGEST_SHEET_MB * 10**6)  # a cell may hold a whole online text
    for separator in SEPARATORS:
        lines = io.StringIO(text, newline="")
        for number, line in enumerate(islice(lines, ROWS_ABOVE_HEADER), 1):
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if is_header({folded(title) for title in header}):
                bom = data.startswith(codecs.BOM_UTF8) or decoded.original_encoding != "utf-8"
                newline = "\r\n" if line.endswith("\r\n") else "\n"
                table = Table(path, header, {}, separator, newline, bom)
                _read_rows(table, lines, number)
                return table
    return None


def _read_rows(table: Table, lines: Iterable[str], header_line: int) -> None:
    reader = csv.reader(lines, delimiter=table.separator, strict=True)
    titled = [i for i, title in enumerate(table.header) if title.strip()]
    start, end = titled[0], titled[-1] + 1
    table.header = [title.strip() for title in table.header[start:end]]
    line = header_line + 1
    try:
        for cells in reader:
            if "".join(cells[end:]).strip():
                raise table.error("this row has more cells than the header.", line)
            cells = cells[start:end]
            if "".join(cells).strip() and cells != table.header:
                table.rows[line] = cells + [""] * (len(table.header) - len(cells))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise table.error(f"the quotes do not pair up ({error}).", line) from error
