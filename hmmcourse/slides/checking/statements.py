"""Find statements such as α(0,2) = 0.1 × (0.3 × 0.45 + 0.4 × 0.1) = 0.0175 in running text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from hmmcourse.slides.checking.references import Quantity, References
from hmmcourse.slides.numbers import NoSuchNumber
from hmmlib.tables.expressions import Operation

MOST_DEPTH = 20
NUMBER = re.compile(
    r"""(?P<fraction>\d{1,9}/[1-9]\d{0,8})(?![.,]?\d)
    | (?P<digits>\d{0,9}\.\d{1,60} | \d{1,9},\d{1,60}(?!\.?\d) | \d{1,9})(?!\d)
    (?: (?:[eE](?=[-+]?\d) | \ ?[×x*·.]\ ?10\ ?(?:\^\ ?|(?=-\d))) (?P<bracket>\()?
        (?P<power>[-+]?\d{1,3})(?(bracket)\)) )?
    (?P<percent>\ ?%)?""",
    re.VERBOSE | re.ASCII,
)
SIGN = re.compile(
    r"""(?P<relation>~=|[=≈~]) | (?P<times>[×*·]|x(?![^\W\d])) | (?P<max>max(?![^\W\d_ijk]))
    | (?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<comma>[,;]) | (?P<plus>\+) | (?P<over>/)
    | (?P<minus>[-^]) | (?P<lines>\n(?:\ ?\n)+) | (?P<line>\n)
    | (?P<vague>\.\.\.|_?[ijk]\b|[Σ\ue000-\uf8ff]|(?:log|ln)\b)
    | (?P<word>\w+|\S)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Printed:
    """A number as it stands on the slide. Its last digit tells how precise it claims to be."""

    text: str
    value: Fraction
    places: int  # 0 for a whole number or a fraction, which must be exact
    figures: int
    position: int

    @classmethod
    def of(cls, match: re.Match[str]) -> "Printed":
        if match["fraction"]:
            return cls(match[0], Fraction(match[0]), 0, 1, match.start())
        power = int(match["power"] or 0) - 2 * bool(match["percent"])
        decimal = Decimal(f"{match['digits'].replace(',', '.')}e{power}")
        _, digits, exponent = decimal.as_tuple()
        return cls(match[0], Fraction(decimal), -int(exponent), len(digits), match.start())

    @property
    def unit(self) -> Fraction:
        """What 1 is worth in the last place."""
        return Fraction(10) ** -self.places

    @property
    def looks_like_probability(self) -> bool:
        return self.places > 0 and self.value <= 1


@dataclass(frozen=True)
class Token:
    kind: str
    start: int
    end: int
    meaning: Printed | Quantity | None = None


@dataclass(frozen=True)
class Member:
    """What stands between two = signs. None in its tree is something that has no known value."""

    tree: Any
    text: str
    position: int


def tokens(text: str, references: References) -> list[Token]:
    found, position = [], 0
    while position < len(text):
        if text[position] in "αβπPp" and (reference := references.at(text, position)):
            token = Token("reference", position, *reference)
        elif number := NUMBER.match(text, position):
            token = Token("number", *number.span(), Printed.of(number))
        elif sign := SIGN.match(text, position):
            token = Token(str(sign.lastgroup), *sign.span())
        else:
            position += 1
            continue
        found.append(token)
        position = token.end
    return [token for at, token in enumerate(found) if not _joins_lines(found, at)]


def _joins_lines(found: list[Token], at: int) -> bool:
    """A statement goes on to the next line if that starts with a sign, or this ends with one."""
    if found[at].kind not in ("line", "lines") or not 0 < at < len(found) - 1:
        return False
    ends = found[at].kind == "line" and found[at - 1].kind in ("relation", "plus", "times", "over")
    return ends or found[at + 1].kind in ("relation", "plus")


class _NoExpression(Exception):
    pass


class Parser:
    """Reads the longest expression at each place, since prose may follow with no full stop."""

    def __init__(self, text: str, found: list[Token], subject: Quantity | None = None) -> None:
        """A table's cell has a `subject`, and is read as if it started with "subject ="."""
        if subject:
            start = [Token("reference", 0, 0, subject), Token("relation", 0, 0)]
            found = start + found[bool(found) and found[0].kind == "relation" :]
        self.text, self.tokens = text, [*found, *[Token("end", len(text), len(text))] * 2]
        self.at = 0
        self.subject: Any = None
        self.dead_ends: set[int] = set()

    def statements(self) -> Iterator[list[Member]]:
        while self._kind() != "end":
            self.subject = None
            members: list[Member] = []
            start = self.at
            try:
                while not members or self._take("relation"):
                    members.append(self._member())
                    self.subject = members[0].tree
            except _NoExpression:
                self.at = self.at if members else start + 1
            if len(members) > 1:
                yield members

    def _kind(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead].kind

    def _take(self, *kinds: str) -> str:
        kind = self._kind() if self._kind() in kinds else ""
        self.at += bool(kind)
        return kind

    def _member(self) -> Member:
        start = self.tokens[self.at].start
        tree = self._sum(0)
        return Member(
            tree, " ".join(self.text[start : self.tokens[self.at - 1].end].split()), start
        )

    def _sum(self, depth: int) -> Any:
        terms = [self._product(depth)]
        while self._kind() in ("plus", "minus"):
            start, sign = self.at, self._take("plus", "minus")
            try:
                term = self._product(depth)
            except _NoExpression:
                self.at = start
                break
            terms += [term] if sign == "plus" else [term, None]
        return terms[0] if len(terms) == 1 else Operation("+", tuple(terms))

    def _product(self, depth: int) -> Any:
        factors = [self._factor(depth)]
        while True:
            start, sign = self.at, self._take("times", "over")
            try:
                if not sign and not self._multiplies(factors[-1]):
                    raise _NoExpression
                factor = self._factor(depth)
            except _NoExpression:
                self.at = start
                return factors[0] if len(factors) == 1 else Operation("×", tuple(factors))
            factors.append(
                Operation("/", (Operation("×", ()), factor)) if sign == "over" else factor
            )

    def _multiplies(self, last: Any) -> bool:
        """Whether what follows with no sign is a factor, and not the start of something else."""
        if self._kind() in ("number", "vague"):
            return self._kind() == "vague" and self.tokens[self.at - 1].kind != "number"
        starts_statement = self._kind() == "reference" and self._kind(1) == "relation"
        if self.tokens[self.at - 1].kind != "number" or not starts_statement:
            return True
        # α(0,1) = 0.9 P(H1=0) = 0.45 is one statement, and α(0,1) = 0.45 α(1,1) = 0.1 is two.
        following = self.tokens[self.at].meaning
        if not isinstance(self.subject, Quantity) or not isinstance(following, Quantity):
            return False
        try:
            factor, wanted = following.value, self.subject.value
        except NoSuchNumber:
            return False
        is_product = isinstance(last, Printed) and abs(last.value * factor - wanted) < wanted / 100
        return is_product and factor != 1

    def _factor(self, depth: int) -> Any:
        start = self.at
        if depth > MOST_DEPTH or start in self.dead_ends:
            raise _NoExpression
        if self._take("number", "reference", "vague"):
            return self.tokens[start].meaning
        is_max = self._take("max")
        if is_max and self._kind() != "open":
            return None
        try:
            if not self._take("open"):
                raise _NoExpression
            terms = [self._sum(depth + 1)]
            while is_max and self._take("comma"):
                terms.append(self._sum(depth + 1))
            if not self._take("close"):
                raise _NoExpression
        except _NoExpression:
            self.dead_ends.add(start)
            raise
        return Operation("max", tuple(terms))
