"""Describes a file from its metadata, in a time that does not grow with its cells."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from .frames import Column, Field, frame_in, is_frame
from .matrices import Sparse, attribute, stored_matrix, text
from .stored import Stored, TenX, parts_in

EXAMPLES = 8
EXAMPLE_LENGTH = 80


def summarise(file: Any) -> dict[str, Any]:
    parts = parts_in(file)
    whole = parts.pop("")
    modalities = [{"name": name, **_dataset(part)} for name, part in parts.items()]
    return {"format": _format(whole), **_dataset(whole), "modalities": modalities}


def _format(whole: Stored) -> str:
    if isinstance(whole, TenX):
        return "10x v3" if "features" in whole.group else "10x v2"
    return "h5mu" if "mod" in whole.group else "h5ad"


def _dataset(data: Stored) -> dict[str, Any]:
    obs, var = data.frames
    found: dict[str, Any] = {"shape": [obs.rows, var.rows]}
    for source in ("X", "raw"):
        node = data.node(source)
        found[source] = None if node is None else _element(source, node)
    for table, frame in (("obs", obs), ("var", var)):
        found[table + "_names"] = _column(frame.names)
        found[table] = [_column(column) for column in frame.columns]
    for slot in ("layers", "obsm", "varm", "obsp", "varp"):
        found[slot] = [_element(name, node) for name, node in data.members(slot).items()]
    found["uns"] = [_unstructured(name, node) for name, node in data.members("uns").items()]
    if hasattr(data.group.get("obs"), "dtype"):  # before 0.7, uns also held the categories
        lists = {
            column.name + "_categories"
            for column in (*obs.columns, *var.columns)
            if column.categories is not None
        }
        found["uns"] = [element for element in found["uns"] if element["name"] not in lists]
    return found


def _examples(values: Any) -> list[str]:
    return [text(value)[:EXAMPLE_LENGTH] for value in values]


def _column(column: Column) -> dict[str, Any]:
    found: dict[str, Any] = {"name": column.name, "dtype": column.dtype}
    with contextlib.suppress(OSError):  # the values' compression may need a plugin
        if column.categories is None:
            found["examples"] = _examples(
                column.texts(np.arange(min(EXAMPLES, len(column.values))))
            )
        else:
            found["categories"] = len(column.categories)
            found["examples"] = _examples(column.categories[:EXAMPLES])
    return found


def _unstructured(name: str, node: Any) -> dict[str, Any]:
    try:
        return _element(name, node)
    except (OSError, KeyError, TypeError, ValueError):  # uns may hold anything
        return {"name": name, "encoding": "unknown"}


def _element(name: str, node: Any) -> dict[str, Any]:
    matrix = stored_matrix(node)
    if matrix is None:
        if is_frame(node):
            frame = frame_in(node, {})
            shape, keys = [frame.rows, len(frame.columns)], [c.name for c in frame.columns]
            return {"name": name, "encoding": "table", "shape": shape, "examples": keys[:EXAMPLES]}
        encoding = attribute(node, "encoding-type") or "dict"
        return {"name": name, "encoding": encoding, "examples": _examples(list(node)[:EXAMPLES])}
    kind = matrix.dtype.kind
    dtype = "string" if kind in "OSU" else "records" if kind == "V" else matrix.dtype.name
    found = {"name": name, "dtype": dtype, "shape": list(matrix.shape), "encoding": "dense"}
    if isinstance(matrix, Sparse):
        found.update(encoding=matrix.format, stored=len(matrix.data))
    elif not matrix.shape and not isinstance(node, Field):
        found.update(encoding="scalar", examples=_examples([node[()]] if node.size else ["None"]))
    return found
