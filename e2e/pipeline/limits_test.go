package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"omicos/approval"
	"omicos/internal/op"
	"omicos/internal/testenv"
	"omicos/pipeline"
)

func TestAnAgentIsAskedAboutAndKeptInsideTheProject(t *testing.T) {
	s := newStudy(t)
	outside := t.TempDir()
	equal(t, os.WriteFile(filepath.Join(outside, "x.py"), []byte("1"), 0o600), nil)
	equal(t, os.Symlink(outside, s.Path("link")), nil)
	owner, agent := s.connect(op.Owner), s.connect(op.Agent)
	_, err := pipeline.ToolDefine.Call(t.Context(), agent, pipeline.DefineInput{JSON: `{"title": "T", "steps": [{"id": "a", "file": "link/x.py"}]}`})
	testenv.Contains(t, fmt.Sprint(err), "cannot use link/x.py")
	writes := call(t, owner, pipeline.OpDefine, pipeline.Definition{Title: "T", Steps: []pipeline.Step{{ID: "a", Code: "1", Outputs: []string{"link/out"}}}})
	_, err = pipeline.ToolStart.Call(t.Context(), agent, pipeline.ToolStartInput{DefinitionID: writes.ID, OperationID: "1"})
	equal(t, op.CodeOf(err), op.Denied)

	// What is approved is the script as it was shown.
	s.Write("x.py", "print('shown')")
	saved := make(chan pipeline.Definition)
	go func() {
		d, _ := pipeline.ToolDefine.Call(t.Context(), agent, pipeline.DefineInput{JSON: `{"title": "T", "steps": [{"id": "a", "file": "x.py", "gate": true}]}`})
		saved <- d
	}()
	var queue approval.Overview
	for len(queue.Waiting) == 0 {
		queue = call(t, owner, approval.OpWatch, approval.WatchInput{Seen: queue.Version})
	}
	s.Write("x.py", "print('swapped')")
	call(t, owner, approval.OpDecide, approval.DecideInput{ID: queue.Waiting[0].ID, Verdict: approval.Verdict{Approve: true}})
	d := <-saved
	equal(t, d.Steps[0].Code, "print('shown')")

	run := call(t, owner, pipeline.OpStart, pipeline.StartInput{DefinitionID: d.ID, OperationID: "2"})
	s.await(pipeline.Waiting)
	equal(t, call(t, agent, pipeline.ToolControl, pipeline.ControlInput{RunID: run.ID, Action: pipeline.Cancel}).State, pipeline.Canceled)
}

func TestDefinitionsPageAndOnlyTwoExportsAreOpen(t *testing.T) {
	s := newStudy(t)
	client := s.connect(op.Owner)
	var ids []string
	for i := range 53 {
		definition := pipeline.Definition{Title: fmt.Sprint("Study ", i%52), Steps: []pipeline.Step{{ID: "a", Shell: "true"}}}
		ids = append(ids, call(t, client, pipeline.OpDefine, definition).ID)
	}
	first := call(t, client, pipeline.OpDefinitions, pipeline.ListInput{})
	second := call(t, client, pipeline.OpDefinitions, pipeline.ListInput{Before: first.Next})
	byID := call(t, client, pipeline.OpDefinitions, pipeline.ListInput{Query: ids[0]})
	equal(t, fmt.Sprint(len(first.Items), first.Total, len(second.Items), ids[0] == ids[52], byID.Items[0].Title), fmt.Sprint(50, 52, 2, true, "Study 0"))

	call(t, client, pipeline.OpStart, pipeline.StartInput{DefinitionID: ids[0], OperationID: "1"})
	run := s.await(pipeline.Succeeded)
	var within func(depth int) error
	within = func(depth int) error {
		_, err := pipeline.Export(t.Context(), client, run.ID, run.Revision, writer(func() error {
			if depth == 1 {
				return nil
			}
			return within(depth - 1)
		}))
		return err
	}
	equal(t, op.CodeOf(within(3)), op.Busy)
	equal(t, within(2), nil)
}

type writer func() error

func (w writer) Write(data []byte) (int, error) { return len(data), w() }
