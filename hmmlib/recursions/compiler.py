"""Compiles the tasks with numba, once for each number of states and kind of number.

Knowing the number of states lets the compiler unroll the loops and keep messages in registers.
Importing this module imports numba, so it is put off until some job is long enough to repay it.
"""

import hashlib
import operator
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import lower_builtin, overload, register_jitable, type_callable

from hmmlib.recursions import loops, messages, tasks, wide

OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},  # infinities and NaN keep their meaning
    "_nrt": False,  # nothing is allocated, and counting references costs more than a small step
}
INLINED: Any = {**OPTIONS, "forceinline": True}
WIDE = numba.typeof(wide.Wide(0.0, 0.0))
SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


class Variant:
    """A task for one set of argument types."""

    def __init__(self, task: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        self.signature = tuple(map(type_of, arguments))
        self.states = arguments[0].size if isinstance(arguments[0], messages.Model) else 0
        # numba names its cache files after the function, and only notices changes to that
        # function's own file. With a name for each variant of each source, no code is ever stale,
        # and processes that compile different variants at once never share a file.
        digest = hashlib.sha256(SOURCE + str(self.signature).encode()).hexdigest()[:16]
        copy = FunctionType(task.__code__, task.__globals__)
        copy.__qualname__ = self.name = f"{task.__name__}_{digest}"
        try:
            self.dispatcher = numba.njit(nogil=True, cache=True, **OPTIONS)(copy)
        except RuntimeError:  # neither the install nor the user's cache folder can be written
            self.dispatcher = numba.njit(nogil=True, **OPTIONS)(copy)

    def is_cached(self) -> bool:
        folder = self.dispatcher.stats.cache_path
        return bool(folder) and any(Path(folder).glob(f"*{self.name}*"))

    def compiled(self) -> Callable[..., None]:
        """The machine code. It does not check the types of its arguments."""
        # Loops over a few dozen states are unrolled whole, and then only SLP can vectorise them.
        config: Any = numba.config
        usual, config.SLP_VECTORIZE = config.SLP_VECTORIZE, self.states > loops.FEW_STATES
        try:
            return self.dispatcher.compile(self.signature)
        finally:
            config.SLP_VECTORIZE = usual


def type_of(value: Any) -> types.Type:
    if isinstance(value, messages.Model):
        return types.NamedTuple([types.literal(value.size), *map(type_of, value[1:])], type(value))
    if isinstance(value, tasks.Batch):
        return types.NamedTuple(list(map(type_of, value)), type(value))
    if isinstance(value, np.ndarray):
        number = WIDE if value.dtype == wide.WIDE else numba.from_dtype(value.dtype)
        return types.Array(number, value.ndim, "C")
    return numba.typeof(value)


def field(model: types.NamedTuple, name: str) -> Any:
    return model[model.fields.index(name)]


@type_callable(messages.vector)
def type_vector(context: Any) -> Callable[[types.NamedTuple], types.Type]:
    return lambda model: types.CPointer(field(model, "zero"))


@lower_builtin(messages.vector, types.BaseNamedTuple)
def stack_vector(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A message lives on the stack, where the compiler knows that no table overlaps it."""
    number = context.get_data_type(signature.return_type.dtype)
    with builder.goto_entry_block():
        memory = builder.alloca(number, field(signature.args[0], "size").literal_value)
    memory.align = 64
    return memory


def compile_operator(operation: Any, method: Callable[..., wide.Wide]) -> None:
    @overload(operation, strict=False, jit_options=INLINED)
    def for_wide(self: types.Type, other: types.Type) -> Callable[..., wide.Wide] | None:
        return method if self == other == WIDE else None


for name in ("add", "iadd", "mul", "imul", "truediv"):
    compile_operator(getattr(operator, name), getattr(wide.Wide, f"__{name.lstrip('i')}__"))
for step in (
    *(messages.span, messages.fill, messages.store, messages.larger, messages.too_small),
    *(messages.rescale, loops.multiply, loops.first_best, loops.smooth, wide.carry),
):
    register_jitable(**INLINED)(step)
for loop in (loops.forward, loops.backward, loops.viterbi, loops.backtrack, tasks.smoothing):
    register_jitable(**OPTIONS)(loop)
