"""Describes and plots a 1 GB h5ad file of a million cells, beside anndata's backed mode.

Usage: h5ad.py OMICOS
"""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import seconds, seconds_and_memory

ROUNDS = int(os.environ.get("BENCH_ROUNDS", "5"))
CELLS, GENES, PER_CELL, TYPES = 1_000_000, 20_000, 60, 30


def write_atlas(path: Path) -> None:
    import anndata
    import numpy as np
    import pandas as pd
    from scipy.sparse import csr_matrix

    random = np.random.default_rng(0)
    stride = GENES // PER_CELL
    indices = random.integers(0, stride, (CELLS, PER_CELL), dtype=np.int32)
    indices += np.arange(PER_CELL, dtype=np.int32) * stride
    counts = random.integers(1, 9, CELLS * PER_CELL, dtype=np.int8).astype(np.float32)
    x = csr_matrix((counts, indices.ravel(), np.arange(CELLS + 1) * PER_CELL), (CELLS, GENES))
    types = random.integers(0, TYPES, CELLS)
    obs = pd.DataFrame(
        {
            "cell_type": pd.Categorical.from_codes(types, [f"type {i}" for i in range(TYPES)]),
            "donor": pd.Categorical.from_codes(np.arange(CELLS) % 12, list("ABCDEFGHIJKL")),
            "n_counts": random.lognormal(8, 0.5, CELLS).astype(np.float32),
        },
        index=[f"cell-{i}" for i in range(CELLS)],
    )
    umap = random.uniform(-12, 12, (TYPES, 2))[types] + random.normal(0, 0.7, (CELLS, 2))
    var = pd.DataFrame(index=[f"GENE{i}" for i in range(GENES)])
    atlas = anndata.AnnData(x, obs, var, layers={"counts": x}, obsm={"X_umap": umap.astype("f4")})
    atlas.write_h5ad(path)


def target(what: str, holds: bool) -> bool:
    print(f"{what:68}{'ok' if holds else 'MISSED'}")
    return holds


def main() -> None:
    omicos = [str(Path(sys.argv[1]).resolve()), "--python", sys.executable, "data"]
    plot = [*omicos, "plot", "atlas.h5ad", "plot.png", "--all"]
    python = [sys.executable, "-c"]
    programs = {
        "import h5py (the floor)": [*python, "import h5py"],
        "data info": [*omicos, "info", "atlas.h5ad"],
        "read_h5ad, backed": [*python, "import anndata; anndata.read_h5ad('atlas.h5ad', 'r')"],
    }
    plots = {
        "every cell, by type": [*plot, "--obs", "cell_type"],
        "every cell, by a gene": [*plot, "--gene", "GENE7"],
    }
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(XDG_STATE_HOME=temporary, XDG_CONFIG_HOME=temporary)
        write_atlas(folder / "atlas.h5ad")
        commands = programs | plots
        peak = {name: seconds_and_memory(run, folder)[1].total for name, run in commands.items()}
        rounds = [{n: seconds(run, folder) for n, run in commands.items()} for _ in range(ROUNDS)]
    took = {name: median(times[name] for times in rounds) for name in commands}
    for name in commands:
        print(f"{name:28}{took[name]:8.3f} s{peak[name]:8.0f} MB")
    faster = took["read_h5ad, backed"] / took["data info"]
    smaller = peak["read_h5ad, backed"] / peak["data info"]
    held = [
        target(f"data info is {faster:.1f} times faster; the target is 10", faster >= 10),
        target(f"data info is {smaller:.1f} times smaller; the target is 10", smaller >= 10),
        *(target(f"a plot of {name} takes under 200 MB", peak[name] < 200) for name in plots),
    ]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
