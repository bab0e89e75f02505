package loadcode

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// triplet is the three files of a 10x matrix. Those that are missing are empty.
type triplet struct{ matrix, barcodes, features string }

func findTriplet(folder, prefix string) triplet {
	find := func(name string) string {
		for _, path := range []string{filepath.Join(folder, prefix+name+".gz"), filepath.Join(folder, prefix+name)} {
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
		return ""
	}
	return triplet{find("matrix.mtx"), find("barcodes.tsv"), cmp.Or(find("features.tsv"), find("genes.tsv"))}
}

func (t triplet) whole() bool { return t.matrix != "" && t.barcodes != "" && t.features != "" }

// Is10x reports whether a folder holds a matrix with its barcodes and features.
func Is10x(folder string) bool { return MatrixIn(folder) != "" }

// MatrixIn is the matrix file of a 10x folder, or empty.
func MatrixIn(folder string) string {
	if files := findTriplet(folder, ""); files.whole() {
		return files.matrix
	}
	return ""
}

// asCellRanger reports whether the files are as one of Cell Ranger's versions writes them, which the readers of folders insist on.
func (t triplet) asCellRanger() bool {
	packed := strings.Count(t.matrix+"\x00"+t.barcodes+"\x00"+t.features+"\x00", ".gz\x00")
	return packed == 3 && strings.HasSuffix(t.features, "features.tsv.gz") || packed == 0 && strings.HasSuffix(t.features, "genes.tsv")
}

// matrix loads a 10x folder, or a matrix file with the barcodes and features of the same prefix, as GEO has them.
func (r Request) matrix(isFolder bool) (string, error) {
	folder, prefix := r.Path, ""
	if !isFolder {
		folder = filepath.Dir(r.Path)
		prefix, _, _ = strings.Cut(filepath.Base(r.Path), "matrix.mtx")
	}
	files := findTriplet(folder, prefix)
	switch {
	case !files.whole() && isFolder:
		return "", errors.New("this is not a 10x folder, which holds matrix.mtx, barcodes.tsv and features.tsv or genes.tsv")
	case !files.whole():
		return r.either("import scipy.io\n\n%s = scipy.io.mmread(%s).tocsr()", "%s <- Matrix::readMM(%s)", r.variable(), r.path(r.Path)), nil
	case prefix == "" && files.asCellRanger():
		return r.either("import scanpy as sc\n\nadata = sc.read_10x_mtx(%s, gex_only=False)", "counts <- Seurat::Read10X(%s)", r.path(folder)), nil
	}
	return r.either(strings.Join([]string{
		"import pandas as pd", "import scanpy as sc", "",
		"adata = sc.read_mtx(%s).T",
		`adata.obs_names = pd.read_csv(%s, sep="\t", header=None, dtype=str)[0].to_numpy()`,
		`features = pd.read_csv(%s, sep="\t", header=None, dtype=str, keep_default_na=False)`,
		"adata.var_names = features.get(1, features[0]).to_numpy()",
		`adata.var["gene_ids"] = features[0].to_numpy()`,
		"if 2 in features:", `    adata.var["feature_types"] = features[2].to_numpy()`,
		"adata.var_names_make_unique()",
	}, "\n"), "counts <- Seurat::ReadMtx(\n  %s,\n  cells = %s,\n  features = %s\n)", r.path(files.matrix), r.path(files.barcodes), r.path(files.features)), nil
}
