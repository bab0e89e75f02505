"""An AnnData in memory or backed by a file. Nothing here copies a matrix or changes the object."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from . import Refused, groups
from .matrices import Dense, Matrix, Sparse, Subset, require_real, stored_matrix


class Live:
    def __init__(self, adata: Any) -> None:
        anndata = sys.modules.get("anndata")
        if anndata is None or not isinstance(adata, anndata.AnnData):
            raise Refused(f"the variable is of type {type(adata).__name__}, not AnnData")
        self.adata, self.n_obs = adata, adata.n_obs
        # Asking a view for a matrix would copy it, so matrices come from the object behind it.
        self.whole = adata._adata_ref if adata.is_view else adata

    def keys(self, slot: str) -> list[str]:
        held = getattr(self.adata, slot)
        if slot in ("obs", "var"):
            return list(map(str, held.columns))
        return [str(key) for key in held if key is not None]  # new versions keep X as layers[None]

    def obs(self, place: int, rows: Any) -> Any:
        """Groups, or numbers with NaN for what is missing."""
        from pandas import DataFrame
        from pandas.api.types import infer_dtype

        if not isinstance(self.adata.obs, DataFrame):
            raise Refused("obs is a lazy table; load it with to_memory(), or plot from the file")
        column = self.adata.obs.iloc[:, place]
        name, values = str(column.name), column.array[rows]
        if hasattr(values, "codes"):
            return groups.declared(name, values.codes, values.categories.astype(object).to_numpy())
        kind = values.dtype.kind
        numbers = ("integer", "floating", "mixed-integer-float", "complex")
        if kind == "b" or kind in "OU" and infer_dtype(column, skipna=True) not in numbers:
            return groups.found(name, [values.to_numpy(dtype=object)], np.asarray(values.isna()))
        if kind == "O":
            kind = "c" if infer_dtype(column, skipna=True) == "complex" else "f"
        if kind not in "iuf":
            require_real(np.dtype("c16") if kind == "c" else values.dtype, f"obs column {name!r}")
        return values.to_numpy(dtype=np.float64, na_value=np.nan)

    def colors(self, column: str) -> list[Any]:
        colors = self.adata.uns.get(column + "_colors")
        return list(colors) if isinstance(colors, (list, tuple, np.ndarray)) else []

    def feature_names(self, source: str) -> list[str]:
        return list(map(str, (self.whole.raw if source == "raw" else self.adata).var_names))

    def matrix(self, slot: str, key: str) -> Matrix | None:
        array = getattr(self.whole, slot)[key] if key else self._array(slot)
        if array is None:
            return None
        matrix = _matrix(array, key or slot)
        if not self.adata.is_view or len(matrix.shape) != 2:
            return matrix
        columns = self.adata._vidx if slot in ("X", "layers") else slice(None)
        return Subset(matrix, self.adata._oidx, columns)

    def _array(self, source: str) -> Any:
        if source == "raw":
            return None if self.whole.raw is None else self.whole.raw.X
        try:
            return self.whole.X
        except KeyError:  # backed by a file that has none
            return None

    def audit(self, most: int) -> dict[str, Any]:
        adata, x, raw = self.adata, self._array("X"), self.whole.raw
        shape = [int(size) for size in adata.shape]

        def listed(slot: str) -> list[str]:
            return self.keys(slot)[:most]

        return {
            "type": type(adata).__name__,
            "shape": shape,
            "is_view": bool(adata.is_view),
            "isbacked": bool(adata.isbacked),
            "filename": str(adata.filename) if adata.filename else None,
            "X": None if x is None else {"dtype": str(x.dtype), "shape": shape},
            "raw_shape": None if raw is None else [shape[0], int(raw.n_vars)],
            "obs_schema": [
                {"name": name, "dtype": str(dtype)}
                for name, dtype in zip(listed("obs"), adata.obs.dtypes)
            ],
            "embedding_shapes": {
                key: [shape[0], *map(int, getattr(self.whole.obsm[key], "shape", ())[1:])]
                for key in listed("obsm")
            },
            "obs_columns": listed("obs"),
            "var_columns": listed("var"),
            "layers": listed("layers"),
            "obsm": listed("obsm"),
            "uns_keys": listed("uns"),
            "obs_names_unique": bool(adata.obs_names.is_unique),
            "var_names_unique": bool(adata.var_names.is_unique),
            "transform_state": "unknown: metadata, even a log1p key, does not show "
            "whether values are counts, normalized, logged or scaled",
            "evidence_scope": f"metadata only, at most {most} items a list; "
            "no matrix values were read",
        }


class _Columns:
    """Gives blocks of a data frame as numbers."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def __getitem__(self, where: tuple[slice, slice]) -> Any:
        return self.frame.iloc[where].to_numpy(dtype=np.float64, na_value=np.nan)


def _matrix(array: Any, name: str) -> Matrix:
    library = type(array).__module__.partition(".")[0]
    if isinstance(array, np.ndarray):
        return Dense(array, array.shape, array.dtype)
    if library == "scipy":
        array = array if array.format in ("csr", "csc") else array.tocsr()
        return Sparse(array.format, array.shape, array.data, array.indices, array.indptr)
    if library == "pandas":
        for dtype in array.dtypes:
            require_real(dtype, repr(name))
        return Dense(_Columns(array), array.shape, np.dtype("f8"))
    node = getattr(array, "group", array) if library == "anndata" else array
    if type(node).__module__.startswith("h5py") and (matrix := stored_matrix(node)):
        return matrix
    raise Refused(
        f"{name!r} is a lazy or GPU array ({library} {type(array).__name__}); "
        "move it into main memory, or plot from its file"
    )
