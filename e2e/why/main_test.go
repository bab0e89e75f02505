package why_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	"omicos/provenance"
	"omicos/store"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type study struct{ *testenv.Project }

func newStudy(t *testing.T, environment, settings string) study {
	t.Parallel()
	s := study{testenv.NewProject(t)}
	s.Write("omicos.toml", fmt.Sprintf("python = %q\n%s", testenv.Python(t, environment), settings))
	return s
}

// eachWay runs a test with files seen by the interpreter, and as system calls.
func eachWay(t *testing.T, environment string, test func(*testing.T, study)) {
	t.Parallel()
	for _, way := range []string{"interpreter", "system-calls"} {
		t.Run(way, func(t *testing.T) { test(t, newStudy(t, environment, fmt.Sprintf("record_files = %q", way))) })
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

func (s study) exec(cells ...string) {
	s.T.Helper()
	for _, code := range cells {
		s.Must("exec", code)
	}
}

func (s study) shell(command string) {
	s.T.Helper()
	testenv.Finish(s.Command("sh", "-c", command)).Expect(s.T, 0)
}

// why also checks every hash against the file, where that is said to be unchanged.
func (s study) why(file string) (trail provenance.Trail) {
	s.T.Helper()
	if err := jsonx.Unmarshal([]byte(s.Must("why", file, "--json")), &trail); err != nil {
		s.T.Fatal(err)
	}
	files := []*provenance.File{trail.File}
	for _, step := range trail.Steps {
		files = append(files, step.Inputs...)
	}
	for _, f := range files {
		if data, _ := os.ReadFile(f.Path.In(s.Dir)); f.Status == provenance.Unchanged && f.SHA256 != store.Hash(data) {
			s.T.Fatalf("%s has the hash %q", f.Path, f.SHA256)
		}
	}
	return trail
}

// traces checks all the steps behind a file, each as "its title < its inputs", in any order.
func (s study) traces(file string, want ...string) provenance.Trail {
	s.T.Helper()
	trail, got := s.why(file), []string{}
	for _, step := range trail.Steps {
		var inputs []string
		for _, input := range step.Inputs {
			inputs = append(inputs, string(input.Path))
		}
		slices.Sort(inputs)
		got = append(got, strings.TrimSuffix(step.Title()+" < "+strings.Join(inputs, " "), " < "))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		s.T.Fatalf("got  %q\nwant %q\n%s", got, want, s.Must("why", file))
	}
	return trail
}

func (s study) changes(file string) string {
	s.T.Helper()
	var all []string
	for _, change := range s.why(file).Changes {
		all = append(all, change.Path+" "+string(change.Status))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}
