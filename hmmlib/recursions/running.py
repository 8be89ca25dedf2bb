"""Runs a task in plain Python until compiling it is the quicker way."""

import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from hmmlib.recursions.messages import Array, Model
from hmmlib.recursions.tasks import Batch
from hmmlib.recursions.wide import WIDE, Wide

Task = Callable[..., None]
Item = TypeVar("Item")
Result = TypeVar("Result")

# Rough costs in seconds. They decide how a job is run, never what it returns.
IMPORT_SECONDS = 0.4
COMPILE_SECONDS = 1.2
NOTICEABLE_SECONDS = 0.002
EXPECTED_REPEATS = 20

compiled: dict[Hashable, Task] = {}
_patience: dict[Hashable, float] = {}
_spent: defaultdict[Hashable, float] = defaultdict(float)
_deciding = threading.Lock()


def run(task: Task, arguments: tuple[Any, ...], seconds: float) -> None:
    """Runs a task on contiguous arrays. `seconds` is about how long plain Python would take."""
    key = (task, *map(_kind, arguments))
    if key not in compiled:
        with _deciding:
            if key not in compiled:
                _consider_compiling(key, task, arguments, seconds)
    if key in compiled:
        compiled[key](*arguments)
    else:
        interpret(task, arguments)


def _consider_compiling(
    key: Hashable, task: Task, arguments: tuple[Any, ...], seconds: float
) -> None:
    cost = _spent[key] + seconds
    # A slow job that has come twice will probably come often.
    _spent[key] += seconds * (EXPECTED_REPEATS if seconds > NOTICEABLE_SECONDS else 1)
    imported = "hmmlib.recursions.compiler" in sys.modules
    if cost <= _patience.get(key, NOTICEABLE_SECONDS if imported else IMPORT_SECONDS):
        return
    from hmmlib.recursions.compiler import Variant

    variant = Variant(task, arguments)
    if cost > COMPILE_SECONDS or variant.is_cached():
        compiled[key] = variant.compiled()
    else:
        _patience[key] = COMPILE_SECONDS


def _kind(value: Any) -> Any:
    """All that compiled code assumes about an argument."""
    if isinstance(value, np.ndarray):
        return value.dtype
    if isinstance(value, Model):
        return value.size, value.initial.dtype, value.successors is None
    return value.codes.dtype if isinstance(value, Batch) else type(value)


def interpret(task: Task, arguments: tuple[Any, ...]) -> None:
    """Runs a task as it stands, on Python's own numbers, which are quicker here than numpy's."""
    copies: list[tuple[Array, Array]] = []

    def plain(value: Any, written: bool = True) -> Any:
        if isinstance(value, Model | Batch):
            return type(value)(*(plain(part, isinstance(value, Batch)) for part in value))
        if not isinstance(value, np.ndarray) or value.dtype.kind not in "fV":
            return value
        if value.dtype == WIDE:
            numbers = np.fromiter(map(Wide._make, value.ravel().tolist()), object, value.size)
            copy = numbers.reshape(value.shape)
        else:
            copy = value.astype(object)
        if written:
            copies.append((value, copy))
        return copy

    task(*map(plain, arguments))
    for array, copy in copies:
        array[...] = copy


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map`, on every core. The threads end with it, so the process can safely fork later."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = min(len(items), cores or 1)
    if threads == 1:
        yield from map(work, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    # This thread takes its share too, which saves starting one and waking up for each result.
    with ThreadPoolExecutor(threads - 1) as pool:
        others = {i: pool.submit(work, item) for i, item in enumerate(items) if i % threads}
        try:
            for i, item in enumerate(items):
                yield others.pop(i).result() if i in others else work(item)
        finally:
            pool.shutdown(cancel_futures=True)
