"""Gives cells of data frames and matrices as text. Column 0 holds the rows' labels."""

from __future__ import annotations

from typing import Any

MAX_FIELD = 10_000


def table(value: Any, rows: list[int], columns: list[int]) -> dict[str, object]:
    if type(value).__name__ == "AnnData":
        value = value.obs
    shape = getattr(value, "shape", None)
    if not isinstance(shape, tuple) or len(shape) not in (1, 2):
        raise TypeError("only data frames and arrays of one or two dimensions are tables")
    height, width = int(shape[0]), int(shape[1]) if len(shape) == 2 else 1
    size: dict[str, object] = {"rows": height, "columns": width + 1}
    is_frame = hasattr(value, "iloc")
    if is_frame and len(shape) == 1:
        value = value.to_frame()
    if not rows:
        names = [value.index.name or "", *value.columns] if is_frame else ["", *range(width)]
        return {**size, "names": [str(name) for name in names]}
    if rows[-1] >= height or max(columns, default=0) > width:
        return size
    chosen = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] == len(rows) - 1 else rows
    others = [column - 1 for column in columns if column]
    cells = (_frame_columns if is_frame else _matrix_columns)(value, chosen, others)
    if 0 in columns:
        cells.insert(0, value.index[chosen] if is_frame else rows)
    return {**size, "cells": [[str(cell)[:MAX_FIELD] for cell in column] for column in cells]}


def _frame_columns(frame: Any, rows: slice | list[int], columns: list[int]) -> list[Any]:
    return [_listed(frame.iloc[:, column].iloc[rows]) for column in columns]


def _matrix_columns(matrix: Any, rows: slice | list[int], columns: list[int]) -> list[Any]:
    if len(matrix.shape) == 1:
        return [_listed(matrix[rows]) for _ in columns]
    if getattr(matrix, "format", None) == "csc":
        part = matrix[:, columns][rows]
    else:
        part = (matrix.tocsr() if hasattr(matrix, "tocsr") else matrix)[rows][:, columns]
    return list(_listed((part.toarray() if hasattr(part, "toarray") else part).T))


def _listed(values: Any) -> Any:
    # As a Python float, a float32 of 0.1 would show as 0.10000000149011612.
    return (values.astype(str) if str(values.dtype) == "float32" else values).tolist()
