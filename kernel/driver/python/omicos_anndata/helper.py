"""Answers omicos's questions about files, in a process of its own. No file stays open."""

from __future__ import annotations

import contextlib
import gc
import json
import os
from typing import Any, BinaryIO

from . import Refused

DPI = 150
MOST_PIXELS = 25_000_000


def serve(requests: BinaryIO) -> None:
    gc.disable()  # importing numpy would start many collections
    # Libraries may print, so replies get a descriptor of their own.
    with open(3, "w") as replies:
        for request in requests:
            replies.write(json.dumps(_reply(request), allow_nan=False, separators=(",", ":")))
            print(file=replies, flush=True)
            gc.enable()
    os._exit(0)


def _reply(request: bytes) -> dict[str, Any]:
    try:
        return {"answer": _answer(**json.loads(request))}
    except Refused as refusal:
        return {"refused": str(refusal)}
    except ModuleNotFoundError as error:
        return {"lacks": str(error.name).partition(".")[0]}


def _answer(question: str, path: str, **arguments: Any) -> Any:
    from .hdf5 import reading
    from .stored import dataset_in
    from .summary import summarise

    if question != "summary":
        with contextlib.suppress(ImportError):
            import hdf5plugin  # noqa: F401 - it registers zstd and blosc
    with reading(path) as file:
        if question == "summary":
            return summarise(file)
        data = dataset_in(file, arguments.pop("modality", ""))
        if question == "cells":
            return _cells(data, **arguments)
        if question == "features":
            return data.feature_names(arguments["source"])
        receipt, draw = _measure(data, arguments["settings"])
    try:
        figure = _figure(draw)
        del draw  # frees the cells' values before the figure is rendered
        return {"receipt": receipt, "image": _image(figure, arguments["format"])}
    except (ValueError, OverflowError) as error:
        raise Refused(f"the values were read, but cannot be drawn: {error}") from None


def _cells(data: Any, table: str, rows: list[int], columns: list[int]) -> list[Any]:
    """Column 0 has the names."""
    import numpy as np

    frame = data.frame(table)
    held, within = [frame.names, *frame.columns], np.array(rows, dtype=np.int64)
    within = within[within < frame.rows]
    return list(zip(*(held[column].texts(within) for column in columns)))


def _measure(data: Any, settings: dict[str, Any]) -> tuple[Any, Any]:
    import matplotlib  # noqa: F401 - if it is missing, that shows before the file is read

    from .measure import Settings, measure

    return measure(data, Settings(**settings))


def _figure(draw: Any) -> Any:
    from matplotlib.figure import Figure

    figure = Figure()
    draw(figure)
    return figure


def _image(figure: Any, format: str) -> str:
    import base64
    import io

    image = io.BytesIO()
    dpi = min(DPI, (MOST_PIXELS / figure.get_size_inches().prod()) ** 0.5)
    figure.savefig(image, format=format, dpi=dpi, bbox_inches="tight", facecolor="white")
    return base64.b64encode(image.getvalue()).decode()
