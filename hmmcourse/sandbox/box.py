"""The grader's side of the sandbox."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self

from hmmcourse.sandbox.results import CellResult, Limits


def why_unavailable() -> str | None:
    return None


class Sandbox:
    def __init__(
        self,
        limits: Limits | None = None,
        *,
        isolate: bool = True,
        hidden: Iterable[Path] = (),
        preload: Iterable[str] = (),
    ) -> None:
        self.limits = limits or Limits()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def run(
        self,
        cells: Sequence[str],
        files: Mapping[str, Path | bytes] | None = None,
        *,
        hide_hmmlib: bool = False,
    ) -> list[CellResult]:
        raise NotImplementedError
