"""Text fields for a model's probabilities. They are text, since a number field reads 0,45 as 45."""

from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from html import escape

import ipywidgets

from hmmlib.hmm import HMM
from hmmlib.models.parameters import Parameters
from hmmlib.numerals import NumberFormat, UnreadableNumber, read_number
from hmmlib.tables.expressions import Parameter
from hmmlib.words import say

IN_USE = "rgba(0,140,230,.25)"  # translucent, so that it suits both themes


class Row:
    """The fields of one distribution. The one left alone longest keeps their sum at 1."""

    def __init__(
        self, values: Sequence[Fraction], style: NumberFormat, changed: Callable[[], None]
    ) -> None:
        self.style, self.changed, self.balancing = style, changed, False
        self.fields = [
            ipywidgets.Text(self.written(value), continuous_update=False, layout={"width": "5em"})
            for value in values
        ]
        self.oldest_first = self.fields[::-1]
        for field in self.fields:
            field.observe(self.edited, "value")

    def written(self, value: Fraction) -> str:
        return self.style(value) if self.style.is_exact(value) else str(value)

    def edited(self, change: dict) -> None:
        if self.balancing:
            return
        self.oldest_first.remove(change["owner"])
        self.balance(self.oldest_first)
        self.oldest_first.append(change["owner"])
        self.changed()

    def balance(self, others: list[ipywidgets.Text]) -> None:
        try:
            values = {field: read_number(field.value) for field in self.fields}
        except UnreadableNumber:
            return  # the model's own error will name the field
        excess = sum(values.values()) - 1
        if any(not 0 <= value <= 1 for value in values.values()):
            return
        self.balancing = True
        for field in others:
            if taken := min(excess, values[field]):
                field.value = self.written(values[field] - taken)
                excess -= taken
        self.balancing = False


class Editor(ipywidgets.HBox):
    """A model's three tables, side by side."""

    def __init__(self, model: HMM, changed: Callable[[], None], language: str) -> None:
        self.original = given = model.parameters
        start = "prior" if given.prior else "initial"
        tables = {
            start: ([None], given.states),
            "transition": (given.states, given.states),
            "emission": (given.states, given.symbols),
        }
        self.rows: dict[str, list[Row]] = {}
        self.fields: dict[tuple[str, str | None, str], ipywidgets.Text] = {}
        boxes = []
        for name, (labels, outcomes) in tables.items():
            values = getattr(given, name).exact.reshape(len(labels), -1)
            self.rows[name] = [Row(row, NumberFormat.of(language), changed) for row in values]
            cells = [heading(text) for text in ["", *outcomes]]
            for state, row in zip(labels, self.rows[name], strict=True):
                cells += [heading(state or ""), *row.fields]
                for outcome, field in zip(outcomes, row.fields, strict=True):
                    field.placeholder = f"P({outcome} | {state})" if state else f"P({outcome})"
                    self.fields[name, state, outcome] = field
            columns = {"grid_template_columns": f"repeat({len(outcomes) + 1}, max-content)"}
            parts = [
                heading(say(f"tables.{name}", language)),
                ipywidgets.GridBox(cells, layout=columns),
            ]
            boxes.append(ipywidgets.VBox(parts, layout={"margin": "0 2em 0 0"}))
        super().__init__(boxes, layout={"flex_flow": "row wrap"})

    def model(self) -> HMM:
        """The model as typed. A ValueError says which field is wrong."""
        (start,), transition, emission = (
            [[field.value for field in row.fields] for row in rows] for rows in self.rows.values()
        )
        names = self.original.states, self.original.symbols
        is_prior = "prior" in self.rows
        return HMM.of(
            Parameters.check(start, transition, emission, *names, start_is_prior=is_prior)
        )

    def highlight(self, parameters: Collection[Parameter]) -> None:
        used = {parameter[:3] for parameter in parameters}
        for key, field in self.fields.items():
            field.style.background = IN_USE if key in used else None


def heading(text: str) -> ipywidgets.HTML:
    return ipywidgets.HTML(f'<b class="mathjax_ignore">{escape(text)}</b>')
