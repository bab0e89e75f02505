"""Writes simulated counts into a folder as Cell Ranger would, with a sample sheet and checksums.

Six donors have 100 healthy cells each, and 10 dying ones with many mitochondrial reads.
Each cell type has three marker genes. The three treated donors have three times the NK cells.
"""

import gzip
import hashlib
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

MARKERS = {
    "T": ["CD3D", "CD3E", "IL7R"],
    "B": ["MS4A1", "CD79A", "CD79B"],
    "NK": ["NKG7", "GNLY", "GZMB"],
}
NK_CELLS = [9, 10, 11, 28, 30, 32]
GENES = [*sum(MARKERS.values(), []), "MT-CO1", "MT-ND1", *(f"GENE{i}" for i in range(289))]

random = np.random.default_rng(0)
usual = random.lognormal(0, 0.5, len(GENES))
programs = {kind: random.lognormal(0, 0.5, len(GENES)) for kind in MARKERS}
barcodes, cells = [], []
for donor, nk in enumerate(NK_CELLS, start=1):
    for number, kind in enumerate(["NK"] * nk + ["B"] * 25 + ["T"] * (85 - nk)):
        mean = usual * programs[kind]
        mean[:9] = [30 if gene in MARKERS[kind] else 0.05 for gene in GENES[:9]]
        mean[9:11] = 150 if number >= 100 else 5
        barcodes.append(f"CELL{number}-{donor}")
        cells.append(random.poisson(mean * random.lognormal(0, 0.2)))

folder = Path(sys.argv[1])
folder.mkdir()
with gzip.open(folder / "matrix.mtx.gz", "wb") as matrix:
    scipy.io.mmwrite(matrix, scipy.sparse.coo_matrix(np.array(cells).T))
for name, lines in {
    "barcodes.tsv.gz": barcodes,
    "features.tsv.gz": [f"ENSG{i}\t{gene}\tGene Expression" for i, gene in enumerate(GENES)],
}.items():
    (folder / name).write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode()))
sums = [f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.name}\n" for file in folder.iterdir()]
(folder / "md5sum.txt").write_text("".join(sums))
