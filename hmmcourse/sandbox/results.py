"""What a run may use, and what it gives back."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

MB = 2**20

Output = dict[str, Any]  # one entry of a code cell's "outputs", as nbformat 4 defines it


@dataclass(frozen=True)
class Limits:
    """What one notebook may use."""

    cell_seconds: float = 30
    notebook_seconds: float = 600
    memory_bytes: int = 2048 * MB
    disk_bytes: int = 256 * MB
    processes: int = 64  # threads count too
    text_bytes: int = 100_000  # of a cell's printed text; the rest is left out, at no cost in marks
    output_bytes: int = 20 * MB  # a cell that sends more is stopped; a notebook keeps no more


class Ending(StrEnum):
    OK = "ok"
    ERROR = "error"  # an exception, which includes sys.exit(), exit() and input()
    TIMEOUT = "timeout"
    CRASH = "crash"  # the process ended: os._exit(), a segmentation fault
    FLOOD = "flood"
    LIMIT = "limit"  # too much memory or disk, or too many processes
    NOT_RUN = "not run"  # the notebook's time was spent before this cell: no verdict on it


@dataclass(frozen=True)
class CellResult:
    """Unless the ending is OK, `outputs` holds an error output and `reason` says what happened."""

    outputs: list[Output]
    ending: Ending
    reason: str = ""
    value: str | None = None  # the text of the last expression, even if its display was hidden
