"""Runs in a kernel: compares omicos_anndata's numbers with scanpy's, numpy's and scipy's."""

import contextlib
import hashlib
import pickle
import warnings
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import scanpy as sc
from matplotlib.cbook import boxplot_stats
from matplotlib.figure import Figure
from omicos_anndata import Refused
from omicos_anndata.hdf5 import reading
from omicos_anndata.live import Live
from omicos_anndata.measure import Settings, _density, measure
from omicos_anndata.stored import dataset_in
from scipy import sparse, stats

warnings.simplefilter("ignore")
PBMC = Path(sc.__file__).parent / "datasets/10x_pbmc68k_reduced.h5ad"
MARKERS = ["CD79A", "MS4A1", "CD8A", "LYZ", "GNLY", "FCGR3A"]
close = np.testing.assert_allclose


def numbers(data, plot, drawn=False, **settings):
    with reading(str(data)) if isinstance(data, (str, Path)) else contextlib.nullcontext() as file:
        source = Live(data) if file is None else dataset_in(file, "")
        receipt, draw = measure(source, Settings(plot, **settings))
    if drawn:
        figure = Figure()
        draw(figure)
        figure.savefig("drawn.png", dpi=30, bbox_inches="tight")
    return receipt


def grid(receipt, key):
    cells = np.array([cell[key] for cell in receipt["cells"]], dtype=float)
    return cells.reshape(len(receipt["groups"]), -1)


def refused(data, plot, says, **settings):
    try:
        numbers(data, plot, **settings)
    except Refused as refusal:
        assert says in str(refusal), (says, refusal)
    else:
        raise AssertionError(f"{settings} was not refused")


def pbmc():
    adata = sc.datasets.pbmc68k_reduced()
    before = pickle.dumps((adata.X, adata.raw.X, adata.obs, dict(adata.obsm), dict(adata.uns)))
    stored = float(str(adata.raw[:, "LYZ"].X.data[0]))
    for source, threshold in (("raw", 0), ("raw", stored), ("X", 0.5)):
        options = {"use_raw": source == "raw", "expression_cutoff": threshold}
        theirs = sc.pl.DotPlot(adata, MARKERS, "bulk_labels", **options)
        asked = {"features": MARKERS, "group_by": "bulk_labels", "source": source}
        ours = numbers(adata, "dotplot", threshold=threshold, **asked)
        assert ours == numbers(PBMC, "dotplot", threshold=threshold, **asked)
        assert ours["group_order"] == list(theirs.dot_color_df.index)
        close(grid(ours, "mean"), theirs.dot_color_df, rtol=1e-5, atol=1e-6)
        close(grid(ours, "fraction"), theirs.dot_size_df)

    frame = sc.get.obs_df(adata, ["LYZ", "n_genes", "louvain"], use_raw=True)
    names = {"q1": "q1", "median": "med", "q3": "q3", "mean": "mean"}
    names.update(whisker_low="whislo", whisker_high="whishi")
    for color, field in (("feature", "LYZ"), ("obs", "n_genes")):
        asked = {"color": color, "field": field, "group_by": "louvain", "source": "raw"}
        ours = numbers(adata, "boxplot", **asked)
        assert ours == numbers(PBMC, "boxplot", **asked)
        assert ours["group_order"] == list(frame.louvain.cat.categories)
        for box in ours["groups"]:
            values = frame[field][frame.louvain == box["label"]].to_numpy(float)
            (theirs,) = boxplot_stats(values)
            close([box[name] for name in names], [theirs[name] for name in names.values()])
            close([box["min"], box["q1"], box["max"]], np.percentile(values, [0, 25, 100]))
            assert (box["finite_n"], box["outlier_n"]) == (len(values), len(theirs["fliers"]))

    points, density = _density(values)
    theirs = stats.gaussian_kde(values, "scott")(points)
    close(density, theirs / theirs.max())
    after = pickle.dumps((adata.X, adata.raw.X, adata.obs, dict(adata.obsm), dict(adata.uns)))
    assert before == after


def storage():
    """However a matrix is held or viewed, a sample gives what numpy gives."""
    random = np.random.default_rng(5)
    values = random.poisson(0.6, (700, 9)).astype("f4")
    values[random.random(values.shape) < 0.05] = np.nan
    obs = pd.DataFrame({"g": pd.Categorical(random.choice(["z", "a", None], 700), ["z", "q", "a"])})
    views = (slice(None), random.permutation(700)[:400], slice(5, 600, 3), values[:, 0] > 0)
    for store in (np.array, sparse.csr_matrix, sparse.csc_matrix):
        adata = anndata.AnnData(store(values), obs.copy(), obsm={"X_pca": store(values[:, :3])})
        adata.raw = adata
        adata.write_h5ad("stored.h5ad", compression="lzf")
        digest = hashlib.sha256(Path("stored.h5ad").read_bytes()).digest()
        backed = anndata.read_h5ad("stored.h5ad", backed="r")
        cases = [(adata, views[0]), ("stored.h5ad", views[0]), (backed, views[0])]
        cases += [(whole[rows, [7, 1, 2]], rows) for whole in (adata, backed) for rows in views]
        for data, rows in cases:
            for source, most in (("X", None), ("raw", 90), ("X", 30)):
                chosen = np.arange(700)[rows]
                if most:
                    sample = np.random.default_rng(3).choice(len(chosen), most, replace=False)
                    chosen = chosen[sample]
                asked = {"source": source, "max_points": most, "seed": 3}
                ours = numbers(data, "dotplot", features=["7", "2"], group_by="g", **asked)
                groups = obs.g.to_numpy()[chosen]
                own = [values[chosen[groups == g]][:, [7, 2]].astype(float) for g in "za"]
                close(grid(ours, "mean"), [np.nanmean(part, axis=0) for part in own])
                close(grid(ours, "nonfinite_n"), [np.isnan(part).sum(axis=0) for part in own])
                assert ours["missing_group_n"] == pd.isna(groups).sum()
                ours = numbers(data, "embedding", axes=(2, 0), **asked)
                assert ours["plotted_n"] == np.isfinite(values[chosen][:, [2, 0]]).all(axis=1).sum()
            assert getattr(data, "is_view", False) == (getattr(data, "n_vars", 9) == 3)
        backed.file.close()
        assert digest == hashlib.sha256(Path("stored.h5ad").read_bytes()).digest()
    hashes = [
        numbers(adata, "embedding", max_points=50, seed=s)["sample_sha256"] for s in (1, 1, 2)
    ]
    assert hashes[0] == hashes[1] != hashes[2]


def oddities():
    obs = {
        "g": ["$\\b$", "_a", "_a", "c", "c", None],
        "mixed": [1, "1", 1, 1, 1, 1],
        "flag": pd.array([True, None, False, True, True, True], dtype="boolean"),
        "n": pd.array([1, 2, 4, None, None, 9], dtype="Int64"),
        "boxed": pd.Series([1.5, None, 2, 3, 4, 5], dtype=object).to_numpy(),
        "none": [np.nan] * 6,
        "complex": [1j] * 6,
        "when": pd.date_range("2020-01-01", periods=6),
        "long": ["x" * 501] * 6,
    }
    x = np.ma.masked_equal(np.arange(18.0).reshape(6, 3), 3)
    adata = anndata.AnnData(x, pd.DataFrame(obs), pd.DataFrame(index=["a", "b", "b"]))
    adata.obsm["table"] = pd.DataFrame({"x": range(6), "y": adata.obs.n}, index=adata.obs_names)
    adata.obsm["wide"], adata.layers["i"] = np.zeros((6, 1025)), x.data * 1j

    violin = numbers(adata, "violin", True, color="obs", field="n", group_by="g")
    modes = [(group["label"], group["mode"]) for group in violin["groups"]]
    assert modes == [("$\\b$", "line"), ("_a", "violin"), ("c", "empty")], modes
    assert (violin["missing_group_n"], violin["plotted_n"]) == (1, 3)
    bars = numbers(adata, "distribution", True, color="obs", field="flag")
    assert [bar["sampled_n"] for bar in bars["categories"]] + [bars["missing_n"]] == [1, 4, 1]
    assert numbers(adata, "distribution", True, color="feature", field="a")["missing_n"] == 1
    assert numbers(adata, "distribution", color="obs", field="boxed")["plotted_n"] == 5
    for field, grey in (("g", 1), ("none", 4)):
        points = numbers(adata, "embedding", True, embedding="table", color="obs", field=field)
        assert (points["missing_coordinates_n"], points["missing_color_n"]) == (2, grey)

    for says, group in {
        "both print as '1'": "mixed",
        "is numeric": "n",
        "complex values": "complex",
        "datetime64": "when",
        "500 characters": "long",
        "did you mean flag?": "Flag",
    }.items():
        refused(adata, "dotplot", says, features=["a"], group_by=group)
    refused(adata, "dotplot", "duplicate", features=["b"], group_by="g")
    refused(adata, "dotplot", "no raw", features=["a"], group_by="g", source="raw")
    refused(adata, "dotplot", "no layer", features=["a"], group_by="g", source="layer", layer="z")
    refused(adata, "dotplot", "complex", features=["a"], group_by="g", source="layer", layer="i")
    refused(adata, "boxplot", "finite value", color="obs", field="none", group_by="g")
    refused(adata, "boxplot", "not numeric", color="obs", field="flag", group_by="g")
    refused(adata, "embedding", "1,024", embedding="wide")
    refused(adata, "embedding", "no embedding", embedding="X_umap")
    refused(adata, "embedding", "2 columns", embedding="table", axes=(0, 2))
    refused(adata.obs, "embedding", "not AnnData")
    adata.obs.columns = ["g", "g", *adata.obs.columns[2:]]
    refused(adata, "distribution", "duplicate", color="obs", field="g")
    adata._X = type("Array", (), {"__module__": "dask.array"})()
    refused(adata, "distribution", "lazy or GPU", color="feature", field="a")


def atlas():
    """Makes the variable that the test then plots at the limits."""
    random, cells = np.random.default_rng(1), np.arange(60_000)
    obs = pd.DataFrame({"fine": (cells % 200).astype(str), "finer": (cells % 201).astype(str)})
    x = sparse.random(len(cells), 100, 0.02, "csr", random_state=random)
    adata = anndata.AnnData(x, obs, obsm={"X_umap": random.normal(size=(len(cells), 2))})
    refused(adata, "embedding", "more than 200 categories", color="obs", field="finer")
    for color, field in (("obs", "fine"), ("feature", "3")):
        points = numbers(adata, "embedding", True, color=color, field=field, max_points=None)
        assert points["plotted_n"] == len(cells)
    return adata
