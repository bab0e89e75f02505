"""Writes one small matrix, into the working folder, in the formats that need a library."""

import gzip
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

table = pd.DataFrame({"id": ["007", "010"], "n": [1.5, 2]})
table.to_parquet("t.parquet")
with pd.ExcelWriter("t.xlsx") as book:
    table.to_excel(book, sheet_name='Run "7"', index=False, startrow=2)
table.to_excel("margin.xlsx", index=False, startrow=1, startcol=2)

counts = scipy.sparse.csc_matrix(np.array([[1, 0], [0, 2], [3, 4]], dtype=np.int32))
genes, cells = ["A", "B", "C"], ["x-1", "y-1"]
adata = anndata.AnnData(counts.T.tocsr())
adata.obs_names, adata.var_names = cells, genes
adata.write_h5ad("m.h5ad")

plain, mixed = ["Gene Expression"] * 3, ["Gene Expression", "Peaks", "Antibody Capture"]

for prefix, suffix, kinds in (
    ("v3/", ".gz", plain),
    ("star/", "", plain),
    ("geo/GSM1_", ".gz", plain),
    ("mixed/", ".gz", mixed),
):
    Path(prefix + "x").parent.mkdir()
    write = gzip.open if suffix else open
    with write(f"{prefix}matrix.mtx{suffix}", "wb") as file:
        scipy.io.mmwrite(file, counts)
    with write(f"{prefix}barcodes.tsv{suffix}", "wb") as file:
        file.write("".join(f"{cell}\n" for cell in cells).encode())
    with write(f"{prefix}features.tsv{suffix}", "wb") as file:
        file.write("".join(f"E{g}\t{g}\t{kind}\n" for g, kind in zip(genes, kinds)).encode())

for path, kinds in (("m.h5", plain), ("mixed.h5", mixed)):
    with h5py.File(path, "w") as h5:
        for name in ("data", "indices", "indptr", "shape"):
            h5[f"matrix/{name}"] = getattr(counts, name)
        h5["matrix/barcodes"] = np.array(cells, dtype="S")
        features = {"id": genes, "name": genes, "feature_type": kinds, "genome": ["g"] * 3}
        for name, values in features.items():
            h5[f"matrix/features/{name}"] = np.array(values, dtype="S")
