package approval

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"omicos/internal/op"
	"omicos/internal/testenv"
)

func open(t *testing.T) *desk {
	t.Parallel()
	d := newDesk(t, t.TempDir())
	t.Cleanup(d.finish)
	return d
}

func fails(t *testing.T, err error, code op.Code, says ...string) {
	t.Helper()
	if op.CodeOf(err) != code {
		t.Fatalf("want %q, got %v", code, err)
	}
	testenv.Contains(t, err.Error(), says...)
}

func TestAnUnansweredRequestFailsClosedAndItsRetryAsksAgain(t *testing.T) {
	d, hasty, in := open(t), agent("a"), writeInput{Text: "x", OperationID: "1"}
	hasty.Settings.Agents.Wait = 0.01
	fails(t, d.call(hasty, "write", in).wait(), op.Denied, "did not answer", "omicos approve ID", d.project.Root)
	if log, _ := as(d, owner, OpLog, LogInput{}); len(d.done()) > 0 || len(log.Items) != 1 || log.Items[0].State != Expired {
		t.Fatalf("done %v, logged %+v", d.done(), log)
	}
	d.answer(approve(d.call(agent("a"), "write", in).request))
}

func TestOnlyAPersonsLookExtendsTheWait(t *testing.T) {
	d := open(t)
	id := d.call(agent("a"), "write", writeInput{Text: "x"}).request
	unseen := d.overview().Waiting[0]
	seen, _ := as(d, owner, OpGet, ID{id})
	if unseen.ExpiresAt.Sub(unseen.AskedAt) != defaultWait || seen.ExpiresAt.Sub(seen.AskedAt) != defaultWaitSeen {
		t.Fatalf("unseen %+v, seen %+v", unseen, seen)
	}
}

func TestOnlyAPersonDecides(t *testing.T) {
	d := open(t)
	id := d.call(agent("a"), "write", writeInput{Text: "x"}).request
	for _, caller := range []*op.Caller{agent("a").Caller, {}, {Role: op.Owner, Origin: op.FromScript}, {Role: op.Owner, Origin: op.FromKernel}} {
		_, err := as(d, caller, OpDecide, approve(id))
		fails(t, err, op.Denied)
	}
	_, err := as(d, agent("b").Caller, OpGet, ID{id})
	fails(t, err, op.Denied)
	if others, _ := as(d, agent("b").Caller, OpOwn, op.None{}); len(others) > 0 || len(d.overview().Waiting) != 1 {
		t.Fatalf("another agent sees %+v", others)
	}
}

func TestAMilderCallIsNotAskedAndAForbiddenOneNever(t *testing.T) {
	d, barred := open(t), agent("a")
	if f := d.call(agent("a"), "write", writeInput{Undo: true}); f.request != "" || f.err != nil {
		t.Fatalf("%+v", f)
	}
	in := approve(d.call(agent("a"), "write", writeInput{Text: "x"}).request)
	in.Seconds = 60
	d.answer(in)
	barred.Settings.Agents.Deny = []string{"wr*"}
	fails(t, d.call(barred, "write", writeInput{Text: "y"}).err, op.Denied, "settings deny")
	_, err := d.Admit(barred, op.Attempt{Tool: "wrap"})
	fails(t, err, op.Denied, "settings deny")
}

func TestAGrantEndsWithItsTimeOrItsAgent(t *testing.T) {
	d, leaving := open(t), agent("leaving")
	var disconnect context.CancelFunc
	leaving.Connection, disconnect = context.WithCancel(context.Background())
	for seconds, call := range map[float64]op.Call{0.05: agent("staying"), 600: leaving} {
		in := approve(d.call(call, "write", writeInput{Text: "x"}).request)
		in.Seconds, in.Tools = seconds, []string{"erase"}
		d.answer(in)
	}
	if f := d.call(leaving, "erase", writeInput{Text: "x"}); f.effect.By.String() != "agent, granted by ada" {
		t.Fatalf("%+v", f)
	}
	if path := d.grants.path(); strings.HasPrefix(path, d.project.Root) {
		t.Fatalf("%s is in the project", path)
	}
	disconnect()
	testenv.Eventually(t, "the grants to end", func() bool { return len(d.overview().Grants) == 0 })
	for _, call := range []op.Call{agent("staying"), agent("leaving")} {
		if f := d.call(call, "erase", writeInput{Text: "x"}); f.request == "" {
			t.Fatalf("%s was not asked: %+v", call.Session, f)
		}
	}
}

func TestABadGrantLeavesTheRequestWaiting(t *testing.T) {
	d := open(t)
	in := approve(d.call(agent("a"), "write", writeInput{Text: "x"}).request)
	for _, bad := range []DecideInput{{Seconds: -1}, {Seconds: 1e6}, {Tools: []string{"write"}}, {Seconds: 1, Tools: []string{OpDecide.Name}}} {
		in.Seconds, in.Tools = bad.Seconds, bad.Tools
		_, err := as(d, owner, OpDecide, in)
		fails(t, err, op.Invalid)
	}
	if len(d.overview().Waiting) != 1 || len(d.done()) > 0 {
		t.Fatal("the request no longer waits")
	}
}

func TestGrantsOfANewerFormatAreNeitherUsedNorReplaced(t *testing.T) {
	d := open(t)
	in := approve(d.call(agent("a"), "write", writeInput{Text: "x"}).request)
	in.Seconds = 600
	d.answer(in)
	data, _ := os.ReadFile(d.grants.path())
	newer := strings.Replace(string(data), `"format":1`, `"format":2`, 1)
	_ = os.WriteFile(d.grants.path(), []byte(newer), 0o600)
	d.restart()
	in.ID = d.call(agent("a"), "write", writeInput{Text: "x"}).request
	_, err := as(d, owner, OpDecide, in)
	fails(t, err, op.Failed, "newer omicos")
	if data, _ = os.ReadFile(d.grants.path()); string(data) != newer {
		t.Fatalf("the file is now %s", data)
	}
}

func TestOneAgentCannotFloodTheQueue(t *testing.T) {
	d := open(t)
	for range maxWaiting {
		d.call(agent("a"), "write", writeInput{Text: "x"})
	}
	fails(t, d.call(agent("a"), "write", writeInput{Text: "x"}).err, op.Denied, "already wait")
	if d.call(agent("b"), "write", writeInput{Text: "x"}).request == "" {
		t.Fatal("another agent was shut out")
	}
}

func TestAStandingRequestWaitsUntilItsFeatureHasActed(t *testing.T) {
	d := open(t)
	var answers []Verdict
	problem := errors.New("the inputs have changed")
	gate := Standing{Key: "gate", Preview: op.Preview{Title: "one"}, Decide: func(op.Call, Verdict) error { return problem }}
	first := d.Post(gate)
	_, err := as(d, owner, OpDecide, approve(first))
	fails(t, err, op.Failed, problem.Error())
	if again := d.Post(gate); again != first || len(d.overview().Waiting) != 1 {
		t.Fatalf("%s became %s", first, again)
	}

	gate.Preview.Title, gate.Decide = "two", func(_ op.Call, verdict Verdict) error {
		answers = append(answers, verdict)
		d.Withdraw("gate", "the run has moved on")
		return nil
	}
	second := d.Post(gate)
	_, err = as(d, owner, OpDecide, approve(first))
	fails(t, err, op.Conflict, "withdrawn")
	d.answer(DecideInput{ID: second, Verdict: Verdict{Reason: "no"}})
	third := d.Post(gate)
	d.Settle(agent("a"), "gate", Verdict{Approve: true})
	d.restart()
	for id, state := range map[string]State{first: Withdrawn, second: Denied, third: Approved} {
		if logged, _ := as(d, owner, OpGet, ID{id}); logged.State != state {
			t.Errorf("want %s, got %+v", state, logged)
		}
	}
	if len(answers) != 1 || answers[0] != (Verdict{Reason: "no"}) {
		t.Fatalf("the feature got %v", answers)
	}
}

func TestBareArgumentsAreShownInFull(t *testing.T) {
	parts := bare(op.Attempt{Arguments: []byte(`{"code":"a\nb","n":12345678901234567890,"plan_json":"{\"a\":[1]}","bad_json":"{"}`)}).Parts
	for i, want := range []string{"a\nb", "12345678901234567890", "a:\n  - 1", "{"} {
		if parts[i].Text != want {
			t.Errorf("want %q, got %+v", want, parts[i])
		}
	}
}
