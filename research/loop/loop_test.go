package loop

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/testenv"
	_ "omicos/internal/testenv/seeded"
	"omicos/research/lab"
)

func begun(t *testing.T) (op.Call, lab.Root) {
	folder, _ := filepath.EvalSymlinks(t.TempDir())
	call, root := op.Call{Context: t.Context(), Caller: &op.Caller{Role: op.Owner}}, lab.Root(folder)
	if _, err := initialize(call, root, InitInput{}); err != nil {
		t.Fatal(err)
	}
	return call, root
}

func TestAHypothesisMovesOnlyAsAllowedAndARefusalLeavesNothing(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		call, root := begun(t)
		_, _ = editing(addHypothesis)(call, root, HypothesisInput{Text: "claim"})
		status, phase, experiments, firstIsOpen := proposed, 1, 0, true
		for range 6 {
			before, _ := root.Read(lab.ManifestFile)
			verdict, allowed := rapid.SampledFrom(Conclusions()).Draw(r, "verdict"), true
			var err error
			switch rapid.IntRange(0, 4).Draw(r, "step") {
			case 0:
				_, err = editing(addExperiment)(call, root, ExperimentInput{Title: "test", Hypothesis: "h1"})
				status, phase, experiments = underTest, max(phase, 2), experiments+1
			case 1:
				_, err = editing(addExperiment)(call, root, ExperimentInput{Title: "test", Hypothesis: "H9"})
				allowed = false
			case 2:
				_, err = editing(Service{}.addFinding)(call, root, FindingsInput{Experiment: "E1", Finding: "seen", Conclusion: verdict})
				if allowed = experiments > 0 && (status == underTest || status == verdict || firstIsOpen); allowed {
					status, phase, firstIsOpen = verdict, max(phase, 3), false
				}
			case 3:
				if _, err = editing(addReview)(call, root, ReviewInput{Target: "claim", Hypothesis: "H1", Verdict: verdict}); status == underTest {
					status = verdict
				}
			case 4:
				to := rapid.IntRange(0, 5).Draw(r, "phase")
				_, err = editing(setPhase)(call, root, PhaseInput{Phase: Phases()[to]})
				allowed, phase = to >= phase, max(phase, to)
			}
			m, _ := Read(root)
			after, _ := root.Read(lab.ManifestFile)
			folders, _ := os.ReadDir(string(root) + "/experiments")
			if (err == nil) != allowed || m.Hypotheses[0].Status != status || m.Loop.Phase != Phases()[phase] || len(folders) != experiments || !allowed && !slices.Equal(before, after) {
				r.Fatal(err, m.Hypotheses, m.Loop.Phase, len(folders))
			}
		}
	})
}

func TestSixteenWritersLoseNothingEvenPastAStaleLock(t *testing.T) {
	call, root := begun(t)
	lock, long := filepath.Join(string(root), lab.ManifestFile+".lock"), time.Now().Add(-time.Minute)
	_, _ = os.WriteFile(lock, nil, 0o644), os.Chtimes(lock, long, long)
	var writers sync.WaitGroup
	for i := range 16 {
		writers.Go(func() {
			if _, err := editing(addHypothesis)(call, root, HypothesisInput{Text: strconv.Itoa(i)}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if m, _ := Read(root); len(m.Hypotheses) != 16 || m.Hypotheses[15].ID != "H16" {
		t.Error(m.Hypotheses)
	}
}

func TestFilesThatTheManifestDoesNotKnowLoseNoText(t *testing.T) {
	call, root := begun(t)
	_, _ = root.Create("experiments/E01/design.md", "mine\n"), root.Create("reviews/R01/report.md", "mine\n")
	_, _ = editing(addExperiment)(call, root, ExperimentInput{Title: "test", Objective: "new text"})
	_, _ = editing(addReview)(call, root, ReviewInput{Target: "claim", Summary: "new text"})
	for _, name := range []string{"experiments/E01/design.md", "reviews/R01/report.md"} {
		text, _ := root.Read(name)
		testenv.Contains(t, string(text), "mine", "new text")
	}
}

// Another program's manifest is refused, or else can be stepped on and read back.
func FuzzManifest(f *testing.F) {
	f.Add(`{"schema": 2, "hypotheses": [{"id": "H1", "status": "testing", "x": [1]}], "experiments": [{"id": "E1", "hypothesis": "H1"}], "y": null}`)
	f.Add(`{"hypotheses": [{"id": ""}, {"id": "H99999999999999999999"}], "experiments": [{"id": "e1", "findings": [{"evidence": [{}]}]}], "loop": {"phase": "?"}}`)
	call, root := op.Call{Context: f.Context(), Caller: &op.Caller{Role: op.Owner}}, lab.Root(f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		_ = os.WriteFile(filepath.Join(string(root), lab.ManifestFile), []byte(text), 0o600)
		m, _ := Read(root)
		if m == nil {
			return
		}
		added, _ := addHypothesis(call, nil, m, HypothesisInput{Text: "claim"})
		in := FindingsInput{Experiment: "E01", Finding: "seen", Conclusion: "refuted"}
		if _, err := (Service{}).addFinding(call, new(rehearsal), m, in); err == nil {
			describeFinding(m, in)
		}
		var again Manifest
		if data, err := jsonx.Marshal(m); err != nil || jsonx.Unmarshal(data, &again) != nil || again.Hypotheses[len(m.Hypotheses)-1].ID != added.ID {
			t.Fatal(err, string(data))
		}
	})
}
