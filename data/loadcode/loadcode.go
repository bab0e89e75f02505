// Package loadcode writes the code that loads a data file in Python or R, for a person to review. It runs none.
package loadcode

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/safepath"
	"omicos/kernel"
	"omicos/notebook/params"
)

// Request asks for the code that loads a file or a 10x folder.
type Request struct {
	// Path, Root (the project) and Dir (where the kernel starts) are absolute.
	Path, Root, Dir string
	Language        kernel.Language
	// Sheet is that of a workbook, by default its first.
	Sheet string
}

// extension is that of a name without its compression, in lower case.
func extension(path string) string {
	name := strings.ToLower(filepath.Base(path))
	for _, packed := range []string{".gz", ".bgz", ".bz2", ".zst"} {
		name = strings.TrimSuffix(name, packed)
	}
	return filepath.Ext(name)
}

// Offered reports whether there is code for files of this name.
func Offered(path string) bool {
	return slices.Contains([]string{".h5ad", ".h5mu", ".h5", ".rds", ".mtx", ".csv", ".tsv", ".tab", ".txt", ".parquet", ".pq", ".xlsx"}, extension(path))
}

// Write returns the code. It reads no more than the beginning of the file.
func Write(ctx context.Context, r Request) (string, error) {
	if r.Language != kernel.Python && r.Language != kernel.R {
		return "", fmt.Errorf("there is loading code for Python and R, not for %s", r.Language.Title())
	}
	info, err := os.Stat(r.Path)
	if err != nil {
		return "", err
	}
	switch path := r.path(r.Path); {
	case info.IsDir(), extension(r.Path) == ".mtx":
		return r.matrix(info.IsDir())
	case extension(r.Path) == ".h5ad":
		return r.either("import anndata\n\nadata = anndata.read_h5ad(%s)", "adata <- anndataR::read_h5ad(%s)", path), nil
	case extension(r.Path) == ".h5mu" && r.Language == kernel.Python:
		return fmt.Sprintf("import mudata\n\nmdata = mudata.read_h5mu(%s)", path), nil
	case extension(r.Path) == ".h5":
		return r.either("import scanpy as sc\n\nadata = sc.read_10x_h5(%s, gex_only=False)\nadata.var_names_make_unique()", "counts <- Seurat::Read10X_h5(%s)", path), nil
	case extension(r.Path) == ".rds":
		return r.either("import pyreadr\n\n# pyreadr reads data frames and matrices; a Seurat object needs R.\n%s = pyreadr.read_r(%s)[None]",
			"%s <- readRDS(%s)", r.variable(), path), nil
	case extension(r.Path) == ".h5mu", !Offered(r.Path):
		return "", fmt.Errorf("there is no %s code for loading %s", r.Language.Title(), filepath.Base(r.Path))
	}
	return r.table(ctx)
}

func (r Request) either(python, rCode string, arguments ...any) string {
	if r.Language == kernel.R {
		python = rCode
	}
	return fmt.Sprintf(python, arguments...)
}

func (r Request) quote(text string) string { return params.Quote(string(r.Language), text) }

// path is a literal that leads from the kernel's folder to a file: relative within the project, so that it can be moved.
func (r Request) path(path string) string {
	// The kernel's .. is the parent of where its folder really is.
	from, err := filepath.EvalSymlinks(r.Dir)
	_, fromInside := safepath.Within(r.Root, from)
	if _, inside := safepath.Within(r.Root, path); err == nil && inside && fromInside {
		// Readers take ~ for the home folder, and a colon for a URL's.
		if path, _ = filepath.Rel(from, path); path[0] == '~' || strings.Contains(path, ":") {
			path = "./" + path
		}
	}
	return r.quote(path)
}

// variable is named after the file.
func (r Request) variable() string {
	stem, _, _ := strings.Cut(strings.ToLower(filepath.Base(r.Path)), ".")
	words := strings.FieldsFunc(stem, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words[:min(len(words), 4)], "_")
	if !params.IsName(string(r.Language), name) || slices.Contains(strings.Fields("pd np sc plt io re gzip bz2 list dict set map filter input"), name) {
		return strings.TrimSuffix("data_"+name, "_")
	}
	return name
}
