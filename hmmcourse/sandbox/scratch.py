"""The folder in which a notebook runs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

WORK = "work"  # the current folder, with the notebook's files
HOME = "home"  # also for temporary files and caches

Files = Mapping[str, Path | bytes]


def create(base: Path, files: Files) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="run-", dir=base))
    (folder / WORK).mkdir()
    (folder / HOME).mkdir()
    for fonts in (base / HOME).glob("fontlist-*.json"):  # matplotlib takes seconds to make it
        (folder / HOME / fonts.name).symlink_to(fonts)
    for name, content in files.items():
        if os.path.isabs(name) or ".." in Path(name).parts:
            raise ValueError(f"{name!r} is not a name inside the notebook's folder")
        path = folder / WORK / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            shutil.copy(content, path)
            path.chmod(path.stat().st_mode & 0o777 | 0o600)
    return folder


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # folders without permissions, or nested without end
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], capture_output=True)
