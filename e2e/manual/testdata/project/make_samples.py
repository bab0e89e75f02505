"""Writes the sample project's files that are not text."""

import sqlite3

import anndata
import mudata
import numpy as np
import pandas as pd
from matplotlib import pyplot

CELLS, GENES = 600, ["CD3E", "MS4A1", "LYZ"]
random = np.random.default_rng(0)
groups = {"cell_type": ["T", "B"], "leiden": ["0", "1", "2"], "donor": ["d1", "d2"]}
obs = pd.DataFrame(
    {name: pd.Categorical(random.choice(values, CELLS)) for name, values in groups.items()},
    index=[f"cell{i}" for i in range(CELLS)],
)
counts = random.poisson(3, (CELLS, len(GENES))).astype("float32")
adata = anndata.AnnData(counts, obs.assign(n_counts=counts.sum(1)), pd.DataFrame(index=GENES))
adata.raw = adata
adata.obsm["X_umap"] = random.normal(size=(CELLS, 2))
adata.write_h5ad("atlas.h5ad")
mudata.MuData({"rna": adata}).write("citeseq.h5mu")

obs.head().to_excel("samples.xlsx", sheet_name="batch2")

pyplot.figure(figsize=(2, 2)).gca().plot([1, 3, 2])
for file in ("umap.png", "umap.pdf", "growth.svg"):
    pyplot.savefig(file)

with sqlite3.connect("literature.sqlite") as papers:
    papers.executescript("""
        CREATE TABLE abstracts (pmid TEXT, text TEXT);
        INSERT INTO abstracts VALUES ('31178118', 'CD3E marks T cells'), ('p17', 'LYZ does not');
    """)

with sqlite3.connect("wisp.sqlite") as wisp:
    wisp.executescript("""
        CREATE TABLE projects (id, name, description, workspace_dir, created_at, updated_at);
        CREATE TABLE frames (id, project_id, parent_frame_id, status, updated_at);
        CREATE TABLE runs (id, project_id, title, kind, status, exit_code, created_at, ended_at);
        CREATE TABLE artifacts (id, project_id, filename, content_type, created_at);
        CREATE TABLE research_nodes (id, project_id, kind, title, updated_at);
        CREATE TABLE messages (frame_id, role, content, ts, seq);
        INSERT INTO projects VALUES ('p1', 'Liver atlas', '', '', 100, 300);
    """)
