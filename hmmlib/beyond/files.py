"""Reads the model files whose `kind` is "kalman" or "network"."""

from collections.abc import Sequence
from typing import Any

from hmmlib.beyond.kalman import Kalman
from hmmlib.beyond.network import Network
from hmmlib.beyond.variables import Variable
from hmmlib.errors import ModelError
from hmmlib.models.files import Document, check_keys, named_row, named_rows, section
from hmmlib.numerals import UnreadableNumber, read_number

COMMON = ("kind", "title", "observations")
OWN_KEYS = {"kind", "initial_mean", "variables"}
"""A file with one of these is not an HMM or a Markov chain."""


def from_document(document: Document) -> Kalman | Network:
    kind = str(document.get("kind", "")).strip().lower()
    if kind == "kalman":
        return read_kalman(document)
    if kind == "network":
        return read_network(document)
    problem = f"unknown kind {kind!r}" if kind else "the kind of model is missing"
    raise ModelError(
        f'{problem}. Start the file with kind = "kalman" or kind = "network". '
        "An HMM or a Markov chain has no kind."
    )


def read_kalman(document: Document) -> Kalman:
    tables = "initial_mean initial_covariance transition transition_noise sensor sensor_noise"
    check_keys(document, (*COMMON, *tables.split()))
    states, sensors = list(section(document, "initial_mean")), list(section(document, "sensor"))

    def matrix(key: str, rows: Sequence[str], columns: Sequence[str]) -> list[list[float]]:
        return [_numbers(row, key) for row in named_rows(document, key, rows, columns)]

    def covariance(key: str, names: Sequence[str]) -> list[list[float]]:
        given = section(document, key)
        named_row(given, names, f"[{key}]")
        for name in [name for name in names if name not in given][:1]:
            raise ModelError(f"[{key}] gives no variance for {name}. If it is 0, say so.")
        # `x = 4` is short for `x = { x = 4 }`.
        rows = {n: row if isinstance(row, dict) else {n: row} for n, row in given.items()}
        return [_numbers(row, key) for row in named_rows({key: rows}, key, names, names)]

    return Kalman(
        _numbers(list(section(document, "initial_mean").values()), "initial_mean"),
        covariance("initial_covariance", states),
        matrix("transition", states, states),
        covariance("transition_noise", states),
        matrix("sensor", sensors, states),
        covariance("sensor_noise", sensors),
        states,
        sensors,
        title=str(document.get("title", "")),
        observations=document.get("observations"),
    )


def _numbers(row: Sequence[Any], key: str) -> list[float]:
    numbers = []
    for entry in row:
        try:
            numbers.append(float(entry if type(entry) in (int, float) else read_number(str(entry))))
        except (UnreadableNumber, OverflowError):
            raise ModelError(f"[{key}] has {entry!r:.40}, which is not a number.") from None
    return numbers


def read_network(document: Document) -> Network:
    check_keys(document, (*COMMON, "observed", "variables"))
    declared, variables = section(document, "variables"), []
    for name in declared:
        fields = section(declared, name, f"[variables.{name}]")
        try:
            check_keys(fields, ("values", "parents", "table", "initial", "second"))
        except ModelError as error:
            raise ModelError(f"in [variables.{name}]: {error}") from None
        if not isinstance(fields.get("values"), list):
            raise ModelError(f'{name} needs a list of values, such as ["rain", "dry"].')
        variables.append(Variable(name, **fields))
    return Network(
        variables,
        document.get("observed", ()),
        title=str(document.get("title", "")),
        observations=document.get("observations"),
    )
