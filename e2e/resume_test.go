package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

const (
	checkpointHere = "#tags: checkpoint\n"
	pythonGate     = "import os; assert os.path.exists('fixed')\n"
	rGate          = "stopifnot(file.exists('fixed'))\n"
)

func keptCells(p *project, name string) (count int) {
	for _, cell := range p.Notebook(name).Cells {
		if cell.Metadata.Omicos["kept"] == true {
			count++
		}
	}
	return count
}

// resumeAfterFailure fails a run at its gate, changes something, and resumes. The result must equal a rerun's.
func resumeAfterFailure(p *project, change string, kept int, flags ...string) testenv.Result {
	p.T.Helper()
	_ = os.Remove(p.Path("fixed"))
	p.Fails(1, says("Checkpoint after"), append([]string{"run", "in.ipynb", "--checkpoint"}, flags...)...)
	script(p, "touch fixed; "+change).Expect(p.T, 0)
	resumed := p.Fails(0, nil, append([]string{"run", "in.ipynb", "--resume"}, flags...)...)
	if got := keptCells(p, "in.out.ipynb"); got != kept {
		p.T.Errorf("%d cells were kept, not %d: %s", got, kept, resumed)
	}
	p.Must(append([]string{"run", "in.ipynb", "rerun.ipynb"}, flags...)...)
	sameNotebooks(p, "in.out.ipynb", "rerun.ipynb", results)
	script(p, `rm -r rerun.ipynb "$HOME"/.cache/omicos-checkpoints-*`)
	return resumed
}

func TestResumeRestoresPythonAsItWas(t *testing.T) {
	p := testenv.NewProject(t)
	p.Write("lib/helpers.py", "calls = []\ndef note(x): calls.append(x)")
	p.Write("work/counts.txt", "1 2 3")
	p.WriteNotebook("in.ipynb", "python3",
		`import collections, dataclasses, enum, functools, os, random, sys, warnings
sys.path.insert(0, os.path.abspath("lib"))
import helpers, numpy as np, pandas as pd, scanpy as sc, scipy.stats, matplotlib.pyplot as plt
from matplotlib import rcParams
%config InlineBackend.figure_format = 'retina'
sc.set_figure_params(dpi=30); sc.settings.verbosity = 0
pd.set_option("display.precision", 2); np.set_printoptions(precision=3); warnings.simplefilter("ignore")
if True: plt.style.use("ggplot")
random.seed(1); np.random.seed(2); rng = np.random.default_rng(3)
os.environ["STAGE"] = "qc"; gate = os.path.abspath("fixed"); os.chdir("work")`,
		`scale = 2
@dataclasses.dataclass
class Sample:
    name: str
    made = []
    def scaled(self): return len(self.name) * scale
Kind = enum.Enum("Kind", "T B"); Pair = collections.namedtuple("Pair", "a b")
def counter():
    n = 0
    def bump():
        nonlocal n; n += 1
        return n
    return bump, lambda: n
bump, peek = counter(); bump()
@functools.lru_cache
def triple(x): return 3 * x`,
		checkpointHere+`with open("counts.txt") as f: counts = [int(x) for x in f.read().split()]
alias = counts; held = {"same": counts}; sample = Sample("007"); Sample.made.append(sample); things = Kind.B, Pair(1, 2)
adata = sc.datasets.pbmc68k_reduced(); obs = adata.obs[["n_genes"]].copy(); helpers.note(1)
unused_view = adata.X[:2]; unused_handle = open("counts.txt")
print(random.random(), np.random.rand(), rng.random()); plt.plot(counts);`,
		`assert os.path.exists(gate)
scale = 5; counts.append(4); bump(); rcParams["lines.linewidth"] = 9; warnings.warn("hidden")
print(random.random(), np.random.rand(3), rng.random(), alias, held, sample.scaled(), Sample.made[0] is sample, things, peek(), triple(2))
print(os.getenv("STAGE"), os.path.basename(os.getcwd()), helpers.calls, f.closed, f.name, scipy.stats.norm.cdf(0), sc.settings.verbosity)
plt.plot(counts); plt.show(); sc.pl.umap(adata, color="bulk_labels"); obs.describe()`)
	testenv.Contains(t, resumeAfterFailure(p, "", 3).Stderr, "Resuming after cell 3")
	p.Validate("in.out.ipynb")
}

func TestResumeKeepsWhatObjectsShare(t *testing.T) {
	// One environment's pandas copies on write, and the other's does not.
	for _, environment := range []string{testenv.Full, testenv.Plots} {
		p := testenv.NewProject(t)
		p.WriteNotebook("in.ipynb", "python3",
			checkpointHere+`import numpy as np, pandas as pd, matplotlib.pyplot as plt, random, warnings; warnings.simplefilter("ignore")
a = np.asfortranarray(np.arange(12.).reshape(3, 4)); v = a[::-1, 1:].T; fixed = np.broadcast_to(a[0], (2, 4))
df = pd.DataFrame({"n": [1., 2.], "s": ["x", "y"], "c": pd.Categorical(["u", "v"])})
n, s, c, top, shallow = df["n"], df["s"], df["c"], df.head(1), df.copy(deep=False)
draws = [random.random, np.random.rand]; fig, ax = plt.subplots(figsize=(1, 1)); image = ax.imshow([[1, 2]])`,
			pythonGate+`a[0] = -1; df.loc[0, "n"] = 9; df.loc[0, "s"] = "q"; df.loc[0, "c"] = "v"; random.seed(1); np.random.seed(1)
print(v, fixed, fixed.flags.writeable, n, s, c, top, shallow, [draw() for draw in draws], ax.figure is fig)`)
		resumeAfterFailure(p, "", 1, "--python", testenv.Python(t, environment))
	}
}

func TestResumeRestoresLogsSettingsAndWidgets(t *testing.T) {
	p := testenv.NewProject(t)
	p.Write("guarded.py", "import threading; lock = threading.Lock(); options = {}\nclass Seen: names = []")
	p.WriteNotebook("in.ipynb", "python3",
		checkpointHere+`%%capture
import guarded, logging, matplotlib, sklearn, sys
from guarded import options
matplotlib.use("Agg"); import matplotlib.pyplot as plt
from os import environ
class Sample:
    def depth(self): return 1
Sample.depth = lambda self: 2
def setup(): sklearn.set_config(assume_finite=True); sys.setrecursionlimit(5000)
setup(); sample = Sample(); options.update(a=1); guarded.Seen.names.append("a")`,
		checkpointHere+`logging.basicConfig(filename="run.log", filemode="w", level=logging.INFO, format="%(message)s")
log = logging.getLogger("qc"); log.addHandler(logging.StreamHandler(sys.stdout)); log.info("one"); plt.figure(); plt.plot([1]);`,
		`logging.info("two")`+"\n"+pythonGate+`log.info("three"); environ["STAGE"] = "qc"; lines = open("run.log").read().split()
options["b"] = 2; print(options, guarded.options, guarded.Seen.names, len(plt.gca().lines))
lines[0], lines[-1], sample.depth(), sklearn.get_config()["assume_finite"], sys.getrecursionlimit(), os.getenv("STAGE")`)
	resumeAfterFailure(p, "", 2)

	show := func(widget string) string { return "import ipywidgets; display(ipywidgets." + widget + "())" }
	p.WriteNotebook("in.ipynb", "python3", checkpointHere+"import joblib; joblib.Parallel(2)([joblib.delayed(abs)(1)]); "+show("IntSlider"), show("Checkbox"))
	p.Must("run", "in.ipynb", "--checkpoint")
	testenv.Contains(t, script(p, "omicos run in.ipynb --resume 2>&1; cat in.out.ipynb").Stdout, "Resuming", "IntSliderModel", "CheckboxModel")
}

func TestWhatOneResumeLeftOutIsNotForgottenByTheNext(t *testing.T) {
	p := quickProject(t)
	const first = checkpointHere + "a = bytearray(1); v = memoryview(a)"
	p.WriteNotebook("in.ipynb", "python3", first)
	p.Must("run", "in.ipynb", "--checkpoint")
	p.WriteNotebook("in.ipynb", "python3", first, checkpointHere+"a[0] = 7")
	p.Fails(0, says("Resuming after cell 1"), "run", "in.ipynb", "--resume")
	p.WriteNotebook("in.ipynb", "python3", first, checkpointHere+"a[0] = 7", "v[0]")
	p.Must("run", "in.ipynb", "--resume")
	equal(t, p.Notebook("in.out.ipynb").Cells[2].Text(), "7")
}

func TestResumeNoticesVariablesThatNoCellNames(t *testing.T) {
	p := quickProject(t)
	p.Write("site_config.py", "import os; genome = os.getenv('GENOME')")
	p.WriteNotebook("in.ipynb", "python3", checkpointHere+"import site_config", "1")
	for change, said := range map[string]string{
		"GENOME=mm10":                     "not used: the environment differs in GENOME",
		"TZ=Asia/Tokyo":                   "not used: the environment differs in TZ",
		"OTHER=1":                         "in OTHER, which no cell or script names",
		"PATH=$PATH:$PATH SLURM_JOB_ID=7": "Resuming",
	} {
		p.Must("run", "in.ipynb", "--checkpoint")
		script(p, change+" omicos run in.ipynb --resume").Expect(t, 0, said)
	}
}

func TestResumeRestoresRAsItWas(t *testing.T) {
	p := testenv.NewProject(t)
	p.Write("counts.csv", "n\n1\n2\n")
	// The first cell reads the file too, since on a busy machine it is slow enough to earn a checkpoint of its own.
	p.WriteNotebook("in.ipynb", "ir",
		`suppressPackageStartupMessages({ library(ggplot2); library(data.table); library(Matrix) }); invisible(readLines("counts.csv"))
theme_set(theme_classic()); options(digits = 3, repr.plot.width = 3); Sys.setenv(STAGE = "qc"); set.seed(1)
Sample <- setClass("Sample", representation(depth = "numeric"))
invisible(setMethod("show", "Sample", function(object) cat("depth", object@depth, "\n")))
update_geom_defaults("point", list(colour = "red")); registerS3method("print", "k", function(x) cat("k\n"))`,
		checkpointHere+`counts <- fread("counts.csv"); one <- Sample(depth = 7); shared <- new.env(); alias <- shared
sparse <- Matrix(diag(2), sparse = TRUE); cells <- SeuratObject::pbmc_small; unused <- file("counts.csv", "r"); hist(rnorm(10))
tables <- list(one = fread("counts.csv")); ggplot(counts, aes(n, n)) + geom_line()`,
		rGate+`alias$x <- 1; counts[, twice := 2 * n]; print(counts); print(one); print(sparse); print(cells)
cat(rnorm(2), pi, shared$x, Sys.getenv("STAGE"), head(search(), 4), theme_get()$axis.line$colour)
tables$one[, m := 1]; print(tables); print(structure(1, class = "k")); print(last_plot()$labels)
ggplot(counts, aes(n, twice)) + geom_point()`)
	resumeAfterFailure(p, "", 2)
	testenv.Contains(t, resumeAfterFailure(p, "echo 3 >>counts.csv", 0).Stderr, "counts.csv has changed")
}

func TestResumeAttachesOnlyWhatWasAttached(t *testing.T) {
	p := testenv.NewProject(t)
	p.WriteNotebook("in.ipynb", "ir", checkpointHere+"library(splines, exclude = 'ns'); library(tools, include.only = 'file_ext'); library(stats4)",
		rGate+"cat(exists('ns'), exists('bs'), exists('toTitleCase'), file_ext('a.b'), ls('package:stats4', all.names = TRUE), search())")
	resumeAfterFailure(p, "", 1)
}

func TestResumeNeverReordersASet(t *testing.T) {
	const genes = "genes = {f'G{i}' for i in range(3000)}; genes -= {f'G{i}' for i in range(9, 3000)}; order = list(genes)\n"
	for _, c := range []struct {
		makes, uses string
		kept        int
	}{
		{genes, "assert list(genes) == order", 0},
		{genes + "held = {'k': [genes]}", "assert list(held['k'][0]) == order", 0},
		{genes + "class Panel: markers = genes", "assert list(Panel.markers) == order", 0},
		{genes + "def listed(): return list(genes)", "assert listed() == order", 0},
		{genes, "'G1' in genes, len(genes), sorted(genes)", 1},
		{"order = list(set('abcdefghijkl')); small = {1, 2}", "assert list(set('abcdefghijkl')) == order; list(small)", 1},
	} {
		p := quickProject(t)
		p.WriteNotebook("in.ipynb", "python3", checkpointHere+c.makes, pythonGate+c.uses)
		testenv.Contains(t, resumeAfterFailure(p, "", c.kept).Stderr, []string{"another order", "Resuming"}[c.kept])
	}
	p := quickProject(t)
	p.Env = append(p.Env, "PYTHONHASHSEED=random")
	p.WriteNotebook("in.ipynb", "python3", checkpointHere+"order = list(set('abcdefghijkl'))", pythonGate+"assert list(set('abcdefghijkl')) == order")
	testenv.Contains(t, resumeAfterFailure(p, "", 0).Stderr, "the order of new sets")
}

func TestResumeSeesEveryWayOfUsingAFile(t *testing.T) {
	p := testenv.NewProject(t)
	p.Write("empties.py", "open('made.txt', 'w').close()")
	const h5 = `python -c "import h5py; h5py.File('data/x.h5', 'w')['x'] = $value"`
	for _, c := range []struct{ code, change, says string }{
		{"import h5py\nwith h5py.File('data/x.h5') as file: x = int(file['x'][()])", "value=2; " + h5, "data/x.h5 has changed"},
		{"x = !cat data/a.txt", "cp -p data/a.txt was; echo 2 >data/a.txt; touch -r was data/a.txt", "data/a.txt has changed"},
		{"x = open('link').read()", "echo 3 >other; ln -sf other link", "link has changed"},
		{"import glob; x = sorted(glob.glob('data/*.txt'))", "echo >data/b.txt", "the folder data has other entries"},
		{"import os; x = os.path.exists('optional')", "touch optional", "optional has appeared"},
		{"import local; x = local.x", "echo 'x = 22' >local.py", "local.py has changed"},
		{"import os; x = os.readlink('link')", "ln -sf ./data/a.txt link", "link has changed"},
		{"!rm -rf out; mkdir new; echo 1 >new/x; mv new out\nx = 1", "echo 2 >out/x", "out/x has changed"},
		{"import empties; x = open('made.txt', 'a').write('1')", "", "made.txt has changed"},
		{"x = open('made.txt', 'w').write('1')", "rm made.txt", "made.txt is gone"},
		{"x = open('data/a.txt').read(); open('made.txt', 'w').write(x)", "touch data/a.txt; echo >unrelated; echo >data/c.txt", "Resuming"},
	} {
		script(p, "rm -rf data link optional; mkdir data; echo 1 >data/a.txt; ln -s data/a.txt link; echo 'x = 1' >local.py; value=1; "+h5).Expect(t, 0)
		p.WriteNotebook("in.ipynb", "python3", checkpointHere+c.code, pythonGate+"x")
		testenv.Contains(t, resumeAfterFailure(p, c.change, strings.Count(c.says, "Resuming")).Stderr, c.says)
	}
}

func TestWhatCannotBeRestoredIsNamedAndComputedAgain(t *testing.T) {
	for _, c := range []struct{ kernelspec, makes, uses, says string }{
		{"python3", "import numpy; a = bytearray(4); v = numpy.frombuffer(a, 'u1')", "v[0] = 1; a", "a, v (arrays share memory)"},
		{"python3", "import numpy; a = numpy.zeros(4); both = [a, numpy.ma.array(a)]; del a", "both[1][0] = 1; both", "both (arrays share memory)"},
		{"python3", "import ipywidgets; slider = ipywidgets.IntSlider(3)", "slider.value", "slider (it holds a widget)"},
		{"python3", "import gc\nif True: gc.set_threshold(5)", "gc.get_threshold()", "gc.set_threshold() changes a setting"},
		{"python3", "import os, sys; sys.stdout = open(os.devnull, 'w')", "print(1)", "sys.stdout: cannot pickle"},
		{"ir", "a <- data.table::data.table(x = 1); b <- a", "a[, y := 2]; print(b)", "a, b (they are one data.table)"},
		{"ir", "folder <- tempdir()", "dir.exists(folder)", "folder (it is a path in"},
		{"ir", "if (TRUE) registerS3method('print', 'k', function(x) cat('k'))", "print(structure(1, class = 'k'))", "registerS3method() made a setting"},
		{"python3", "lines = open('in.ipynb'); lines.readline();", "lines.readline()", "lines (cannot pickle"},
		{"python3", "draws = (i for i in range(9))\ndef draw(): return next(draws)", "draw()", "draws (cannot pickle"},
		{"python3", "import threading; lock = threading.Lock()", "'lock' in globals()", "lock (cannot pickle"},
		{"ir", "lines <- file('in.ipynb', 'r')", "readLines(lines, 1)", "lines (it holds a connection"},
		{"ir", "detach('package:datasets')", "exists('iris')", "was detached"},
		{"ir", "pdf(NULL)", "plot(1); invisible(dev.off())", "a graphics device is open"},
	} {
		p := testenv.NewProject(t)
		gate := map[string]string{"python3": pythonGate, "ir": rGate}[c.kernelspec]
		p.WriteNotebook("in.ipynb", c.kernelspec, checkpointHere+"print(1)", checkpointHere+c.makes, gate+c.uses)
		testenv.Contains(t, resumeAfterFailure(p, "", 1).Stderr, c.says, "Resuming after cell 1")
	}
	p := testenv.NewProject(t)
	p.WriteNotebook("in.ipynb", "python3", checkpointHere+"41", pythonGate+"_ + 1")
	testenv.Contains(t, resumeAfterFailure(p, "", 0).Stderr, "_ (an earlier cell's")
}

func TestResumeFollowsCodeParametersAndEnvironment(t *testing.T) {
	p := quickProject(t)
	write := func(second string) {
		p.WriteNotebook("in.ipynb", "python3", "#tags: parameters checkpoint\nn = 1", checkpointHere+second, "import time; time.sleep(2.1)", "n")
	}
	write("import os; os.getenv('GENOME')")
	p.Must("run", "in.ipynb", "--checkpoint", "-p", "n", "2")
	for line, kept := range map[string]int{"omicos run in.ipynb -p n 2": 4, "omicos run in.ipynb -p n 3": 1, "GENOME=mm10 omicos run in.ipynb -p n 2": 1} {
		script(p, line+" --resume").Expect(t, 0)
		equal(t, fmt.Sprint(line, keptCells(p, "in.out.ipynb")), fmt.Sprint(line, kept))
	}
	p.Fails(0, says("No checkpoint"), "run", "in.ipynb", "--resume", "--python", testenv.Python(t, testenv.Plots))
	write("2")
	p.Must("run", "in.ipynb", "--resume")
	equal(t, keptCells(p, "in.out.ipynb"), 1)
	// Without the flag nothing is loaded.
	p.Must("run", "in.ipynb")
	equal(t, keptCells(p, "in.out.ipynb"), 0)
	equal(t, script(p, `stat -c %a "$HOME"/.cache/omicos-checkpoints-*`).Stdout, "700\n")
}

func TestCheckpointsKeepToTheirBudgetAndSurviveDamage(t *testing.T) {
	p := quickProject(t)
	p.Write("../home/.config/omicos/config.toml", "checkpoint_dir = '~/scratch'\ncheckpoint_budget_gb = 0.01")
	p.WriteNotebook("in.ipynb", "python3", checkpointHere+"x = b'1' * 4_000_000", checkpointHere+"y = 2", checkpointHere+"y = 3", checkpointHere+"x *= 3", "len(x)")
	p.Fails(0, says("no checkpoint after cell 4", "room"), "run", "in.ipynb", "--checkpoint")
	equal(t, script(p, `ls "$HOME"/scratch/*/ | wc -l`).Stdout, "2\n")

	script(p, `for file in "$HOME"/scratch/*/*/variables; do dd if=/dev/zero of=$file bs=1 count=20 conv=notrunc; done`)
	p.Fails(0, says("is not used"), "run", "in.ipynb", "--resume")
	equal(t, p.Notebook("in.out.ipynb").Cells[4].Text(), "12000000")

	inNamespaces(p, "mkdir small; mount -t tmpfs -o size=2m tmpfs small; omicos run in.ipynb --checkpoint --checkpoint-dir small").
		Expect(t, 0, "no checkpoint after cell 1")
}
