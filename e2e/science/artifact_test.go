package science

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"omicos/internal/testenv"
	"omicos/research/artifact"
	"omicos/store"
)

func TestVersionsAreSavedComparedAndVerified(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Must("research", "init")
	p.Write("out/de.csv", "1")
	p.Write("out/plots/a.svg", "a")
	p.Run("artifact", "save", "DE Table!", "out/de.csv", "out/plots", "--inputs", "gone.csv", "--tags", "de").Expect(t, 0, "gone.csv is not there")
	p.Write("out/de.csv", "2")
	p.Write("out/plots/b.svg", "b")
	var second artifact.Shown
	p.JSON(&second, "call", "artifact_save", `{"name": "de table", "sources": ["out/de.csv", "out/plots"]}`)
	older, _ := os.Stat(p.Path("artifacts/de-table/v1/plots/a.svg"))
	newer, _ := os.Stat(p.Path("artifacts/de-table/v2/plots/a.svg"))
	if second.Files[0].SHA256 != store.Hash([]byte("2")) || second.Files[1].LinkedFrom != "v1" || !os.SameFile(older, newer) {
		t.Errorf("%+v", second)
	}
	testenv.Contains(t, p.Must("artifact", "diff", "de-table"), "added    plots/b.svg", "changed  de.csv", "From v1 to v2, 1 file unchanged")
	testenv.Contains(t, p.Must("call", "artifact_diff", `{"name": "de-table", "to": "1"}`), `"from": null`)
	p.Must("call", "artifact_deprecate", `{"name": "de-table", "version": 1, "reason": "swapped"}`)
	if strings.Contains(p.Must("artifact", "list")+p.Must("artifact", "show", "de-table"), "swapped") {
		t.Error("one version flagged the whole")
	}
	testenv.Contains(t, p.Must("artifact", "show", "de-table", "--version", "1")+p.Read(manifest)+p.Read("artifacts/de-table/provenance.md"), "swapped", `"latestVersion": 2`, "## v2")

	_ = os.Chmod(p.Path("artifacts/de-table/v1/plots/a.svg"), 0o644)
	p.Write("artifacts/de-table/v1/plots/a.svg", "x")
	p.Write("artifacts/de-table/v2/extra", "")
	_ = os.Remove(p.Path("artifacts/de-table/v2/de.csv"))
	testenv.Contains(t, p.Fails(1, []string{"not as it was saved"}, "artifact", "verify", "de-table").Stdout, "changed     plots/a.svg", "missing     de.csv", "unrecorded  extra")
	p.Must("artifact", "save", "de-table", "out/plots")
	p.Must("artifact", "verify", "de-table") // the damaged file was not shared
}

func TestARefusedSaveLeavesNothing(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("a/x.csv", "1")
	p.Write("b/x.csv", "22")
	_ = os.WriteFile(p.Home+"/secret", nil, 0o600)
	_, _ = os.Symlink(p.Home+"/secret", p.Path("a/link")), os.Symlink("..", p.Path("b/up"))
	_ = os.MkdirAll(p.Home+"/.config/omicos", 0o755)
	_ = os.WriteFile(p.Home+"/.config/omicos/config.toml", []byte("[research]\nmax_file_bytes = 1\n"), 0o600)
	for arguments, says := range map[string]string{
		"n a/x.csv b/x.csv": "one name", "n a": "[ERR_PATH]", "n ../home/secret": "[ERR_PATH]", "n .omicos-lab": "[ERR_PATH]", "结果 a/x.csv": "Latin letter", "n b": "[ERR_",
		"n a/x.csv none": "[ERR_NOT_FOUND]", "n a/x.csv --env-file none": "[ERR_NOT_FOUND]", "n b/x.csv": "[ERR_QUOTA]", "n .": "artifacts themselves",
	} {
		if p.Fails(1, []string{says}, strings.Fields("artifact save "+arguments)...); p.Exists("artifacts") {
			t.Fatal(arguments, "left a folder")
		}
	}
}

func TestSixteenSavesAtOnceAreSixteenVersions(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("x", "1")
	var savers sync.WaitGroup
	for range 16 {
		savers.Go(func() { p.Run("artifact", "save", "x", "x").Expect(t, 0) })
	}
	savers.Wait()
	testenv.Contains(t, p.Must("artifact", "verify", "x")+p.Must("artifact", "list"), "x v16: 1 of 1", "v16")
}

func TestReproduceReallyReruns(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	scratch := filepath.Join(p.Home, "scratch")
	_, _ = os.Mkdir(scratch, 0o755), os.Symlink(scratch, p.Path("data"))
	p.Write("data/n.txt", "3\n1\n2\n")
	p.Write("code/sum.py", "import sys\nprint(sum(map(int, open(sys.argv[1]))))\nopen(sys.argv[1], 'a').write('')\n")
	p.Write("results/deep/sum.txt", "6\n")
	p.Must("artifact", "save", "sum", "results/deep/sum.txt", "code/sum.py", "--inputs", "data", "--command", "python3 code/sum.py data/n.txt > results/deep/sum.txt; echo 9 >> data/n.txt")
	testenv.Contains(t, p.Must("artifact", "reproduce", "sum"), "unchanged  data/n.txt", "identical  sum.txt", "given      sum.py", "Reproduced.")
	if p.Read("data/n.txt") != "3\n1\n2\n" {
		t.Error("the rerun changed the real input")
	}
	p.Write("data/n.txt", "7\n")
	testenv.Contains(t, p.Must("call", "artifact_reproduce", `{"name": "sum"}`), `"state": "changed"`)
	testenv.Contains(t, p.Fails(1, []string{"not reproduced"}, "artifact", "reproduce", "sum").Stdout, "different  sum.txt")
	if p.Must("artifact", "verify", "sum"); p.Read("results/deep/sum.txt") != "6\n" {
		t.Error("the rerun changed the real result")
	}
	for command, says := range map[string]string{"true": "not reproduced", "cat undeclared": "No such file", "": "without a command", "touch " + p.Path("x"): "write over"} {
		p.Must("artifact", "save", "sum", "results/deep/sum.txt", "--inputs", "results/deep/sum.txt", "--command", command)
		p.Fails(1, []string{says}, "artifact", "reproduce", "sum")
	}
}

func TestARerunCannotFindItsWayToTheRealResults(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write(".git/HEAD", "")
	p.Write("results/n.txt", "precious")
	_ = os.Symlink(p.Dir, filepath.Join(p.Home, "work"))
	for _, path := range []string{p.Path("results/n.txt"), "~/work/results/n.txt"} {
		p.Write("make.sh", "echo 1 > "+path)
		p.Must("artifact", "save", "n", "results/n.txt", "--command", "sh make.sh")
		p.Fails(1, []string{"make.sh names", "write over"}, "artifact", "reproduce", "n")
	}
	// As here() does, it climbs to the nearest .git.
	p.Write("make.sh", "# Once in "+p.Dir+"\nuntil [ -d .git ]; do cd ..; done; echo 1 > results/n.txt")
	testenv.Contains(t, p.Fails(1, []string{"not reproduced"}, "artifact", "reproduce", "n").Stdout, "different  n.txt")
	if p.Read("results/n.txt") != "precious" {
		t.Error("the real result was overwritten")
	}
}

func TestADanglingLinkHidesNoOtherInput(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("data/counts.csv", "1")
	_ = os.Symlink("purged", p.Path("data/a-link"))
	testenv.Contains(t, p.Must("artifact", "save", "n", "data/counts.csv", "--inputs", "data"), store.Hash([]byte("1"))[:12]+"  data/counts.csv")
}

func TestARerunHasTheFolderAndTheScriptOfItsSave(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("omicos.toml", "")
	p.Write("analysis/make.sh", "echo 1 > ../results/figs/sub/n.txt")
	p.Write("results/figs/sub/n.txt", "1\n")
	fromBelow := p.Command(testenv.Binary, "artifact", "save", "below", "../results/figs", "--command", "sh make.sh")
	fromBelow.Dir = p.Path("analysis")
	testenv.Finish(fromBelow).Expect(t, 0)
	p.Must("artifact", "save", "above", "results/figs", "--command", "cd analysis && sh make.sh")
	for _, name := range []string{"below", "above"} {
		testenv.Contains(t, p.Must("artifact", "reproduce", name), "unchanged  analysis/make.sh", "Reproduced.")
	}
	p.Write("analysis/make.sh", "true")
	testenv.Contains(t, p.Must("artifact", "reproduce", "below", "--dry-run"), "changed    analysis/make.sh")

	p.Write("tool/log", p.Path("results"))
	p.WriteNotebook("lognorm.ipynb", "python3", "1")
	p.WriteNotebook("done.ipynb", "python3", "1")
	saved := p.Must("artifact", "save", "logged", "results/figs", "--command", "true run lognorm.ipynb done.ipynb", "--inputs", "tool")
	if strings.Contains(saved, "  done.ipynb") || !strings.Contains(saved, "  lognorm.ipynb") {
		t.Error(saved)
	}
	p.Must("artifact", "reproduce", "logged", "--dry-run")

	p.Write("config.yaml", "outdir: "+p.Path("results"))
	p.Must("artifact", "save", "configured", "results/figs", "--command", "true", "--inputs", "config.yaml")
	p.Fails(1, []string{"config.yaml names", "write over"}, "artifact", "reproduce", "configured")
}

func TestACorrectedVersionIsNotDeprecatedAndALostFileIsTold(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("de.csv", "1")
	p.Must("artifact", "save", "de", "de.csv")
	p.Must("artifact", "deprecate", "de", "--reason", "swapped")
	p.Write("de.csv", "2")
	if said := p.Must("artifact", "save", "de", "de.csv") + p.Must("artifact", "list"); strings.Contains(said, "swapped") {
		t.Error(said)
	}
	testenv.Contains(t, p.Must("artifact", "show", "de", "--version", "1"), "swapped")
	_ = os.Remove(p.Path("artifacts/de/v2/de.csv"))
	testenv.Contains(t, p.Must("report"), "Not as saved")
}
