"""A widget made from a function."""

import inspect
from collections.abc import Callable
from typing import Any


def explore(function: Callable[..., object], **choices: Any) -> Any:
    """Give each named argument a control, and show what the function returns as they move.

    (low, high, step) or a list of numbers makes a slider, a list of strings a menu, a string a text
    field and a bool a checkbox. Sliders and menus start at the argument's default. The function
    returns a picture, a table, a string or a tuple of them; a ValueError is shown as a message.
    """
    from hmmlib.display.panel import Panel, control

    defaults = {
        name: parameter.default
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.default is not parameter.empty
    }
    controls = {name: control(name, choices[name], defaults.get(name)) for name in choices}
    panel = Panel(
        controls.values(),
        lambda: function(**{name: widget.value for name, widget in controls.items()}),
        "en",
    )
    for widget in controls.values():
        widget.observe(panel.redraw, "value")
    return panel
