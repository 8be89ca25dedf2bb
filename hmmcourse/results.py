"""One assignment's results, read from the gradebook as it stands now."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, Row, func, select

from hmmcourse.course import Course
from hmmcourse.database import records
from hmmcourse.grading.folder import read_folder
from hmmcourse.grading.lateness import LateRule
from hmmcourse.grading.record import Record
from hmmcourse.lms.roster import Person, load_roster
from hmmcourse.term import load_term


class Status(StrEnum):
    GRADED = "graded"
    REVIEW = "review"  # a person must look or give a mark, and the note says why
    MISSING = "missing"


@dataclass(frozen=True)
class Mark:
    """The mark of one exercise: a graded cell."""

    notebook: str
    grade_id: str
    points: float
    score: float | None
    """The manual mark if there is one, else the automatic one, with any extra credit."""
    by_hand: bool
    open: bool
    """Whether it waits for a person."""
    causes: list[str]
    """Why it is to be checked. An open mark with no cause is an answer to be marked by hand."""
    facts: dict[str, Any]


@dataclass
class NotebookResult:
    name: str
    record: Record
    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    """What staff typed in formgrader, by the grade id of the answer cell."""
    penalty: float = 0.0

    @property
    def earned(self) -> float:
        return round(sum(mark.score or 0.0 for mark in self.marks.values()), 9)


@dataclass
class Result:
    """One student's result."""

    assignment: str
    student: str
    max_score: float
    language: str = "en"
    name: str = ""
    timestamp: datetime | None = None
    """When it was submitted, in UTC."""
    days_late: int = 0
    stale: bool = False
    """Whether `submitted/` holds work that has not been graded yet."""
    notebooks: list[NotebookResult] = field(default_factory=list)

    @property
    def marks(self) -> list[Mark]:
        return [mark for notebook in self.notebooks for mark in notebook.marks.values()]

    @property
    def status(self) -> Status:
        if self.stale or any(mark.open for mark in self.marks):
            return Status.REVIEW
        return Status.GRADED if self.notebooks else Status.MISSING

    @property
    def earned(self) -> float:
        """The sum of the marks, before the late penalty."""
        return round(sum(notebook.earned for notebook in self.notebooks), 9)

    @property
    def penalty(self) -> float:
        return round(sum(notebook.penalty for notebook in self.notebooks), 9)

    @property
    def score(self) -> float | None:
        """After the late penalty; provisional under review; None if nothing has a mark."""
        if self.status != Status.GRADED and all(mark.score is None for mark in self.marks):
            return None
        return round(self.earned - self.penalty, 9)

    @property
    def pending(self) -> list[str]:
        """The grade ids of the answers that are still to be marked by hand."""
        return [mark.grade_id for mark in self.marks if mark.open and not mark.causes]

    @property
    def causes(self) -> list[str]:
        """Why a person must look, pending marks apart."""
        stale = ["The submitted files have not been graded: run `hmmcourse grade`."] * self.stale
        causes = (cause for mark in self.marks if mark.open for cause in mark.causes)
        return stale + list(dict.fromkeys(causes))

    @property
    def comments(self) -> list[tuple[str, str]]:
        """Each comment typed in formgrader, after the grade id of its answer."""
        return [pair for notebook in self.notebooks for pair in notebook.comments.items()]

    @property
    def note(self) -> str:
        """For staff: the causes, the pending marks, the penalty and the repairs."""
        if self.status == Status.MISSING:
            return "Nothing was submitted."
        sentences = self.causes
        if self.pending:
            sentences.append(f"Pending a manual mark: {', '.join(self.pending)}.")
        if self.penalty:
            sentences.append(f"Late: {self.penalty:g} taken off {self.earned:g}.")
        notes = (note for notebook in self.notebooks for note in notebook.record.notes)
        return " ".join(dict.fromkeys([*sentences, *notes]))


def load_results(course: Course, assignment: str, student: str | None = None) -> list[Result]:
    """The result of everyone in the class, in order of id, or of one student alone."""
    course.notebooks(assignment)  # refuses an unknown name
    term, roster = load_term(course.root), load_roster(course.root, assignment)
    with course.transaction() as connection:
        points = _points(connection, assignment)
        names = _names(connection)
        rows = submitted_notebooks(connection, assignment, student)
        notebooks = _notebook_results(connection, assignment, student, rows, points)

    rows_of = defaultdict(list)
    for row in rows:
        rows_of[row.student].append(row)
    students = {student} if student else {*(roster or names), *course.submitters(assignment)}
    late_rule, max_score = LateRule(course, term, assignment), round(sum(points.values()), 9)
    results = []
    for who in sorted((students | rows_of.keys()) - course.excluded_students):
        result = Result(assignment, who, max_score, term.language, names.get(who, ""))
        for row in rows_of[who]:
            notebook = notebooks[row.id]
            result.notebooks.append(notebook)
            result.timestamp = row.timestamp
            due = row.duedate + row.extension if row.duedate and row.extension else row.duedate
            result.days_late, notebook.penalty = late_rule.apply(
                who, notebook.earned, row.timestamp, due
            )
        result.stale = _is_stale(course, result, roster.get(who, Person()))
        results.append(result)
    return results


def submitted_notebooks(
    connection: Connection, assignment: str, student: str | None = None
) -> list[Row]:
    """One row for each notebook of each submission, with our record of it if there is one."""
    query = _of_submissions(
        select(
            api.SubmittedNotebook.id,
            api.SubmittedAssignment.student_id.label("student"),
            api.SubmittedAssignment.timestamp,
            api.SubmittedAssignment.extension,
            api.SubmittedNotebook.late_submission_penalty,
            api.Assignment.duedate,
            api.Notebook.name,
            records.c.record,
        ).select_from(api.SubmittedNotebook),
        assignment,
        student,
    )
    query = query.join(api.Notebook, api.Notebook.id == api.SubmittedNotebook.notebook_id)
    query = query.outerjoin(records, records.c.notebook_id == api.SubmittedNotebook.id)
    return list(connection.execute(query.order_by(api.Notebook.name)))


def _of_submissions(query: Any, assignment: str, student: str | None) -> Any:
    query = query.join(api.SubmittedNotebook.assignment).join(api.SubmittedAssignment.assignment)
    query = query.where(api.Assignment.name == assignment)
    return query.where(api.SubmittedAssignment.student_id == student) if student else query


def _notebook_results(
    connection: Connection,
    assignment: str,
    student: str | None,
    rows: list[Row],
    points: dict[str, float],
) -> dict[str, NotebookResult]:
    def per_cell(kind: Any) -> Any:
        query = select(kind.__table__, api.BaseCell.name).select_from(kind)
        query = query.join(kind.cell).join(kind.notebook)
        return connection.execute(_of_submissions(query, assignment, student).order_by("name"))

    found = {row.id: NotebookResult(row.name, Record.from_json(row.record or {})) for row in rows}
    for grade in per_cell(api.Grade):
        notebook, by_hand = found[grade.notebook_id], grade.manual_score is not None
        score = grade.manual_score if by_hand else grade.auto_score
        is_open = score is None or (grade.needs_manual_grade and not by_hand)
        notebook.marks[grade.name] = Mark(
            notebook.name,
            grade.name,
            points[grade.cell_id],
            None if score is None else score + (grade.extra_credit or 0.0),
            by_hand,
            is_open,
            notebook.record.causes_of(grade.name) if is_open else [],
            notebook.record.facts.get(grade.name, {}),
        )
    for notebook in found.values():  # in the notebook's order, where our record gives it
        in_order = {
            id: notebook.marks[id] for id in notebook.record.answers if id in notebook.marks
        }
        notebook.marks = in_order | notebook.marks
    for comment in per_cell(api.Comment):
        if (comment.manual_comment or "").strip():
            found[comment.notebook_id].comments[comment.name] = comment.manual_comment
    return found


def _points(connection: Connection, assignment: str) -> dict[str, float]:
    """The points of each graded cell, by the cell's key."""
    points = {}
    for kind in (api.GradeCell, api.TaskCell):
        query = select(kind.id, kind.max_score).join(kind.notebook).join(api.Notebook.assignment)
        rows = connection.execute(query.where(api.Assignment.name == assignment))
        points.update({row.id: row.max_score for row in rows})
    return points


def _names(connection: Connection) -> dict[str, str]:
    first, last = (func.coalesce(n, "") for n in (api.Student.first_name, api.Student.last_name))
    rows = connection.execute(select(api.Student.id, first, last))
    return {student: " ".join(name).strip() for student, *name in rows}


def _is_stale(course: Course, result: Result, person: Person) -> bool:
    path = course.submitted(result.assignment, result.student)
    folder = read_folder(path, course.directory.ignore)
    if not result.notebooks:
        return folder.holds_work or bool(person.problem_with(folder.digest))
    graded = {notebook.record.files for notebook in result.notebooks}
    return folder.holds_work and not graded <= {folder.digest, ""}
