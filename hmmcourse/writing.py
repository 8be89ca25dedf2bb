"""Writes files whole or not at all, and keeps those about students out of the repository."""

from pathlib import Path


def write_whole(path: Path, data: bytes) -> None:
    """Replaces a file in one step, even one that nbgrader left read-only."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def private_folder(root: Path) -> Path:
    """The course's `private/`. It ignores itself in Git, as an ordinary course has no such rule."""
    folder = root / "private"
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
    return folder
