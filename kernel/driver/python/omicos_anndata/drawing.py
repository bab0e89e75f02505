"""Draws what measure has computed. Labels and keys hang outside the axes, for a tight crop."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import cm, colors
from matplotlib.lines import Line2D

from .groups import Groups
from .sample import Settings

GREY, INK, BLUE = "#cccccc", "#333333", "#4c78a8"
# More points than this are gathered into pixels here, which matplotlib does slowly.
MOST_MARKERS = 50_000
LONGEST_LABEL = 40
ROW_INCHES = 0.28


def compose(draw: Callable[[Any], None], settings: Settings, receipt: Any, figure: Any) -> None:
    axes = figure.add_axes((0, 0, 1, 1))
    figure.set_size_inches(4.6, 3.2)
    axes.grid(False)
    for side in ("top", "right"):
        axes.spines[side].set_visible(False)
    draw(axes)
    sampled, total = receipt["sampled_n"], receipt["n_obs_total"]
    notes = [f"all {total:,} cells"]
    if sampled < total:
        notes = [f"{sampled:,} of {total:,} cells, seed {settings.seed}"]
    if left_out := sampled - receipt["plotted_n"]:
        notes.append(f"{left_out:,} left out as missing")
    if settings.color == "feature" or settings.plot == "dotplot":
        notes.append(f"values as stored in {_plain(settings.origin)}")
    title = settings.field or settings.group_by or settings.embedding
    if settings.field and settings.group_by:
        title = f"{_short(settings.field)} by {_short(settings.group_by)}"
    axes.set_title(_plain(title, 100), loc="left", pad=20, fontsize=12)
    at: Any = {"xycoords": "axes fraction", "textcoords": "offset points"}
    axes.annotate(" · ".join(notes), (0, 1), (0, 7), fontsize=8, color="#666666", **at)


def _short(label: str, most: int = LONGEST_LABEL) -> str:
    label = "".join(c if c.isprintable() else " " for c in label)
    # Long labels often differ only at their ends.
    return label if len(label) <= most else label[: most - 15] + "…" + label[-14:]


def _plain(label: str, most: int = LONGEST_LABEL) -> str:
    return _short(label, most).replace("$", r"\$")


def _palette(groups: Groups, stored: list[Any]) -> Any:
    """A colour for each label and, last, for none. Those that scanpy has kept in uns come first."""
    count = groups.declared
    if len(stored) >= count and all(colors.is_color_like(stored[p]) for p in groups.places):
        chosen = [stored[place] for place in groups.places]
    elif count <= 18:
        paired = cm.tab20([*range(14), *range(16, 20)])  # grey means missing
        chosen = list(np.concatenate([paired[::2], paired[1::2]])[groups.places])
    else:
        shades = ((0.75, 0.85), (0.45, 0.95), (0.85, 0.55))
        chosen = [colors.hsv_to_rgb((p * 0.618034 % 1, *shades[p % 3])) for p in groups.places]
    return colors.to_rgba_array([*map(colors.to_rgba, chosen), colors.to_rgba(GREY)])


def _legend(axes: Any, marks: list[tuple[str, Any, float]], **options: Any) -> None:
    handles = [Line2D([], [], ls="", marker="o", mec="none", c=c, ms=size) for _, c, size in marks]
    options = {"loc": "upper left", "bbox_to_anchor": (1, 1), "fontsize": 8, **options}
    legend = axes.legend(handles, ["?"] * len(marks), frameon=False, handletextpad=0.2, **options)
    for entry, (label, _, _) in zip(legend.get_texts(), marks):
        entry.set_text(_plain(label))  # given at once, one that begins with _ would be dropped


def _colorbar(axes: Any, values: Any, colormap: str, height: float, label: str = "") -> Any:
    """Add a bar of that many inches at the lower right, and return its scale."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    scale = cm.ScalarMappable(colors.Normalize(low, high if high > low else low + 1), colormap)
    width, full = axes.figure.get_size_inches()
    bar = axes.inset_axes((1 + 0.2 / width, 0, 0.14 / width, height / full))
    axes.figure.colorbar(scale, cax=bar).set_label(label, fontsize=8)
    bar.tick_params(labelsize=8)
    return scale


def _rows(axes: Any, labels: list[str], width: float, least: float = 1.6) -> None:
    axes.figure.set_size_inches(width, max(least, ROW_INCHES * len(labels)))
    axes.set_yticks(range(len(labels)))
    axes.set_yticklabels([_plain(label, 60) for label in labels], fontsize=9)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def embedding(
    settings: Settings, points: Any, placed: Any, values: Any, stored: list[Any], axes: Any
) -> None:
    side = 4.4
    axes.figure.set_size_inches(side, side)
    if isinstance(values, Groups):
        palette = _palette(values, stored)
        missing = values.codes < 0
        labels = values.labels + ["(missing)"] * bool((missing & placed).any())
        marks = [(label, color, 6.0) for label, color in zip(labels, palette)]
        many = len(marks) > 48
        _legend(axes, marks, ncol=-(-len(marks) // (34 if many else 24)), fontsize=6 if many else 8)
    elif values is not None:
        missing = ~np.isfinite(values)
        if (placed & ~missing).any():
            scale = _colorbar(axes, values[placed & ~missing], "viridis", side, "highest on top")

    def paint(cells: Any) -> Any:
        if isinstance(values, Groups):
            return palette[values.codes[cells]]
        painted = np.tile(colors.to_rgba(BLUE if values is None else GREY), (len(cells), 1))
        if values is not None and (known := ~missing[cells]).any():
            painted[known] = scale.to_rgba(values[cells[known]])
        return painted

    # Files are often sorted by sample, and the last one must not cover the others.
    order = np.flatnonzero(placed).astype(np.int32)
    np.random.default_rng(0).shuffle(order)
    if values is not None and not isinstance(values, Groups):
        order = order[np.argsort(values[order], kind="stable")]  # or rare expression would vanish
    if values is not None and missing.any():
        order = np.concatenate([order[missing[order]], order[~missing[order]]])
    if len(order) > MOST_MARKERS:
        _raster(axes, points, order, paint)
    else:
        size = min(30, max(1, 30_000 / len(order)))
        axes.scatter(*points[order].T, s=size, c=paint(order), linewidths=0, rasterized=True)
    for label, axis in zip((axes.set_xlabel, axes.set_ylabel), settings.axes):
        label(f"{_plain(settings.embedding)}[{axis}]", fontsize=9)
    axes.tick_params(labelsize=8)


def _raster(axes: Any, points: Any, order: Any, paint: Callable[[Any], Any]) -> None:
    """Give each pixel the colour of the last cell in it."""
    side = 400  # fewer than a figure has at 100 dpi, so that no lone cell is scaled away
    pixel, extent = np.zeros(len(order), np.int32), []
    for axis, stride in ((0, 1), (1, side)):
        along = points[:, axis][order]
        margin = (along.max() - along.min()) * 0.02 or 0.5
        low, high = along.min() - margin, along.max() + margin
        along -= low
        along *= side / (high - low)
        pixel += along.astype(np.int32).clip(0, side - 1) * stride
        extent += [low, high]
    top = np.full(side * side, -1, np.int32)
    top[pixel] = order
    image = np.zeros((side * side, 4), np.uint8)
    image[top >= 0] = paint(top[top >= 0]) * 255
    options = {"origin": "lower", "aspect": "auto", "interpolation": "none"}
    axes.imshow(image.reshape(side, side, 4), extent=extent, **options)


def bars(groups: Groups, counts: list[int], missing: int, stored: list[Any], axes: Any) -> None:
    labels, counts = (
        groups.labels + ["(missing)"] * bool(missing),
        counts + [missing] * bool(missing),
    )
    axes.barh(range(len(labels)), counts, color=_palette(groups, stored)[: len(labels)])
    for row, count in enumerate(counts):
        axes.text(count, row, f" {count:,}", va="center", fontsize=8)
    _rows(axes, labels, 4.6)
    axes.set_xlabel("cells")


def histogram(settings: Settings, values: Any, axes: Any) -> None:
    low, high = values.min(), values.max()
    bins: Any = 50
    if max(abs(low), abs(high)) < 2**51 and (values == np.round(values)).all():
        # Bars of equally many whole numbers, or counts would show a comb.
        step = (high - low) // 50 + 1
        bins = low - 0.5 + step * np.arange((high - low) // step + 2)
    elif high - low < 1000 * np.spacing(max(abs(low), abs(high))):
        # Too few numbers lie between these for fifty bars, or for an axis to tell them apart.
        margin = abs(low) / 100
        bins = np.linspace(low - margin, high + margin, 52)
    counts, edges = np.histogram(values, bins)
    axes.bar(edges[:-1], counts, np.diff(edges), align="edge", color=BLUE)
    axes.set(xlabel=_plain(settings.field), ylabel="cells")


def dots(settings: Settings, labels: list[str], mean: Any, fraction: Any, axes: Any) -> None:
    largest, count = 220, len(settings.features)
    _rows(axes, labels, max(1.2, ROW_INCHES * count), least=2.8)
    scale = _colorbar(axes, mean, "Reds", 1.1, "mean")
    rows, columns = np.nonzero(np.isfinite(mean))
    area, color = largest * fraction[rows, columns], scale.to_rgba(mean[rows, columns])
    axes.scatter(columns, rows, s=area, c=color, edgecolors=INK, linewidths=0.3)
    axes.plot(*np.nonzero(~np.isfinite(mean))[::-1], "x", color="#888888")
    axes.set_xticks(range(count))
    axes.set_xticklabels([_plain(name) for name in settings.features], rotation=90, fontsize=9)
    axes.set_xlim(-0.6, count - 0.4)
    marks = [(f"{share:.0%}", "#888888", (largest * share) ** 0.5) for share in (0.1, 0.5, 1)]
    title = f"cells above {settings.threshold:g}"
    _legend(axes, marks, title=title, title_fontsize=8, labelspacing=1.2, handlelength=3)


def spread(
    settings: Settings, groups: Groups, boxes: Any, shapes: Any, stored: list[Any], axes: Any
) -> None:
    line = {"color": INK, "linewidth": 1}
    for row, (box, shape, color) in enumerate(zip(boxes, shapes, _palette(groups, stored))):
        if box["mode"] == "empty":
            across = axes.get_yaxis_transform()
            axes.text(0.01, row, "no finite values", va="center", fontsize=8, transform=across)
            continue
        if box["mode"] == "violin":
            grid, half = shape[0], 0.42 * shape[1]
            axes.fill_between(grid, row - half, row + half, fc=color, ec=INK, linewidth=0.5)
        elif box["mode"] == "boxplot":
            axes.plot([box["whisker_low"], box["whisker_high"]], [row, row], zorder=0, **line)
            axes.fill_between([box["q1"], box["q3"]], row - 0.3, row + 0.3, fc=color, ec=INK)
            outliers = np.unique(shape)
            style = {"color": INK, "ms": 3, "mew": 0, "alpha": 0.6, "rasterized": True}
            axes.plot(outliers, np.full(len(outliers), row), "o", **style)
        reach = 0.15 if box["mode"] == "violin" else 0.3
        axes.plot([box["median"]] * 2, [row - reach, row + reach], color=INK, linewidth=1.6)
    labels = [f"{_short(box['label'])} ({box['finite_n']:,})" for box in boxes]
    _rows(axes, labels, 4.6, least=2.4)
    scaled = "\neach violin is scaled to its own peak" * (settings.plot == "violin")
    axes.set_xlabel(_plain(settings.field) + scaled, fontsize=9)
