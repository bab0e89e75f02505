"""A matplotlib backend whose show() puts figures in the cell, for the plain shell."""

from __future__ import annotations

from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase as FigureManager
from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas

from . import bundles

__all__ = ["FigureCanvas", "FigureManager", "show"]


def show(*, block: bool | None = None) -> None:
    try:
        for manager in Gcf.get_all_fig_managers():
            bundles.display(manager.canvas.figure)
    finally:
        Gcf.destroy_all()
