"""A data set in an .h5ad, .h5mu or 10x .h5 file."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Any

import numpy as np

from . import Refused
from .frames import Column, Field, Frame, frame_in, is_frame, tenx_frames
from .matrices import Matrix, require_real, stored_matrix, text


class Stored:
    """An AnnData's group, or the root of a MuData."""

    def __init__(self, group: Any) -> None:
        self.group, self.uns = group, group.get("uns", {})

    @cached_property
    def frames(self) -> tuple[Frame, Frame]:
        return frame_in(self.group["obs"], self.uns), frame_in(self.group["var"], self.uns)

    @property
    def n_obs(self) -> int:
        return self.frames[0].rows

    def node(self, source: str) -> Any:
        """The matrix X or raw as it is stored, or None."""
        get = self.group.get
        return get("X") if source == "X" else get("raw/X", get("raw.X"))

    def members(self, slot: str) -> dict[str, Any]:
        node = self.group.get(slot, {})
        if hasattr(node, "dtype"):
            return {name: Field(node, name) for name in node.dtype.names or ()}
        # MuData keeps a mask for each modality among the embeddings.
        masks = self.group.get("mod", ()) if slot in ("obsm", "varm") else ()
        return {name: one for name, one in node.items() if one is not None and name not in masks}

    def frame(self, table: str) -> Frame:
        if table != "raw.var":
            return self.frames[table == "var"]
        if self.node("raw") is None:
            raise Refused("there is no raw matrix")
        return frame_in(self.group.get("raw/var", self.group.get("raw.var")), self.uns)

    def keys(self, slot: str) -> list[str]:
        if slot == "obs":
            return [column.name for column in self.frames[0].columns]
        return list(self.members(slot))

    def obs(self, place: int, rows: Any) -> Any:
        return self.frames[0].columns[place].sample(rows)

    def colors(self, column: str) -> list[Any]:
        node = self.uns.get(column + "_colors")
        return list(map(text, node[:])) if getattr(node, "ndim", 0) == 1 else []

    def feature_names(self, source: str) -> list[str]:
        frame = self.frame("raw.var" if source == "raw" else "var")
        return frame.names.texts(np.arange(frame.rows))

    def matrix(self, slot: str, key: str) -> Matrix | None:
        node = self.members(slot)[key] if key else self.node(slot)
        if node is None:
            return None
        if slot == "obsm" and not isinstance(node, Field) and is_frame(node):
            return _Table(frame_in(node, {}))
        return stored_matrix(node)


class _Table(Matrix):
    """An embedding that is stored as a data frame."""

    def __init__(self, frame: Frame) -> None:
        self.frame, self.shape, self.dtype = frame, (frame.rows, len(frame.columns)), np.dtype("f8")

    def read(self, rows: Any, columns: list[int]) -> Any:
        chosen = [self.frame.columns[place] for place in columns]
        for column in chosen:
            dtype = np.dtype("O") if column.dtype in ("category", "bool", "boolean") else None
            require_real(dtype or column.values.dtype, f"the embedding's column {column.name!r}")
        return np.column_stack([column.sample(rows) for column in chosen])


class TenX(Stored):
    """A matrix of Cell Ranger: the only one since version 3, and one for each genome before."""

    @cached_property
    def frames(self) -> tuple[Frame, Frame]:
        return tenx_frames(self.group)

    def node(self, source: str) -> Any:
        return self.group if source == "X" else None


class Genomes(TenX):
    """The cells that several genomes share. Like the root of a MuData, it has no matrix."""

    def __init__(self, genomes: list[TenX]) -> None:
        super().__init__(genomes[0].group)
        names = np.concatenate([genome.frames[1].names.values[:] for genome in genomes])
        self.frames = genomes[0].frames[0], Frame(Column("name", names), [])

    def node(self, source: str) -> Any:
        return None


def parts_in(file: Any) -> dict[str, Stored]:
    """The file's data sets: the whole under "", and modalities or genomes under their names."""
    if "obs" in file and "var" in file:
        modalities = file.get("mod", {})
        order = map(text, np.atleast_1d(getattr(modalities, "attrs", {}).get("mod-order", [])))
        names = [name for name in dict.fromkeys([*order, *modalities]) if name in modalities]
        return {"": Stored(file), **{name: Stored(modalities[name]) for name in names}}
    matrices = {
        name: TenX(group)
        for name, group in file.items()
        if hasattr(group, "keys") and "barcodes" in group and "indptr" in group
    }
    if not matrices:
        raise Refused(f"{os.path.basename(file.filename)} is HDF5, but {_other_kind(file)}")
    genomes = list(matrices.values())
    return {"": genomes[0]} if len(genomes) == 1 else {"": Genomes(genomes), **matrices}


def dataset_in(file: Any, modality: str) -> Stored:
    parts = parts_in(file)
    if modality not in parts:
        others = ", ".join(filter(None, parts)) or "none"
        raise Refused(f"there is no modality {modality!r}; the file has {others}")
    return parts[modality]


def _other_kind(file: Any) -> str:
    if "row_attrs" in file:
        return "in the Loom format; convert it with anndata.io.read_loom"
    if "assays" in file:
        return "in the h5Seurat format; load it in R with SeuratDisk"
    if "umi" in file:
        return "Cell Ranger's molecule information; choose a feature_bc_matrix.h5"
    if "X" in file:
        return "it has no obs or var; its writer may not have finished"
    held = ", ".join(list(file)[:10]) or "nothing"
    return f"not AnnData, MuData or a 10x matrix; it holds {held}"
