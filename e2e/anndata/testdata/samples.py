"""Writes one small data set in each layout that the installed anndata can stand for."""

import sys
import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

warnings.simplefilter("ignore")
COUNTS = np.array([[0, 1, 0], [2, 0, 0], [0, 0, 3], [4, 5, 0]], dtype="float32")
CELLS, GENES = ["007", "c2", "c3", "细胞"], ["SEPT2", "CD3E", "LYZ"]


def sample():
    obs = pd.DataFrame(
        {
            "kind": pd.Categorical(["T", "B", None, "T"], categories=["T", "NK", "B"]),
            "share": np.array([0.1, np.nan, 2.5, 1e-7], dtype="float32"),
            "kept": [True, False, True, True],
            "note": ["a", "b\x1b[31m", "c", "d"],
        },
        index=CELLS,
    )
    var = pd.DataFrame({"length": [10, 20, 30]}, index=GENES)
    adata = anndata.AnnData(sparse.csr_matrix(COUNTS), obs, var)
    adata.raw = adata
    adata.layers["dense"] = COUNTS * 2
    adata.layers["by_gene"] = sparse.csc_matrix(COUNTS * 3)
    adata.obsm["X_umap"] = np.arange(8.0).reshape(4, 2)
    adata.uns.update(log1p={"base": 2}, title="sample")
    return adata


def tenx(group):
    by_cell = sparse.csr_matrix(COUNTS.astype("int32"))
    for name in ("data", "indices", "indptr"):
        group[name] = getattr(by_cell, name)
    group["shape"], group["barcodes"] = [3, 4], np.array([b"AA-1", b"AC-1", b"AG-1", b"AT-1"])
    return np.array([b"E1", b"E2", b"E3"]), np.array(GENES, dtype="S")


def write_current():
    import mudata

    adata = sample()
    adata.obs["reads"] = pd.array([2**60 + 1, None, 3, 4], dtype="Int64")
    adata.obs["doublet"] = pd.array([True, None, False, False], dtype="boolean")
    adata.obs["donor"] = pd.array(["x", None, "y", "z"], dtype="string")
    anndata.settings.allow_write_nullable_strings = True
    adata.write_h5ad("new.h5ad", compression="gzip", convert_strings_to_categoricals=False)
    anndata.AnnData(obs=adata.obs[[]], var=adata.var[[]]).write_h5ad("bare.h5ad")
    proteins = anndata.AnnData(COUNTS[:, :2], adata.obs[[]], pd.DataFrame(index=["CD4", "CD8"]))
    mudata.MuData({"rna": sample(), "adt": proteins}).write("both.h5mu")
    sample().write_h5ad("from_r.h5ad")
    with h5py.File("from_r.h5ad", "r+") as file:  # R has no scalars
        file["obs"].attrs["_index"] = np.array([b"_index"])
        file["X"].attrs["encoding-type"] = np.array([b"csr_matrix"])
        file["var"].attrs["column-order"] = h5py.Empty("f8")
        file["uns/odd/indptr"], file["uns/odd/shape"] = [0], [1, 1]
    with h5py.File("v3.h5", "w") as file:
        ids, names = tenx(file.create_group("matrix"))
        features = file["matrix"].create_group("features")
        features.update(id=ids, name=names, feature_type=np.array([b"Gene Expression"] * 3))
        features["_all_tag_keys"] = np.array([b"genome"])
    with h5py.File("v2.h5", "w") as file:
        for genome in ("hg19", "mm10"):
            file[genome + "/genes"], file[genome + "/gene_names"] = tenx(file.create_group(genome))
    with h5py.File("loom.h5ad", "w") as file:
        file["matrix"], _ = COUNTS, file.create_group("row_attrs")


if sys.argv[1] == "old":
    sample().write_h5ad("old.h5ad")
else:
    write_current()
