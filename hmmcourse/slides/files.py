"""The files that the slide commands are given."""

from pathlib import Path

from bs4 import UnicodeDammit

from hmmcourse.errors import CourseError

MOST_TEXT_BYTES = 5_000_000
ALIASES = {".markdown": ".md", ".qmd": ".md", ".rmd": ".md", ".ltx": ".tex"}


def deck_format(path: Path, formats: list[str]) -> str:
    kind = ALIASES.get(path.suffix.lower(), path.suffix.lower())
    if kind not in formats:
        raise CourseError(f"{path.name}: save the deck as one of {', '.join(formats)}.")
    return kind


def read_text(path: Path) -> tuple[str, str]:
    """A text file's contents, with its line ends as they are, and its encoding."""
    if not path.stat().st_size:
        raise CourseError(f"{path.name} is empty.")
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise CourseError(f"{path.name} is larger than 5 MB, which is the limit for a text deck.")
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise CourseError(f"{path.name} is not a text file. Save it as UTF-8 text.")
    return text, decoded.original_encoding or "utf-8"


def refuse_to_overwrite(source: Path, target: Path) -> None:
    if target.exists() and target.samefile(source):
        raise CourseError(f"That would overwrite {source.name}. Give another --out.")


def write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise CourseError(
            f"Cannot write {path}: {error.strerror}. If another program has it open, close it."
        ) from None
