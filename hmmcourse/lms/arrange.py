"""Finds the assignment's notebooks among a student's files, and gives them their names."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from hmmcourse.lms.archive import Unpacked
from hmmcourse.roster import folded

Files = dict[PurePosixPath, bytes]

NOTEBOOK = re.compile(r"(?i)\.ipynb(\.txt|\.json|\.ipynb)?$")
COPY_MARKS = re.compile(r"(\(\d+\)|-\d+|-copy\d*)+$")
GRADE_ID = re.compile(rb'"grade_id":\s*"([^"]*)"')


@dataclass(frozen=True)
class Expected:
    """What an assignment looks like when it is handed out."""

    notebooks: dict[str, bytes]
    """The released notebooks, by file name."""
    others: frozenset[str]
    """The folded stems of the other assignments' notebooks."""

    @classmethod
    def of(cls, source: Path, release: Path, others: list[Path]) -> "Expected":
        paths = {path.name: path for folder in (source, release) for path in folder.glob("*.ipynb")}
        notebooks = {name: path.read_bytes() for name, path in sorted(paths.items())}
        return cls(notebooks, frozenset(_stem(path.name) for path in others))

    @cached_property
    def _grade_ids(self) -> dict[str, set[bytes]]:
        return {name: set(GRADE_ID.findall(data)) for name, data in self.notebooks.items()}

    def meant(self, file_name: str, data: bytes) -> str | None:
        """Which of the notebooks a file is: by its name, or else by its cells."""
        stem = _stem(file_name)
        stems = (stem, COPY_MARKS.sub("", stem))
        for spelling in stems:
            for name in self.notebooks:
                if _stem(name) == spelling:
                    return name
        if self.others.intersection(stems):
            return None
        found = set(GRADE_ID.findall(data))
        alike = [n for n, ids in self._grade_ids.items() if len(ids & found) > len(ids | found) / 2]
        return alike[0] if len(alike) == 1 else None


def arrange(files: Files, expected: Expected) -> tuple[Files, list[str]]:
    """The files as `submitted/` holds them, and what a person must look at. Nothing is dropped."""
    notebooks = [path for path in files if NOTEBOOK.search(path.name)]
    meant = {path: expected.meant(path.name, files[path]) for path in notebooks}
    strays = [path for path, name in meant.items() if name is None]
    chosen: dict[PurePosixPath, str] = {}
    problems = []
    for name, blank in expected.notebooks.items():
        versions = _versions([path for path in notebooks if meant[path] == name], files, blank)
        if not versions:
            problems.append(f"there is no {name}, only: {_listed(list(files))}")
            continue
        best = versions[0] if len(versions) == 1 else _fullest(versions, files, name, blank)
        chosen[best] = name
        if len(versions) > 1:
            problems.append(f"{len(versions)} versions of {name}: {_listed(versions)}; took {best}")
        elif not _looks_like_json(files[best]):
            problems.append(f"{best} is not a notebook inside")
        elif strays and _cells(files[best]) == _cells(blank):
            problems.append(f"{name} is blank; the work may be in: {_listed(strays)}")

    arranged = Unpacked()
    home = next(iter(chosen), PurePosixPath()).parent
    for path, name in chosen.items():
        arranged.keep(PurePosixPath(name), files[path])
    for path, data in files.items():
        if path not in chosen:
            place = path.relative_to(home) if home in path.parents else path
            # At the top, a timestamp.txt of theirs would be believed and a second version marked.
            aside = str(place).casefold() == "timestamp.txt" or meant.get(path) is not None
            arranged.keep("other" / place if aside else place, data)
    return arranged.files, problems


def _versions(paths: list[PurePosixPath], files: Files, blank: bytes) -> list[PurePosixPath]:
    """The notebooks that differ in what was typed. An untouched one counts only when alone."""
    if len(paths) < 2:
        return paths
    distinct = {_cells(files[path]): path for path in reversed(paths)}
    if len(distinct) > 1:
        distinct.pop(_cells(blank), None)
    return [path for path in paths if path in distinct.values()]


def _fullest(paths: list[PurePosixPath], files: Files, name: str, blank: bytes) -> PurePosixPath:
    """The version with most cells typed in, then the one with the right name, then the last."""
    given = set(_cells(blank))
    return max(reversed(paths), key=lambda p: (len(set(_cells(files[p])) - given), p.name == name))


def _cells(data: bytes) -> tuple[str | bytes, ...]:
    try:
        return tuple("".join(cell["source"]) for cell in json.loads(data)["cells"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return (data,)


def _looks_like_json(data: bytes) -> bool:
    return data[:1000].lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith(b"{")


def _stem(file_name: str) -> str:
    return folded(NOTEBOOK.sub("", file_name))


def _listed(paths: list[PurePosixPath], most: int = 5) -> str:
    more = f" and {len(paths) - most} more" if len(paths) > most else ""
    return ", ".join(map(str, paths[:most])) + more if paths else "no readable file"
