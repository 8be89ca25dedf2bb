"""Writes a hand-in into `submitted/`. What it replaces is kept."""

import hashlib
import shutil
from datetime import UTC, datetime
from pathlib import Path

from hmmcourse.lms.arrange import Files
from hmmcourse.writing import write_whole


def digest(files: Files) -> str:
    total = hashlib.sha256()
    for path, data in sorted(files.items()):
        total.update(f"{path}\0{len(data)}\0".encode())
        total.update(data)
    return total.hexdigest()[:32]


def replace_folder(folder: Path, files: Files, earlier: Path) -> Path | None:
    """Makes `folder` hold these files alone. Gives the place, under `earlier`, of what it held."""
    draft = folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    for path, data in files.items():
        (draft / path).parent.mkdir(parents=True, exist_ok=True)
        (draft / path).write_bytes(data)
    version = put_away(folder, earlier)
    draft.rename(folder)
    return version


def put_away(folder: Path, earlier: Path) -> Path | None:
    """Moves a folder, if it exists, to the next free number under `earlier`."""
    if not folder.exists():
        return None
    earlier.mkdir(parents=True, exist_ok=True)
    numbers = (int(path.name) for path in earlier.iterdir() if path.name.isdecimal())
    version = earlier / str(max(numbers, default=0) + 1)
    shutil.move(folder, version)
    return version


def write_time(folder: Path, time: datetime) -> None:
    """The time of submission, as nbgrader's exchange writes it."""
    text = time.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S.%f UTC")
    write_whole(folder / "timestamp.txt", text.encode())
