package edit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"pgregory.net/rapid"

	"omicos/internal/atomicfile"
	_ "omicos/internal/testenv/seeded"
	"omicos/kernel"
	"omicos/pipeline"
)

const written = `# Quality control.
title = "QC"  # shown in lists

[parameters]
# From the pilot.
min_genes = 200

# First, load.
[[steps]]
id = "load"
code = """
text = '''
[[steps]]
# not a comment
'''
"""
outputs = [
  "a.csv",  # counts
]
[steps.resources]
cpus = 2

[[steps]]
id = "plot"
# Quick.
shell = "true"
# The end.
`

func open(t *testing.T, text string) (File, func() string) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "qc.toml"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	f, err := Open(root, "qc.toml")
	if err != nil {
		t.Fatal(err)
	}
	return f, func() string {
		data, _ := os.ReadFile(filepath.Join(root, "qc.toml"))
		return string(data)
	}
}

func TestOnlyWhatDiffersIsWritten(t *testing.T) {
	for _, end := range []string{"\n", "\r\n"} {
		f, read := open(t, strings.ReplaceAll(written, "\n", end))
		load, plot := f.Definition.Steps[0], f.Definition.Steps[1]
		load.Gate, load.Resources.Memory, plot.Code = true, "8G", "echo 1"
		if _, err := f.WithStep(0, load).WithStep(1, plot).WithSettings(f.Definition, f.Parameters()+"\nseed = 1").Save(); err != nil {
			t.Fatal(err)
		}
		want := strings.NewReplacer("[steps.resources]\ncpus = 2\n", "gate = true\nresources = { cpus = 2, memory = \"8G\" }\n",
			`"true"`, `"echo 1"`, "= 200\n", "= 200\nseed = 1\n").Replace(written)
		if read() != strings.ReplaceAll(want, "\n", end) {
			t.Errorf("got\n%s", read())
		}
	}
}

func TestNothingIsSavedThatIsInvalidOrWouldOverwrite(t *testing.T) {
	f, read := open(t, written)
	if _, err := f.Insert(2, f.Definition.Steps[1]).Save(); err == nil || err.Error() != "step 3: an earlier step has the id plot too" || read() != written {
		t.Errorf("a repeated id: %v", err)
	}
	if _, err := New(f.root, f.Path, f.Definition).Save(); !errors.Is(err, atomicfile.ErrChanged) {
		t.Errorf("a new file in an old one's place: %v", err)
	}
	swapped, err := f.Swap(0, 1).Save()
	if err != nil || swapped.Definition.Steps[1].Resources.CPUs != 2 {
		t.Fatalf("%v\n%s", err, read())
	}
	if _, err := f.Without(0).Save(); !errors.Is(err, atomicfile.ErrChanged) {
		t.Errorf("an edit of an older state: %v", err)
	}
}

func TestAnyCodeReadsBackAsItWasTyped(t *testing.T) {
	root := t.TempDir()
	code := rapid.Custom(func(t *rapid.T) string {
		pieces := []string{"\n", "'''", `"""`, "'", `\`, "\r\n", "[[steps]]", "# ", "\x1b", "细胞", "a = 1", "\t"}
		return "x" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		_ = os.Remove(filepath.Join(root, "a.toml"))
		step := pipeline.Step{ID: "a", Code: code.Draw(t, "code"), Checkpoint: &pipeline.StepCheckpoint{Files: []string{"f"}, RestoreCode: code.Draw(t, "restore")}}
		d := pipeline.Definition{Title: "T", Language: kernel.R, Parameters: []byte(`{"a b":[1,2.0,{"c":"007"}],"on":true}`), Steps: []pipeline.Step{step}}
		f, err := New(root, "a.toml", d).Save()
		if err != nil || !f.Editable() || f.Definition.Steps[0].Code != step.Code || f.Definition.Steps[0].Checkpoint.RestoreCode != step.Checkpoint.RestoreCode ||
			string(f.Definition.Parameters) != string(d.Parameters) {
			t.Fatalf("%v: %+v", err, f.Definition)
		}
	})
}

// FuzzSplit checks that valid TOML means the same once it is cut up and put together, and that each step is found.
func FuzzSplit(f *testing.F) {
	f.Add(written)
	f.Add("a.b = 1\n[[ steps ]]\nx = [\n'''\n]''',\n]\n[p]\nq = {r = 1}\n[['steps']]\n[[steps.s]]\n")
	f.Fuzz(func(t *testing.T, text string) {
		var before, after map[string]any
		if text = strings.ReplaceAll(text, "\r\n", "\n") + "\n"; toml.Unmarshal([]byte(text), &before) != nil {
			return
		}
		top, steps, tail := split(text)
		joined := top.String()
		for _, step := range steps {
			joined += step.String()
		}
		if err := toml.Unmarshal([]byte(joined+tail), &after); err != nil || fmt.Sprint(before) != fmt.Sprint(after) {
			t.Fatalf("%q became %q: %v", text, joined+tail, err)
		}
	})
}
