package why_test

import (
	"testing"

	"omicos/internal/testenv"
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
