"""Reads some columns of some rows of a matrix, the same way in memory and in a file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from . import Refused

BLOCK_ROWS = 128
# A narrow array is read in taller blocks, of about this many values.
BLOCK_VALUES = 1 << 17

# The places among the rows and the columns that were asked for, and their values.
Block = tuple[Any, slice, Any]


def windows(rows: Any, height: int) -> Iterator[tuple[slice, int, int]]:
    """Split sorted rows into parts, each with a range of at most height rows that holds it."""
    edges = [0, *(np.flatnonzero(np.diff(rows // height)) + 1).tolist(), len(rows)]
    for first, last in zip(edges, edges[1:]):
        if first < last:
            yield slice(first, last), int(rows[first]), int(rows[last - 1]) + 1


def parts_of(vector: Any, rows: Any) -> Iterator[Any]:
    for part, start, stop in windows(rows, BLOCK_VALUES):
        yield vector[start:stop][rows[part] - start]


def take(vector: Any, rows: Any) -> Any:
    return np.concatenate(list(parts_of(vector, rows)) or [vector[0:0]])


def floats(values: Any) -> Any:
    if hasattr(values, "mask"):
        return values.astype(np.float64).filled(np.nan)
    return np.asarray(values, dtype=np.float64)


def require_real(dtype: Any, what: str) -> None:
    if dtype.kind not in "biuf":
        kind = "complex values" if dtype.kind == "c" else f"values of type {dtype}"
        raise Refused(f"{what} holds {kind}, which cannot be plotted")


class Matrix:
    shape: tuple[int, ...]
    dtype: Any

    def blocks(self, rows: Any, columns: Any) -> Iterator[Block]:
        """Yield float64 values. rows are sorted, and columns distinct."""
        raise NotImplementedError

    def read(self, rows: Any, columns: list[int]) -> Any:
        values = np.empty((len(rows), len(columns)), order="F")
        for places, which, block in self.blocks(rows, np.array(columns)):
            values[places, which] = block
        return values


class Dense(Matrix):
    def __init__(self, array: Any, shape: tuple[int, ...], dtype: Any) -> None:
        self.array, self.shape, self.dtype = array, shape, dtype

    def blocks(self, rows: Any, columns: Any) -> Iterator[Block]:
        left, right = int(columns.min()), int(columns.max()) + 1
        for part, start, stop in windows(rows, max(BLOCK_ROWS, BLOCK_VALUES // self.shape[1])):
            block = self.array[start:stop, left:right]
            yield part, slice(None), floats(block[np.ix_(rows[part] - start, columns - left)])


class Sparse(Matrix):
    """A CSR or CSC matrix."""

    def __init__(self, format: str, shape: Any, data: Any, indices: Any, indptr: Any) -> None:
        self.format, self.shape, self.dtype = format, tuple(map(int, shape)), data.dtype
        self.data, self.indices, self.indptr = data, indices, indptr

    def blocks(self, rows: Any, columns: Any) -> Iterator[Block]:
        return (self._by_row if self.format == "csr" else self._by_column)(rows, columns)

    def _by_row(self, rows: Any, columns: Any) -> Iterator[Block]:
        wanted = np.full(self.shape[1], -1, dtype=np.int32)
        wanted[columns] = np.arange(len(columns))
        indptr = self.indptr[:]
        for part, start, stop in windows(rows, BLOCK_ROWS):
            ends = indptr[start : stop + 1].astype(np.int64)
            entries = slice(int(ends[0]), int(ends[-1]))
            slots = wanted[self.indices[entries]]
            hits = np.flatnonzero(slots >= 0)
            block = np.zeros((stop - start, len(columns)))
            if len(hits):
                within = np.searchsorted(ends - ends[0], hits, side="right") - 1
                # Repeated entries add up, as they do in scipy.
                np.add.at(block, (within, slots[hits]), self.data[entries][hits])
            yield part, slice(None), block[rows[part] - start]

    def _by_column(self, rows: Any, columns: Any) -> Iterator[Block]:
        for place, column in enumerate(columns.tolist()):
            entries = slice(*self.indptr[column : column + 2].tolist())
            at, values = self.indices[entries].astype(np.intp), floats(self.data[entries])
            whole = floats(np.bincount(at, values, self.shape[0]))
            yield slice(None), slice(place, place + 1), whole[rows, None]


class Subset(Matrix):
    """Some rows and columns of another matrix, in any order, as a view has them."""

    def __init__(self, whole: Matrix, rows: Any, columns: Any) -> None:
        self.whole, self.dtype = whole, whole.dtype
        self.rows = np.arange(whole.shape[0])[rows].ravel()
        self.columns = np.arange(whole.shape[1])[columns].ravel()
        self.shape = (len(self.rows), len(self.columns))

    def blocks(self, rows: Any, columns: Any) -> Iterator[Block]:
        order = np.argsort(self.rows[rows], kind="stable")
        for part, which, block in self.whole.blocks(self.rows[rows][order], self.columns[columns]):
            yield order[part], which, block


def stored_matrix(node: Any) -> Matrix | None:
    """The matrix in an HDF5 dataset or group, if that is what it holds."""
    if hasattr(node, "dtype"):
        return Dense(node, node.shape or (), node.dtype)
    if "indptr" not in node:
        return None
    format = (attribute(node, "encoding-type") or attribute(node, "h5sparse_format"))[:3]
    shape = node.attrs.get("shape", node.attrs.get("h5sparse_shape"))
    if shape is None and "shape" in node:  # 10x stores genes by cells, column by column
        format, shape = "csr", node["shape"][:][::-1]
    if shape is None or format not in ("csr", "csc"):
        return None
    return Sparse(format, shape, node["data"], node["indices"], node["indptr"])


def attribute(node: Any, name: str) -> str:
    """R writes a string as a list of one."""
    return text(np.ravel(node.attrs.get(name, ""))[0])


def text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
