"""The helper process: draws the PDF and SVG copies of the snapshots that figures.py takes."""

from __future__ import annotations

import base64
import gc
import io
import os
import pickle
import sys
from typing import Any, BinaryIO

from . import channel

# A figure keeps this many marks as vectors. Its densest layers become images of this resolution.
MOST_MARKS, RASTER_DPI = 20_000, 300
VERTICES_PER_MARK = 10


def _marks(artist: Any) -> int:
    from matplotlib.collections import Collection, QuadMesh
    from matplotlib.lines import Line2D

    layer: Any = artist  # matplotlib types its arrays too loosely to measure
    if isinstance(artist, QuadMesh):
        return int(layer.get_coordinates().size) // 2
    if isinstance(artist, Collection):
        paths: Any = artist.get_paths()
        vertices = sum(len(path.vertices) for path in paths)
        return max(len(layer.get_offsets()), len(paths), vertices // VERTICES_PER_MARK)
    if isinstance(artist, Line2D):
        bare = artist.get_marker() in (None, "", " ", "None", "none")
        return len(artist.get_xydata()) // (VERTICES_PER_MARK if bare else 1) + 1  # type: ignore[arg-type]
    return 1


def _rasterize_dense_layers(figure: Any) -> bool:
    """A layer is a collection, or all the lines or patches of a plot."""
    layers = []
    for axes in figure.axes:
        for layer in (*([one] for one in axes.collections), axes.lines, axes.patches):
            layers.append((sum(_marks(one) for one in layer if not one.get_rasterized()), layer))
    left = total = sum(marks for marks, _ in layers)
    for marks, layer in sorted(layers, key=lambda entry: -entry[0]):
        if left > MOST_MARKS:
            left -= marks
            for artist in layer:
                artist.set_rasterized(True)
    return bool(left < total)


def _font_files(figure: Any) -> set[str]:
    from matplotlib.font_manager import findfont
    from matplotlib.text import Text

    files = set()
    for text in figure.findobj(Text):
        font = text.get_fontproperties().copy()
        for style in (
            (font.get_style(), "italic") if "$" in text.get_text() else (font.get_style(),)
        ):
            font.set_style(style)
            files.add(str(findfont(font)))
    return files


def _with_fonts(svg: bytes, files: set[str]) -> bytes:
    """Add the glyphs that the text needs, since matplotlib only names its fonts."""
    import html

    from fontTools import subset
    from matplotlib.font_manager import get_font, ttfFontProperty

    rules, characters = "", "".join(set(html.unescape(svg.decode())))
    for path in sorted(files):
        options = subset.Options(font_number=0, flavor="woff", hinting=False)
        font, cutter, woff = (
            subset.load_font(path, options),
            subset.Subsetter(options),
            io.BytesIO(),
        )
        cutter.populate(text=characters)
        cutter.subset(font)
        subset.save_font(font, woff, options)
        face = ttfFontProperty(get_font(path))
        rules += (
            f"@font-face{{font-family:'{html.escape(face.name)}';font-style:{face.style};"
            f"font-weight:{face.weight};"
            f"src:url(data:font/woff;base64,{base64.b64encode(woff.getvalue()).decode()})}}\n"
        )
    return svg.replace(b"</style>", rules.encode() + b"</style>", 1)


def _draw(snapshot: BinaryIO) -> str:
    """Send the copies, and return a note on them."""
    first = pickle.load(snapshot)
    if isinstance(first, str):
        return "no PDF or SVG copy: " + first
    sys.path[:] = first
    import matplotlib
    from matplotlib.font_manager import fontManager

    matplotlib.use("agg")
    settings, fontManager.ttflist, figure = pickle.load(snapshot)
    try:
        dict.update(matplotlib.rcParams, settings)
        rasterized, fonts = _rasterize_dense_layers(figure), _font_files(figure)
        # Type 42 holds only TrueType outlines.
        truetype = not any(path.lower().endswith(".otf") for path in fonts)
        matplotlib.rcParams.update({
            "pdf.fonttype": 42 if truetype else 3, "pdf.use14corefonts": False,
            "svg.fonttype": "none", "svg.hashsalt": "omicos", "svg.image_inline": True,
        })  # fmt: skip
        for kind, undated in (("pdf", "CreationDate"), ("svg", "Date")):
            copy = io.BytesIO()
            figure.savefig(
                copy, format=kind, dpi=RASTER_DPI, bbox_inches="tight", metadata={undated: None},
                facecolor="auto", edgecolor="auto", transparent=False,
            )  # fmt: skip
            data = copy.getvalue() if kind == "pdf" else _with_fonts(copy.getvalue(), fonts)
            channel.send_bytes(kind[0].encode(), data)
    finally:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
    return f"dense layers are images of {RASTER_DPI} dpi in the copies" if rasterized else ""


def serve(requests: BinaryIO) -> None:
    channel.send(b"R")
    while header := requests.read(5):
        try:
            note = _draw(io.BytesIO(requests.read(int.from_bytes(header[1:], "big"))))
        except Exception as error:
            note = f"a copy could not be drawn ({type(error).__name__}: {error}); use savefig"
        channel.send_bytes(b"D", note.encode(errors="replace"))
        gc.collect()
    os._exit(0)
