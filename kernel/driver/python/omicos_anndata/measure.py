"""Computes each plot's numbers. Nothing is normalized, logged, scaled, filtered or tested."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import Refused, drawing
from .groups import Groups
from .sample import Data, Sample, Settings

__all__ = ["Settings", "measure"]

DENSITY_POINTS = 100
Receipt = dict[str, Any]
Draw = Callable[[Any], None]


def measure(data: Data, settings: Settings) -> tuple[Receipt, Draw]:
    """Return the receipt, and a function that draws the plot on a matplotlib figure."""
    kinds = {"embedding": _embedding, "distribution": _distribution, "dotplot": _dotplot}
    kinds.update(boxplot=_spread, violin=_spread)
    colors = ("none", "obs", "feature")[settings.plot not in ("embedding", "dotplot") :]
    for name, allowed in (("plot", kinds), ("color", colors), ("source", ("X", "layer", "raw"))):
        if getattr(settings, name) not in allowed:
            raise Refused(f"{name} is one of {', '.join(allowed)}")
    if settings.field and settings.color == "none" or settings.layer and settings.source != "layer":
        raise Refused('a field needs color="obs" or "feature", and a layer needs source="layer"')
    sample = Sample(data, settings)
    with np.errstate(all="ignore"):
        found, draw = kinds[settings.plot](sample)
    receipt = {
        "schema": "omicos.anndata-plot/1",
        "settings": _as_tool_takes(sample.settings),
        "n_obs_total": int(data.n_obs),
        "sampled_n": len(sample.rows),
        "sample_sha256": sample.digest.hexdigest(),
        **found,
    }
    return receipt, partial(drawing.compose, draw, sample.settings, receipt)


def _as_tool_takes(settings: Settings) -> dict[str, Any]:
    named = settings._asdict()
    named["groupBy"], most = named.pop("group_by"), named.pop("max_points")
    named.update({"allCells": True} if most is None else {"maxPoints": most})
    if settings.plot == "dotplot":
        named["color"] = "feature"
    return {name: value for name, value in named.items() if value not in ("", ())}


def _missing(values: Any) -> Any:
    return values.codes < 0 if isinstance(values, Groups) else ~np.isfinite(values)


def _embedding(sample: Sample) -> tuple[Receipt, Draw]:
    key, points = sample.embedding()
    settings = sample.settings = sample.settings._replace(embedding=key)
    values = None if settings.color == "none" else sample.field()
    placed = np.isfinite(points).all(axis=1)
    if not placed.any():
        raise Refused(f"no sampled cell has finite coordinates in {key!r}")
    found = {
        "plotted_n": int(placed.sum()),
        "missing_coordinates_n": int((~placed).sum()),
        "missing_color_n": 0 if values is None else int((_missing(values) & placed).sum()),
    }
    colors = sample.data.colors(settings.field)
    return found, partial(drawing.embedding, settings, points, placed, values, colors)


def _distribution(sample: Sample) -> tuple[Receipt, Draw]:
    values, colors = sample.field(), sample.data.colors(sample.settings.field)
    missing = int(_missing(values).sum())
    if isinstance(values, Groups):
        counts = np.bincount(values.codes + 1, minlength=len(values.labels) + 1)[1:].tolist()
        bars = [{"label": label, "sampled_n": n} for label, n in zip(values.labels, counts)]
        found = {"plotted_n": len(sample.rows), "missing_n": missing, "categories": bars}
        return found, partial(drawing.bars, values, counts, missing, colors)
    if missing == len(values):
        raise Refused(f"{sample.settings.field!r} has no finite value in the sample")
    found = {"plotted_n": len(values) - missing, "missing_n": missing}
    return found, partial(drawing.histogram, sample.settings, values[np.isfinite(values)])


def _grouping(groups: Groups, plotted: int) -> Receipt:
    if not plotted:
        raise Refused("no sampled cell has both a group and a finite value")
    missing, *counts = np.bincount(groups.codes + 1, minlength=len(groups.labels) + 1).tolist()
    return {
        "plotted_n": plotted,
        "missing_group_n": missing,
        "group_order": groups.labels,
        "groups": [{"label": label, "sampled_n": n} for label, n in zip(groups.labels, counts)],
    }


def _dotplot(sample: Sample) -> tuple[Receipt, Draw]:
    settings, groups = sample.settings, sample.groups()
    if isinstance(settings.features, str) or len(set(settings.features)) < max(
        1, len(settings.features)
    ):
        raise Refused("features is a list of distinct IDs")
    matrix, columns = sample.features(settings.features)
    # Compared in the matrix's own precision, as in scanpy: a stored 0.1 is not above 0.1.
    threshold = float(
        (matrix.dtype.type if matrix.dtype.kind == "f" else float)(settings.threshold)
    )
    # The first row gathers the cells that have no group.
    finite, above, total = np.zeros((3, len(groups.labels) + 1, len(columns)))
    digests = [hashlib.sha256() for _ in columns]
    counted = np.zeros(len(sample.rows), bool)
    for places, which, block in matrix.blocks(sample.rows, np.array(columns)):
        for digest, column in zip(digests[which], np.ascontiguousarray(block.T)):
            digest.update(column.data)
        usable, width = np.isfinite(block), block.shape[1]
        counted[places] |= usable.any(axis=1)
        cells = ((groups.codes[places, None] + 1).astype(np.intp) * width + np.arange(width))[
            usable
        ]
        values = block[usable]
        for sums, weights in ((finite, None), (above, values > threshold), (total, values)):
            sums[:, which] += np.bincount(cells, weights, len(sums) * width).reshape(-1, width)
    sample.digest.update(b"".join(digest.digest() for digest in digests))
    finite, above, total = finite[1:], above[1:], total[1:]
    found = _grouping(groups, int((counted & (groups.codes >= 0)).sum()))
    mean, fraction = total / finite, above / finite
    found.update(features=list(settings.features), matrix_dtype=matrix.dtype.name)
    found["cells"] = [
        {
            "groupIndex": g,
            "featureIndex": f,
            "finite_n": int(finite[g, f]),
            "nonfinite_n": found["groups"][g]["sampled_n"] - int(finite[g, f]),
            "above_threshold_n": int(above[g, f]),
            "mean": _number(mean[g, f]),
            "fraction": _number(fraction[g, f]),
        }
        for g, f in np.ndindex(finite.shape)
    ]
    return found, partial(drawing.dots, settings, groups.labels, mean, fraction)


def _number(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None


def _spread(sample: Sample) -> tuple[Receipt, Draw]:
    settings, groups, values = sample.settings, sample.groups(), sample.field()
    if isinstance(values, Groups):
        raise Refused(f"obs column {settings.field!r} is not numeric; plot its distribution")
    usable = np.isfinite(values)
    found = _grouping(groups, int((usable & (groups.codes >= 0)).sum()))
    found["value_source"] = "obs" if settings.color == "obs" else settings.origin
    shapes = []
    for code, group in enumerate(found["groups"]):
        own = values[usable & (groups.codes == code)]
        numbers, outliers = _box(own)
        mode = "empty" if not len(own) else "line" if own.min() == own.max() else settings.plot
        group.update(finite_n=len(own), nonfinite_n=group["sampled_n"] - len(own), **numbers)
        group.update(outlier_n=len(outliers), mode=mode)
        shapes.append(_density(own) if mode == "violin" else outliers)
    colors = sample.data.colors(settings.group_by)
    return found, partial(drawing.spread, settings, groups, found["groups"], shapes, colors)


def _box(values: Any) -> tuple[dict[str, float | None], Any]:
    names = ("min", "q1", "median", "q3", "max", "mean", "whisker_low", "whisker_high")
    if not len(values):
        return dict.fromkeys(names), values
    q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75])
    within = (values >= q1 - 1.5 * (q3 - q1)) & (values <= q3 + 1.5 * (q3 - q1))
    # As in matplotlib, a whisker never ends inside its box.
    whiskers = values[within].min(initial=q1), values[within].max(initial=q3)
    numbers = (values.min(), q1, median, q3, values.max(), values.mean(), *whiskers)
    return dict(zip(names, map(_number, numbers))), values[~within]


def _density(values: Any) -> tuple[Any, Any]:
    """A Gaussian estimate with Scott's bandwidth, scaled to its peak."""
    bandwidth = values.std(ddof=1) * len(values) ** -0.2
    distinct, counts = np.unique(values, return_counts=True)
    grid = np.linspace(distinct[0], distinct[-1], DENSITY_POINTS)
    density = np.array([counts @ np.exp(-0.5 * ((distinct - x) / bandwidth) ** 2) for x in grid])
    return grid, density / density.max()
