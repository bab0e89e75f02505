package kernel_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"omicos/internal/testenv"
	"omicos/kernel"
)

func (s *session) variables() map[string]kernel.Variable {
	list, err := s.Variables()
	if err != nil {
		s.Fatal(err)
	}
	byName := map[string]kernel.Variable{}
	for _, variable := range list {
		byName[variable.Name] = variable
	}
	return byName
}

func TestVariablesRunNoneOfTheUsersCode(t *testing.T) {
	each(t, true, func(s *session) {
		s.run(s.in(`import os
class Trap:
    def __repr__(self): os._exit(1)
    def __len__(self): os._exit(1)
    def __getattr__(self, name): os._exit(1)
trap, genes, text, _hidden = Trap(), [1, 2, 3], "x" * 1000, 1`,
			`format.Trap <- print.Trap <- length.Trap <- dim.Trap <- function(...) tools::pskill(Sys.getpid(), 9L)
trap <- structure(list(), class = "Trap"); genes <- 1:3; text <- strrep("x", 1000); .hidden <- 1`))
		found := s.variables()
		s.equal(fmt.Sprint(found["trap"].Preview, ", ", found["genes"].Preview, ", ", len(found["text"].Preview)), "Trap, 3 items, 200")
		for _, name := range []string{"_hidden", ".hidden", "os", "In", "exit"} {
			if _, listed := found[name]; listed {
				s.Errorf("%s is listed", name)
			}
		}
		s.run(s.in("globals().update({f'v{i}': i for i in range(600)})", "for (i in 1:600) assign(paste0('v', i), i)"))
		s.equal(fmt.Sprint(len(s.variables())), "500")
	})
}

func TestSizesAreNearTheInterpretersOwn(t *testing.T) {
	python, r := start(t, withIPython, true), start(t, baseR, true)
	python.run(`import numpy as np, pandas as pd
wide = pd.DataFrame(np.zeros((100, 3000))).assign(kind=pd.Categorical(["a", "b"] * 50)); column = wide[0]
size_wide, size_column = int(wide.memory_usage().sum()), int(column.memory_usage())`)
	r.run(`wide <- data.frame(barcode = paste0("AAACCT", 1:50000), kind = factor(1:2), x = 0.5)
column <- list(Matrix::rsparsematrix(500, 500, 0.2), as.list(1:9000), alist(a = ), new.env(), Sys.time())
size_wide <- as.integer(object.size(wide)); size_column <- as.integer(object.size(column))`)
	for _, s := range []*session{python, r} {
		found := s.variables()
		for _, name := range []string{"wide", "column"} {
			want, _ := strconv.ParseFloat(strings.TrimSuffix(found["size_"+name].Preview, "L"), 64)
			if got := float64(found[name].Bytes); want == 0 || got < 0.9*want || got > 1.1*want {
				t.Errorf("%s in %s has %.0f bytes, not %.0f", name, s.Info().Language, got, want)
			}
		}
	}
}

func TestAMagicWithoutIPythonSaysHowToAddIt(t *testing.T) {
	result, err := start(t, barePython, true).Execute(kernel.Request{Code: "!ls"}, func(kernel.Output) {})
	if lack, _ := kernel.Lacks(result.Summary(), "/lab/managed-venv/bin/python"); err != nil || lack.Remedy != "omicos env add --use ipython" {
		t.Fatalf("got %+v from %+v: %v", lack, result, err)
	}
}

const anndataCell = `import anndata, numpy as np, pandas as pd, scipy.sparse
obs = pd.DataFrame({"leiden": ["0", "1", "0"], "lane": [1.5, 2.0, 3.0]}, index=["a", "b", "c"])
adata = anndata.AnnData(scipy.sparse.eye(3, 2, format="csr"), obs=obs, obsm={"X_umap": np.zeros((3, 2))})`

// table gives a variable's names, and some rows of its labels and other columns.
func (s *session) table(name string, rows []int, columns ...int) string {
	whole, err := s.Cells(name, nil, nil)
	if err != nil {
		return err.Error()
	}
	part, err := s.Cells(name, rows, append([]int{0}, columns...))
	return fmt.Sprint(whole.Rows, whole.Names, part.Cells, err)
}

func TestSingleCellObjectsAreSummarised(t *testing.T) {
	s := start(t, withIPython, true)
	s.run(anndataCell + "\ncounts = adata.X")
	adata := s.variables()["adata"]
	s.equal(fmt.Sprint(adata.Shape, adata.Details, adata.Tabular, adata.Bytes > 0), "[3 2] [obs: leiden, lane obsm: X_umap] true true")
	s.equal(s.table("adata", []int{0, 2}, 2), "3 [ leiden lane] [[a c] [1.5 3.0]] <nil>")
	s.equal(s.table("counts", []int{0, 1}, 2), "3 [ 0 1] [[0 1] [0.0 1.0]] <nil>")
	s.equal(s.table("counts", []int{3}), "3 [ 0 1] [] <nil>")
	s.run("small = np.float32([0.1, 2]); series = pd.Series(small, name='x'); columns = counts.tocsc()")
	s.equal(s.table("small", []int{0}, 1)+s.table("series", []int{0}, 1), "2 [ 0] [[0] [0.1]] <nil>2 [ x] [[0] [0.1]] <nil>")
	s.equal(s.table("columns", []int{0, 2}, 1)+s.table("counts", []int{1}), "3 [ 0 1] [[0 2] [1.0 0.0]] <nil>3 [ 0 1] [[1]] <nil>")
	testenv.Contains(t, s.table("np", nil), "only data frames")

	r := start(t, baseR, true)
	r.run(`cells <- SeuratObject::pbmc_small
experiment <- SummarizedExperiment::SummarizedExperiment(list(counts = diag(2)), colData = data.frame(group = c("x", "y")))`)
	found := r.variables()
	r.equal(fmt.Sprint(found["cells"].Shape, found["cells"].Details[2]), "[230 80]reductions: pca, tsne")
	r.equal(fmt.Sprint(found["experiment"].Details), "[assays: counts colData: group]")
	r.equal(r.table("experiment", []int{1}, 1), "2 [ group] [[2] [y]] <nil>")
	r.equal(r.table("mtcars", []int{0, 31}, 1), "32 [ mpg cyl disp hp drat wt qsec vs am gear carb] [[Mazda RX4 Volvo 142E] [21 21.4]] <nil>")
	r.run(`sparse <- Matrix::Matrix(c(0, NA, 1 / 3, 0), 2, sparse = TRUE)`)
	r.equal(r.table("sparse", []int{0, 1}, 1, 2), "2 [ 1 2] [[1 2] [0 NA] [0.333333333333333 0]] <nil>")
}

func (s *session) completes(code, want string) {
	s.Helper()
	completion, err := s.Complete(code, len(code))
	if err != nil || !slices.ContainsFunc(completion.Matches, func(match string) bool { return code[:completion.Start]+match == want }) {
		s.Errorf("%q: want %q, got %+v, %v", code, want, completion, err)
	}
}

func TestCompletion(t *testing.T) {
	s := start(t, withIPython, true)
	_ = os.MkdirAll(filepath.Join(s.dir, "data", "raw"), 0o755)
	s.run(anndataCell)
	s.completes("é = 1\nx = ada", "é = 1\nx = adata")
	s.completes(`adata.obs["`, `adata.obs["leiden`)
	s.completes(`adata.obs[["leiden", "la`, `adata.obs[["leiden", "lane`)
	s.completes(`print(adata.obsm['X`, `print(adata.obsm['X_umap`)
	s.completes(`adata.obs["lane"].mea`, `adata.obs["lane"].mean`)
	s.completes(`pd.read_csv("data/r`, `pd.read_csv("data/raw/`)
	s.completes(`pd.read_csv(path, index_`, `pd.read_csv(path, index_col=`)
	s.completes("import scanp", "import scanpy")
	s.completes("%%time", "%%timeit")
	if completion, _ := s.Complete("exit().re", 9); len(completion.Matches) > 0 {
		t.Errorf("a call was followed: %v", completion)
	}

	r := start(t, baseR, true)
	_ = os.WriteFile(filepath.Join(r.dir, "counts.csv"), nil, 0o644)
	r.run("Sample <- setClass('Sample', representation(depth = 'numeric')); one <- Sample(depth = 1)")
	r.completes("x <- iris$Spe", "x <- iris$Species")
	r.completes("one@de", "one@depth")
	r.completes(`read.csv("cou`, `read.csv("counts.csv`)
}

func TestHelp(t *testing.T) {
	each(t, true, func(s *session) {
		code := s.in("sorted(len(x), ", "rev(length(x), ")
		if s.flavour == irkernel {
			help, _ := s.Help(code, 2) // it knows only the name under the cursor
			testenv.Contains(s, help, "Reverse Elements")
			return
		}
		help, err := s.Help(code, len(code))
		if err != nil {
			s.Fatal(err)
		}
		testenv.Contains(s, help, s.in("ascending order", "Reverse Elements"))
		help, _ = s.Help("no_such_name", 3)
		s.equal(help, "")
	}, bothEngines...)
}

func TestReadsAndWrites(t *testing.T) {
	uses := func(s *session, code, want string) {
		s.Helper()
		o := s.try(code)
		s.equal(o.Status == kernel.OK, !strings.Contains(code, "1 / 0") && !strings.Contains(code, "stop("))
		slices.Sort(o.Reads)
		slices.Sort(o.Writes)
		s.equal(strings.Join(o.Reads, " ")+" → "+strings.Join(o.Writes, " "), want)
	}
	each(t, true, func(s *session) {
		uses(s, s.in("import random\ncutoff = 1; genes = [2, 1]", "cutoff <- 1; genes <- c(2, 1)"), " → cutoff genes")
		uses(s, s.in("def keep(g): return g > cutoff", "keep <- function(g) g > cutoff"), "cutoff → keep")
		uses(s, s.in("kept = [g for g in genes if keep(g)]\nprint(kept)", "kept <- Filter(keep, genes)\nprint(kept)"), "cutoff genes keep → kept")
		uses(s, s.in("genes[0] = cutoff", "genes[1] <- cutoff"), "cutoff genes → genes")
		uses(s, s.in("random.shuffle(genes)", "genes <- sample(genes)"), "genes → genes")
		uses(s, "print(genes)", "genes → ")
		uses(s, s.in("limit = cutoff\ndel cutoff", "limit <- mget(c('cutoff'))\nrm(list = names(limit))"), "cutoff → limit")
		s.run("cutoff = 1")

		// What a cell may have left as it was still leads to the cell that set it.
		uses(s, s.in("cutoff = 1 / 0", `cutoff <- stop("no")`), s.in(" → ", "cutoff → cutoff"))
		uses(s, s.in("genes = [1 / 0]", `genes <- stop("no")`), "genes → genes")
		uses(s, s.in("if False: cutoff = 5\nprint(cutoff)", "if (FALSE) cutoff <- 5\nprint(cutoff)"), s.in("cutoff → ", "cutoff → cutoff"))
		uses(s, s.in("if True: cutoff = 5\nprint(cutoff)", "if (TRUE) cutoff <- 5\nprint(cutoff)"), " → cutoff")
		uses(s, s.in("if False: cutoff = 6\nelse: kept = cutoff", "if (FALSE) cutoff <- 6 else kept <- cutoff"), s.in("cutoff → kept", "cutoff → cutoff kept"))
		for range 2 {
			uses(s, s.in("if True: kept = object(); n = 1\nprint(n)", "if (TRUE) { kept <- runif(1); n <- 1 > 0 }\nprint(n)"), " → kept n")
		}

		if s.in("python", "r") == "python" {
			s.run("import collections; seen = collections.OrderedDict(); same = lambda x: x")
			uses(s, "if True: seen = same(seen)", "same seen → seen")
		} else {
			s.run(`delayedAssign("lazy", forced <- TRUE)`)
			s.run("# plot the data (first)\ndata(iris); bases <- '" + strings.Repeat("ACGT", 250_000) + "'")
			s.run(`stopifnot(!exists("forced"))`)
		}

		uses(s, s.in("exec('cutoff = 7')", `assign("cutoff", 7)`), " → cutoff")
		s.run(s.in("def add(): genes.append(cutoff)\ndef outer(): add()", "add <- function() genes <<- c(genes, cutoff); outer <- function() add()"))
		uses(s, s.in("outer()", "outer()"), "add cutoff genes outer → genes")
		if s.in("python", "r") == "r" {
			uses(s, "d <- data.table::data.table(a = 1); .datatable.aware <- TRUE", " → .datatable.aware d")
			uses(s, "d[, b := cutoff]", "cutoff d → d")
			return
		}
		for range 2 {
			uses(s, "if True: n = 2\nprint(n)", " → n")
		}
		uses(s, "def grow(n, to): to.append(n); return n\nsamples = {'a': [1]}", " → grow samples")
		uses(s, "n = grow(1, to=genes)", "genes grow → genes n")
		uses(s, "random.shuffle(x=genes); isinstance(cutoff, int)", "cutoff genes → genes")
		uses(s, "for sample in samples.values(): sample.append(2)", "samples → sample samples")
		uses(s, "genes: list = [genes for genes in genes]", "genes → genes")
		uses(s, "other = genes; n = other.pop()", "genes → genes n other")
		s.run("class Model:\n  def size(self): return cutoff\nmodel = Model()")
		uses(s, "n = model.size()", "cutoff model → n")
	})
}

func TestTheEnvironmentFollowsInstalls(t *testing.T) {
	library := t.TempDir()
	s := start(t, barePython, false, "PYTHONPATH="+library)
	before := s.Environment()
	if version, listed := before.Packages["scanpy"]; !listed || version != nil || !before.Isolated {
		t.Errorf("got %+v", before)
	}
	s.equal(start(t, barePython, false, "PYTHONPATH="+library).Environment().Fingerprint, before.Fingerprint)
	_ = os.Mkdir(filepath.Join(library, "Scanpy-1.2.3.dist-info"), 0o755)
	after := s.Environment()
	if after.Fingerprint == before.Fingerprint || *after.Packages["scanpy"] != "1.2.3" {
		t.Errorf("got %+v", after)
	}

	for f, code := range map[flavour]string{
		withIPython: "import importlib.metadata as m; print(m.version('matplotlib-inline'), end='')",
		baseR:       "cat(packageDescription('ggplot2')$Version)",
	} {
		s := start(t, f, false)
		s.prints(code, *s.Environment().Packages[s.in("matplotlib-inline", "ggplot2")])
	}
}
