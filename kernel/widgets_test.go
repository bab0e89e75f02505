package kernel_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	"omicos/kernel"
)

// record is what a run leaves in a notebook.
type record struct {
	Outputs [][]jsonx.Object `json:"outputs"`
	Widgets jsontext.Value   `json:"widgets"`
}

var (
	memoryAddress = regexp.MustCompile(`0x[0-9a-f]{6,}`)
	plotlyDiv     = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

func (r record) lines(t *testing.T) []string {
	value, err := jsonx.Canonical(r)
	if err != nil {
		t.Fatal(err)
	}
	_ = value.Format(jsonx.Lenient(), jsontext.Multiline(true))
	return strings.Split(plotlyDiv.ReplaceAllString(memoryAddress.ReplaceAllString(string(value), ""), ""), "\n")
}

func (r *record) add(outputs []kernel.Output) {
	var stored []jsonx.Object
	for _, output := range outputs {
		for mime := range output.Data {
			if text, ok := output.Data.Text(mime); ok {
				output.Data[mime] = jsonx.Raw(text)
			}
		}
		stored = append(stored, output.Stored())
	}
	r.Outputs = append(r.Outputs, stored)
}

// underJupyter runs the cells with `jupyter execute`.
func underJupyter(t *testing.T, sources []string) (r record) {
	bin := filepath.Dir(testenv.Python(t, testenv.Full))
	p := &testenv.Project{T: t, Dir: t.TempDir()}
	p.WriteNotebook("in.ipynb", "python3", sources...)
	// Now and then it stalls on these cells.
	result := testenv.Result{Code: 1}
	for attempt := 0; attempt < 3 && result.Code != 0; attempt++ {
		command := exec.Command(filepath.Join(bin, "jupyter"), "execute", "--inplace", "--timeout=45", "in.ipynb")
		command.Dir, command.Env = p.Dir, append(launcher(t, withIPython).Env, "PATH="+bin+":/usr/bin:/bin")
		result = testenv.Finish(command)
	}
	result.Expect(t, 0)
	var saved struct {
		Cells []struct {
			Outputs []jsonx.Object `json:"outputs"`
		} `json:"cells"`
		Metadata jsonx.Object `json:"metadata"`
	}
	if err := jsonx.Unmarshal([]byte(p.Read("in.ipynb")), &saved); err != nil {
		t.Fatal(err)
	}
	for _, cell := range saved.Cells {
		var collector kernel.Collector // where a stream is split is a matter of timing
		for _, fields := range cell.Outputs {
			var output kernel.Output
			_ = jsonx.Unmarshal(jsonx.Raw(fields.Without("text")), &output)
			output.Text, _ = kernel.JoinedText(fields.Get("text"))
			collector.Add(output)
		}
		r.add(collector.Outputs())
	}
	r.Widgets = saved.Metadata.Get("widgets")
	return r
}

// withoutIPykernel makes importing ipykernel or ZeroMQ fail.
func withoutIPykernel(t *testing.T) string {
	folder := t.TempDir()
	for _, name := range []string{"ipykernel.py", "zmq.py"} {
		writeFile(t, "raise ModuleNotFoundError(name=__name__)", folder, name)
	}
	return "PYTHONPATH=" + folder
}

func TestLibrariesGiveWhatTheyGiveUnderJupyter(t *testing.T) {
	script, err := os.ReadFile("testdata/libraries.py")
	if err != nil {
		t.Fatal(err)
	}
	sources := strings.Split(string(script), "\n# %%\n")
	want := underJupyter(t, sources).lines(t)
	testenv.Contains(t, strings.Join(want, "\n"), "OutputModel", "FloatProgressModel", `"encoding": "base64"`, "application/vnd.plotly.v1+json")
	for _, f := range []flavour{withIPython, ipykernel} {
		t.Run(f.name, func(t *testing.T) {
			var env []string
			if !f.jupyter {
				env = append(env, withoutIPykernel(t))
			}
			s := start(t, f, false, env...)
			var r record
			for _, source := range sources {
				r.add(s.run(source).outputs)
			}
			r.Widgets = s.Widgets()
			got := r.lines(t)
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					around := func(lines []string) string { return strings.Join(lines[max(0, i-8):min(len(lines), i+4)], "\n") }
					t.Fatalf("got\n%.3000s\nwant\n%.3000s", around(got), around(want))
				}
			}
		})
	}
}

func TestNothingIsLoadedForWidgetsUntilTheyAreUsed(t *testing.T) {
	s := start(t, withIPython, false)
	s.prints("import sys; {'comm', '_omicos.comms', 'ipywidgets', 'ipykernel', 'tqdm'} & set(sys.modules)", "set()\n")
	if s.Widgets() != nil {
		t.Errorf("got %s", s.Widgets())
	}
}

func TestWidgetsAreShownAsText(t *testing.T) {
	each(t, true, func(s *session) {
		s.run("import os, time, ipywidgets as w\nfrom tqdm.auto import tqdm")
		for code, want := range map[string]string{
			"s = w.IntSlider(3, description='k'); display(s); s.value = 7":                                                                    "k: 7\n",
			"w.VBox([w.Dropdown(options=['a', 'b'], value='b'), w.Checkbox(True, description='log'), w.HTML('<b>a</b> &lt; b')])":             "b\n[x] log\na < b\n",
			"w.HBox([w.Password('hunter2'), w.Button(description='Go'), w.IntRangeSlider(value=(1, 2))])":                                     "••••••• [Go] [1, 2]\n",
			"out = w.Output(); display(out)\nwith out: print('gone')\nout.clear_output()\nwith out: print('kept'); display(w.Label('inner'))": "kept\ninner\n",
			"box = w.VBox(); display(box); box.children = [box, w.Label('once')]":                                                             "once\n",
			"for _ in tqdm(range(3), leave=False): pass":                                                                                      "\n",
		} {
			s.prints(code, want)
		}
		s.equal(s.run("import matplotlib.pyplot as plt\n@w.interact(n=(1, 3))\ndef draw(n): plt.plot([n]); print('drawn')").labelled(),
			"[display_data]n: 2\ndrawn\n[figure]")
	}, withIPython, ipykernel)
}

// The cell cannot end until the test has seen the bar half full.
func TestAProgressBarMovesWhileItsCellRuns(t *testing.T) {
	each(t, true, func(s *session) {
		o := s.when(`import os, time
from tqdm.notebook import tqdm
with tqdm(total=2000, desc="cells", mininterval=0, miniters=1) as bar:
    for i in range(2000):
        while i == 1000 and not os.path.exists("seen"): time.sleep(0.01)
        bar.update()`, "cells: 50% "+strings.Repeat("█", 10)+strings.Repeat("░", 10)+" 1000/2000", func() { writeFile(s.T, "", s.dir, "seen") })
		s.equal(fmt.Sprint(len(o.outputs)), "1")
		testenv.Contains(s, o.text(), "cells: 100% "+strings.Repeat("█", 20)+" 2000/2000 [")
	}, withIPython, ipykernel)
}

func TestALaterCellUpdatesAWidgetInPlace(t *testing.T) {
	s := start(t, withIPython, true)
	var first kernel.Collector
	first.Add(s.run("import ipywidgets; label = ipywidgets.Label('before'); label").outputs[0])
	later := s.watch("label.value = 'after'", false, func(output kernel.Output, _ string) { first.Update(output) })
	s.equal(first.Outputs()[0].PlainText()+later.text(), "after\n")
}
