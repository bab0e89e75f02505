package why_test

import (
	"fmt"
	"strings"
	"testing"

	"omicos/internal/testenv"
	"omicos/provenance"
)

func TestTheNotebookThatARunSavesHasAllItsCellsBehindIt(t *testing.T) {
	s := newStudy(t, testenv.Bare, "")
	s.Write("in.txt", "a")
	s.WriteNotebook("n.ipynb", "python3", "print(open('in.txt').read())", "print(2)", "open('out.txt', 'w').write('x')")
	s.Must("run", "n.ipynb", "done.ipynb")
	s.traces("done.ipynb", "run n.ipynb [1] < in.txt", "run n.ipynb [2]", "run n.ipynb [3]")
	s.traces("out.txt", "run n.ipynb [3]")
	s.Write("in.txt", "bb")
	testenv.Contains(t, s.Must("why", "done.ipynb"), "saved by omicos run", "in.txt  ✗ changed since")
}

func TestAFileThatOnlyTheKernelsExitCloses(t *testing.T) {
	eachWay(t, testenv.Bare, func(t *testing.T, s study) {
		s.Write("in.txt", "a")
		s.WriteNotebook("n.ipynb", "python3", "out = open('by run', 'w')", "print(open('in.txt').read(), file=out)", "1")
		s.Must("run", "n.ipynb")
		s.Write("p.toml", `[[steps]]
id = "leave"
code = "out = open('by step', 'w'); out.write(open('by run').read())"`)
		s.Must("pipeline", "run", "p.toml")
		s.Write("cell.py", fmt.Sprintf("out = open('by cell', 'w'); out.write(open(%q).read())", s.Path("by step")))
		s.Must("cell", "init", "demo")
		s.Must("cell", "run", "cell.py")
		made := s.traces("bio-projects/demo/by cell", "demo/cell_0001 [1] < by step", "pipeline leave < by run", "run n.ipynb [1]", "run n.ipynb [2] < in.txt", "run n.ipynb [3]")
		equal(t, made.File.Status, provenance.Unchanged)
	})
}

func TestAVariableThatTheFirstFileOfARunSetsUnseen(t *testing.T) {
	s := newStudy(t, testenv.Bare, "")
	s.Write("in.txt", "a")
	s.WriteNotebook("n.ipynb", "python3", "text, other = None, 'b'", "globals().update(text=open('in.txt').read())",
		"open('out.txt', 'w').write(text)", "open('apart.txt', 'w').write(other)")
	s.Must("run", "n.ipynb")
	for file, follows := range map[string]bool{"out.txt": true, "apart.txt": false} {
		trail := s.Must("why", file)
		if strings.Contains(trail, "read in.txt") != follows {
			t.Errorf("%s follows from in.txt: %v, but its trail is\n%s", file, follows, trail)
		}
	}
}
