"""Pictures and widgets. matplotlib, networkx and ipywidgets load when they are first needed."""

from hmmlib.display.explore import explore
from hmmlib.display.network import unrolled
from hmmlib.display.picture import COLOURS, Picture, figure, plot

__all__ = ["COLOURS", "Picture", "explore", "figure", "plot", "unrolled"]
