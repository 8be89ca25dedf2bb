"""What one plain test cell earns, from how it ran."""

import math
import re
from dataclasses import dataclass

from hmmcourse.sandbox import CellResult, Ending

NUMPY_VALUE = re.compile(r"(?:np\.\w+|array)\(([^,()]+)(?:, dtype=\w+)?\)")
FALSE = ("False", "np.False_", "array(False)")
WARNING = re.compile(r"^.+:\d+: \w*Warning: .*(?:(?:\n.*){0,30}?\n  .*)?", re.MULTILINE)
REPORTS_ON_STDERR = re.compile(r"\bstderr\b|\bwarn(ing)?\(|\b(logging|logger|log)\.error\(")


@dataclass(frozen=True)
class Verdict:
    """Its sentences have a {} for the cell's name."""

    score: float | None
    note: str = ""
    """Where stock nbgrader would give another score."""
    cause: str = ""


def judge(source: str, points: float, result: CellResult, ignored: str = "") -> Verdict:
    """`ignored` is nbgrader's pattern for text on stderr that costs nothing."""
    if result.ending == Ending.NOT_RUN:
        return Verdict(None, cause="The notebook's time ran out before {} was run.")
    if result.ending != Ending.OK:
        return Verdict(0.0)
    verdict = _by_value(result.value, points)
    texts = [output["text"] for output in result.outputs if output.get("name") == "stderr"]
    stderr = "".join(text for text in texts if not (ignored and re.search(ignored, text)))
    if not stderr or not verdict.score:
        return verdict
    if REPORTS_ON_STDERR.search(source):  # nbgrader's rule, which this test may count on
        return Verdict(0.0, cause="{} wrote to stderr, which may be how that test fails.")
    if WARNING.sub("", stderr).strip():
        return Verdict(verdict.score, cause="{} passed, but wrote to stderr; nbgrader gives 0.")
    note = f"{verdict.note} {{}} passed with a warning; nbgrader gives 0."
    return Verdict(verdict.score, note.strip(), verdict.cause)


def _by_value(value: str | None, points: float) -> Verdict:
    """A test that ends in a number earns that number."""
    if value is None or points == 0:
        if value and (_number(value) or 0) > 0:
            return Verdict(0.0, "{} is worth 0 and ends in a number; nbgrader stops there.")
        return Verdict(points)
    numpy_value = NUMPY_VALUE.fullmatch(value)
    number = _number(numpy_value[1] if numpy_value else value)
    if value in FALSE or (number is not None and math.isnan(number)):
        return Verdict(0.0, f"{{}} ends in {value} and earns 0; nbgrader gives full marks.")
    if number is None or math.isclose(number, points):
        return Verdict(points)
    if not 0 <= number <= points:
        return Verdict(None, cause=f"{{}} ends in {value}, which is no score out of {points:g}.")
    if numpy_value:
        return Verdict(number, f"{{}} ends in {value} and earns that; nbgrader gives full marks.")
    return Verdict(number)


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
