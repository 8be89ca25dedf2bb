"""Files about students that never enter the course's repository."""

from pathlib import Path


def write_private(root: Path, name: str, data: bytes) -> None:
    """Writes `private/<name>`, whole or not at all."""
    path = root / "private" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    # An ordinary nbgrader course has no rule of its own for this folder.
    (root / "private" / ".gitignore").write_text("*\n")
    draft = path.with_name(path.name + ".part")
    draft.write_bytes(data)
    draft.replace(path)
