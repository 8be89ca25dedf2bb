"""CSV files for a spreadsheet or an LMS to open."""

import csv
import io
from collections.abc import Iterable, Sequence


def csv_bytes(
    rows: Iterable[Sequence[str]], separator: str = ",", newline: str = "\r\n", bom: bool = False
) -> bytes:
    text = io.StringIO()
    for row in rows:
        # The writer quotes only those line breaks that are in its own terminator.
        csv.writer(text, delimiter=separator, lineterminator="\r\n").writerow(row)
        text.seek(text.tell() - 2)
        text.truncate()
        text.write(newline)
    return text.getvalue().encode("utf-8-sig" if bom else "utf-8", errors="replace")


def inert(text: str) -> str:
    """A text that no spreadsheet takes for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
