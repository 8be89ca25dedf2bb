"""Marks a notebook's declared exercises against the instructor's copy."""

from pathlib import Path

from nbformat import NotebookNode

from hmmcourse.exercises.outcome import NotebookMarks, RunCells


class Marker:
    """The marker of one notebook in `source/`. It holds the answer key."""

    notebook: NotebookNode
    """The instructor's copy, each declaration expanded into ordinary nbgrader cells."""
    points_ids: frozenset[str]
    """The grade ids of the points cells, which are scored here and never run."""
    runs_code: bool
    """Whether `mark` calls `run`."""
    fingerprint: str
    """Changes whenever the marks could: declarations, models, variants, secret."""
    secret_id: str | None
    """Names the secret behind the hidden inputs without revealing it. None if none is used."""

    @classmethod
    def load(cls, root: Path, source: Path) -> "Marker | None":
        """The marker of a source notebook of the course in `root`; None if it declares nothing."""
        return None

    def mark(self, submission: NotebookNode, run: RunCells) -> NotebookMarks:
        """Marks a submission whose cells carry their grade ids."""
        raise NotImplementedError
