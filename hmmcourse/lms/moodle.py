"""Moodle's grading worksheet, and the names in its zip of submissions."""

import html
import re
import tomllib
from pathlib import Path

from bs4 import BeautifulSoup

from hmmcourse.lms.sheet import Origin, Row, Sheet, by_id, read_maximum, require_aside, write_mark
from hmmcourse.lms.table import Table
from hmmcourse.roster import folded

WORDS = tomllib.loads(Path(__file__).with_name("moodle.toml").read_text(encoding="utf-8"))

# The group of those who are in no group has no id.
MEMBER = re.compile(
    r"(?:[^/]*/)*?(?P<name>[^/]*?)(?:_(?P<id>\d+))?"
    r"_assignsubmission_(?P<plugin>[a-z0-9]+)(?P<end>_?/|_)(?P<file>.+)"
)


def origin(member: str) -> Origin | None:
    """Whose file this member of the zip is. None if Moodle did not name it."""
    match = MEMBER.fullmatch(member)
    if not match:
        return None
    lms_id = match["id"] or ""
    prefix = feedback_prefix(match["name"], lms_id, match["end"])
    text_entry = match["plugin"] != "file"
    return Origin("moodle", lms_id, match["name"], prefix, match["file"], text_entry=text_entry)


def feedback_prefix(name: str, lms_id: str, end: str = "_/") -> str:
    """The start of a feedback file's name. Every version of Moodle takes the default ending."""
    return f"{in_file_name(name) or 'Participant'}_{lms_id}_assignsubmission_file{end}"


def member_prefix(group_prefix: str, row: Row) -> str:
    """A group's prefix made over to one member: Moodle would take its id for a participant's."""
    end = group_prefix.rpartition("_assignsubmission_file")[2]
    return feedback_prefix(row.name, row.lms_id, end)


def in_file_name(name: str) -> str:
    """A person's or a group's name as Moodle spells it in a file name."""
    return re.sub(r"""[\x00-\x1f&<>"`|':\\/]""", "", name.replace("_", " ")).lstrip(".~ ")


def language_of(titles: set[str]) -> str | None:
    """The language of a worksheet with these folded titles. None if it is not one."""
    for language, words in WORDS.items():
        if all(titles & set(map(folded, words[key])) for key in ("identifier", "grade")):
            return language
    return None


def read_sheet(table: Table, language: str) -> Sheet:
    words = WORDS[language]
    rows = []
    for line in table.rows:
        identifier, status = (table.cell(line, *words[key]) for key in ("identifier", "status"))
        match = re.fullmatch(r"\D*(\d+)", identifier)
        if not match:
            require_aside(table, line, identifier)
            continue
        keys = ("name", "email", "login", "number", "group", "submitted")
        cells = {key: table.cell(line, *words[key]) for key in keys}
        known = {key: "" if cell == "-" else cell for key, cell in cells.items()}
        extension = re.search(rf"(?:{'|'.join(words['extension'])})[^:]*:(.*?)(?: - |$)", status)
        rows.append(
            Row(
                line,
                match[1],
                **known,
                extension=extension[1].strip() if extension else "",
                draft=status.startswith(tuple(words["draft"])),
            )
        )
    return Sheet("moodle", table, by_id(table, rows), language)


class MoodleMarks:
    """The grade and comments columns of a worksheet."""

    def __init__(self, sheet: Sheet) -> None:
        self.table, self.words = sheet.table, WORDS[sheet.language]
        grade = self.table.column(*self.words["grade"])
        if grade is None or self.table.column(*self.words["maximum"]) is None:
            raise self.table.error(
                f'there is no "{self.words["maximum"][0]}" column, so this assignment is marked on '
                "a scale. Set its grade type to points in Moodle, or export without --sheet."
            )
        self.grade = grade
        if sheet.language == "en":
            # A spreadsheet may have turned 7.5 into 7,5, which an English Moodle stores as 7.
            for cells in self.table.rows.values():
                cells[grade] = re.sub(r"^(\d+),(\d{1,2})$", r"\1.\2", cells[grade])

    def why_kept(self, row: Row) -> str:
        editable = self.table.cell(row.line, *self.words["editable"])
        return "locked in Moodle" if editable.capitalize() in self.words["no"] else ""

    def fill(self, row: Row, share: float, comments: list[str]) -> str:
        text = self.table.cell(row.line, *self.words["maximum"])
        maximum = read_maximum(self.table, row.line, text)
        cells = self.table.rows[row.line]
        if (column := self.table.column(*self.words["comments"])) is not None:
            cells[column] = _with_comments(cells[column], comments)
        decimal = "." if re.search(r"\.\d+$", text) else self.words["decimal"]
        replaced = write_mark(cells, self.grade, min(share, 1) * maximum, decimal)
        capped = "cut to the maximum, above which Moodle ignores a mark" if share > 1 + 1e-9 else ""
        return "; ".join(filter(None, (replaced, capped)))


def _with_comments(cell: str, comments: list[str]) -> str:
    """Adds what Moodle does not hold yet. The cell is HTML, and replaces the stored comment."""
    if not comments:
        return cell
    held = folded(cell + BeautifulSoup(f"<p>{cell}</p>", "html.parser").get_text())
    new = [html.escape(comment, quote=False) for comment in comments if folded(comment) not in held]
    for comment in new:  # an earlier export's comment on the same answer has since been edited
        cell = re.sub(f"<p>{re.escape(comment.partition(': ')[0])}: .*?</p>", "", cell)
    return cell + "".join(f"<p>{'<br>'.join(comment.splitlines())}</p>" for comment in new)
