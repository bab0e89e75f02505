"""Audits and plots AnnData without copying or changing it.

This package is part of omicos, whose kernels have it built in. A copy beside a
notebook lets the same code run anywhere else.
"""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Refused(ValueError):
    """The data or the settings do not allow what was asked."""


def audit(adata: Any, variable: str = "adata", most: int = 100) -> None:
    """Print an AnnData's metadata as JSON, with at most that many items in each list."""
    from .live import Live

    print(json.dumps({"variable": variable, **Live(adata).audit(most)}))


def plot(data: Any, plot: str = "embedding", *, receipt_for: str = "", **settings: Any) -> None:
    """Show an embedding, distribution, dotplot, boxplot or violin of an AnnData or a file.

    embedding, axes       a key of obsm, and two of its columns: (0, 1)
    color, field          "obs" and a column, or "feature" and an ID
    source, layer         where features are read: "X", "raw", or "layer" and its name
    features, threshold   a dotplot's IDs, and the value that a cell must exceed: 0
    group_by              the obs column that groups a dotplot, boxplot or violin
    max_points, seed      the sample: 5000 cells, or None for all; 0
    modality              the part of an .h5mu file
    receipt_for           the variable's name, to print the plot's numbers as JSON
    """
    from matplotlib import pyplot

    from .measure import Settings, measure

    asked = Settings(plot, **settings)
    if isinstance(data, (str, os.PathLike)):
        from .hdf5 import reading
        from .stored import dataset_in

        with reading(os.fspath(data)) as file:
            receipt, draw = measure(dataset_in(file, asked.modality), asked)
    else:
        from .live import Live

        receipt, draw = measure(Live(data), asked)
    figure = pyplot.figure()
    try:
        draw(figure)
        pyplot.show()
    finally:
        pyplot.close(figure)
    if receipt_for:
        receipt["settings"]["variable"] = receipt_for
        print(json.dumps(receipt, allow_nan=False, separators=(",", ":")))
