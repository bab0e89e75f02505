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

	"omicos/internal/op"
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
		status, phase, experiments := proposed, 1, 0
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
				_, err = Service{}.addFinding(call, root, FindingsInput{Experiment: "E1", Finding: "seen", Conclusion: verdict})
				if allowed = experiments > 0 && (status == underTest || status == verdict); allowed {
					status, phase = verdict, max(phase, 3)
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
