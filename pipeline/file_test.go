package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	_ "omicos/internal/testenv/seeded"
	"omicos/notebook/params"
)

func readText(t testing.TB, text string, overrides ...params.Entry) (Definition, error) {
	root := t.TempDir()
	for name, content := range map[string]string{"qc.toml": text, "de.R": "\ufeffx <- 1\r\n"} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return ReadFile(root, filepath.Join(root, "qc.toml"), overrides)
}

// The decoys in its code look like TOML.
const firstStep = "title = 'QC'\ninputs = ['in.csv']\n[[steps]]\nid = 'a'\ncode = '''\nid = 1\n[[steps]]\n'''\n\n"

func TestAMistakeIsReportedWithItsLine(t *testing.T) {
	second := firstStep + "[[steps]]\nid = 'b'\n"
	for text, want := range map[string]string{
		second + "code = 'x\n":                                           ":12: strings cannot contain newlines",
		second + "code = 'x'\noutput = ['x']":                            `:13: "output" is not a field here; there are id, title`,
		second + "code = 'x'\noutputs = 'x'":                             ":13: outputs must be a list",
		second + "code = 'x'\noutputs = [\n1,\n]":                        ":13: each of outputs must be text",
		second + "code = 'x'\ngate = 'yes'":                              ":13: gate must be true or false",
		second + "code = 'x'\noutputs = ['../x']":                        `:13: step b: "../x" may not climb`,
		second + "code = 'x'\noutputs = ['/x']":                          `:13: step b: "/x" must be relative`,
		second + "code = 'x'\noutputs = ['a//x']":                        ":13: step b: \"a//x\" must name a file",
		second + "code = 'x'\noutputs = ['.omicos-lab/x']":               ":13: step b:",
		second + "code = 'x'\noutputs = ['in.csv']":                      ":13: step b: in.csv is an input",
		second + "code = 'x'\nshell = 'y'":                               ":12: step b: it needs exactly one of",
		second + "gate = true":                                           ":10: step b: it needs exactly one of",
		second + "file = 'none.py'":                                      ":12: step b: there is no none.py",
		second + "code = 'x'\n[steps.checkpoint]\nfiles = ['s']":         ":13: step b: restoreCode is missing",
		second + "code = 'x'\n[steps.resources]\nmemory = 'lots'":        ":13: step b: memory",
		firstStep + "[[steps]]\n\nid = 'a'\ncode = 'x'":                  ":12: step 2: an earlier step has the id a too",
		firstStep + "[[steps]]\nid = 'a b'\ncode = 'x'":                  ":11: step 2: it needs an id",
		firstStep + "[parameters]\ncutoff = nan":                         ":11: cutoff must be a finite number",
		firstStep + "[[references]]\nid = ' Omicos-Method :12'":          ":11: the reference",
		firstStep + "[[references]]\nid = 'r'\ntext = 't'\nsha256 = '0'": ":13: the sha256",
		"\nlanguage = 'julia'\n" + firstStep:                             `:2: language is "julia"`,
		"executorVersion = 2\n" + firstStep:                              ":1: executorVersion is 2",
		"title = 'x'\n[steps]\nid = 'a'":                                 ":2: steps must be a list of tables, each under [[steps]]",
		"":                                                               ":1: a pipeline has 1 to 100 steps",
		"{\"steps\": [\n{\"id\": \"a\",\n\"code\": 1}]}":                 ":3: code must be text",
		"{\"steps\": [\n{\"id\": \"a\",}]}":                              ":2: invalid character",
	} {
		if _, err := readText(t, text); err == nil || !strings.Contains(err.Error(), "qc.toml"+want) {
			t.Errorf("got %v, want %s, for:\n%s", err, want, text)
		}
	}
}

func TestTheIDIsOfTheContentAlone(t *testing.T) {
	id := func(text string) string {
		d, err := readText(t, text)
		if err != nil {
			t.Fatal(err)
		}
		return d.ID
	}
	text := firstStep + "[parameters]\nk = 1.0\nname = 'x'\n"
	for _, same := range []string{
		"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "language = 'Python'\n" + firstStep + "[parameters]\nname = 'x'\nk = 1.0",
		`{"steps": [{"code": "id = 1\n[[steps]]\n", "title": "a", "id": "a"}], "parameters": {"name": "x", "k": 1.0}, "inputs": ["in.csv", "in.csv"], "title": "QC"}`,
	} {
		if id(same) != id(text) {
			t.Errorf("another ID for:\n%s", same)
		}
	}
	if id(strings.Replace(text, "1.0", "1", 1)) == id(text) {
		t.Error("1 and 1.0 are different parameters")
	}
}

func TestParametersFollowTheirDefaults(t *testing.T) {
	text := "[parameters]\nsample = '001'\nk = 1\n[[steps]]\nid = 'a'\nfile = 'de.R'"
	d, err := readText(t, text, params.Entry{Name: "sample", Value: params.Word("007")}, params.Entry{Name: "k", Value: params.Word("2.5")})
	if got := fmt.Sprintf("%v %s %s %s %q", err, d.Title, d.Parameters, d.Steps[0].Language, d.Steps[0].Code); got != `<nil> qc {"k":2.5,"sample":"007"} r "x <- 1\n"` {
		t.Error(got)
	}
	_, err = readText(t, text, params.Entry{Name: "smaple", Value: "x"})
	testenv.Contains(t, fmt.Sprint(err), "no parameter smaple", "sample, k")
}

func TestATableKeepsItsOrderAndAListStaysAList(t *testing.T) {
	const step = "\n[[steps]]\nid = 'a'\ncode = 'x'"
	const groups = `{"g":{"wt":1,"ko":2}}`
	for _, c := range []struct{ text, name, given, want string }{
		{text: "[parameters]\ng = {wt = 1, ko = 2}" + step, want: groups},
		{text: "[parameters]\ng.wt = 1\ng.ko = 2" + step, want: groups},
		{text: "[parameters.g]\nwt = 1\nko = 2" + step, want: groups},
		{text: `{"parameters": {"g": {"wt": 1, "ko": 2}}, "steps": [{"id": "a", "code": "x"}]}`, want: groups},
		{text: "[parameters]\nz = 0\ng = [{b = {y = 1, x = 2}, a = 1}, {a = 1, b = {x = 1, y = 2}}, {b = 1, a = 2}]" + step,
			want: `{"g":[{"b":{"y":1,"x":2},"a":1},{"a":1,"b":{"x":1,"y":2}},{"b":1,"a":2}],"z":0}`},
		{"[parameters]\ng = {ko = 0, wt = 0}" + step, "g", "{wt: 1, ko: 2}", groups},
		{"[parameters]\ng = {wt = 0, ko = 0}" + step, "g", `{"ko": 2, "wt": 1}`, `{"g":{"ko":2,"wt":1}}`},
		{"[parameters]\ngenes = ['a']" + step, "genes", `["x","y"]`, `{"genes":["x","y"]}`},
		{"[parameters]\ngenes = ['a']" + step, "genes", "CD3E", `{"genes":["CD3E"]}`},
	} {
		var overrides params.Map
		if c.name != "" {
			overrides = params.Map{{Name: c.name, Value: params.Word(c.given)}}
		}
		d, err := readText(t, c.text, overrides...)
		if err != nil || string(d.Parameters) != c.want {
			t.Errorf("got %s, %v, want %s, for:\n%s", d.Parameters, err, c.want, c.text)
		}
	}
	first, _ := readText(t, "[parameters]\ng = {wt = 1, ko = 2}"+step)
	if second, _ := readText(t, "[parameters]\ng = {ko = 2, wt = 1}"+step); first.ID == second.ID {
		t.Error("two orders of a table have one ID")
	}
}

func TestALayoutCoversEveryStepOnceAndSharesOnlyWhatItMay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := Definition{Title: rapid.StringN(1, 5, -1).Filter(func(s string) bool { return strings.TrimSpace(s) != "" }).Draw(t, "title")}
		for i := range rapid.IntRange(1, 8).Draw(t, "steps") {
			step := rapid.SampledFrom([]Step{
				{Code: "x"}, {Code: "x"}, {Code: "x", Language: "R"}, {Shell: "x"}, {Code: "x", Each: "s.csv"}, {Code: "x", Fresh: true},
				{Code: "x", Checkpoint: &StepCheckpoint{[]string{"s"}, "y"}}, {Code: "x", Resources: Resources{CPUs: 2}},
			}).Draw(t, "step")
			step.ID = fmt.Sprint(i)
			d.Steps = append(d.Steps, step)
		}
		d, err := normalize(d, nil)
		if err != nil {
			t.Fatal(err)
		}
		again, _ := decode(jsonx.Raw(d))
		again.ID = ""
		if again, err = normalize(again, nil); err != nil || again.ID != d.ID {
			t.Fatalf("normalizing twice gives %s, %v", again.ID, err)
		}
		l, err := newLayout(d, Options{}, sheets{"s.csv": {{"A", []byte(`{"s":"A"}`)}, {"B", []byte(`{"s":"B"}`)}}})
		if err != nil {
			t.Fatal(err)
		}
		next, slots := 0, []string{}
		for _, p := range l.parts {
			first := d.Steps[p.first]
			if p.first != next || p.continues && d.Steps[p.first-1].Checkpoint == nil || p.onSlurm != (first.Resources.CPUs > 0) {
				t.Fatalf("part %+v", p)
			}
			for i, step := range d.Steps[p.first+1 : p.end] {
				if step.Fresh || step.Each+first.Each != "" || step.Language != first.Language || step.Language == Bash || d.Steps[p.first+i].Checkpoint != nil {
					t.Fatalf("%s is in the part of %s", step.ID, first.ID)
				}
			}
			for _, u := range p.units {
				if slices.Contains(slots, u.slot) {
					t.Fatal("two units share a memo")
				}
				slots = append(slots, u.slot)
			}
			next = p.end
		}
		if next != len(d.Steps) {
			t.Fatalf("%d steps are laid out", next)
		}
	})
}
