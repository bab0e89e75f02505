"""obs and var as files store them, in each layout that anndata and 10x have used."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from . import Refused, groups
from .matrices import attribute, floats, parts_of, require_real, take, text


class Field:
    """One member of a compound dataset, which is how anndata stored tables before 0.7."""

    def __init__(self, table: Any, name: str) -> None:
        self.table, self.name = table, name
        self.dtype, self.shape = table.dtype[name].base, table.shape + table.dtype[name].shape

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, where: Any) -> Any:
        rows, *columns = where if isinstance(where, tuple) else (where,)
        return self.table[rows][self.name][(slice(None), *columns)]


class Column(NamedTuple):
    name: str
    values: Any
    categories: Any = None
    mask: Any = None

    @property
    def dtype(self) -> str:
        """The type, as pandas would name it."""
        dtype = self.values.dtype
        if self.categories is not None:
            return "category"
        if dtype.kind in "OSU":
            return "string"
        if self.mask is None:
            return str(dtype.name)
        return "boolean" if dtype.kind == "b" else dtype.name.capitalize().replace("Ui", "UI")

    def sample(self, rows: Any) -> Any:
        """Groups, or numbers with NaN for what is missing."""
        if self.categories is not None:
            return groups.declared(self.name, take(self.values, rows), self.categories)
        missing = np.zeros(len(rows), bool) if self.mask is None else take(self.mask, rows) != 0
        if self.values.dtype.kind in "OSUb":
            return groups.found(self.name, parts_of(self.values, rows), missing)
        require_real(self.values.dtype, f"obs column {self.name!r}")
        return np.where(missing, np.nan, floats(take(self.values, rows)))

    def texts(self, rows: Any) -> list[str]:
        """The values in full. A missing one is empty."""
        values = take(self.values, rows)
        if self.categories is not None:
            used, places = np.unique(values, return_inverse=True)
            labels = [""] * int((used < 0).sum())
            labels += map(text, take(self.categories, used[used >= 0].astype(np.int64)))
            return [labels[place] for place in places.tolist()]
        # A float32 has its shortest digits only as numpy prints it.
        texts = list(map(text, values if values.dtype.kind == "f" else values.tolist()))
        missing = np.isnan(values) if values.dtype.kind == "f" else np.zeros(len(values), bool)
        if self.mask is not None:
            missing |= take(self.mask, rows) != 0
        for place in np.flatnonzero(missing).tolist():
            texts[place] = ""
        return texts


class Frame(NamedTuple):
    names: Column
    columns: list[Column]

    @property
    def rows(self) -> int:
        return len(self.names.values)


def is_frame(node: Any) -> bool:
    return "_index" in node.attrs


def frame_in(node: Any, uns: Any) -> Frame:
    if hasattr(node, "dtype") and node.dtype.names:
        names, *columns = (_old_column(Field(node, name), uns) for name in node.dtype.names)
        return Frame(names, columns)
    if not is_frame(node):
        raise Refused(f"{node.name} in this file is not a table as anndata writes it")
    order = node.attrs.get("column-order", [])
    # R writes an empty list as an attribute without a shape, and a list of one as a scalar.
    listed: Any = [] if getattr(order, "shape", ()) is None else np.atleast_1d(order)
    return Frame(_column(node, attribute(node, "_index")), [_column(node, name) for name in listed])


def _old_column(values: Field, uns: Any) -> Column:
    categories = uns.get(values.name + "_categories") if values.dtype.kind in "iu" else None
    if categories is not None:
        categories = np.atleast_1d(categories[()])
        # obs and var shared these lists, so one may belong to a namesake in the other table.
        if values.dtype.itemsize > 2 and values[:].max(initial=0) >= len(categories):
            categories = None
    return Column(values.name, values, categories)


def _column(table: Any, name: Any) -> Column:
    name = text(name)
    node = table[name]
    if hasattr(node, "dtype"):
        reference = node.attrs.get("categories")  # anndata 0.7
        return Column(name, node, None if reference is None else table[reference])
    if "codes" in node:
        return Column(name, node["codes"], _column(node, "categories").values)
    return Column(name, node["values"], mask=node["mask"])


def tenx_frames(group: Any) -> tuple[Frame, Frame]:
    """The tables that scanpy makes of a Cell Ranger matrix, with gene symbols as names."""
    obs = Frame(Column("barcode", group["barcodes"]), [])
    if "features" not in group:
        return obs, Frame(Column("name", group["gene_names"]), [Column("gene_ids", group["genes"])])
    features = group["features"]
    renamed = {"id": "gene_ids", "feature_type": "feature_types"}
    columns = [
        Column(renamed.get(name, name), features[name])
        for name in sorted(features, key=lambda name: name != "id")
        if name not in ("name", "_all_tag_keys") and hasattr(features[name], "dtype")
    ]
    return obs, Frame(Column("name", features["name"]), columns)
