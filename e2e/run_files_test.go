package e2e

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"omicos/internal/testenv"
)

func codeCell(id, source string) string {
	return fmt.Sprintf(`{"cell_type": "code", %s"metadata": {}, "execution_count": null, "outputs": [], "source": %s}`, id, source)
}

func notebookOf(minor int, metadata string, cells ...string) string {
	return fmt.Sprintf(`{"nbformat": 4, "nbformat_minor": %d, "metadata": {%s}, "cells": [%s]}`, minor, metadata, strings.Join(cells, ", "))
}

func TestUntidyFilesRunAndSaveClean(t *testing.T) {
	p := testenv.NewProject(t)
	p.Write("in.ipynb", "\ufeff"+notebookOf(5, `"cutoff": NaN, "note": "\ud800", "mine": {"kept": 1.50}`,
		codeCell(`"id": "same", `, `"%pwd\r\n"`),
		codeCell(`"id": "same", `, `"import os; print(os.fsdecode(b\"s\\xff.bam\"))"`),
		codeCell("", `["x = 1\r\n", "x"]`)))
	p.Must("run", "in.ipynb", "--inplace")
	saved, output := p.Read("in.ipynb"), p.Notebook("in.ipynb")
	if !utf8.ValidString(saved) || !strings.HasPrefix(saved, "{") || strings.Contains(saved, `\ud800`) {
		t.Errorf("not clean: %s", saved)
	}
	testenv.Contains(t, saved, "1.50")
	equal(t, output.Cells[0].Source, "%pwd\r\n")
	equal(t, output.Cells[0].Text()+output.Cells[1].Text()+output.Cells[2].Text(), "'"+p.Dir+"'s\uFFFD.bam\n1")
	equal(t, len(map[string]bool{"same": true, output.Cells[0].ID: true, output.Cells[1].ID: true, output.Cells[2].ID: true}), 3)
	p.Validate("in.ipynb")
}

func TestOlderFormatsStayValid(t *testing.T) {
	p := quickProject(t)
	var outputs []string
	for minor := range 5 {
		p.Write("in.ipynb", notebookOf(minor, "", codeCell("", `"print(n)"`)))
		name := fmt.Sprint(minor, ".ipynb")
		p.Must("run", "in.ipynb", name, "-p", "n", "1")
		equal(t, p.Notebook(name).Minor, minor)
		outputs = append(outputs, name)
	}
	p.Write("stray.ipynb", notebookOf(4, "", codeCell(`"id": "a", `, `"1"`)))
	p.Must("run", "stray.ipynb", "--inplace")
	p.Validate(append(outputs, "stray.ipynb")...)
}

func TestLargeOutputsAreKeptWhole(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", `class Image:
    def __init__(self, size): self.size = size
    def _repr_png_(self): return b"\x89PNG" * (self.size // 4)
display(Image(15_000_000), *[Image(600_000)] * 100)`)
	p.Must("run", "in.ipynb")
	cell := p.Notebook("in.out.ipynb").Cells[0]
	equal(t, cell.Figures(), 101)
	equal(t, string(cell.Outputs[0].Data["image/png"]) == `"`+base64.StdEncoding.EncodeToString([]byte(strings.Repeat("\x89PNG", 3_750_000)))+`"`, true)
}

// oneMessage checks that a command failed with a single line that says these things.
func oneMessage(t *testing.T, result testenv.Result, parts ...string) {
	t.Helper()
	result.Expect(t, 1, parts...)
	if strings.Count(result.Stderr, "\n") != 1 {
		t.Errorf("want one line, got %s", result)
	}
}

func TestBadInputGetsOneClearMessageAndLosesNothing(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "print(1)")
	p.WriteNotebook("r.ipynb", "ir", "print(1)")
	p.Write("counts.ipynb", "gene,count\n")
	p.Write("old.ipynb", `{"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": []}]}`)
	p.Write("out.ipynb", "an earlier result")
	for want, line := range map[string]string{
		"/no/python is not an executable file; name another with --python": "omicos run in.ipynb out.ipynb --python /no/python",
		"Rscript-9 is not on PATH; name another with --rscript":            "omicos run r.ipynb out.ipynb --rscript Rscript-9",
		"there is no python3 on PATH":                                      "program=$(which omicos); VIRTUAL_ENV= PATH=/nowhere $program run in.ipynb out.ipynb",
		"/bin/false did not start":                                         "omicos run in.ipynb out.ipynb --python /bin/false",
		"counts.ipynb is not a notebook":                                   "omicos run counts.ipynb out.ipynb",
		"format 3":                                                         "omicos run old.ipynb out.ipynb",
		"cannot read gone.ipynb: no such file":                             "omicos run gone.ipynb out.ipynb",
		"cannot write r.ipynb/out.ipynb":                                   "omicos run in.ipynb r.ipynb/out.ipynb",
		"s3://lab/in.ipynb is a remote path":                               "omicos run s3://lab/in.ipynb out.ipynb",
		"names {sample}, and there is no such parameter":                   "omicos run in.ipynb '{sample}.ipynb'",
		`no kernelspec "lab"`:                                              "omicos run in.ipynb out.ipynb -k lab",
	} {
		oneMessage(t, script(p, line), want)
		equal(t, p.Read("out.ipynb"), "an earlier result")
	}
}

func TestOnlyAnEarlierOutputIsReplaced(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "#tags: parameters\nsample = 'a'")
	p.WriteNotebook("other.ipynb", "python3", "precious = 1")
	p.Write("samples.csv", "sample\nb\n")
	script(p, `set -e; ln -s "$(which omicos)" papermill; cp in.ipynb same.ipynb; cp other.ipynb ran.ipynb; head -c -5 other.ipynb >cut.ipynb
omicos run ran.ipynb --inplace; echo '{}' >data.json; echo 'x = 1' >other.py`).Expect(t, 0)
	for name, command := range map[string]string{
		"samples.csv": "omicos run in.ipynb", "other.ipynb": "omicos run in.ipynb", "ran.ipynb": "omicos run in.ipynb", "cut.ipynb": "omicos run in.ipynb",
		"data.json": "./papermill in.ipynb", "other.py": "omicos run --prepare-only in.ipynb", "./samples.csv": "omicos run in.ipynb --each samples.csv --summary",
	} {
		before := p.Read(name)
		oneMessage(t, script(p, command+" "+name), name, "would replace it")
		equal(t, p.Read(name), before)
	}
	for _, output := range []string{"same.ipynb", "./in.ipynb", "new/{sample}.ipynb", "new/result"} {
		p.Must("run", "in.ipynb", output, "-p", "sample", "007")
	}
	p.WriteNotebook("in.ipynb", "python3", "'changed'")
	script(p, "omicos run in.ipynb new/007.ipynb && omicos run in.ipynb new/result && ./papermill in.ipynb other.ipynb").Expect(t, 0)
	script(p, "./papermill in.ipynb gone/out.ipynb").Expect(t, 1, "the folder gone does not exist")
}

func TestAReadOnlyFolderIsRefusedBeforeAnythingRuns(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("shared/in.ipynb", "python3", "open('../ran', 'w')")
	defer script(p, "chmod 755 shared")
	oneMessage(t, withoutPrivilege(p, "chmod 555 shared; omicos run shared/in.ipynb"), "shared/in.out.ipynb", "read-only")
	equal(t, p.Exists("ran"), false)
	withoutPrivilege(p, "cd shared; omicos exec 1 --state-dir ../state && omicos history | grep succeeded && omicos stop").Expect(t, 0)
}

func TestAFullDiskKeepsTheLastGoodFileAndRescuesTheRun(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "print('small')", "print('x' * 2_000_000)")
	result := inNamespaces(p, `mkdir disk; mount -t tmpfs -o size=1m tmpfs disk; cp in.ipynb disk
omicos run disk/in.ipynb --inplace --log-level ERROR; code=$?; ls -A disk; cp disk/in.ipynb left.ipynb; exit $code`)
	oneMessage(t, result, "cannot write disk/in.ipynb: no space left on device")
	equal(t, result.Stdout, "in.ipynb\n")
	equal(t, p.Notebook("left.ipynb").Cells[1].Source, "print('x' * 2_000_000)")
	_, rescued, _ := strings.Cut(strings.TrimSpace(result.Stderr), "notebook is in ")
	script(p, "cp "+rescued+" rescued.ipynb").Expect(t, 0)
	equal(t, len(p.Notebook("rescued.ipynb").Cells[1].Text()), 2_000_001)
}

func TestTheExamplesRun(t *testing.T) {
	for name, want := range map[string]struct {
		environment string
		figures     int
	}{"tour": {testenv.Bare, 1}, "pbmc": {testenv.Full, 3}, "expression": {testenv.Bare, 2}} {
		p := testenv.NewProject(t)
		script(p, "cp "+testenv.Root()+"/examples/"+name+".ipynb in.ipynb").Expect(t, 0)
		p.Must("run", "in.ipynb", "--python", testenv.Python(t, want.environment))
		figures := 0
		for _, cell := range p.Notebook("in.out.ipynb").Cells {
			figures += cell.Figures()
		}
		equal(t, figures, want.figures)
		p.Validate("in.ipynb", "in.out.ipynb")
	}
}
