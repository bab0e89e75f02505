"""The sampled cells of a data set, whether that is live or in a file."""

from __future__ import annotations

import difflib
import hashlib
import json
from typing import Any, NamedTuple, Protocol

import numpy as np

from . import Refused
from .groups import Groups
from .matrices import Matrix, require_real

MAX_EMBEDDING_COLUMNS = 1024
USUAL_EMBEDDINGS = ("X_umap", "X_tsne", "spatial", "X_pca")


class Data(Protocol):
    @property
    def n_obs(self) -> int: ...
    def keys(self, slot: str) -> list[str]: ...
    def obs(self, place: int, rows: Any) -> Any: ...
    def colors(self, column: str) -> list[Any]: ...
    def feature_names(self, source: str) -> list[str]: ...
    def matrix(self, slot: str, key: str) -> Matrix | None: ...


class Settings(NamedTuple):
    plot: str = "embedding"
    embedding: str = ""
    axes: tuple[int, int] = (0, 1)
    color: str = "none"
    field: str = ""
    source: str = "X"
    layer: str = ""
    features: tuple[str, ...] = ()
    threshold: float = 0
    group_by: str = ""
    max_points: int | None = 5000
    seed: int = 0
    modality: str = ""

    @property
    def origin(self) -> str:
        return f"layer {self.layer}" if self.source == "layer" else self.source


def place_of(name: str, names: list[str], what: str) -> int:
    """Find the one item of that name, or say what might have been meant."""
    count = names.count(name)
    if count > 1:
        raise Refused(f"the {what} {name!r} is a duplicate: {count} have that name; rename them")
    if count == 1:
        return names.index(name)
    lowered = {other.lower(): other for other in names}
    close = [lowered[other] for other in difflib.get_close_matches(name.lower(), lowered, 3, 0.7)]
    hint = "there are none" if not names else "they begin with " + ", ".join(names[:8])
    if close or 0 < len(names) <= 8:
        hint = ("did you mean " if close else "there are ") + ", ".join(close or names)
    raise Refused(f"there is no {what} {name!r}; {hint}" + "?" * bool(close))


class Sample:
    """Reads from the chosen rows, and hashes all that it has read."""

    def __init__(self, data: Data, settings: Settings) -> None:
        self.data, self.settings, total = data, settings, data.n_obs
        if total == 0:
            raise Refused("there are no cells")
        if settings.max_points is None or settings.max_points >= total:
            self.rows = np.arange(total, dtype=np.int64)
        else:
            random = np.random.default_rng(settings.seed)
            self.rows = np.sort(random.choice(total, settings.max_points, replace=False))
        self.digest = hashlib.sha256(self.rows.data)

    def _note(self, values: Any) -> Any:
        self.digest.update(np.ascontiguousarray(values.T).data)
        return values

    def obs(self, name: str) -> Any:
        column = self.data.obs(place_of(name, self.data.keys("obs"), "obs column"), self.rows)
        if isinstance(column, Groups):
            self.digest.update(json.dumps(column.labels).encode())
        self._note(column.codes if isinstance(column, Groups) else column)
        return column

    def groups(self) -> Groups:
        groups = self.obs(self.settings.group_by)
        if not isinstance(groups, Groups):
            raise Refused(
                f"obs column {self.settings.group_by!r} is numeric; "
                "group by a categorical, string or boolean one"
            )
        return groups

    def embedding(self) -> tuple[str, Any]:
        keys, axes = self.data.keys("obsm"), list(self.settings.axes)
        usual = [key for key in USUAL_EMBEDDINGS if key in keys] + keys
        key = self.settings.embedding or (usual or USUAL_EMBEDDINGS)[0]
        place_of(key, keys, "embedding")
        matrix = self._matrix("obsm", key)
        if matrix.shape[1] > MAX_EMBEDDING_COLUMNS:
            raise Refused(f"{key!r} has more than {MAX_EMBEDDING_COLUMNS:,} columns")
        if len(set(axes)) != 2 or not all(0 <= axis < matrix.shape[1] for axis in axes):
            raise Refused(f"the axes of {key!r} are two of its {matrix.shape[1]} columns, from 0")
        return key, self._note(matrix.read(self.rows, axes))

    def features(self, names: Any) -> tuple[Matrix, list[int]]:
        source, layer = self.settings.source, self.settings.layer
        if source == "layer":
            place_of(layer, self.data.keys("layers"), "layer")
        matrix = self._matrix(*(("layers", layer) if source == "layer" else (source, "")))
        known = self.data.feature_names(source)
        return matrix, [place_of(name, known, "feature") for name in names]

    def field(self) -> Any:
        """The column or the feature that color and field name."""
        if self.settings.color == "obs":
            return self.obs(self.settings.field)
        matrix, columns = self.features([self.settings.field])
        return self._note(matrix.read(self.rows, columns)[:, 0])

    def _matrix(self, slot: str, key: str) -> Matrix:
        matrix = self.data.matrix(slot, key)
        if matrix is None and not key:
            raise Refused(f"there is no {slot} matrix; choose another source, or a modality")
        if matrix is None or len(matrix.shape) != 2:
            raise Refused(f"{key or slot!r} is not a matrix of two dimensions")
        if matrix.shape[0] != self.data.n_obs:
            raise Refused(f"{key or slot!r} has {matrix.shape[0]} rows for {self.data.n_obs} cells")
        require_real(matrix.dtype, repr(key or slot))
        return matrix
