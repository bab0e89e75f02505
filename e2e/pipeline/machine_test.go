package pipeline_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"omicos/internal/op"
	_ "omicos/internal/testenv/seeded"
	"omicos/pipeline"
)

// model is a run as it should be, whenever it is at rest.
type model struct {
	steps       []pipeline.Step
	state       pipeline.State
	next, epoch int
	// ran is the code that has been sent.
	ran []string
}

// advance runs the model until it rests. passed says that the next step's gate is open.
func (m *model) advance(passed, broken bool) {
	for m.state = pipeline.Succeeded; m.next < len(m.steps); m.next, passed = m.next+1, false {
		step := m.steps[m.next]
		if step.Gate && !passed {
			m.state = pipeline.Waiting
			return
		}
		if m.ran = append(m.ran, step.ID); broken && step.Title == "fragile" {
			m.state = pipeline.Failed
			return
		}
	}
}

func TestAnySequenceOfControlsKeepsToTheStateMachine(t *testing.T) {
	s := newStudy(t)
	client := s.connect(op.Owner)
	_ = flag.Set("rapid.checks", "15")
	rapid.Check(t, func(rt *rapid.T) {
		m, broken := &model{}, rapid.Bool().Draw(rt, "broken")
		for i := range rapid.IntRange(2, 4).Draw(rt, "steps") {
			step := pipeline.Step{ID: fmt.Sprint("s", i), Gate: rapid.Bool().Draw(rt, "gate")}
			step.Code = fmt.Sprintf("open('ran', 'a').write('%s '); open('%[1]s', 'w').close()", step.ID)
			if rapid.Bool().Draw(rt, "fragile") {
				step.Title, step.Code = "fragile", step.Code+"; assert open('broken').read() == 'false'"
			}
			if rapid.Bool().Draw(rt, "checkpoint") {
				step.Checkpoint = &pipeline.StepCheckpoint{Files: []string{step.ID}, RestoreCode: "open('ran', 'a').write('restore ')"}
			}
			m.steps = append(m.steps, step)
		}
		s.Write("broken", fmt.Sprint(broken))
		s.ran()
		defined := call(t, client, pipeline.OpDefine, pipeline.Definition{Title: "Machine", Steps: m.steps})
		id := call(t, client, pipeline.OpStart, pipeline.StartInput{DefinitionID: defined.ID, OperationID: uuid.NewString()}).ID
		defer call(t, client, pipeline.ToolControl, pipeline.ControlInput{RunID: id, Action: pipeline.Cancel})
		m.advance(false, broken)
		for range 8 {
			for watched := (pipeline.Watched{}); watched.Run == nil || watched.Run.State.Active() && watched.Run.State != pipeline.Waiting; {
				watched = call(t, client, pipeline.OpWatch, pipeline.WatchInput{Seen: watched.Version, RunID: id})
			}
			run := call(t, client, pipeline.OpRun, pipeline.ID{ID: id})
			if got, want := fmt.Sprint(run.State, run.NextStep, run.Epoch, strings.Fields(s.Read("ran")), run.Counts.Attempts), fmt.Sprint(m.state, m.next, m.epoch, m.ran, len(m.ran)); got != want {
				rt.Fatalf("the run is %s, and should be %s (%s)", got, want, run.Reason)
			}
			broken = rapid.Bool().Draw(rt, "broken")
			s.Write("broken", fmt.Sprint(broken))
			in := pipeline.ControlInput{
				RunID: id, Revision: run.Revision - rapid.SampledFrom([]int{0, 0, 0, 0, 1}).Draw(rt, "staleness"),
				SideEffectsReviewed: rapid.SampledFrom([]bool{true, true, true, false}).Draw(rt, "reviewed"),
				Action:              rapid.SampledFrom([]pipeline.Action{"continue", "checkpoint", "continue", "checkpoint", "restart", "reject", "cancel"}).Draw(rt, "action"),
			}
			from := pipeline.Checkpoint{StepIndex: len(m.steps)}
			if len(run.Checkpoints) > 0 {
				from = rapid.SampledFrom(run.Checkpoints).Draw(rt, "from")
			}
			in.CheckpointAttemptID = from.AttemptID
			allowed := m.control(in, in.Revision == run.Revision, from.StepIndex, broken)
			if _, err := pipeline.ToolControl.Call(t.Context(), client, in); (err == nil) != allowed {
				rt.Fatalf("%+v in the state %s: %v", in, run.State, err)
			}
		}
		for watched := (pipeline.Watched{Active: 1}); watched.Active > 0; {
			call(t, client, pipeline.ToolControl, pipeline.ControlInput{RunID: id, Action: pipeline.Cancel})
			watched = call(t, client, pipeline.OpWatch, pipeline.WatchInput{})
		}
	})
}

// control reports whether an action is allowed, and if so takes it.
func (m *model) control(in pipeline.ControlInput, current bool, from int, broken bool) bool {
	waiting, recovers := m.state == pipeline.Waiting, slices.Contains([]pipeline.Action{pipeline.Restart, pipeline.FromCheckpoint}, in.Action)
	switch {
	case in.Action == pipeline.Cancel && !waiting:
	case in.Action == pipeline.Cancel, in.Action == pipeline.Reject && current && waiting:
		m.state = pipeline.Canceled
	case in.Action == pipeline.Continue && current && waiting:
		m.advance(true, broken)
	case !recovers || !current || !in.SideEffectsReviewed || m.state == pipeline.Succeeded || in.Action == pipeline.FromCheckpoint && from >= m.next:
		return false
	default:
		if m.epoch, m.next = m.epoch+1, 0; in.Action == pipeline.FromCheckpoint {
			m.next, m.ran = from+1, append(m.ran, "restore")
		}
		m.advance(false, broken)
	}
	return true
}
