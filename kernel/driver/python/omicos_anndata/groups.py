"""The categories of a sample of cells."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from . import Refused
from .matrices import take, text

MAX_CATEGORIES = 200
MAX_LABEL = 500


class Groups(NamedTuple):
    codes: Any  # each cell's place in labels, or -1
    labels: list[str]
    # Each label's place among all the column's categories, so that colours outlast a sample.
    places: list[int]
    declared: int


def declared(name: str, codes: Any, categories: Any) -> Groups:
    """Keep the categories that occur, in their own order."""
    used = np.unique(codes)
    used = used[used >= 0].astype(np.int64)
    _check_count(name, len(used))
    labels = [text(label) for label in take(categories, used)]
    if any(len(label) > MAX_LABEL for label in labels):
        raise Refused(f"obs column {name!r} has a label of more than {MAX_LABEL} characters")
    for label in labels:
        if labels.count(label) > 1:
            raise Refused(f"obs column {name!r} has different labels that both print as {label!r}")
    compact = np.searchsorted(used, codes).astype(np.int16)
    compact[codes < 0] = -1
    return Groups(compact, labels, used.tolist(), len(categories))


def found(name: str, parts: Iterable[Any], missing: Any) -> Groups:
    """Sort text or truth values into categories, by their text."""
    seen: dict[tuple[str, bool], int] = {}
    codes = np.full(len(missing), -1, dtype=np.int32)
    start = 0
    for part in parts:
        present = np.flatnonzero(~missing[start : start + len(part)])
        keys = ((text(value), isinstance(value, (str, bytes))) for value in part[present].tolist())
        codes[start + present] = [seen.setdefault(key, len(seen)) for key in keys]
        _check_count(name, len(seen))
        start += len(part)
    order = sorted(seen)
    ranks = np.array([*map(order.index, seen), -1], dtype=np.int32)
    return declared(name, ranks[codes], np.array([label for label, _ in order], dtype=object))


def _check_count(name: str, count: int) -> None:
    if count > MAX_CATEGORIES:
        raise Refused(
            f"obs column {name!r} has more than {MAX_CATEGORIES} categories in the sample; "
            "choose a coarser column"
        )
