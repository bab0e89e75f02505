// Package anndata tests the audit, the explorer and the reader of files against real anndata and scanpy.
package anndata

import (
	"os"
	"path/filepath"
	"testing"

	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func project(t *testing.T) *testenv.Project {
	t.Helper()
	t.Parallel()
	return testenv.NewProject(t)
}

func testdata(name string) string {
	return filepath.Join(testenv.Root(), "e2e/anndata/testdata", name)
}

// withPBMC copies scanpy's sample, which anndata 0.6 wrote, to pbmc.h5ad.
func withPBMC(t *testing.T) *testenv.Project {
	t.Helper()
	p := project(t)
	found, _ := filepath.Glob(filepath.Join(testenv.Python(t, testenv.Full), "../../lib/*/site-packages/scanpy/datasets/10x_pbmc68k_reduced.h5ad"))
	if len(found) == 0 {
		testenv.Missing(t, "scanpy's PBMC data")
	}
	data, err := os.ReadFile(found[0])
	if err != nil {
		t.Fatal(err)
	}
	p.Write("pbmc.h5ad", string(data))
	return p
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, not %v", what, got, want)
	}
}
