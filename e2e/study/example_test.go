// Package study runs the worked example of the research record.
package study

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"omicos/internal/testenv"
	"omicos/research/overview"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// flagged names each citation that no longer holds, by where it is cited and its kind.
func flagged(t *testing.T, p *testenv.Project, because string) (names []string) {
	t.Helper()
	var flags []overview.Flag
	result := p.Run("dossier", "check", "--json")
	if err := json.Unmarshal([]byte(result.Stdout), &flags); err != nil || (result.Code == 0) != (len(flags) == 0) {
		t.Fatalf("%v: %+v", err, result)
	}
	for _, flag := range flags {
		testenv.Contains(t, flag.Reason, because)
		names = append(names, strings.Join(strings.Fields(flag.In.Kind+" "+flag.In.Title+" "+flag.Step+" "+string(flag.Source.Kind)), " "))
	}
	slices.Sort(names)
	return names
}

func TestAChangedInputFlagsExactlyWhatRestsOnIt(t *testing.T) {
	p := testenv.NewProject(t)
	if err := os.CopyFS(p.Dir, os.DirFS(filepath.Join(testenv.Root(), "examples", "research"))); err != nil {
		t.Fatal(err)
	}
	script := p.Command("sh", "-c", `PATH="$0:$PATH" ./run.sh`, filepath.Dir(testenv.Binary))
	testenv.Finish(p.GiveTerminal(script, "")).Expect(t, 0)
	testenv.Contains(t, p.Read("report.html"), "Which genes respond to the treatment?", "no other gene changes twofold", "The treatment induces ISGs",
		"Confirm by qPCR", "fold-change@1.0.0", "data:image/png;base64,", "pandas")
	testenv.Contains(t, p.Read("results/changes.csv"), "ISG5")

	for _, c := range []struct {
		input, added string
		want         []string
	}{
		{"data/counts.csv", "", nil},
		{"data/counts.csv", "G196,9,9,9,9,9,9\n", []string{
			"dossier The treatment induces ISGs figure", "dossier The treatment induces ISGs pipeline-execution",
			"experiment Bulk RNA-seq, three against three figure", "plan Interferon response test pipeline-execution",
		}},
		{"data/quality.csv", "treated_4,5.0\n", []string{"dossier The RNA is intact pipeline-execution", "plan Interferon response quality pipeline-execution"}},
	} {
		before := p.Read(c.input)
		p.Write(c.input, before+c.added)
		if got := flagged(t, p, c.input); !slices.Equal(got, c.want) {
			t.Errorf("adding %q to %s flags %q, want %q", c.added, c.input, got, c.want)
		}
		if report := p.Must("report"); strings.Contains(report, c.input+" has changed") != (c.added != "") {
			t.Errorf("after adding %q to %s, the report is\n%s", c.added, c.input, report)
		}
		p.Write(c.input, before)
	}
}
