"""Pictures and widgets. matplotlib, networkx and ipywidgets load when they are first needed."""

from hmmlib.display.diagram import diagram
from hmmlib.display.network import unrolled
from hmmlib.display.picture import COLOURS, Picture, figure, plot
from hmmlib.display.sequences import read_sequence
from hmmlib.display.trellis import trellis
from hmmlib.display.widgets import explore, stepper

__all__ = [
    "COLOURS",
    "Picture",
    "diagram",
    "explore",
    "figure",
    "plot",
    "read_sequence",
    "stepper",
    "trellis",
    "unrolled",
]
